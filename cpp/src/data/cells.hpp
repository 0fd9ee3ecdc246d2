#pragma once

// Ways to walk over the answers in their original codes. Missing codes have become NaN.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "data/kernels/columns.hpp"
#include "numeric/constants.hpp"
#include "ogive/responses.hpp"

namespace ogive {

inline bool is_missing(double value, std::span<const double> missing_codes) {
  return std::isnan(value) ||
         (!missing_codes.empty() && std::ranges::find(missing_codes, value) != missing_codes.end());
}

/// Enough columns to be worth a thread's while.
inline std::size_t items_per_task(const Responses& responses) {
  return divide_up(100'000, responses.persons() + 1);
}

/// Calls visit(first_row, values) down one column of dense responses.
template <class Visit>
void for_each_chunk(const Responses& responses, std::size_t item, const Visit& visit) {
  constexpr std::size_t kChunk = 1024;
  double values[kChunk];
  for (std::size_t first = 0; first < responses.persons(); first += kChunk) {
    const std::span chunk(values, std::min(kChunk, responses.persons() - first));
    read_column(responses.columns()[item], first, responses.missing_codes, chunk);
    visit(first, std::span<const double>(chunk));
  }
}

/// Calls visit(row, item, value) on every answer: row by row if sparse, else item by item.
template <class Visit>
void for_each_answer(const Responses& responses, const Visit& visit) {
  if (responses.is_sparse()) {
    const SparseRows& rows = responses.rows();
    for (std::size_t row = 0; row < responses.persons(); ++row) {
      for (std::int64_t entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
        const double value = rows.values[entry];
        if (!is_missing(value, responses.missing_codes)) visit(row, rows.items[entry], value);
      }
    }
    return;
  }
  for (std::size_t item = 0; item < responses.items(); ++item) {
    for_each_chunk(responses, item, [&](std::size_t first, std::span<const double> values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isnan(values[i])) visit(first + i, item, values[i]);
      }
    });
  }
}

struct Cell {
  std::size_t row;
  std::size_t item;
  double value;
};

/// The first answer, reading row by row, for which is_wanted(item, value) holds.
template <class Predicate>
std::optional<Cell> find_cell(const Responses& responses, const Predicate& is_wanted) {
  std::optional<Cell> found;
  for_each_answer(responses, [&](std::size_t row, std::size_t item, double value) {
    if ((!found || row < found->row) && is_wanted(item, value)) found = Cell{row, item, value};
  });
  return found;
}

/// Throws InputError if is_bad(item, value) holds anywhere. The message reads
/// "The value 9 in row 3, item 'Q1' " and then `complaint`.
void refuse_cells(const Responses& responses,
                  const std::function<bool(std::size_t item, double value)>& is_bad,
                  const std::string& complaint);

}  // namespace ogive
