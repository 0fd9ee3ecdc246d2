#include "rasch_cj/item_design.hpp"

#include <cmath>
#include <utility>

#include "numeric/message.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {
namespace {

bool same_scores(std::vector<ScoredCode> a, std::vector<ScoredCode> b) {
  for (auto* codes : {&a, &b}) {
    std::erase_if(*codes, [](const ScoredCode& entry) { return entry.score == kUnusedCode; });
  }
  return std::ranges::equal(
      a, b, [](ScoredCode x, ScoredCode y) { return x.code == y.code && x.score == y.score; });
}

/// Recodes the tests without the extreme items, and counts each item's thresholds.
void lay_out(ItemDesign& design, const NameList& names) {
  std::vector<std::pair<const ScoredTest*, std::size_t>> first_seen(design.items.size());
  for (ScoredTest& test : design.tests) {
    Flags excluded;
    for (const std::string& item : test.items) excluded.push_back(design.extreme[names.find(item)]);
    settle_categories(test, excluded);
    for (std::size_t column = 0; column < test.items.size(); ++column) {
      if (test.maxima[column] == 0) continue;
      const std::int32_t item = names.find(test.items[column]);
      const auto [earlier, at] = std::exchange(first_seen[item], {&test, column});
      if (earlier != nullptr && !same_scores(earlier->codes[at], test.codes[column])) {
        refuse("Item '", design.items[item], "' does not use the same scores in '", earlier->name,
               "' and '", test.name, "'. Score it alike in both, or give it two names.");
      }
      design.thresholds[item].count = test.maxima[column];
    }
  }
  for (std::size_t item = 1; item < design.items.size(); ++item) {
    const Range before = design.thresholds[item - 1];
    design.thresholds[item].first = before.first + before.count;
  }
  if (design.locations() > kMaxDense && !design.is_sparse) {
    refuse("There are ", design.locations(), " thresholds or objects, and item mode takes at most ",
           kMaxDense, ", except from one table of judgements without anchors or exact. Calibrate ",
           "them in parts, each anchored on the last.");
  }
  for (const Object object : std::span(design.judgements.objects).subspan(design.items.size())) {
    const std::string key = object_key(design.items[object.name], object.k);
    if (design.tests.empty()) {
      refuse("Judgements name the threshold '", key, "', but thresholds need responses. Add the ",
             "responses, or leave the threshold cells empty.");
    }
    if (object.k > design.thresholds[object.name].count) {
      refuse("Judgements name the threshold '", key, "', but that item has ",
             design.thresholds[object.name].count, " after recoding. Correct the number.");
    }
    if (names.find(key) >= 0) refuse("'", key, "' names an item and a threshold. Rename the item.");
  }
}

/// Designs every frame, and returns the arrows between items.
std::vector<Arrow> design_frames(ItemDesign& design, const NameList& names) {
  const std::vector<FrameDesign> whole = std::exchange(design.frames, {});
  std::vector<Arrow> arrows;
  for (std::size_t h = 0; h < design.tests.size() + design.mentioned.size(); ++h) {
    FrameDesign& frame = design.frames.emplace_back();
    for (const auto [from, to] : h < design.tests.size()
                                     ? design_test(design.tests[h], names, frame)
                                     : design_judgements(design, h - design.tests.size(), frame)) {
      arrows.push_back({frame.members[from].name, frame.members[to].name});
    }
    if (whole.empty()) continue;
    frame.free_count = whole[h].free_count;
    frame.has_maximum &= whole[h].has_maximum;
  }
  for (std::int32_t item = 0, first = -1; item < std::ssize(design.items); ++item) {
    if (design.anchors[item] == nullptr) continue;
    if (first < 0) first = item;
    arrows.insert(arrows.end(), {{first, item}, {item, first}});
  }
  return arrows;
}

void refuse_gaps(const ItemDesign& design, std::span<const Arrow> arrows) {
  Flags is_known(design.items.size());
  for (std::size_t h = 0; h < design.frames.size(); ++h) {
    const FrameDesign& frame = design.frames[h];
    std::size_t active = 0;
    for (std::size_t member = 0; member < frame.members.size(); ++member) {
      active += frame.block[member] >= 0;
      is_known[frame.members[member].name] |= frame.block[member] >= 0;
    }
    if (active < 2 || (h < design.tests.size() && design.tests[h].informative.empty())) {
      refuse("The test '", design.tests[h].name, "' has fewer than two items whose scores vary ",
             "among persons who are not extreme. Add persons or items, or leave it out.");
    }
  }
  std::vector<std::string> unknown;
  for (std::size_t item = 0; item < is_known.size(); ++item) {
    if (!is_known[item]) unknown.push_back(design.items[item]);
  }
  if (!unknown.empty() && design.tests.empty()) {
    refuse("No usable judgement mentions ", quoted_list(unknown), ": only ties or discarded rows ",
           "do. Remove those rows, or add judgements.");
  }
  if (!unknown.empty()) {
    refuse("Nothing locates ", quoted_list(unknown), ": the scores do not vary among persons who ",
           "are not extreme, and no judgement helps. Use items to choose the other columns.");
  }
  if (const Components linked = weak_components(is_known.size(), arrows); linked.count > 1) {
    refuse("The items fall into ", linked.count,
           " groups that no person or judgement links: ", describe_groups(linked, design.items),
           ". Add links or anchors, or fit each group alone.");
  }
}

/// Flags the items outside the anchors' strong component, or else the largest. False if none is
/// new.
bool flag_extremes(ItemDesign& design, std::span<const Arrow> arrows) {
  const Components strong = strong_components(design.items.size(), arrows);
  std::vector<std::size_t> sizes(strong.count);
  for (std::size_t item = 0; item < design.items.size(); ++item) {
    sizes[strong.of_node[item]] +=
        design.anchors[item] ? design.items.size() : !design.extreme[item];
  }
  const auto main = std::ranges::max_element(sizes) - sizes.begin();
  const Flags before = design.extreme;
  for (std::size_t item = 0; item < before.size(); ++item) {
    design.extreme[item] |= strong.of_node[item] != main;
  }
  return design.extreme != before;
}

Note anchoring_note(std::span<const Anchor> anchors, const NameList& names) {
  NameList used, unused;
  for (const Anchor& anchor : anchors)
    (names.find(anchor.item) < 0 ? unused : used).add(anchor.item);
  if (used.size() == 0) {
    refuse("No anchor names one of the items ", quoted_list(names.names()), ". Check the names.");
  }
  return {message("The origin is set by the anchored items ", quoted_list(used.names()), ".",
                  unused.size() == 0 ? ""
                                     : message(" The anchors for ", quoted_list(unused.names()),
                                               " match no item."))};
}

}  // namespace

Indices ItemDesign::listed_objects() const {
  Indices listed;
  for (std::size_t k = 0; k < judgements.objects.size(); ++k) {
    if (std::ranges::any_of(mentioned, [&](const Flags& flags) { return flags[k]; }))
      listed.push_back(k);
  }
  std::ranges::sort(listed, {}, [&](std::int32_t k) { return judgements.objects[k]; });
  return listed;
}

ItemDesign design_items(const Data& data, const Options& options, Overview& overview) {
  ItemDesign design;
  const AnchorIndex anchors(options.anchors);
  NameList names;
  for (std::size_t t = 0; t < data.tests.size(); ++t) {
    design.tests.push_back(
        score_test(data.tests[t], overview.tests[t], anchors, options, overview.notes));
    for (const std::string& item : design.tests[t].items) names.add(item);
  }
  const std::size_t answered = names.size();
  design.judgements = read_judgements(data, options, names, overview);
  design.items = names.names();
  if (answered > 0 && names.size() > answered) {
    refuse("Judgements name ", quoted_list(std::span(design.items).subspan(answered)), ", but the ",
           "items are ", quoted_list(std::span(design.items).first(answered)), ". Correct the ",
           "names, add empty columns for new items, or set objects to \"persons\".");
  }
  for (const JudgementTable& table : design.judgements.tables) {
    design.mentioned.push_back(mentioned(table.orders, design.judgements.objects.size()));
  }
  for (const std::string& item : design.items) design.anchors.push_back(anchors.find(item));
  if (!options.anchors.empty()) overview.notes.push_back(anchoring_note(options.anchors, names));
  design.is_sparse = overview.frames.size() == 1 && data.tests.empty() && options.anchors.empty() &&
                     !options.exact.value_or(names.size() <= kMostExactErrors);
  if (design.is_sparse) report_sampling(overview);
  design.extreme.resize(names.size());
  design.thresholds.resize(names.size());

  lay_out(design, names);
  std::vector<Arrow> arrows = design_frames(design, names);
  refuse_gaps(design, arrows);
  for (const ScoredTest& test : design.tests) {
    std::ranges::move(recoding_notes(test), std::back_inserter(overview.notes));
    overview.persons += test.informative.size();
  }
  while (std::isinf(options.prior_sd) && flag_extremes(design, arrows)) {
    lay_out(design, names);
    arrows = design_frames(design, names);
  }
  std::vector<std::string> extremes;
  for (std::size_t item = 0; item < names.size(); ++item) {
    if (design.extreme[item]) extremes.push_back(design.items[item]);
  }
  if (extremes.empty()) return design;
  const std::string finding =
      message("The data give no finite location to ", quoted_list(extremes),
              ": all the evidence that links them to the rest points one way.");
  for (std::size_t h = 0; h < design.frames.size(); ++h) {
    if (design.frames[h].blocks > 0) continue;
    refuse(finding, " That leaves nothing of '", overview.frames[h],
           "'. Add data, or give prior_sd.");
  }
  overview.notes.push_back(
      {finding + " They are flagged extreme; prior_sd would place them.", true});
  return design;
}

}  // namespace ogive::rasch_cj
