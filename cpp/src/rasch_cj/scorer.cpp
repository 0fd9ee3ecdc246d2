#include "rasch_cj/scorer.hpp"

#include <utility>

#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr int kMostTabulatedScores = 4000;

std::vector<Numbers> scaled(std::vector<Numbers> thresholds, double factor) {
  for (Numbers& item : thresholds) {
    for (double& tau : item) tau *= factor;
  }
  return thresholds;
}

/// The numbers below `count` that the ascending `items` leave out. Gaps are found without a branch.
std::span<const std::int32_t> all_but(std::span<const std::int32_t> items, std::int32_t count,
                                      Scorer::Workspace& work) {
  work.gaps.resize(count + 1);
  work.missing.resize(count);
  auto* last_gap = work.gaps.data();
  std::int32_t next = 0;
  for (const std::int32_t item : items) {
    *last_gap = {next, item};
    last_gap += item != next;
    next = item + 1;
  }
  *last_gap = {next, count};
  const std::span missing(work.missing.data(), count - items.size());
  auto* gap = work.gaps.data();
  for (std::int32_t& item : missing) {
    item = gap->first++;
    gap += gap->first == gap->second;
  }
  return missing;
}

}  // namespace

Scorer::Scorer(std::vector<Numbers> thresholds, TestScale scale, Normal persons)
    : ruler(scaled(std::move(thresholds), scale.threshold_unit)), scale(scale), persons(persons) {}

const Posterior& Scorer::posterior() const {
  return posterior_.get(
      [&] { return Posterior(ruler, {scale.own(persons.mean), scale.unit * persons.sd}); });
}

void Scorer::prepare(Estimator estimator) const {
  ruler.shape();
  if (estimator == Estimator::eap) posterior();
  complete(estimator);
}

const std::vector<Measure>& Scorer::complete(Estimator estimator) const {
  return complete_[static_cast<int>(estimator)].get([&] {
    const int maximum = ruler.maximum(ruler.items());
    std::vector<Measure> measures;
    if (maximum > kMostTabulatedScores) return measures;
    Workspace work = workspace();
    select(estimator, ruler.items(), work);
    for (int raw = 0; raw <= maximum; ++raw)
      measures.push_back(measure_selected(estimator, raw, work));
    return measures;
  });
}

void Scorer::select(Estimator estimator, std::span<const std::int32_t> items,
                    Workspace& work) const {
  if (estimator != Estimator::eap) {
    work.answered.select(items);
  } else if (!misses_few(items.size())) {
    posterior().weigh(items, false, work.weights);
  } else {
    // An item without thresholds has the log normaliser 0, so listing it changes nothing.
    posterior().weigh(all_but(items, ruler.size(), work), true, work.weights);
  }
}

Measure Scorer::measure_selected(Estimator estimator, int raw, const Workspace& work) const {
  return scale.common(estimator == Estimator::eap   ? posterior().moments(work.weights, raw)
                      : estimator == Estimator::wle ? work.answered.warm(raw)
                                                    : work.answered.maximum_likelihood(raw));
}

Measure Scorer::posterior_without(std::span<const std::int32_t> missing, int raw,
                                  Workspace& work) const {
  posterior().weigh(missing, true, work.weights);
  return measure_selected(Estimator::eap, raw, work);
}

Measure Scorer::measure(Estimator estimator, std::span<const std::int32_t> items, int raw,
                        Workspace& workspace) const {
  if (items.size() == ruler.items().size() && !complete(estimator).empty()) {
    return complete(estimator)[raw];
  }
  select(estimator, items, workspace);
  return measure_selected(estimator, raw, workspace);
}

}  // namespace ogive::rasch_cj
