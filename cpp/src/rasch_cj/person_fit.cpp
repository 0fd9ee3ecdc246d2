// Person mode's estimation.

#include "rasch_cj/person_fit.hpp"

#include "numeric/message.hpp"
#include "rasch_cj/anchored.hpp"

namespace ogive::rasch_cj {
PersonFit::PersonFit(const Data& data, Options options, Overview overview)
    : options_(std::move(options)), overview_(std::move(overview)) {
  design_ = design_persons(data, options_, overview_);
  if (options_.exact.value_or(false) && design_.persons.size() > kMaxDense) {
    refuse("exact needs a matrix of ", design_.persons.size(),
           " persons by persons, and the limit is ", kMaxDense, ". Leave exact out.");
  }
  for (const ScoredTest& test : design_.tests) {
    std::vector<Numbers> thresholds;
    thresholds.reserve(test.anchors.size());
    for (const Anchor* anchor : test.anchors) thresholds.push_back(anchor->thresholds);
    scorers_.push_back(std::make_unique<const Scorer>(std::move(thresholds), TestScale()));
    distributions_.push_back(fit_persons(scorers_.back()->ruler, test.answers));
  }
  lay_out();
  Point start = starting_point(design_.fitted, structure_);
  warn_of_opposition(structure_, start, options_, overview_);
  if (asks_for_correction() && !design_.judgements.tables.empty()) {
    fit_corrected(std::move(start));
  } else {
    Joint joint(structure_, start.scales.size());
    joint_ = fit_jointly(joint, std::move(start), options_, kInfinity);
  }
  const auto describe = [&](std::int32_t place) {
    return message("'", design_.persons[persons_[place]], "'");
  };
  report(joint_, structure_, options_, describe, overview_);
  if (!is_exact()) report_sampling(overview_);
}

void PersonFit::lay_out() {
  numbers_ = number_flagged(design_.fitted);
  persons_ = flagged(design_.fitted);
  structure_ = structure_over(design_.fitted);
  if (std::isinf(options_.prior_sd)) return;
  structure_.prior_mean.assign(persons_.size(), distributions_[0].mean);
  structure_.prior_precision.assign(persons_.size(), 1 / square(options_.prior_sd));
}

Structure PersonFit::structure_over(const Flags& persons) const {
  const Indices numbers = number_flagged(persons), units = number_units(overview_, options_);
  const std::size_t count = std::ranges::count(persons, 1);
  Structure structure{.fixed = Flags(count), .is_sparse = true};
  int shift = std::ranges::max(units) + 1;
  for (std::size_t t = 0; t < design_.tests.size(); ++t) {
    Term term{nullptr, {}, units[t], t > 0 ? shift++ : -1};
    Indices rows;
    for (std::size_t person = design_.starts[t]; person < design_.starts[t + 1]; ++person) {
      if (!persons[person] || design_.test[person] < 0) continue;
      rows.push_back(design_.row(person));
      term.sources.push_back({numbers[person]});
    }
    term.frame = std::make_shared<AnchoredFrame>(scorers_[t]->ruler, design_.tests[t].answers,
                                                 std::move(rows));
    structure.terms.push_back(std::move(term));
  }
  for (const JudgementTable& table : design_.judgements.tables) {
    Term term =
        whole_term(judgement_frame(merge_repeats(renumber(table.orders, numbers), count), count));
    term.log_unit = units[structure.terms.size()];
    structure.terms.push_back(std::move(term));
  }
  return structure;
}

// Units are 1, and shifts put the tests' means level.
Point PersonFit::starting_point(const Flags& persons, const Structure& structure) const {
  Point point;
  for (const Term& term : structure.terms) {
    point.scales.resize(point.scales.size() + (term.log_unit >= 0) + (term.shift >= 0));
  }
  for (std::size_t t = 1; t < design_.tests.size(); ++t) {
    point.scales[structure.terms[t].shift] = distributions_[0].mean - distributions_[t].mean;
  }
  for (const std::int32_t person : flagged(persons)) {
    const std::int32_t test = design_.test[person];
    const double own = response_measures()[person].location;
    const double deviation = test < 0 ? 0 : std::clamp(own - distributions_[test].mean, -2.0, 2.0);
    point.locations.push_back(distributions_[0].mean + 0.8 * deviation);
  }
  // Judgements that clearly oppose the responses could also be fitted by ignoring the responses, at
  // an infinite unit. Starting low reports them for what they are.
  for (const Term& term : std::span(structure.terms).subspan(design_.tests.size())) {
    if (term.log_unit >= 0 && opposes(term, point)) point.scales[term.log_unit] = -4;
  }
  return point;
}

TestScale PersonFit::scale(std::size_t test) const {
  return {joint_.point.unit(structure_.terms[test]), joint_.point.shift(structure_.terms[test]), 1};
}

Orders PersonFit::fitted_orders(std::size_t table) const {
  return renumber(design_.judgements.tables[table].orders, numbers_);
}

}  // namespace ogive::rasch_cj
