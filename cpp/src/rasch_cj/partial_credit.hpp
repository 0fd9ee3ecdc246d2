#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace ogive::rasch_cj {

/// Writes the probabilities of scores 0 to m at location e, proportional to
/// exp(x·e − τ_1 − ... − τ_x), and returns the log of their normalising sum.
inline double score_probabilities(std::span<const double> thresholds, double e,
                                  double* probabilities) {
  double largest = probabilities[0] = 0;
  for (std::size_t k = 0; k < thresholds.size(); ++k) {
    probabilities[k + 1] = probabilities[k] + e - thresholds[k];
    largest = std::max(largest, probabilities[k + 1]);
  }
  double sum = 0;
  for (std::size_t x = 0; x <= thresholds.size(); ++x) {
    sum += probabilities[x] = std::exp(probabilities[x] - largest);
  }
  for (std::size_t x = 0; x <= thresholds.size(); ++x) probabilities[x] /= sum;
  return largest + std::log(sum);
}

}  // namespace ogive::rasch_cj
