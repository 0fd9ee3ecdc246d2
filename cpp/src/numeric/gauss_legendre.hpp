#pragma once

#include <cstddef>
#include <vector>

namespace ogive {

struct QuadratureRule {
  std::vector<double> nodes;  ///< ascending
  std::vector<double> weights;
};

QuadratureRule gauss_legendre(std::size_t count, double from, double to);

}  // namespace ogive
