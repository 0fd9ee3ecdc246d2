#pragma once

#include <cstdint>
#include <span>

#include "data/coding.hpp"
#include "numeric/dispatch.hpp"
#include "ogive/responses.hpp"

namespace ogive {

/// Fills `values` from row `first` on, with NaN for the missing codes.
OGIVE_KERNEL(void, read_column,
             (const Column& column, std::size_t first, std::span<const double> missing_codes,
              std::span<double> values));

/// False if some value is not a NumberType::small_code.
OGIVE_KERNEL(bool, to_small_codes, (std::span<const double> values, std::int8_t* codes));

/// Writes each value's category and counts the usable ones into `answered`. Returns whether any is
/// kIgnored or kInvalid.
OGIVE_KERNEL(bool, code_values,
             (std::span<const double> values, const Coding& coding, Category* categories,
              std::int32_t* answered));

}  // namespace ogive
