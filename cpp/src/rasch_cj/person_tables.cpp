// Person mode's results.

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"
#include "numeric/statistics.hpp"
#include "rasch_cj/person_fit.hpp"

namespace ogive::rasch_cj {

const std::vector<Measure>& PersonFit::response_measures() const {
  return response_measures_.get([&] {
    std::vector<Measure> measures(design_.persons.size(), {kNaN, kNaN});
    for (std::size_t t = 0; t < design_.tests.size(); ++t) {
      const Answers& answers = design_.tests[t].answers;
      parallel_blocks(answers.persons(), 4096, [&](std::size_t row, std::size_t last) {
        for (Scorer::Workspace work = scorers_[t]->workspace(); row < last; ++row) {
          const std::size_t person = design_.starts[t] + row;
          if (design_.test[person] < 0) continue;
          measures[person] = scorers_[t]->measure(Estimator::ml, items_of(answers, row),
                                                  design_.raw[person], work);
        }
      });
    }
    return measures;
  });
}

const Numbers& PersonFit::own_variances() const {
  return own_variances_.get([&] {
    return variances(solver_for(structure_, joint_.point, joint_.curvature.frames, is_exact()));
  });
}

const Table& PersonFit::measures() const {
  return measures_.get([&] {
    Numbers locations(design_.persons.size(), kNaN), errors = locations;
    for (std::size_t i = 0; i < persons_.size(); ++i)
      locations[persons_[i]] = joint_.point.locations[i];
    if (joint_.converged) {
      const Numbers added = joint_.scale_variances();
      for (std::size_t i = 0; i < persons_.size(); ++i) {
        locations[persons_[i]] = own_measure(i).location;
        errors[persons_[i]] = std::sqrt(variance_with(i, added[i]));
      }
    }
    for (std::size_t person = 0; person < locations.size(); ++person) {
      const std::int32_t t = design_.test[person];
      if (design_.fitted[person] || t < 0) continue;
      Scorer::Workspace work = scorers_[t]->workspace();
      const auto items = items_of(design_.tests[t].answers, design_.row(person));
      const Measure warm =
          scale(t).common(scorers_[t]->measure(Estimator::wle, items, design_.raw[person], work));
      locations[person] = warm.location;
      errors[person] = std::sqrt(warm.variance);
    }
    return Table{{{"location", locations}, {"se", errors}}};
  });
}

Table PersonFit::persons_table() const {
  const std::size_t count = design_.persons.size();
  Table::Texts tests(count);
  Table::Integers answered(count);
  Numbers raw(count, kNaN), locations(count, kNaN), errors(count, kNaN);
  Flags extreme(count);
  for (std::size_t t = 0; t < design_.tests.size(); ++t) {
    const TestScale own = scale(t);
    for (std::size_t person = design_.starts[t]; person < design_.starts[t + 1]; ++person) {
      tests[person] = design_.tests[t].name;
      if (design_.test[person] < 0) continue;
      answered[person] = items_of(design_.tests[t].answers, design_.row(person)).size();
      raw[person] = design_.raw[person];
      const Measure alone = own.common(response_measures()[person]);
      locations[person] = alone.location;
      errors[person] = std::sqrt(alone.variance);
    }
  }
  Table table{{{"person", design_.persons}}};
  if (design_.tests.size() > 1 || design_.tests[0].name != kLoneTest)
    table.add("test", std::move(tests));
  table.add("n_items", answered).add("raw", raw);
  table.add("max_raw", Table::Integers(design_.maximum.begin(), design_.maximum.end()));
  for (const auto& [name, column] : measures().columns) table.add(name, column);
  table.add("location_responses", locations).add("se_responses", errors);

  Flags survivors[2] = {Flags(count), Flags(count)};
  for (std::size_t k = 0; k < placements().size(); ++k) {
    const std::string& name = design_.judgements.tables[k].name;
    const Placement& placement = placements()[k];
    Centring centring{placement.blocks, {}};
    for (const std::int32_t member : placement.members) {
      survivors[name == kRankings][persons_[member]] = 1;
      centring.paired.push_back(design_.is_interior(persons_[member]));
    }
    if (placement.members.empty()) continue;
    Numbers eta = placement.eta;
    if (!eta.empty()) centring.apply(eta);
    const double unit = joint_.point.unit(structure_.terms[design_.tests.size() + k]);
    std::ranges::fill(locations, kNaN);
    for (std::size_t i = 0; i < eta.size(); ++i)
      locations[persons_[placement.members[i]]] = eta[i] / unit;
    table.add("location_" + name, locations);
  }
  std::ranges::transform(design_.fitted, extreme.begin(), std::logical_not());
  table.add(kComparisons, survivors[0]).add(kRankings, survivors[1]).add("extreme", extreme);
  table.add("se_total", measures().numbers("se"));  // anchors are taken as exact
  add_mean_squares(table, residuals().persons);
  return table;
}

Table PersonFit::anchors_table(bool as_thresholds) const {
  Table::Texts tests, items;
  Table::Integers numbers;
  Numbers values;
  for (const ScoredTest& test : design_.tests) {
    for (const Anchor* anchor : test.anchors) {
      for (std::size_t k = 0; k < anchor->thresholds.size(); ++k) {
        tests.push_back(test.name);
        items.push_back(anchor->item);
        numbers.push_back(k + 1);
        values.push_back(anchor->thresholds[k]);
      }
    }
  }
  Table table{{{"test", tests},
               {"item", items},
               {"k", numbers},
               {as_thresholds ? "threshold" : "tau", values}}};
  return as_thresholds ? table.add("se", Numbers(values.size())) : table;
}

Table PersonFit::items_table() const {
  Table::Texts tests, items;
  Numbers locations;
  for (const ScoredTest& test : design_.tests) {
    for (const Anchor* anchor : test.anchors) {
      tests.push_back(test.name);
      items.push_back(anchor->item);
      locations.push_back(mean(anchor->thresholds));
    }
  }
  return {
      {{"test", tests}, {"item", items}, {"location", locations}, {"se", Numbers(items.size())}}};
}

Table PersonFit::tests_table() const {
  Numbers units, unit_errors, shifts, shift_errors;
  for (std::size_t t = 0; t < design_.tests.size(); ++t) {
    units.push_back(scale(t).unit);
    unit_errors.push_back(units.back() * joint_.scale_se(structure_.terms[t].log_unit));
    shifts.push_back(scale(t).shift);
    shift_errors.push_back(joint_.scale_se(structure_.terms[t].shift));
  }
  return {{{"test", overview_.tests},
           {"unit", units},
           {"se_unit", unit_errors},
           {"shift", shifts},
           {"se_shift", shift_errors}}};
}

Matrix PersonFit::covariance(std::string_view of) const {
  if (of != "persons") refuse("In person mode, ask for the covariance of \"persons\".");
  const std::size_t count = persons_.size();
  if (count > kMaxDense) {
    refuse("The covariance of ", count, " persons would take ", rounded(8e-9 * count * count),
           " GB, and ", "the limit is ", kMaxDense,
           " persons. Use the column se, or fit a subset.");
  }
  if (!joint_.converged) return {count, count, kNaN};
  Matrix result =
      location_solver(structure_, joint_.point, joint_.curvature.frames).factor().inverse();
  const Matrix& drift = joint_.curvature.drift;
  const Matrix weighted = product(joint_.scale_covariance, drift);
  add_product(result, 1, drift, weighted, Transpose::first);
  for (std::size_t i = 0; overview_.is_adaptive && i < count; ++i)
    result(i, i) = square(measures().numbers("se")[persons_[i]]);
  return result;
}

const Calibration& PersonFit::calibration() const {
  return calibration_.get([&] {
    NameList names;
    std::vector<Numbers> thresholds;
    std::vector<CalibratedTest> tests;
    for (std::size_t t = 0; joint_.converged && t < design_.tests.size(); ++t) {
      tests.push_back({&design_.tests[t], scale(t), {}});
      for (const Anchor* anchor : design_.tests[t].anchors) {
        tests[t].thresholds.push_back(anchor->thresholds);
        if (names.add(anchor->item) == std::ssize(thresholds))
          thresholds.push_back(anchor->thresholds);
      }
    }
    return Calibration(names.names(), std::move(thresholds), std::move(tests));
  });
}

const Residuals& PersonFit::residuals() const {
  return residuals_.get([&] { return calibration().residuals(measures().numbers("location")); });
}

Panel PersonFit::panel() const {
  Panel panel(design_.judgements);
  for (std::size_t k = 0; k < design_.judgements.tables.size(); ++k) {
    panel.frames.push_back({design_.tests.size() + k, fitted_orders(k)});
  }
  return panel;
}

Table PersonFit::clustered_table() const {
  const Panel judged = panel();
  Numbers errors = measures().numbers("se");
  if (joint_.converged) {
    const LocationSolver solver =
        solver_for(structure_, joint_.point, joint_.curvature.frames, is_exact());
    // The scales keep their model-based share, as the corrected ones solve other equations.
    const Matrix no_drifts(persons_.size(), joint_.point.scales.size());
    const Numbers own =
        solver.sparse
            ? sampled_clustered_variances(judged, structure_, joint_, *solver.sparse, {})
            : clustered_variances(judged, structure_, joint_, solver.factor().inverse(), no_drifts);
    const Numbers added = joint_.scale_variances();
    for (std::size_t i = 0; i < own.size(); ++i)
      errors[persons_[i]] = std::sqrt(variance_with(i, own[i] - own_variances()[i] + added[i]));
  }
  return {{{"person", design_.persons}, {"se_clustered", errors}}};
}

Statistics PersonFit::reliability() const {
  Statistics statistics{{"persons", separation_reliability(measures().numbers("location"),
                                                           measures().numbers("se"))}};
  add_judge_reliability(design_.judgements, options_, statistics);
  return statistics;
}

Table PersonFit::dif(const LabelColumn&) const {
  refuse(
      "Person mode takes the items as known. To compare groups, fit the responses in item mode.");
}

Bank PersonFit::bank() const {
  refuse_unconverged(overview_);
  return calibration().bank();
}

Table PersonFit::table(std::string_view name) const {
  if (name == "persons") return persons_table();
  if (name == "items") return items_table();
  if (name == "thresholds" || name == "anchors") return anchors_table(name == "thresholds");
  if (name == "units") return units_table(joint_, structure_, overview_);
  if (name == "tests") return tests_table();
  if (name == "contrasts") return contrasts_table();
  if (name == "item_fit") return calibration().item_fit(residuals());
  if (name == "score_table") return calibration().score_table();
  if (name == "judges") return judge_fit(panel(), structure_, joint_);
  if (name == "clustered") return clustered_table();
  refuse("A fit in person mode has no table '", name, "'.");
}

}  // namespace ogive::rasch_cj
