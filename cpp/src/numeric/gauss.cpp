#include "numeric/gauss.hpp"

#include <cmath>
#include <numbers>
#include <ranges>
#include <utility>

#include "numeric/constants.hpp"
#include "numeric/linear_algebra.hpp"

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

// Golub and Welsch: the nodes are the eigenvalues of x in the basis of orthonormal polynomials.
QuadratureRule gauss_sum(std::size_t count, std::span<const double> points) {
  Matrix jacobi(count, count);
  std::vector<std::vector<double>> basis;
  std::vector<double> next(points.size(), 1.0);
  for (std::size_t k = 0; k < count; ++k) {
    const double norm = std::sqrt(dot(next, next));
    if (k > 0) jacobi(k, k - 1) = norm;
    for (double& value : next) value /= norm;
    basis.push_back(next);
    for (std::size_t i = 0; i < points.size(); ++i) next[i] *= points[i];
    jacobi(k, k) = dot(next, basis.back());
    // The three-term recurrence alone loses orthogonality once a node settles on a point.
    for (const std::vector<double>& earlier : std::views::reverse(basis)) {
      const double along = dot(next, earlier);
      for (std::size_t i = 0; i < points.size(); ++i) next[i] -= along * earlier[i];
    }
  }
  auto [nodes, vectors] = spectrum(jacobi, true);
  QuadratureRule rule{std::move(nodes), std::vector<double>(count)};
  for (std::size_t k = 0; k < count; ++k) rule.weights[k] = points.size() * square(vectors(k, 0));
  return rule;
}

}  // namespace ogive
