// Tiles are small, so these go row by row on Eigen's vector operations.

#include <cmath>

#include "numeric/kernels/eigen_map.hpp"

namespace ogive::OGIVE_ISA {
namespace {

auto head(const double* row, std::size_t length) { return Eigen::VectorXd::Map(row, length); }
auto head(double* row, std::size_t length) { return Eigen::VectorXd::Map(row, length); }

}  // namespace

double inner_product(const double* a, const double* b, std::size_t size) {
  return head(a, size).dot(head(b, size));
}

bool factor_in_place(View matrix) {
  for (std::size_t j = 0; j < matrix.rows; ++j) {
    double* pivot_row = matrix.data + j * matrix.stride;
    const double pivot = pivot_row[j] - head(pivot_row, j).squaredNorm();
    if (!(pivot > 0) || !std::isfinite(pivot)) return false;
    pivot_row[j] = std::sqrt(pivot);
    const double reciprocal = 1 / pivot_row[j];
    for (std::size_t i = j + 1; i < matrix.rows; ++i) {
      double* row = matrix.data + i * matrix.stride;
      row[j] = (row[j] - head(row, j).dot(head(pivot_row, j))) * reciprocal;
    }
  }
  return true;
}

void invert_lower(ConstView lower, View inverse) {
  for (std::size_t i = 0; i < lower.rows; ++i) {
    const double* factors = lower.data + i * lower.stride;
    double* row = inverse.data + i * inverse.stride;
    row[i] = 1 / factors[i];
    std::fill_n(row, i, 0.0);
    for (std::size_t k = 0; k < i; ++k) {
      const double factor = factors[k] * row[i];
      const double* earlier = inverse.data + k * inverse.stride;
      for (std::size_t j = 0; j <= k; ++j) row[j] -= factor * earlier[j];
    }
  }
}

void solve_factored(ConstView lower, std::span<double> x) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double* row = lower.data + i * lower.stride;
    x[i] = (x[i] - head(row, i).dot(head(x.data(), i))) / row[i];
  }
  for (std::size_t i = x.size(); i-- > 0;) {
    const double* row = lower.data + i * lower.stride;
    const double solved = x[i] /= row[i];
    for (std::size_t j = 0; j < i; ++j) x[j] -= solved * row[j];
  }
}

}  // namespace ogive::OGIVE_ISA
