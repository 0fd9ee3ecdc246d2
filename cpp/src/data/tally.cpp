#include "data/tally.hpp"

#include <algorithm>
#include <array>

#include "data/cells.hpp"
#include "numeric/parallel.hpp"

namespace ogive {
namespace {

constexpr std::size_t kHalf = Tally::kMaxValues / 2;

/// The first of `values` that is not below `value`. Answers come in no order, so a search that
/// branches would mispredict at every other step.
ValueCount* find_place(std::span<ValueCount> values, double value) {
  ValueCount* first = values.data();
  std::size_t size = values.size();
  for (; size > 1; size -= size / 2) first += (first[size / 2 - 1].value < value) * (size / 2);
  return first + (size == 1 && first->value < value);
}

void insert(std::vector<ValueCount>& values, ValueCount entry) {
  ValueCount* const place = find_place(values, entry.value);
  const auto index = static_cast<std::size_t>(place - values.data());
  if (index < values.size() && place->value == entry.value) {
    place->count += entry.count;
  } else if (values.size() < Tally::kMaxValues) {
    values.insert(values.begin() + index, entry);
  } else if (index < kHalf) {
    std::shift_right(place, &values[kHalf], 1);
    *place = entry;
  } else {
    *std::shift_left(&values[kHalf], place, 1) = entry;
  }
}

inline void add(Tally& tally, double value, std::size_t count) {
  auto& values = tally.values;
  tally.answers += count;
  tally.whole_numbers = tally.whole_numbers && value == std::floor(value);
  if (values.size() == Tally::kMaxValues) {
    const bool above = value > values[kHalf - 1].value, below = value < values[kHalf].value;
    if (above & below) return;
  }
  insert(values, {value + 0.0, count});  // −0 + 0 is 0
}

Tally tally_column(const Responses& responses, std::size_t item) {
  Tally tally;
  const Column& column = responses.columns()[item];
  if (column.type != NumberType::small_code || !responses.missing_codes.empty()) {
    for_each_chunk(responses, item, [&](std::size_t, std::span<const double> values) {
      for (const double value : values) {
        if (!std::isnan(value)) add(tally, value, 1);
      }
    });
    return tally;
  }
  // Four sets of counters keep runs of one code from waiting on each other.
  std::array<std::array<std::uint32_t, 256>, 4> counts{};
  const auto* codes = static_cast<const std::uint8_t*>(column.data);
  for (std::size_t row = 0; row < responses.persons(); ++row) {
    ++counts[row % 4][codes[static_cast<std::ptrdiff_t>(row) * column.stride]];
  }
  for (int code = -127; code <= 127; ++code) {
    std::size_t count = 0;
    for (const auto& set : counts) count += set[static_cast<std::uint8_t>(code)];
    if (count > 0) add(tally, code, count);
  }
  return tally;
}

}  // namespace

std::vector<Tally> tally_items(const Responses& responses) {
  std::vector<Tally> tallies(responses.items());
  if (responses.is_sparse()) {
    for_each_answer(responses, [&](std::size_t, std::size_t item, double value) {
      add(tallies[item], value, 1);
    });
  } else {
    parallel_blocks(tallies.size(), items_per_task(responses),
                    [&](std::size_t first, std::size_t last) {
                      for (std::size_t item = first; item < last; ++item)
                        tallies[item] = tally_column(responses, item);
                    });
  }
  for (const Tally& tally : tallies) {
    if (tally.answers == 0) continue;
    if (std::isinf(tally.values.front().value) || std::isinf(tally.values.back().value)) {
      refuse_cells(
          responses, [](std::size_t, double value) { return std::isinf(value); },
          "is not finite. Correct it, or leave the cell empty.");
    }
  }
  return tallies;
}

Tally pool(const std::vector<Tally>& tallies) {
  Tally pooled;
  std::size_t answers = 0;
  for (const Tally& tally : tallies) {
    for (const auto& [value, count] : tally.values) add(pooled, value, count);
    pooled.whole_numbers = pooled.whole_numbers && tally.whole_numbers;
    answers += tally.answers;
  }
  pooled.answers = answers;
  return pooled;
}

}  // namespace ogive
