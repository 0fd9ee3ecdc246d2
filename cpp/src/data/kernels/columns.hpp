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

/// Where a stretch of one column's categories go.
struct CodedColumn {
  Category* categories;
  std::int32_t* answered;  ///< counts the usable answers
  /// As many elements as are being coded, contiguous and needed soon. Fetching them meanwhile hides
  /// the latency of many short runs of memory. The address need not be valid.
  std::uintptr_t upcoming;
};

/// Codes `count` answers from row `first` on. False means that none is kIgnored or kInvalid.
OGIVE_KERNEL(bool, code_column,
             (const Column& column, std::size_t first, std::size_t count, const Coding& coding,
              const CodedColumn& out));

}  // namespace ogive
