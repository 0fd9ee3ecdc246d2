#pragma once

// Descriptive statistics. Entries, or pairs, that are not finite are left out; the result is NaN if
// too few remain.

#include <span>

namespace ogive {

double mean(std::span<const double> x);
double mean_square(std::span<const double> x);
/// With divisor count − 1.
double variance(std::span<const double> x);
double correlation(std::span<const double> x, std::span<const double> y);

/// The Spearman–Brown step-up 2r/(1 + r) of the correlation between two halves.
double split_half_reliability(std::span<const double> first, std::span<const double> second);

/// The share of the estimates' variance that is not error: 1 − mean(se²)/var(location), at least 0.
double separation_reliability(std::span<const double> location, std::span<const double> se);

}  // namespace ogive
