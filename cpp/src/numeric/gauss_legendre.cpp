#include "numeric/gauss_legendre.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace ogive {

QuadratureRule gauss_legendre(std::size_t count, double from, double to) {
  QuadratureRule rule;
  const double n = count;
  for (std::size_t k = 0; k < count; ++k) {
    // Newton's method on the Legendre polynomial, which Bonnet's recurrence evaluates.
    double x = -std::cos(std::numbers::pi * (k + 0.75) / (n + 0.5));
    double slope = 0;
    for (int iteration = 0; iteration < 6; ++iteration) {
      double previous = 1, value = x;
      for (std::size_t m = 2; m <= count; ++m) {
        previous = std::exchange(value, ((2.0 * m - 1) * x * value - (m - 1.0) * previous) / m);
      }
      slope = n * (x * value - previous) / (x * x - 1);
      x -= value / slope;
    }
    rule.nodes.push_back(from + (to - from) * (x + 1) / 2);
    rule.weights.push_back((to - from) / ((1 - x * x) * slope * slope));
  }
  return rule;
}

}  // namespace ogive
