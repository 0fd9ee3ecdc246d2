#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "dual/sample.hpp"

namespace ogive::dual {

/// Each person's influence on each correlation: the persons × pairs matrix H, for which HᵀH/N
/// estimates N times the correlations' covariance. It is too large to hold, so it is read in parts.
class Influence {
 public:
  Influence(const Sample& sample, const Matrix& correlations);

  const std::vector<std::pair<std::size_t, std::size_t>>& pairs() const { return pairs_; }

  /// One pair's entries for the persons from `first` on.
  void read(std::size_t pair, std::size_t first, std::size_t count, double* out) const;

 private:
  const Sample& sample_;
  std::vector<std::pair<std::size_t, std::size_t>> pairs_;
  /// Categorical: the influence of each pair of ranks, missing included. Continuous: the mean
  /// product, and N over the pair's complete rows.
  std::vector<Matrix> tables_;
};

}  // namespace ogive::dual
