#include "data/stray.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "data/cells.hpp"
#include "numeric/message.hpp"

namespace ogive {
namespace {

constexpr std::size_t kFewValues = 11;
// A rating scale with a handful of missing codes.
constexpr std::size_t kMostRatingCodes = kFewValues + 5;

/// Indices of the lowest and highest value that belong with the bulk of the answers.
struct Bulk {
  std::size_t first;
  std::size_t last;
};

template <class Value>
Value lower_median(std::vector<Value> values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The run of codes, without two unused ones in a row, that holds most of the answers.
std::optional<Bulk> bulk_of_categories(const Tally& tally) {
  const auto& values = tally.values;
  if (!tally.whole_numbers || values.size() > kMostRatingCodes) return std::nullopt;
  std::vector<double> gaps;
  for (std::size_t k = 1; k < values.size(); ++k)
    gaps.push_back(values[k].value - values[k - 1].value);
  const double step = lower_median(gaps);
  std::optional<Bulk> bulk;
  std::size_t first = 0, answers = 0, most_answers = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    answers += values[k].count;
    if (k < gaps.size() && gaps[k] < 3 * step) continue;
    // A lone code is no scale, however often it stands for "not asked".
    if (k > first && answers > most_answers) {
      bulk = Bulk{first, k};
      most_answers = answers;
    }
    first = k + 1;
    answers = 0;
  }
  return bulk;
}

/// Grows outwards from the inner values until a gap exceeds half the range so far. What lies
/// beyond is left in the bulk, as an outlier, unless a value there repeats.
Bulk bulk_of_continuous(const std::vector<ValueCount>& values) {
  const std::size_t top = values.size() - 1;
  const std::size_t outer = std::min<std::size_t>(3, values.size() / 4);
  Bulk bulk{outer, top - outer};
  for (std::size_t round = 0; round < 2 * outer; ++round) {
    const double reach = (values[bulk.last].value - values[bulk.first].value) / 2;
    if (bulk.first > 0 && values[bulk.first].value - values[bulk.first - 1].value <= reach)
      --bulk.first;
    if (bulk.last < top && values[bulk.last + 1].value - values[bulk.last].value <= reach)
      ++bulk.last;
  }
  const auto repeats = [](const ValueCount& value) { return value.count > 1; };
  if (std::none_of(values.begin(), values.begin() + bulk.first, repeats)) bulk.first = 0;
  if (std::none_of(values.begin() + bulk.last + 1, values.end(), repeats)) bulk.last = top;
  return bulk;
}

bool is_running_number(const Tally& tally, std::size_t persons) {
  return persons >= 20 && tally.answers == persons && tally.whole_numbers &&
         tally.values.back().value - tally.values.front().value + 1 == persons &&
         std::ranges::all_of(tally.values,
                             [](const ValueCount& value) { return value.count == 1; });
}

}  // namespace

void refuse_foreign_columns(const Responses& responses, const std::vector<Tally>& tallies) {
  if (tallies.empty()) return;
  std::vector<std::size_t> distinct;
  distinct.reserve(tallies.size());
  for (const Tally& tally : tallies) distinct.push_back(tally.values.size());
  const std::size_t typical = lower_median(distinct);
  for (std::size_t item = 0; item < tallies.size(); ++item) {
    const auto& values = tallies[item].values;
    const bool has_many =
        typical <= kFewValues && values.size() > std::max(kMostRatingCodes, 3 * typical);
    if (has_many || is_running_number(tallies[item], responses.persons())) {
      refuse("Column '", responses.item_name(item), "' does not look like an item: it ",
             has_many ? message("has many different values where most items have ", typical)
                      : "numbers the rows",
             ", and runs from ", values.front().value, " to ", values.back().value,
             ". If it identifies persons, name it with id; otherwise list the items with items.");
    }
  }
}

void refuse_stray_codes(const Responses& responses, const std::vector<Tally>& tallies,
                        std::string_view if_real) {
  const Tally pooled = pool(tallies);
  if (pooled.values.size() < 3) return;
  const Bulk bulk = bulk_of_categories(pooled).value_or(bulk_of_continuous(pooled.values));
  if (bulk.first == 0 && bulk.last + 1 == pooled.values.size()) return;
  const double lowest = pooled.values[bulk.first].value;
  const double highest = pooled.values[bulk.last].value;
  refuse_cells(
      responses, [&](std::size_t, double value) { return value < lowest || value > highest; },
      message("lies far from the other answers, which run from ", lowest, " to ", highest,
              ". If it means missing, list it in na_codes; if it is a real answer, ", if_real,
              "; if the column is no item, use id or items."));
}

}  // namespace ogive
