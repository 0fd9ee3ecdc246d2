#pragma once

// The steps of conjugate gradients on I − B, for a sparse B. A vector has `width` numbers per row,
// one for each right-hand side: 1 or kProbes.

#include <array>
#include <cstddef>
#include <cstdint>

#include "numeric/dispatch.hpp"

namespace ogive::rasch_cj {

inline constexpr std::size_t kProbes = 8;
using PerSide = std::array<double, kProbes>;

struct Iterates {
  std::size_t width;
  const std::size_t* starts;
  const std::int32_t* columns;
  const double* values;
  double *solution, *residual, *direction, *product;
};

/// product = (I − B) direction on these rows. Returns their part of direction · product.
OGIVE_KERNEL(PerSide, multiply_direction,
             (const Iterates& state, std::size_t first, std::size_t last));

/// Moves the solution and residual by `lengths`. Returns these rows' part of residual · residual.
OGIVE_KERNEL(PerSide, take_step,
             (const Iterates& state, const PerSide& lengths, std::size_t first, std::size_t last));

/// direction = residual + memory · direction
OGIVE_KERNEL(void, turn_direction,
             (const Iterates& state, const PerSide& memory, std::size_t first, std::size_t last));

}  // namespace ogive::rasch_cj
