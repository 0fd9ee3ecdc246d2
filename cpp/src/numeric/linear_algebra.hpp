#pragma once

// Dense linear algebra, threaded in fixed tiles. Eigen does the work, inside kernels.

#include <optional>
#include <span>
#include <vector>

#include "numeric/kernels/dense.hpp"
#include "ogive/matrix.hpp"

namespace ogive {

double dot(std::span<const double> a, std::span<const double> b);

/// op(a) op(b)
Matrix product(ConstView a, ConstView b, Transpose transpose = Transpose::neither);

/// Adds aᵀa or aaᵀ, as the first or second factor is transposed, to the lower triangle of `gram`.
void add_to_gram(Matrix& gram, ConstView a, Transpose transpose);

/// aᵀa
Matrix gram(ConstView a);

/// Copies the lower triangle onto the upper.
void mirror_lower(Matrix& matrix);

/// A = LLᵀ for a positive definite A.
class Cholesky {
 public:
  /// Reads the lower triangle. Gives nothing unless the matrix is positive definite.
  static std::optional<Cholesky> factor(Matrix matrix);

  /// Replaces x by A⁻¹x.
  void solve(std::span<double> x) const;
  double log_determinant() const;
  /// What is left of A's i-th diagonal entry once the earlier rows are eliminated.
  double pivot(std::size_t i) const { return lower_(i, i) * lower_(i, i); }
  /// L⁻¹, so that A⁻¹ = L⁻ᵀL⁻¹.
  Matrix inverse_factor() const;
  Matrix inverse() const;
  /// Half the work of `inverse`.
  std::vector<double> inverse_diagonal() const;

 private:
  explicit Cholesky(Matrix lower) : lower_(std::move(lower)) {}
  Matrix lower_;
};

}  // namespace ogive
