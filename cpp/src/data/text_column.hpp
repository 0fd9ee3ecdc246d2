#pragma once

// The passes over every cell of a text column, which would otherwise take most of the time of
// reading a file or scoring worded answers.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ogive {

/// Arrow's layout: cell k is bytes[offsets[k]] up to bytes[offsets[k + 1]].
template <class Offset>
struct TextColumn {
  std::span<const Offset> offsets;
  std::string_view bytes;
};

/// Numbers the distinct texts in order of first appearance, and nulls as −1. Returns the row in
/// which each first appears. `is_null` is empty if no cell is.
template <class Offset>
std::vector<std::int64_t> number_texts(const TextColumn<Offset>& column,
                                       std::span<const bool> is_null,
                                       std::span<std::int32_t> numbers);

/// Whether every cell is ASCII, and has no space, control character or apostrophe at either end.
template <class Offset>
bool is_trimmed_ascii(const TextColumn<Offset>& column);

struct DecimalsFound {
  bool has_mark = false;
  bool has_missing = false;
};

/// Reads cells such as 3 and -0.25, of up to 15 digits and without padding or surplus leading
/// zeros. Empty cells and the `missing` texts become NaN. Gives up at the first other cell.
std::optional<DecimalsFound> read_decimals(const TextColumn<std::int32_t>& column, char mark,
                                           std::span<const std::string> missing,
                                           std::span<double> values);

}  // namespace ogive
