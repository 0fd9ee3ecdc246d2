#pragma once

// The mean-and-variance adjustment of the least-squares chi-squares, as in lavaan's ULSMV.

#include <span>

#include "dual/sample.hpp"

namespace ogive::dual {

/// tr M and tr M², where M is N times the covariance of the residual correlations.
struct Traces {
  double first = kNaN;
  double second = kNaN;

  /// Rescales and shifts a statistic to have the mean and variance of χ²(df).
  double adjust(double statistic, double df) const;
};

struct Adjustment {
  Traces model;
  Traces baseline;
};

/// NaN if it would take more than `most_operations` or 2 GB.
Adjustment chi_square_adjustment(const Sample& sample, const Matrix& correlations,
                                 std::span<const double> loadings, double most_operations);

}  // namespace ogive::dual
