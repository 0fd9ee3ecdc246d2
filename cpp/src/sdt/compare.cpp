#include <cmath>

#include "numeric/constants.hpp"
#include "numeric/message.hpp"
#include "numeric/statistics.hpp"
#include "ogive/sdt.hpp"

namespace ogive::sdt {

Statistics compare_measures(std::span<const double> x, std::span<const double> y) {
  if (x.size() != y.size()) {
    refuse("There are ", x.size(), " and ", y.size(), " measures to compare. Give them in pairs.");
  }
  std::vector<double> first, second, differences, distances;
  for (std::size_t k = 0; k < x.size(); ++k) {
    if (!std::isfinite(x[k]) || !std::isfinite(y[k])) continue;
    first.push_back(x[k]);
    second.push_back(y[k]);
    differences.push_back(y[k] - x[k]);
    distances.push_back(std::abs(y[k] - x[k]));
  }
  const auto n = static_cast<double>(first.size());
  const double se = std::sqrt(variance(differences) / n), r = correlation(first, second);
  const double slope = r * std::sqrt(variance(second) / variance(first));
  return {{"n", n},
          {"mean_diff", mean(differences)},
          {"se", se},
          {"t", mean(differences) / se},
          {"df", n - 1},
          {"mean_abs_diff", mean(distances)},
          {"r", r},
          {"slope", slope},
          {"intercept", mean(second) - slope * mean(first)}};
}

}  // namespace ogive::sdt
