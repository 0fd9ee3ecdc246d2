#include "rasch_cj/person_design.hpp"

#include "data/names.hpp"
#include "numeric/message.hpp"
#include "rasch_cj/estimation.hpp"
#include "rasch_cj/sparse.hpp"

namespace ogive::rasch_cj {
namespace {

void read_test(const Test& test, const std::string& name, const AnchorIndex& anchors,
               const Options& options, NameList& names, PersonDesign& design,
               std::vector<Note>& notes) {
  std::vector<std::string> unanchored = test.responses.item_names();
  std::erase_if(unanchored,
                [&](const std::string& item) { return anchors.find(item, name) != nullptr; });
  if (!unanchored.empty()) {
    refuse("In '", name, "', there are no anchors for ", quoted_list(unanchored), ". Add their ",
           "thresholds; if a column is no item, use id or items.");
  }
  const std::size_t rows = test.responses.persons();
  if (!test.persons.empty() && test.persons.size() != rows) {
    refuse("'", name, "' has ", test.persons.size(), " identifiers for ", rows,
           " rows. Give one per row.");
  }
  const std::int32_t number = design.tests.size();
  const ScoredTest& scored =
      design.tests.emplace_back(score_test(test, name, anchors, options, notes));
  design.starts.push_back(names.size());
  std::vector<std::string> repeated;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string person =
        test.persons.empty() ? message("P", design.raw.size() + 1) : test.persons[row];
    if (person.empty()) refuse("Row ", row + 1, " of '", name, "' has no identifier. Fill it in.");
    const std::int32_t known = names.size();
    if (names.add(person) < known) repeated.push_back(person);
    int maximum = 0;
    for (const std::int32_t item : items_of(scored.answers, row)) maximum += scored.maxima[item];
    design.raw.push_back(raw_score(scored.answers, row));
    design.maximum.push_back(maximum);
    design.test.push_back(maximum > 0 ? number : -1);
  }
  if (!repeated.empty()) {
    refuse("In '", name, "', the identifier ", quoted_list(repeated), " is repeated. Give each ",
           "person one row, in one test, and name the identifiers' column in id.");
  }
}

/// A warning if they are many, or if one looks like a respondent's identifier as a spreadsheet or a
/// typist would change it.
Note judged_only_note(const PersonDesign& design) {
  const std::size_t respondents = design.starts.back();
  const auto judged = std::span(design.persons).subspan(respondents);
  const std::string text =
      message("Judged, but not among the responses: ", quoted_list(judged), ".");
  const auto loosely = [](const std::string& name) {
    return lower_case(name.substr(std::min(name.find_first_not_of('0'), name.size())));
  };
  std::unordered_map<std::string, const std::string*> by_loose_name;
  for (const std::string& name : judged) by_loose_name.emplace(loosely(name), &name);
  for (const std::string& name : std::span(design.persons).first(respondents)) {
    const auto twin = by_loose_name.find(loosely(name));
    if (twin == by_loose_name.end()) continue;
    return {message(text, " If '", *twin->second, "' is the respondent '", name,
                    "', write the identifiers alike."),
            true};
  }
  return {text, 2 * judged.size() > respondents};
}

/// Arrows from higher to lower. An extra node stands for the anchored scale: a raw score above 0
/// puts a person above its foot, and one below the maximum puts them below its head.
std::vector<Arrow> evidence(const PersonDesign& design) {
  const std::int32_t scale = design.persons.size();
  std::vector<Arrow> arrows{{scale, scale}};
  for (std::int32_t person = 0; person < scale; ++person) {
    if (design.raw[person] > 0) arrows.push_back({person, scale});
    if (design.raw[person] < design.maximum[person]) arrows.push_back({scale, person});
  }
  for (const JudgementTable& table : design.judgements.tables) {
    const std::vector<Arrow> own = arrows_of(table.orders, scale);
    arrows.insert(arrows.end(), own.begin(), own.end());
  }
  return arrows;
}

void refuse_unlinked(const PersonDesign& design, std::span<const Arrow> arrows,
                     const Indices& units) {
  const std::int32_t persons = design.persons.size();
  if (std::ranges::count(design.fitted, 1) == 0) {
    refuse(
        "Every person is extreme: all their evidence points one way. Add items or judgements, or ",
        "give prior_sd.");
  }
  DisjointSets sets(persons + design.tests.size());
  Flags is_judged(persons);
  for (const auto [from, to] : arrows) {
    if (from == persons || to == persons || !design.fitted[from] || !design.fitted[to]) continue;
    sets.link(from, to);
    is_judged[from] = is_judged[to] = 1;
  }
  Indices links(design.tests.size());
  for (std::int32_t person = 0; person < persons; ++person) {
    if (!design.fitted[person] || design.test[person] < 0) continue;
    sets.link(person, persons + design.test[person]);
    links[design.test[person]] += is_judged[person] && design.is_interior(person);
  }
  Flags has_test(persons + design.tests.size());
  for (std::size_t t = 0; t < design.tests.size(); ++t) has_test[sets.find(persons + t)] = 1;
  std::vector<std::string> orphans;
  for (std::int32_t person = 0; person < persons; ++person) {
    if (design.fitted[person] && !has_test[sets.find(person)])
      orphans.push_back(design.persons[person]);
  }
  if (!orphans.empty()) {
    refuse("The judged persons ", quoted_list(orphans),
           " have no responses, and no judgement links ",
           "them to anyone who has. The responses name ",
           quoted_list(std::span(design.persons).first(design.starts.back()), 3),
           "; check id, add linking judgements, or leave them out.");
  }
  for (std::size_t t = 1; t < design.tests.size(); ++t) {
    const std::string& name = design.tests[t].name;
    if (sets.find(persons + t) != sets.find(persons)) {
      refuse("No judgement links the persons of '", name, "' to those of '", design.tests[0].name,
             "'. Add judgements across the tests, or fit each alone.");
    }
    if (links[t] < (units[t] >= 0 ? 2 : 1)) {
      refuse(
          "The test '", name, "' has ", links[t],
          " judged persons with neither the lowest nor the ",
          "highest score. Its shift needs one and its unit two: judge more, or fix it with units.");
    }
  }
}

}  // namespace

Flags two_sided(std::size_t nodes, std::vector<Arrow> arrows) {
  Indices ins(nodes), outs(nodes), removed;
  for (const auto [from, to] : arrows) {
    ++outs[from];
    ++ins[to];
  }
  Flags kept(nodes, 1);
  const auto review = [&](std::int32_t node) {
    if (!kept[node] || (ins[node] > 0 && outs[node] > 0)) return;
    kept[node] = 0;
    removed.push_back(node);
  };
  for (std::size_t node = 0; node < nodes; ++node) review(node);
  if (removed.empty()) return kept;
  const Adjacency graph(nodes, std::make_shared<const std::vector<Arrow>>(std::move(arrows)));
  while (!removed.empty()) {
    const std::int32_t node = removed.back();
    removed.pop_back();
    for (std::size_t k = graph.starts[node]; k < graph.starts[node + 1]; ++k) {
      --((*graph.links)[graph.link_numbers[k]].from == node ? ins : outs)[graph.neighbours[k]];
      review(graph.neighbours[k]);
    }
  }
  return kept;
}

PersonDesign design_persons(const Data& data, const Options& options, Overview& overview) {
  if (data.tests.empty() || options.anchors.empty()) {
    refuse(
        "Person mode needs responses, and anchors for their items. Give both: anchors may be an ",
        "item calibration. To scale persons from judgements alone, leave objects as \"items\".");
  }
  PersonDesign design;
  const AnchorIndex anchors(options.anchors);
  NameList names;
  for (std::size_t t = 0; t < data.tests.size(); ++t) {
    read_test(data.tests[t], overview.tests[t], anchors, options, names, design, overview.notes);
  }
  design.starts.push_back(names.size());
  overview.persons = names.size() - std::ranges::count(design.test, -1);
  design.judgements = read_judgements(data, options, names, overview);
  design.persons = names.names();
  const std::size_t persons = names.size();
  if (design.judgements.objects.size() > persons) {
    const Object object = design.judgements.objects[persons];
    refuse("Judgements name the threshold '", object_key(design.persons[object.name], object.k),
           "', but persons have none. Leave the threshold cells empty.");
  }
  if (persons > design.starts.back()) overview.notes.push_back(judged_only_note(design));
  design.test.resize(persons, -1);
  design.raw.resize(persons);
  design.maximum.resize(persons);

  const Indices units = number_units(overview, options);
  const std::vector<Arrow> arrows = evidence(design);
  if (std::isfinite(options.prior_sd)) {
    design.fitted.resize(persons + 1);
    for (const auto [from, to] : arrows) design.fitted[from] = design.fitted[to] = 1;
    design.fitted.pop_back();
    refuse_unlinked(design, arrows, units);
    return design;
  }
  // Orphans are a fault in the data, so they are refused before groups are set aside as extreme.
  const Components strong = strong_components(persons + 1, arrows);
  Flags placed(persons);
  Indices sizes(strong.count);
  for (std::size_t p = 0; p < persons; ++p) {
    placed[p] = strong.of_node[p] == strong.of_node.back();
    sizes[strong.of_node[p]] += !placed[p];
  }
  if (std::ranges::max(sizes) > 1) {
    design.fitted = two_sided(persons + 1, arrows);
    design.fitted.pop_back();
    refuse_unlinked(design, arrows, units);
  }
  design.fitted = std::move(placed);
  refuse_unlinked(design, arrows, units);
  if (const auto extremes = std::ranges::count(design.fitted, 0)) {
    overview.notes.push_back(
        {message("Persons flagged extreme, as all their evidence points one way: ", extremes,
                 ". Those with responses have Warm's estimate from them alone.")});
  }
  return design;
}

}  // namespace ogive::rasch_cj
