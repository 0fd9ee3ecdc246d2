#pragma once

// Gaussian quadrature: n nodes that are exact for polynomials of degree below 2n.

#include <cstddef>
#include <span>
#include <vector>

namespace ogive {

struct QuadratureRule {
  std::vector<double> nodes;  ///< ascending
  std::vector<double> weights;
};

QuadratureRule gauss_legendre(std::size_t count, double from, double to);

/// For the plain sum over `points`, which are distinct and more than `count`.
QuadratureRule gauss_sum(std::size_t count, std::span<const double> points);

}  // namespace ogive
