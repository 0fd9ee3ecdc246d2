#pragma once

#include <cstdint>
#include <span>

#include "data/coding.hpp"
#include "numeric/dispatch.hpp"

namespace ogive::dual {

/// Sets bit i of `bits` where ranks[i] is `rank`.
OGIVE_KERNEL(void, mark_rank,
             (std::span<const Category> ranks, Category rank, std::uint64_t* bits));

/// How many bits are set in both.
OGIVE_KERNEL(std::size_t, count_common,
             (const std::uint64_t* first, const std::uint64_t* second, std::size_t words));

/// Points (h, k) of the plane, as (h − k)²/8 and (h + k)²/8, padded to whole vectors.
struct Corners {
  const double* differences;
  const double* sums;
  std::size_t count;
};

/// With correlation tanh z, the bivariate normal distribution function has the derivative
/// φ₂(h, k) sech² z in z (Plackett's identity). This adds its weighted sum over the nodes `z`.
OGIVE_KERNEL(void, add_corner_slopes,
             (const Corners& corners, std::span<const double> z, std::span<const double> weights,
              double* totals));

}  // namespace ogive::dual
