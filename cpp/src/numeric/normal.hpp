#pragma once

#include <cmath>
#include <numbers>

namespace ogive {

/// The normal quantile for 95% intervals.
inline constexpr double kZ95 = 1.959963984540054;
inline constexpr double kLogRootTwoPi = 0.9189385332046728;

inline double log_normal_density(double x) { return -0.5 * x * x - kLogRootTwoPi; }
inline double normal_density(double x) { return std::exp(log_normal_density(x)); }
inline double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }

/// log Φ(x), accurate in both tails.
double log_normal_cdf(double x);

/// log(Φ(upper) − Φ(lower)), accurate in both tails. Either limit may be infinite.
double log_normal_interval(double lower, double upper);

/// Φ⁻¹(p); infinite at 0 and 1.
double normal_quantile(double p);

}  // namespace ogive
