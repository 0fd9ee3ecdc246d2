#pragma once

// Responses of either form, coded a block of persons at a time, so that memory stays flat.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/cells.hpp"
#include "data/coding.hpp"
#include "numeric/aligned.hpp"

namespace ogive {

/// Consecutive persons' answers, item by item, so that kernels can put persons in vector lanes.
/// Items that nobody in the block answered may be left out: results must not depend on which.
struct AnswerBlock {
  static constexpr std::size_t kPadding = 64;

  std::size_t first = 0;  ///< the first person's row in the responses
  std::size_t rows = 0;
  std::size_t stride = 0;           ///< rows, rounded up to a multiple of kPadding
  std::vector<std::int32_t> items;  ///< ascending indices into the codings

  /// `stride` answers to items[k]: categories, or kMissing if unusable or past `rows`.
  const Category* categories(std::size_t k) const { return category_data.data() + k * stride; }
  /// For continuous codings, the values themselves; undefined where the category is kMissing.
  const double* values(std::size_t k) const { return value_data.data() + k * stride; }

  std::vector<std::int32_t> answered;
  std::vector<std::int32_t> ignored;
  /// Rows with an invalid answer, ascending. All their answers count as ignored.
  std::vector<std::size_t> invalid_rows;

  AlignedVector<Category> category_data;
  AlignedVector<double> value_data;
};

/// A number as users write it, and the code that it stands for.
struct Recode {
  double written;
  double code;
};

/// How the columns of some responses are read. Only `codings` is required.
struct Reading {
  std::span<const Coding> codings;
  std::span<const std::int32_t> item_of_column;  ///< −1 for an unknown column; default: in order
  std::span<const std::string> item_names;       ///< for messages; default: the responses' own
  std::span<const double> missing_codes;         ///< besides the responses' own
  std::span<const std::vector<Recode>> recodes;  ///< per item, applied before its coding
  bool flag_invalid = false;                     ///< else an invalid answer is refused
  std::size_t block_rows = 512;
};

/// Calls visit on every block, in parallel. Block b starts at row b · block_rows.
void for_each_block(const Responses& responses, const Reading& reading,
                    const std::function<void(const AnswerBlock&)>& visit);

}  // namespace ogive
