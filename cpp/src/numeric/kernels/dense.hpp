#pragma once

// Serial dense operations on borrowed row-major blocks.

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "numeric/dispatch.hpp"
#include "ogive/matrix.hpp"

namespace ogive {

template <class Number>
struct BasicView {
  Number* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;

  BasicView(Number* data, std::size_t rows, std::size_t columns, std::size_t stride)
      : data(data), rows(rows), columns(columns), stride(stride) {}
  BasicView(std::conditional_t<std::is_const_v<Number>, const Matrix, Matrix>& matrix)
      : BasicView(matrix.values.data(), matrix.rows, matrix.columns, matrix.columns) {}
  template <class Other>
  BasicView(const BasicView<Other>& view)
      : BasicView(view.data, view.rows, view.columns, view.stride) {}

  BasicView block(std::size_t top, std::size_t left, std::size_t height, std::size_t width) const {
    return {data + top * stride + left, height, width, stride};
  }
};
using View = BasicView<double>;
using ConstView = BasicView<const double>;

/// Which factor of a product is transposed.
enum class Transpose { neither, first, second };

/// Eigenvalues in ascending order, and an eigenvector per row if they were asked for.
struct Spectrum {
  std::vector<double> values;
  Matrix vectors;
};

OGIVE_KERNEL(double, inner_product, (const double* a, const double* b, std::size_t size));

/// result += scale · op(a) op(b)
OGIVE_KERNEL(void, add_product,
             (View result, double scale, ConstView a, ConstView b, Transpose transpose));

/// Overwrites the lower triangle with its Cholesky factor; false if not positive definite.
OGIVE_KERNEL(bool, factor_in_place, (View matrix));

/// Writes the inverse of a lower triangle into the lower triangle of `inverse`.
OGIVE_KERNEL(void, invert_lower, (ConstView lower, View inverse));

/// Replaces x by (LLᵀ)⁻¹x.
OGIVE_KERNEL(void, solve_factored, (ConstView lower, std::span<double> x));

/// Of a symmetric matrix, from its lower triangle.
OGIVE_KERNEL(Spectrum, spectrum, (ConstView matrix, bool with_vectors));

}  // namespace ogive
