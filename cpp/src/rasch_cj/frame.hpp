#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "numeric/graph.hpp"
#include "ogive/matrix.hpp"

namespace ogive::rasch_cj {

using Numbers = std::vector<double>;
using Indices = std::vector<std::int32_t>;
using Flags = std::vector<std::uint8_t>;
using Links = std::shared_ptr<const std::vector<Arrow>>;

/// Minus a frame's Hessian: a dense matrix, a diagonal, or the Laplacian of weighted links.
struct Information {
  Matrix dense;
  Numbers diagonal;
  Links links;
  Numbers weights;

  Numbers times(std::span<const double> x) const;
  /// xᵀIx for each row x.
  Numbers quadratic_forms(const Matrix& rows) const;
  /// The whole diagonal, unless the matrix is dense.
  Numbers sparse_diagonal(std::size_t size) const;
};

/// One source of evidence: a concave log-likelihood in natural parameters η. A frame may keep
/// working storage between calls, so only one thread uses it at a time.
class Frame {
 public:
  using Preconditioner = std::function<void(std::span<double>)>;

  virtual ~Frame() = default;
  virtual std::size_t size() const = 0;
  /// Overwrites the gradient.
  virtual double evaluate(std::span<const double> eta, std::span<double> gradient) = 0;
  virtual Information information(std::span<const double> eta) = 0;

  /// How far η may move before a search needs the information afresh.
  virtual double slack() const { return 0; }
  /// A cheap stand-in for the inverse information.
  virtual Preconditioner preconditioner(std::span<const double> eta) = 0;
};

/// A frame whose information is diagonal or a Laplacian.
class SparseFrame : public Frame {
 public:
  /// The gradient in η of Σ_k spread_k · w_k(η), for w the information's weights or diagonal.
  virtual Numbers weighted_slope(std::span<const double> eta, std::span<const double> spread) = 0;
  /// The information's whole diagonal.
  virtual Numbers diagonal(std::span<const double> eta) {
    return information(eta).sparse_diagonal(size());
  }
  Preconditioner preconditioner(std::span<const double> eta) override;
  /// Each w_k's second derivative, if w_k depends on just one entry or one difference; else none.
  virtual Numbers bends(std::span<const double> /*eta*/) { return {}; }
};

}  // namespace ogive::rasch_cj
