#include "rasch_cj/completion.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/constants.hpp"

namespace ogive::rasch_cj {

Completions::Completions(const Ruler& ruler, const Posterior& posterior)
    : centre_(posterior.centre()) {
  // Each point multiplies a weight by at most exp of this, and the product must stay finite.
  const double per_point =
      1 + posterior.radius() + std::max(ruler.highest() - centre_, centre_ - ruler.lowest());
  const int maximum = ruler.maximum(ruler.items());
  if (maximum > kMostTabulatedScores) return;
  reach_ = static_cast<int>(std::min<double>(kLongestReach, 650 / per_point));
  for (std::size_t item = 0; item < ruler.size(); ++item) {
    double sum = 0;
    for (const double tau : ruler.thresholds(item))
      weights_.push_back(std::exp(sum -= tau - centre_));
    starts_.push_back(weights_.size());
  }
  double last_log_mass = 0;
  for (int raw = 0; raw <= maximum; ++raw) {
    const auto [mean, variance, peak, mass] = posterior.complete_moments(raw);
    const double log_mass = peak + std::log(mass);
    if (raw > 0) rows_.back().growth = std::exp(log_mass - last_log_mass);
    rows_.push_back({0, mean, variance + square(mean)});
    last_log_mass = log_mass;
  }
}

Measure Completions::measure(std::span<const std::int32_t> missed, int raw) const {
  double gamma[kLongestReach];
  gamma[0] = 1;
  int worth = 0;
  for (const std::int32_t item : missed) {
    const double* weights = weights_.data() + starts_[item];
    const int highest = starts_[item + 1] - starts_[item];
    if (highest == 1) {
      double below = 0;
      for (int k = 0; k <= worth; ++k) gamma[k] += weights[0] * std::exchange(below, gamma[k]);
      gamma[++worth] = weights[0] * below;
      continue;
    }
    std::fill_n(gamma + worth + 1, highest, 0.0);
    for (int k = worth; k >= 0; --k) {
      for (int score = 1; score <= highest; ++score)
        gamma[k + score] += gamma[k] * weights[score - 1];
    }
    worth += highest;
  }
  double mass = 0, first = 0, second = 0;
  for (int k = worth; k >= 0; --k) {
    const Row& row = rows_[raw + k];
    mass = mass * row.growth + gamma[k];
    first = first * row.growth + gamma[k] * row.mean;
    second = second * row.growth + gamma[k] * row.mean_square;
  }
  return {centre_ + first / mass, second / mass - square(first / mass)};
}

}  // namespace ogive::rasch_cj
