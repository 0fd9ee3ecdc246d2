#pragma once

// How errors in item parameters reach the persons measured with them.
//
// To first order a person's estimate moves by the mean of the errors in the parameters that the
// person met, weighted by the information that each gives at the person's location. With weights w
// that sum to 1, this adds wᵀΣw to the estimate's variance.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ogive/matrix.hpp"

namespace ogive {

/// A parameter that a person met, and how many times.
struct Exposure {
  std::int32_t parameter;
  double times = 1;
};

struct Sensitivity {
  /// Writes every parameter's weight at a location, in any unit. It is tabulated at steps of 1/16
  /// and interpolated.
  std::function<void(double location, double* weights)> weights;
  /// Appends the parameters that a person met, or nothing if that is each with a weight, once.
  std::function<void(std::size_t person, std::vector<Exposure>& met)> exposures;
};

/// wᵀΣw per person; NaN where the location is not finite. A `covariance` of one row holds the
/// variances of independent errors.
std::vector<double> propagated_variances(std::span<const double> locations,
                                         const Matrix& covariance, const Sensitivity& sensitivity);

/// √(se² + added), in place of `added`.
std::vector<double> total_errors(std::span<const double> se, std::vector<double> added);

}  // namespace ogive
