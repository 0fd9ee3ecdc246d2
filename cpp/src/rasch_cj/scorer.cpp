#include "rasch_cj/scorer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

std::vector<Numbers> scaled(std::vector<Numbers> thresholds, double factor) {
  for (Numbers& item : thresholds) {
    for (double& tau : item) tau *= factor;
  }
  return thresholds;
}

}  // namespace

Scorer::Scorer(std::vector<Numbers> thresholds, TestScale scale, Normal persons)
    : ruler(scaled(std::move(thresholds), scale.threshold_unit)), scale(scale), persons(persons) {}

const Posterior& Scorer::posterior() const {
  return posterior_.get(
      [&] { return Posterior(ruler, {scale.own(persons.mean), scale.unit * persons.sd}); });
}

const Completions& Scorer::completions() const {
  return completions_.get([&] { return Completions(ruler, posterior()); });
}

void Scorer::prepare(Estimator estimator) const {
  ruler.shape();
  if (estimator == Estimator::eap) completions();
  complete(estimator);
}

const std::vector<Measure>& Scorer::complete(Estimator estimator) const {
  return complete_[static_cast<int>(estimator)].get([&] {
    const int maximum = ruler.maximum(ruler.items());
    std::vector<Measure> measures;
    if (maximum > kMostTabulatedScores) return measures;
    Workspace work = workspace();
    work.answered.select(ruler.items());
    for (int raw = 0; raw <= maximum; ++raw) {
      measures.push_back(estimator == Estimator::eap ? posterior_without({}, raw, work)
                                                     : solve(estimator, work.answered, raw));
    }
    return measures;
  });
}

Measure Scorer::solve(Estimator estimator, const AnsweredItems& answered, int raw) const {
  return scale.common(estimator == Estimator::wle ? answered.warm(raw)
                                                  : answered.maximum_likelihood(raw));
}

Measure Scorer::posterior_without(std::span<const std::int32_t> missing, int raw,
                                  Workspace& work) const {
  if (const Completions& sums = completions(); ruler.maximum(missing) < sums.reach())
    return scale.common(sums.measure(missing, raw));
  posterior().weigh(missing, true, work.weights);
  return scale.common(posterior().moments(work.weights, raw));
}

Measure Scorer::measure(Estimator estimator, std::span<const std::int32_t> items, int raw,
                        Workspace& work) const {
  if (items.size() == ruler.items().size() && !complete(estimator).empty()) {
    return complete(estimator)[raw];
  }
  if (estimator != Estimator::eap) {
    work.answered.select(items);
    return solve(estimator, work.answered, raw);
  }
  if (misses_few(items.size())) {
    work.missing.clear();
    std::ranges::set_difference(ruler.items(), items, std::back_inserter(work.missing));
    return posterior_without(work.missing, raw, work);
  }
  posterior().weigh(items, false, work.weights);
  return scale.common(posterior().moments(work.weights, raw));
}

}  // namespace ogive::rasch_cj
