// One person's estimate from the link itself: slower than the tables, but without their limits.

#include <algorithm>

#include "sdt/scorer.hpp"

namespace ogive::sdt {
namespace {

struct Sums {
  double loglik = 0;
  double score = 0;
  double observed = 0;
  double expected = 0;
  double skew = 0;  ///< Σer
};

struct Slope {
  double value;
  double fall;  ///< about minus the derivative
};

/// A point where `function` crosses zero downwards: the search only rises from positive values and
/// falls from negative ones. With `secant`, differences replace the function's own slope.
template <class Function>
double downward_root(double x, bool secant, const Function& function) {
  double low = -kInfinity, high = kInfinity, reach = 1, last_x = kNaN, last_value = kNaN;
  for (int iteration = 0; iteration < 200; ++iteration) {
    auto [value, fall] = function(x);
    if (value == 0) break;
    (value > 0 ? low : high) = x;
    if (const double difference = (last_value - value) / (x - last_x); secant && difference > 0) {
      fall = difference;
    }
    last_x = x;
    last_value = value;
    const double step = std::copysign(std::min(reach, std::abs(value / fall)), value);
    if (std::abs(step) < 1e-11 || high - low < 1e-11) return x + std::clamp(step, -1e-11, 1e-11);
    if (std::abs(step) == reach) reach *= 1.5;
    x += step;
    if (std::isfinite(high - low) && (iteration > 20 || !(x > low && x < high))) {
      x = (low + high) / 2;
    }
  }
  return x;
}

/// The mean and SD of a log-concave density, by the trapezoid rule outwards from its mode.
template <class LogDensity>
std::array<double, 2> moments(double mode, double spacing, const LogDensity& log_density) {
  const double peak = log_density(mode);
  double mass = 1, first = 0, second = 0;
  for (const double step : {-spacing, spacing}) {
    for (double k = 1, weight = 1; weight > 1e-14; ++k) {
      weight = std::exp(log_density(mode + k * step) - peak);
      mass += weight;
      first += weight * k * step;
      second += weight * square(k * step);
    }
  }
  return {mode + first / mass, std::sqrt(second / mass - square(first / mass))};
}

}  // namespace

void Scorer::score_directly(const Outcomes& outcomes, std::size_t person,
                            const Estimation& estimation, const Estimates& out) const {
  Count total;
  double start = 0;
  std::vector<std::pair<std::size_t, Count>> answers;
  outcomes.for_each(person, [&](std::size_t item, Count count) {
    answers.emplace_back(item, count);
    total += count;
    start += count.trials() * (locations_[item] + links_[item]->centre());
  });
  start /= total.trials();
  if (!total.is_mixed()) out.status[person] = Status::extreme;

  LinkBatch batch;
  const auto sums_at = [&](double theta) {
    batch.clear();
    for (const auto& [item, count] : answers) batch.add(links_[item], theta - locations_[item]);
    const LinkValues* values = batch.evaluate();
    Sums sums;
    for (const auto& [item, count] : answers) {
      const LinkValues& link = *values++;
      sums.loglik += link.loglik(count.right, count.wrong);
      sums.score += link.score(count.right, count.wrong);
      sums.observed += link.observed_information(count.right, count.wrong);
      sums.expected += count.trials() * link.expected_information();
      sums.skew += count.trials() * link.expected_information() * link.r;
    }
    return sums;
  };
  double& location = out.location[person];
  double& se = out.se[person];

  if (estimation.estimator == Estimator::wle) {
    location = downward_root(start, true, [&](double theta) {
      const Sums sums = sums_at(theta);
      // Where all information underflows, any direction leads to items.
      return Slope{sums.score + (sums.expected > 0 ? sums.skew / (2 * sums.expected) : 1),
                   sums.observed};
    });
    se = 1 / std::sqrt(sums_at(location).expected);
  } else if (estimation.estimator == Estimator::ml) {
    location = se = kNaN;
    if (!total.is_mixed()) return;
    location = downward_root(start, false, [&](double theta) {
      const Sums sums = sums_at(theta);
      return Slope{sums.score, sums.observed};
    });
    se = 1 / std::sqrt(sums_at(location).observed);
  } else if (estimation.sd < 1e-10) {
    location = estimation.mean;
    se = estimation.sd;
  } else {
    const double precision = 1 / square(estimation.sd);
    const double mode = downward_root(estimation.mean, false, [&](double theta) {
      const Sums sums = sums_at(theta);
      return Slope{sums.score - (theta - estimation.mean) * precision, sums.observed + precision};
    });
    const double spacing =
        std::min(kWidestSpacing, kSpacingPerSd / std::sqrt(sums_at(mode).observed + precision));
    // Once an extreme person's answers are certain, only the prior is left, however wide it is.
    const double outwards = total.right > 0 ? 1 : -1;
    double certain_from = kInfinity;
    const auto posterior = moments(mode, spacing, [&](double theta) {
      const double loglik = outwards * theta < certain_from ? sums_at(theta).loglik : 0;
      if (!total.is_mixed() && loglik > -1e-12)
        certain_from = std::min(certain_from, outwards * theta);
      return loglik - square(theta - estimation.mean) * precision / 2;
    });
    location = posterior[0];
    se = posterior[1];
  }
}

}  // namespace ogive::sdt
