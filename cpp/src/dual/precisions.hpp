#pragma once

#include "dual/grid.hpp"
#include "numeric/aligned.hpp"

namespace ogive::dual {

/// A continuous bank's tables over the variance nodes. Columns are the nodes, padded to whole
/// segments of eight, and then the scouts: the first node of each segment, and the last node.
struct Precisions {
  static constexpr std::size_t kSegment = kWidestVector;

  Precisions(const Parameters& parameters, bool constant_pdd);

  const std::vector<Item>* items;
  Grid grid;
  std::size_t segments;
  std::size_t first_scout;
  std::size_t columns;

  // A row per item: 1/variance of the latent response, and the log of that.
  AlignedVector<double> precision, log_precision;
  // A number per column.
  AlignedVector<double> variance, log_variance, log_weight;
  AlignedVector<double> total_information;    ///< Σ loading² · precision over all items
  AlignedVector<double> total_log_precision;  ///< over all items
  AlignedVector<double> complete_spread;      ///< 1/(1 + total_information)
  AlignedVector<double> complete_constant;    ///< the log posterior's part that no answer changes
};

}  // namespace ogive::dual
