#pragma once

#include <vector>

#include "ogive/matrix.hpp"

namespace ogive::dual {

/// A loading at this bound is a Heywood case.
inline constexpr double kLargestLoading = 0.995;

struct Loadings {
  std::vector<double> values;
  bool converged;
  double smallest_eigenvalue;  ///< of the correlations
};

/// Minimises Σ (r_jk − α_j α_k)² over pairs, with Σα ≥ 0. If `equal`, the loadings then keep their
/// signs and take one size.
Loadings least_squares_loadings(const Matrix& correlations, bool equal);

}  // namespace ogive::dual
