#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ogive/export.h"

namespace ogive {

inline constexpr std::size_t kMaxPersons = 2'000'000'000;
inline constexpr std::size_t kMaxItems = 1'000'000;

/// `small_code` is int8 with -128 for a missing answer.
enum class NumberType { float64, float32, int64, int32, int16, int8, uint8, small_code };

/// One item's answers, in the caller's memory. `stride` is in bytes.
struct Column {
  const void* data;
  std::ptrdiff_t stride;
  NumberType type;
};

/// Person i's answers are entries starts[i] to starts[i + 1] - 1, in ascending order of item.
struct SparseRows {
  std::span<const std::int64_t> starts;
  std::span<const std::int32_t> items;
  std::span<const double> values;
};

/// Persons' answers in their original numeric codes, dense or sparse. NaN is missing.
/// The factories borrow the caller's memory; `copy` gives responses that own theirs.
class OGIVE_API Responses {
 public:
  /// Refuses sizes past the limits, before anything is spent on each column.
  static void check_size(std::size_t persons, std::size_t items);
  Responses() = default;
  static Responses dense(std::size_t persons, std::vector<Column> columns);
  static Responses row_major(const double* values, std::size_t persons, std::size_t items);
  static Responses sparse(std::size_t items, SparseRows rows);

  /// A compact copy, with the missing codes already applied.
  Responses copy() const;

  std::size_t persons() const { return persons_; }
  std::size_t items() const { return items_; }
  bool is_sparse() const { return !rows_.starts.empty(); }
  const std::vector<Column>& columns() const { return columns_; }
  const SparseRows& rows() const { return rows_; }

  /// Refuses blank and repeated names. Unnamed items are I1, I2, ..., and match a bank by position.
  void set_item_names(std::vector<std::string> names);
  bool has_item_names() const { return !item_names_.empty(); }
  std::string item_name(std::size_t item) const;
  std::vector<std::string> item_names() const;

  /// For messages: "row 3", and "row 3, item 'Q1'". Rows are shown counting from 1.
  std::string describe_row(std::size_t row) const;
  std::string describe_cell(std::size_t row, std::size_t item) const;

  /// Codes that mean missing, besides NaN.
  std::vector<double> missing_codes;
  /// Optional: a person's identifier, for messages. Called on the calling thread only.
  std::function<std::string(std::size_t row)> identifier;

 private:
  Responses(std::size_t persons, std::size_t items);

  std::size_t persons_ = 0;
  std::size_t items_ = 0;
  std::vector<Column> columns_;
  SparseRows rows_;
  std::vector<std::string> item_names_;
  std::shared_ptr<const void> storage_;
};

}  // namespace ogive
