// Item mode's results.

#include <map>

#include "numeric/message.hpp"
#include "numeric/statistics.hpp"
#include "rasch_cj/item_fit.hpp"

namespace ogive::rasch_cj {

double ItemFit::location(Object object) const {
  return design_.extreme[object.name]
             ? kNaN
             : mean_over(design_.range(object), joint_.point.locations.data());
}

double ItemFit::separate_location(std::size_t frame, std::size_t member) const {
  const Range range = design_.frames[frame].parameters[member];
  if (!stands_alone(frame) || range.count == 0) return kNaN;
  return mean_over(range, separate_[frame].point.locations.data()) / unit(frame);
}

Table ItemFit::items_table() const {
  Numbers locations;
  for (std::int32_t item = 0; item < std::ssize(design_.items); ++item)
    locations.push_back(location({item, 0}));
  Table table{{{"item", design_.items}, {"location", locations}, {"se", errors(true)}}};
  for (std::size_t h = 0; h < design_.frames.size(); ++h) {
    const auto& members = design_.frames[h].members;
    std::ranges::fill(locations, kNaN);
    for (std::size_t member = 0; member < members.size(); ++member) {
      if (members[member].k == 0) locations[members[member].name] = separate_location(h, member);
    }
    table.add("location_" + overview_.frames[h], locations);
  }
  return table.add("extreme", design_.extreme);
}

Table ItemFit::thresholds_table(bool as_anchors) const {
  Table::Texts items;
  Table::Integers numbers;
  Numbers values;
  for (std::int32_t item = 0; item < std::ssize(design_.items); ++item) {
    if (as_anchors && design_.extreme[item]) continue;
    for (std::int32_t k = 1; k <= design_.thresholds[item].count; ++k) {
      items.push_back(design_.items[item]);
      numbers.push_back(k);
      values.push_back(location({item, k}));
    }
  }
  Table table{{{"item", items}, {"k", numbers}, {as_anchors ? "tau" : "threshold", values}}};
  return as_anchors ? table : table.add("se", errors(false));
}

Table ItemFit::objects_table() const {
  Table::Texts keys, items;
  Numbers numbers, locations;
  Flags extreme;
  const Indices listed = design_.listed_objects();
  for (const std::int32_t k : listed) {
    const Object object = design_.judgements.objects[k];
    items.push_back(design_.items[object.name]);
    keys.push_back(object_key(items.back(), object.k));
    numbers.push_back(object.k > 0 ? object.k : kNaN);
    locations.push_back(location(object));
    extreme.push_back(design_.extreme[object.name]);
  }
  Table table{{{"object", keys}, {"item", items}, {"threshold", numbers}, {"location", locations}}};
  for (const char* name : {kComparisons, kRankings}) {
    Flags flags(listed.size());
    for (std::size_t own = 0; own < design_.mentioned.size(); ++own) {
      if (design_.judgements.tables[own].name != name) continue;
      for (std::size_t k = 0; k < listed.size(); ++k) flags[k] = design_.mentioned[own][listed[k]];
    }
    table.add(name, flags);
  }
  return table.add("extreme", extreme);
}

Table ItemFit::frame_locations_table() const {
  Table::Texts frames, items;
  Table::Integers blocks;
  Numbers locations;
  for (std::size_t h = 0; h < design_.frames.size(); ++h) {
    const FrameDesign& frame = design_.frames[h];
    std::vector<Numbers> gaps(frame.blocks);
    Indices listed;
    for (std::size_t member = 0; member < frame.members.size(); ++member) {
      if (frame.block[member] < 0) continue;
      gaps[frame.block[member]].push_back(location(frame.members[member]) -
                                          separate_location(h, member));
      if (frame.members[member].k == 0) listed.push_back(member);
    }
    Numbers shifts(frame.blocks);
    std::ranges::transform(gaps, shifts.begin(), [](const Numbers& own) { return mean(own); });
    std::ranges::sort(listed, {}, [&](std::int32_t member) { return frame.members[member]; });
    for (const std::int32_t member : listed) {
      frames.push_back(overview_.frames[h]);
      items.push_back(design_.items[frame.members[member].name]);
      blocks.push_back(frame.block[member] + 1);
      locations.push_back(separate_location(h, member) + shifts[frame.block[member]]);
    }
  }
  return {{{"frame", frames}, {"item", items}, {"block", blocks}, {"location", locations}}};
}

const Calibration& ItemFit::calibration() const {
  return calibration_.get([&] {
    std::vector<Numbers> thresholds(design_.items.size());
    for (std::size_t item = 0; item < thresholds.size(); ++item) {
      const double* first = &joint_.point.locations[design_.thresholds[item].first];
      if (!design_.extreme[item])
        thresholds[item].assign(first, first + design_.thresholds[item].count);
    }
    std::vector<CalibratedTest> tests;
    for (std::size_t t = 0; joint_.converged && t < design_.tests.size(); ++t) {
      tests.push_back({&design_.tests[t], {unit(t), 0, unit(t)}, {}});
      for (std::size_t column = 0; const Object member : design_.frames[t].members) {
        const bool is_scored = design_.tests[t].maxima[column++] > 0;
        tests[t].thresholds.push_back(is_scored ? thresholds[member.name] : Numbers());
      }
    }
    return Calibration(design_.items, std::move(thresholds), std::move(tests));
  });
}

const Table& ItemFit::measures() const {
  return measures_.get([&] {
    if (joint_.converged && !design_.tests.empty()) return calibration().measure_persons();
    std::size_t persons = 0;
    for (const ScoredTest& test : design_.tests) persons += test.answers.persons();
    return Table{{{"location", Numbers(persons, kNaN)}, {"se", Numbers(persons, kNaN)}}};
  });
}

const Residuals& ItemFit::residuals() const {
  return residuals_.get([&] { return calibration().residuals(measures().numbers("location")); });
}

Table ItemFit::persons_table() const {
  Table table = measures();
  table.add("se_total", total_errors());
  add_mean_squares(table, residuals().persons);
  return table;
}

Panel ItemFit::panel() const {
  Panel panel(design_.judgements);
  std::map<Object, std::int32_t> members;
  for (std::size_t h = design_.tests.size(); h < design_.frames.size(); ++h) {
    members.clear();
    for (const Object member : design_.frames[h].members) members.emplace(member, members.size());
    Indices numbers;
    for (const Object object : design_.judgements.objects) {
      numbers.push_back(members.contains(object) ? members[object] : -1);
    }
    panel.frames.push_back(
        {h, renumber(design_.judgements.tables[h - design_.tests.size()].orders, numbers)});
  }
  return panel;
}

Statistics ItemFit::reliability() const {
  Statistics statistics{
      {"items", separation_reliability(items_table().numbers("location"), errors(true))}};
  if (!design_.tests.empty()) {
    statistics.emplace_back("persons", separation_reliability(measures().numbers("location"),
                                                              measures().numbers("se")));
  }
  add_judge_reliability(design_.judgements, options_, statistics);
  return statistics;
}

Bank ItemFit::bank() const {
  refuse_unconverged(overview_);
  return calibration().bank();
}

Table ItemFit::table(std::string_view name) const {
  if (name == "items") return items_table();
  if (name == "thresholds" || name == "anchors") return thresholds_table(name == "anchors");
  if (name == "objects") return objects_table();
  if (name == "units") return units_table(joint_, structure_, overview_);
  if (name == "frame_locations") return frame_locations_table();
  if (name == "lr") return lr_table();
  if (name == "contrasts") return contrasts_table();
  if (name == "persons") return persons_table();
  if (name == "item_fit") return calibration().item_fit(residuals());
  if (name == "score_table") return calibration().score_table();
  if (name == "judges") return judge_fit(panel(), structure_, joint_);
  if (name == "clustered") return clustered_table();
  refuse("A fit in item mode has no table '", name, "'.");
}

}  // namespace ogive::rasch_cj
