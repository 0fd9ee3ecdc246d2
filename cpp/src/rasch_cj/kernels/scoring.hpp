#pragma once

#include <cstddef>
#include <cstdint>

#include "data/blocks.hpp"
#include "numeric/dispatch.hpp"

namespace ogive::rasch_cj {

/// Of a raw score at one location: the log normaliser K, and its first four derivatives.
struct Cumulants {
  double normaliser, mean, variance, third, fourth;
};

/// Items side by side. Row x − 1 has their weights of score x, exp(−τ_1 − ... − τ_x), or the logs
/// of those. Rows are padded to a multiple of kWidestVector with items that can only score 0.
struct ItemWeights {
  const double* rows;
  std::size_t width;
  int highest_score;
  bool in_logs;
};

/// The normaliser is computed only if asked for. `each`, unless null, gets a row of the items' own
/// means and a row of their variances.
OGIVE_KERNEL(Cumulants, sum_cumulants,
             (const ItemWeights& items, double e, bool with_normaliser, double* each));

/// Adds up each row's categories, in `items` columns that are `stride` apart; missing counts as 0.
OGIVE_KERNEL(void, add_scores,
             (const std::uint8_t* categories, std::size_t items, std::size_t stride,
              std::size_t rows, std::int32_t* raw));

/// A byte per row for each eight items of the block, whose bits say which are missing.
OGIVE_KERNEL(AlignedVector<std::uint8_t>, mark_missing, (const AnswerBlock& block));

/// Lists a row's missing items, or its answered ones. `out` needs room for eight beyond the
/// block's.
OGIVE_KERNEL(void, list_items,
             (const AnswerBlock& block, const std::uint8_t* marks, std::size_t row, bool missing,
              std::int32_t* out));

struct Moments {
  double mean, variance;
  double peak, mass;  ///< the weights sum to exp(peak) · mass
};

/// Of the distribution proportional to exp(raw · node + log_weight) on `count` nodes, a multiple of
/// kWidestVector.
OGIVE_KERNEL(Moments, node_moments,
             (const double* nodes, const double* log_weights, std::size_t count, double raw));

}  // namespace ogive::rasch_cj
