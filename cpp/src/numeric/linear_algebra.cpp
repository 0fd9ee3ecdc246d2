#include "numeric/linear_algebra.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/parallel.hpp"

namespace ogive {
namespace {

constexpr std::size_t kTile = 128;

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
  return inner_product(a.data(), b.data(), a.size());
}

Matrix product(ConstView a, ConstView b, Transpose transpose) {
  const bool first = transpose == Transpose::first;
  Matrix result(first ? a.columns : a.rows, transpose == Transpose::second ? b.rows : b.columns);
  parallel_blocks(result.rows, 2 * kTile, [&](std::size_t top, std::size_t bottom) {
    const std::size_t rows = bottom - top;
    add_product(View(result).block(top, 0, rows, result.columns), 1,
                first ? a.block(0, top, a.rows, rows) : a.block(top, 0, rows, a.columns), b,
                transpose);
  });
  return result;
}

void add_to_gram(Matrix& gram, ConstView a, Transpose transpose) {
  constexpr std::size_t kStrip = 96;
  const auto part = [&](std::size_t from, std::size_t count) {
    return transpose == Transpose::first ? a.block(0, from, a.rows, count)
                                         : a.block(from, 0, count, a.columns);
  };
  parallel_blocks(gram.rows, kStrip, [&](std::size_t left, std::size_t right) {
    const std::size_t below = gram.rows - left;
    add_product(View(gram).block(left, left, below, right - left), 1, part(left, below),
                part(left, right - left), transpose);
  });
}

Matrix gram(ConstView a) {
  Matrix result(a.columns, a.columns);
  add_to_gram(result, a, Transpose::first);
  mirror_lower(result);
  return result;
}

void mirror_lower(Matrix& matrix) {
  for (std::size_t top = 0; top < matrix.rows; top += kTile) {
    const std::size_t bottom = std::min(matrix.rows, top + kTile);
    for (std::size_t j = 0; j < bottom; ++j) {
      for (std::size_t i = std::max(top, j + 1); i < bottom; ++i) matrix(j, i) = matrix(i, j);
    }
  }
}

std::optional<Cholesky> Cholesky::factor(Matrix matrix) {
  const View all(matrix);
  const std::size_t n = matrix.rows;
  for (std::size_t k = 0; k < n; k += kTile) {
    const std::size_t width = std::min(kTile, n - k);
    const std::size_t rest = k + width;
    const View pivot = all.block(k, k, width, width);
    if (!factor_in_place(pivot)) return std::nullopt;
    if (rest == n) break;
    Matrix pivot_inverse(width, width);
    invert_lower(pivot, pivot_inverse);
    Matrix panel = product(all.block(rest, k, n - rest, width), pivot_inverse, Transpose::second);
    parallel_blocks(n - rest, kTile, [&](std::size_t left, std::size_t right) {
      const std::size_t below = n - rest - left;
      add_product(all.block(rest + left, rest + left, below, right - left), -1,
                  View(panel).block(left, 0, below, width),
                  View(panel).block(left, 0, right - left, width), Transpose::second);
      for (std::size_t i = left; i < right; ++i) {
        std::copy_n(panel.row(i), width, &matrix(rest + i, k));
      }
    });
  }
  return Cholesky(std::move(matrix));
}

void Cholesky::solve(std::span<double> x) const { solve_factored(lower_, x); }

double Cholesky::log_determinant() const {
  double sum = 0;
  for (std::size_t i = 0; i < lower_.rows; ++i) sum += 2 * std::log(lower_(i, i));
  return sum;
}

// Below the diagonal, tile (i, j) of X = L⁻¹ is −X_ii Σ_{j ≤ k < i} L_ik X_kj.
Matrix Cholesky::inverse_factor() const {
  const std::size_t n = lower_.rows;
  const ConstView lower(lower_);
  Matrix result(n, n);
  const View inverse(result);
  parallel_blocks(n, kTile, [&](std::size_t top, std::size_t bottom) {
    const std::size_t size = bottom - top;
    invert_lower(lower.block(top, top, size, size), inverse.block(top, top, size, size));
  });
  parallel_blocks(n, kTile, [&](std::size_t left, std::size_t right) {
    for (std::size_t top = right; top < n; top += kTile) {
      const std::size_t rows = std::min(kTile, n - top);
      const Matrix sum = product(lower.block(top, left, rows, top - left),
                                 inverse.block(left, left, top - left, right - left));
      add_product(inverse.block(top, left, rows, right - left), -1,
                  inverse.block(top, top, rows, rows), sum, Transpose::neither);
    }
  });
  return result;
}

Matrix Cholesky::inverse() const {
  const std::size_t n = lower_.rows;
  const Matrix factor = inverse_factor();
  Matrix result(n, n);
  parallel_blocks(n, kTile, [&](std::size_t top, std::size_t bottom) {
    add_product(View(result).block(top, 0, bottom - top, bottom), 1,
                ConstView(factor).block(top, top, n - top, bottom - top),
                ConstView(factor).block(top, 0, n - top, bottom), Transpose::first);
  });
  mirror_lower(result);
  return result;
}

std::vector<double> Cholesky::inverse_diagonal() const {
  const Matrix factor = inverse_factor();
  std::vector<double> diagonal(factor.rows);
  for (std::size_t i = 0; i < factor.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) diagonal[j] += square(factor(i, j));
  }
  return diagonal;
}

}  // namespace ogive
