// Person mode's default estimator.
//
// Scales come from the marginal likelihood, and persons are then placed without shrinkage: by joint
// maximum likelihood, unless pairing was adaptive. That sets those who were lucky against each
// other, which the joint maximum takes as proof of their ability, so it spreads persons a quarter
// too far. A posterior does not depend on how pairs were chosen. Dividing a person's own prior out
// of it leaves their likelihood with the others integrated out, whose maximum is not shrunk.

#include "numeric/message.hpp"
#include "numeric/statistics.hpp"
#include "rasch_cj/contrasts.hpp"
#include "rasch_cj/laplace.hpp"
#include "rasch_cj/pairing.hpp"
#include "rasch_cj/person_fit.hpp"

namespace ogive::rasch_cj {
namespace {

/// A standard error, in logits, past which a maximum says nothing of where a person lies.
constexpr double kVaguest = 10;

/// Classmates are more alike than one distribution allows, which would pass for a low unit, so
/// their prior follows their class's responses. Classes keep to themselves, and are less alike than
/// the responses are reliable; any other likeness means that the responses chose the pairs.
void allow_for(const Pairing& pairing, Numbers measures, double reliability, const Indices& persons,
               Population& population) {
  population.is_adaptive = pairing.is_adaptive();
  const double likeness = pairing.likeness(measures);
  if (population.is_adaptive || !pairing.is_notable(likeness)) return;
  // Three steps from opponent to opponent average over a whole class.
  for (int step = 0; step < 3; ++step) measures = pairing.opponents_mean(std::move(measures));
  population.is_adaptive = likeness > reliability || pairing.likeness(measures) < 0.6;
  if (population.is_adaptive) return;
  for (const std::int32_t person : persons) population.covariate.push_back(measures[person]);
}

}  // namespace

// Extreme persons inform the scales too.
Flags PersonFit::known_persons() const {
  Flags known(design_.persons.size());
  for (std::size_t person = 0; person < known.size(); ++person)
    known[person] = design_.test[person] >= 0;
  for (const JudgementTable& table : design_.judgements.tables) {
    for (const std::int32_t person : table.orders.objects) known[person] = 1;
  }
  return known;
}

Population PersonFit::population_of(const Indices& persons, const Point& start) const {
  Population population;
  for (const Normal own : distributions_) {
    population.starts.push_back({distributions_[0].mean, std::clamp(own.sd, 0.5, 3.0)});
  }
  // A few persons without responses share the reference test's distribution.
  const auto only_judged =
      std::ranges::count(persons, -1, [&](std::int32_t person) { return design_.test[person]; });
  const std::int32_t spare = only_judged >= kSmallGroup ? distributions_.size() : 0;
  if (spare > 0) population.starts.push_back(population.starts[0]);
  Numbers locations, errors, measures(design_.persons.size());
  for (const std::int32_t person : persons) {
    measures[person] = start.locations[population.group.size()] - distributions_[0].mean;
    population.group.push_back(design_.test[person] >= 0 ? design_.test[person] : spare);
    population.names.push_back(design_.persons[person]);
    locations.push_back(response_measures()[person].location);
    errors.push_back(std::sqrt(response_measures()[person].variance));
  }
  std::vector<const Orders*> tables;
  tables.reserve(design_.judgements.tables.size());
  for (const JudgementTable& table : design_.judgements.tables) tables.push_back(&table.orders);
  allow_for(Pairing(std::move(tables), measures.size()), measures,
            separation_reliability(locations, errors), persons, population);
  return population;
}

void PersonFit::fit_corrected(Point start) {
  const Flags known = known_persons();
  const bool are_all_fitted = known == design_.fitted;
  const Structure everyone = are_all_fitted ? structure_ : structure_over(known);
  Point first = are_all_fitted ? start : starting_point(known, everyone);
  const Population population = population_of(flagged(known), first);
  overview_.is_corrected = !start.scales.empty();
  MarginalScales marginal{};
  if (overview_.is_corrected || population.is_adaptive)
    marginal = integrate_locations(everyone, std::move(first), population, options_);
  overview_.is_adaptive = population.is_adaptive && marginal.information &&
                          marginal.distributions[0].sd < options_.prior_sd;
  if (overview_.is_adaptive) {
    overview_.notes.push_back(
        {"The pairing was adaptive, as it matched persons of like results, so each was placed with "
         "the others integrated out. If knowledge from outside these data matched them, the unit "
         "is too low."});
    structure_.prior_mean.clear();
    structure_.prior_precision.clear();
    const Indices places = number_flagged(known);
    for (const std::int32_t person : persons_) {
      const Normal own = marginal.distributions[population.group[places[person]]];
      structure_.prior_mean.push_back(own.mean);
      structure_.prior_precision.push_back(1 / square(own.sd));
    }
  }
  overview_.has_classes = overview_.is_corrected && !population.covariate.empty();
  if (overview_.has_classes) {
    overview_.notes.push_back(
        {"Persons were judged within classes of unequal ability, which the units allow for."});
  }
  if (!overview_.is_corrected) marginal.information = Matrix();

  std::vector<std::string> vague;
  while (true) {
    start.scales = marginal.scales;
    Joint joint(structure_, start.scales.size());
    joint_ = fit_locations(joint, std::move(start), options_, marginal.information);
    const Indices found = marginal.information ? vague_persons() : Indices();
    if (found.empty() || found.size() == persons_.size()) break;
    for (const std::int32_t person : found) {
      design_.fitted[person] = 0;
      vague.push_back(design_.persons[person]);
    }
    lay_out();
    start = starting_point(design_.fitted, structure_);
  }
  if (overview_.is_corrected) joint_.iterations = std::max(joint_.iterations, marginal.iterations);
  if (vague.empty()) return;
  overview_.notes.push_back(
      {message("The judgements hardly place ", quoted_list(vague), ", whose standard errors would ",
               "exceed ", kVaguest,
               " logits. They are flagged extreme; prior_sd would place them."),
       true});
}

Indices PersonFit::vague_persons() const {
  Indices found;
  if (!structure_.prior_precision.empty() ||
      joint_.scale_covariance.rows < joint_.point.scales.size())
    return found;
  const Numbers added = joint_.scale_variances();
  for (std::size_t i = 0; i < persons_.size(); ++i) {
    if (joint_.curvature.locations->least_variance(i) + added[i] > square(kVaguest))
      found.push_back(persons_[i]);
  }
  return found;
}

Measure PersonFit::own_measure(std::size_t i) const {
  const double location = joint_.point.locations[i], variance = own_variances()[i];
  if (!overview_.is_adaptive) return {location, variance};
  const double fitted = structure_.prior_precision[i], chosen = 1 / square(options_.prior_sd);
  const double precision = std::max(1 / variance - fitted + chosen, 1 / square(kVaguest));
  const double score =
      fitted * (location - structure_.prior_mean[i]) - chosen * (location - distributions_[0].mean);
  return {location + score / precision, 1 / precision};
}

double PersonFit::variance_with(std::size_t i, double added) const {
  const double own = own_measure(i).variance;
  return std::max(own + square(own / own_variances()[i]) * added, 0.0);
}

// Each side is one Newton step in the person's own location. The judgements' information is what
// the posterior has beyond the prior and the responses, shared among their frames.
Indices PersonFit::add_adaptive_contrasts(std::size_t table, ContrastColumns& columns) const {
  const std::size_t count = persons_.size(), tests = design_.tests.size();
  Numbers answered(count), judged(count), own(count), scores[2] = {Numbers(count), Numbers(count)};
  for (std::size_t h = 0; h < structure_.terms.size(); ++h) {
    const Term& term = structure_.terms[h];
    const double unit = joint_.point.unit(term);
    const Numbers diagonal = joint_.curvature.frames[h]->sparse_diagonal(term.sources.size());
    term.scatter(diagonal, square(unit), h < tests ? answered : judged);
    if (h == tests + table) term.scatter(diagonal, square(unit), own);
    if (h < tests || h == tests + table)
      term.scatter(joint_.curvature.scores[h], unit, scores[h >= tests]);
  }
  Indices members;
  Numbers reference, judgements, variances;
  Flags is_tested;
  for (std::size_t i = 0; i < count; ++i) {
    if (own[i] == 0) continue;
    const double beyond = 1 / own_variances()[i] - structure_.prior_precision[i] - answered[i];
    const double information = own[i] * std::clamp(beyond / judged[i], 0.01, 1.0);
    members.push_back(i);
    is_tested.push_back(answered[i] > 0);
    reference.push_back(answered[i] > 0 ? joint_.point.locations[i] + scores[0][i] / answered[i]
                                        : kNaN);
    judgements.push_back(joint_.point.locations[i] + scores[1][i] / information);
    variances.push_back(1 / information + (answered[i] > 0 ? 1 / answered[i] : 0));
  }
  columns.add_family(reference, judgements, variances, is_tested);
  return members;
}

}  // namespace ogive::rasch_cj
