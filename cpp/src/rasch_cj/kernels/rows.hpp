#pragma once

#include <cstdint>
#include <span>

#include "numeric/dispatch.hpp"

namespace ogive::rasch_cj {

/// out = start + sign · Σ of the listed rows of a table; `width` is a multiple of kWidestVector.
OGIVE_KERNEL(void, sum_rows,
             (const double* table, std::size_t width, std::span<const std::int32_t> rows,
              const double* start, double sign, double* out));

}  // namespace ogive::rasch_cj
