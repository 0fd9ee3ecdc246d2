#pragma once

#include <Eigen/Core>

#include "numeric/kernels/dense.hpp"

namespace ogive::OGIVE_ISA {

/// A row-major block is Eigen's column-major transpose; using that form alone halves compile time.
template <class Number>
auto transposed(BasicView<Number> view) {
  using Dense = std::conditional_t<std::is_const_v<Number>, const Eigen::MatrixXd, Eigen::MatrixXd>;
  return Eigen::Map<Dense, 0, Eigen::OuterStride<>>(view.data, view.columns, view.rows,
                                                    Eigen::OuterStride<>(view.stride));
}

}  // namespace ogive::OGIVE_ISA
