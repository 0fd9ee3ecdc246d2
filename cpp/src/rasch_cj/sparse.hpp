#pragma once

#include "numeric/aligned.hpp"
#include "rasch_cj/frame.hpp"
#include "rasch_cj/kernels/conjugate.hpp"

namespace ogive::rasch_cj {

/// A graph's links, listed again by each of their ends.
struct Adjacency {
  Adjacency(std::size_t nodes, Links all);

  Links links;
  std::vector<std::size_t> starts;
  Indices neighbours, link_numbers;
};

/// A diagonal plus a Laplacian, solved by conjugate gradients. A sparse Cholesky factor would fill
/// in, because judgements link persons nearly at random.
class SparseSystem {
 public:
  /// `matrix` has a full diagonal, and the adjacency's links.
  SparseSystem(std::shared_ptr<const Adjacency> adjacency, Information matrix);

  const Information& matrix() const { return matrix_; }
  /// The whole diagonal, to the power −½.
  const Numbers& scales() const { return scales_; }

  /// Replaces x by A⁻¹x, or by NaN if that is out of reach. x has `width` numbers per row: 1 or
  /// kProbes. `tolerance` bounds the relative residual.
  void solve(std::span<double> x, std::size_t width, double tolerance) const;

 private:
  std::shared_ptr<const Adjacency> adjacency_;
  Information matrix_;
  Numbers scales_;
  AlignedVector<double> values_;
};

}  // namespace ogive::rasch_cj
