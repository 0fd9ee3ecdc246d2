#include "numeric/normal.hpp"

#include "numeric/constants.hpp"

namespace ogive {

double log_normal_cdf(double x) {
  if (x > 0) return std::log1p(-normal_cdf(-x));
  if (x > -30) return std::log(normal_cdf(x));
  // Φ(x) = φ(x)/|x| · (1 − 1/x² + 3/x⁴ − 15/x⁶ + ...)
  double series = 1;
  for (int k = 15; k > 0; k -= 2) series = 1 - k * series / (x * x);
  return log_normal_density(x) + std::log(series / -x);
}

double log_normal_interval(double lower, double upper) {
  if (!(lower < upper)) return -kInfinity;
  if (lower + upper > 0) return log_normal_interval(-upper, -lower);
  if (upper > -1) {
    using std::numbers::sqrt2;
    return std::log(0.5 * (std::erf(upper / sqrt2) - std::erf(lower / sqrt2)));
  }
  const double log_upper = log_normal_cdf(upper);
  return log_upper + std::log(-std::expm1(log_normal_cdf(lower) - log_upper));
}

double normal_quantile(double p) {
  if (p > 0.5) return -normal_quantile(1 - p);
  if (p == 0.5) return 0;
  if (p == 0) return -kInfinity;
  // Newton's method on the concave log Φ climbs to the root from this start, which lies below it.
  const double log_p = std::log(p);
  double x = -std::sqrt(-2 * log_p);
  for (int iteration = 0; iteration < 20; ++iteration) {
    const double log_cdf = log_normal_cdf(x);
    const double step = (log_p - log_cdf) * std::exp(log_cdf - log_normal_density(x));
    x += step;
    if (std::abs(step) < 1e-9) break;
  }
  return x;
}

}  // namespace ogive
