#include "data/stray.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "data/cells.hpp"
#include "numeric/message.hpp"

namespace ogive {
namespace {

constexpr std::size_t kFewValues = 11;
// A rating scale with a handful of missing codes.
constexpr std::size_t kMostRatingCodes = kFewValues + 5;

using Values = std::span<const ValueCount>;

/// The values that belong with most of the answers, and those on either side of them.
struct Split {
  Split(Values values, std::size_t first, std::size_t last)
      : bulk(values.subspan(first, last + 1 - first)), outside(values.begin(), values.end()) {
    outside.erase(outside.begin() + first, outside.begin() + last + 1);
  }

  Values bulk;
  std::vector<ValueCount> outside;
};

double range_of(Values values) { return values.back().value - values.front().value; }

std::size_t answers_in(Values values) {
  std::size_t answers = 0;
  for (const ValueCount& value : values) answers += value.count;
  return answers;
}

bool repeats(const ValueCount& value) { return value.count > 1; }

template <class Value>
Value lower_median(std::vector<Value> values) {
  const auto middle = values.begin() + (values.size() - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// 6 to 9, 96 to 99, 996 to 999 and so on, or 66, 77, 88, 666 and so on, with either sign.
bool is_customary_code(const ValueCount& code) {
  const double size = std::abs(code.value);
  if (size < 6 || size != std::floor(size)) return false;
  double nines = 9;
  while (nines < size) nines = 10 * nines + 9;
  const double digit = size / (nines / 9);
  return nines - size <= 3 || (digit >= 6 && digit == std::floor(digit));
}

bool looks_like_code(const ValueCount& value, Values bulk) {
  return is_customary_code(value) || (value.value < 0 && bulk.front().value >= 0);
}

/// Extends values[first..last] over each gap of at most `reach` times its range so far.
Split grow(Values values, std::size_t first, std::size_t last, double reach) {
  while (true) {
    const double widest = reach * (values[last].value - values[first].value);
    if (first > 0 && values[first].value - values[first - 1].value <= widest) {
      --first;
    } else if (last + 1 < values.size() && values[last + 1].value - values[last].value <= widest) {
      ++last;
    } else {
      return {values, first, last};
    }
  }
}

/// The usual distance between neighbouring categories.
double step_of(Values values) {
  std::vector<double> all, plain;
  for (std::size_t k = 1; k < values.size(); ++k) {
    all.push_back(values[k].value - values[k - 1].value);
    if (!is_customary_code(values[k]) && !is_customary_code(values[k - 1]))
      plain.push_back(all.back());
  }
  return lower_median(plain.empty() ? all : plain);
}

/// Whether the values outside a run are the thinning tail of counts, or of answers heaped on round
/// numbers: there are several, they are not rare, and each is within the range of those before it.
bool is_tail(const Tally& tally, const Split& split) {
  std::size_t plain = 0;
  for (const ValueCount& value : split.outside) plain += !looks_like_code(value, split.bulk);
  const std::size_t first = split.bulk.data() - tally.values.data();
  return split.outside.size() >= 3 && plain >= 2 &&
         50 * answers_in(split.outside) >= tally.answers &&
         grow(tally.values, first, first + split.bulk.size() - 1, 1).outside.empty();
}

/// Whether a run of values one unused code away from the `ratings` holds missing codes. Several
/// could be the other half of a scale, unless they are rarer and clearly fewer.
bool are_end_codes(Values codes, Values ratings) {
  if (ratings.size() < 3 || std::ranges::min(codes, {}, &ValueCount::count).count < 3) return false;
  return codes.size() == 1 ||
         (codes.size() + 2 <= ratings.size() && 3 * answers_in(codes) < answers_in(ratings));
}

/// Repeated codes that count down from 9 or from −1 need only one unused code to give them away.
void set_aside_end_codes(Split& split) {
  Values& bulk = split.bulk;
  const auto is_gap = [](const ValueCount& a, const ValueCount& b) {
    return b.value > a.value + 1;
  };
  const auto set_aside = [&](Values codes, Values ratings) {
    if (!are_end_codes(codes, ratings)) return;
    split.outside.insert(split.outside.end(), codes.begin(), codes.end());
    bulk = ratings;
  };
  const std::size_t low = std::ranges::adjacent_find(bulk, is_gap) - bulk.begin() + 1;
  if (low < bulk.size() && bulk[low - 1].value == -1) set_aside(bulk.first(low), bulk.subspan(low));
  std::size_t high = bulk.size() - 1;
  while (high > 0 && !is_gap(bulk[high - 1], bulk[high])) --high;
  if (bulk.back().value == 9) set_aside(bulk.subspan(high), bulk.first(high));
  std::ranges::sort(split.outside, {}, &ValueCount::value);
}

/// The run of codes, without two unused ones in a row, that holds most of the answers. There is
/// none if the answers are not ratings.
std::optional<Split> split_categories(const Tally& tally) {
  const Values values = tally.values;
  if (!tally.whole_numbers || values.size() > kMostRatingCodes) return std::nullopt;
  const double step = step_of(values);
  std::optional<Split> split;
  std::size_t first = 0, answers = 0, most_answers = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    answers += values[k].count;
    if (k + 1 < values.size() && values[k + 1].value - values[k].value < 3 * step) continue;
    // A lone code is no scale, however often it stands for "not asked".
    if (k > first && answers > most_answers) {
      split.emplace(values, first, k);
      most_answers = answers;
    }
    first = k + 1;
    answers = 0;
  }
  if (!split || range_of(split->bulk) >= kFewValues * step || is_tail(tally, *split))
    return std::nullopt;
  if (step == 1) set_aside_end_codes(*split);
  return split;
}

/// Outliers are real answers. A value is stray if it lies twice the range away and repeats or looks
/// like a code, or half the range away and does both. The ends of a 0 to 100 slider never are.
Split split_continuous(Values values) {
  // Codes such as −9 and −1 lie close to a scale from 0 to 100, but they are its only negative
  // values.
  const Values negative(values.begin(),
                        std::ranges::lower_bound(values, 0, {}, &ValueCount::value));
  const auto is_code = [top = values.back().value](const ValueCount& value) {
    return is_customary_code(value) || (value.value == -1 && top >= 90 && top <= 100);
  };
  if (values.size() > negative.size() + kFewValues && std::ranges::any_of(negative, repeats) &&
      std::ranges::all_of(negative, is_code)) {
    return {values, negative.size(), values.size() - 1};
  }
  const std::size_t outer = std::min<std::size_t>(8, values.size() / 4);
  Split split = grow(values, outer, values.size() - 1 - outer, 0.5);
  const bool is_slider =
      values.front().value >= 0 && values.back().value <= 100 && range_of(split.bulk) > 20;
  std::erase_if(split.outside, [&](const ValueCount& value) {
    if (is_slider && (value.value == 0 || value.value == 100)) return true;
    const int signs = int{repeats(value)} + int{looks_like_code(value, split.bulk)};
    const double distance =
        std::max(split.bulk.front().value - value.value, value.value - split.bulk.back().value);
    return signs == 0 || (signs == 1 && distance <= 2 * range_of(split.bulk));
  });
  return split;
}

bool is_unique_number(const Tally& tally) {
  return tally.whole_numbers && tally.answers >= 10 && std::ranges::none_of(tally.values, repeats);
}

/// Whole numbers that count from 0 or 1, or are so crowded that, as answers, some would almost
/// surely coincide.
bool is_running_number(const Tally& tally) {
  if (!is_unique_number(tally)) return false;
  const Values lowest(tally.values.data(), std::min(tally.values.size(), Tally::kMaxValues / 2));
  double chance = 1;
  for (std::size_t k = 1; k < lowest.size(); ++k) chance *= 1 - k / (range_of(lowest) + 1);
  const double first = lowest.front().value;
  return chance < 1e-6 || ((first == 0 || first == 1) && range_of(lowest) + 1 == tally.answers);
}

[[noreturn]] void refuse_column(const std::string& name, Values values, const std::string& reason) {
  refuse("Column '", name, "' does not look like an item: it ", reason, ", and runs from ",
         values.front().value, " to ", values.back().value,
         ". If it identifies persons, name it with id; otherwise list the items with items, "
         "including this column if it is one.");
}

}  // namespace

void refuse_running_numbers(const Responses& responses, const std::vector<Tally>& tallies) {
  if (std::ranges::all_of(tallies, is_running_number)) return;  // ranks
  for (std::size_t item = 0; item < tallies.size(); ++item) {
    if (is_running_number(tallies[item]))
      refuse_column(responses.item_name(item), tallies[item].values, "numbers the rows");
  }
}

void refuse_foreign_columns(const Responses& responses, const std::vector<Tally>& tallies,
                            std::span<const std::uint8_t> declared) {
  refuse_running_numbers(responses, tallies);
  std::vector<std::size_t> sizes;
  std::vector<double> lows, highs;
  for (const Tally& tally : tallies) {
    if (tally.values.empty()) continue;
    sizes.push_back(tally.values.size());
    lows.push_back(tally.values.front().value);
    highs.push_back(tally.values.back().value);
  }
  if (sizes.empty()) return;
  const std::size_t typical = lower_median(sizes);
  const double low = lower_median(lows), high = lower_median(highs);
  const bool are_ratings = typical <= kFewValues && high - low < kFewValues;
  for (std::size_t item = 0; item < tallies.size(); ++item) {
    const Values values = tallies[item].values;
    if (values.size() < 3 || (!declared.empty() && declared[item])) continue;
    if (typical <= kFewValues && values.size() > std::max(kMostRatingCodes, 3 * typical)) {
      refuse_column(responses.item_name(item), values,
                    message("has many different values where most items have ", typical));
    }
    const double lowest = values.front().value;
    if (are_ratings ? lowest >= low + kFewValues
                    : is_unique_number(tallies[item]) && lowest > high + 2 * (high - low)) {
      refuse_column(responses.item_name(item), values,
                    message("lies above the range of most items, ", low, " to ", high));
    }
  }
}

void refuse_stray_codes(const Responses& responses, const std::vector<Tally>& tallies,
                        std::string_view if_real, std::span<const std::uint8_t> declared) {
  const Tally pooled = pool(tallies);
  if (pooled.values.size() < 3) return;
  const Split split = split_categories(pooled).value_or(split_continuous(pooled.values));
  if (split.outside.empty()) return;
  refuse_cells(
      responses,
      [&](std::size_t item, double value) {
        return (declared.empty() || !declared[item]) &&
               std::ranges::binary_search(split.outside, value, {}, &ValueCount::value);
      },
      message("lies far from the other answers, which run from ", split.bulk.front().value, " to ",
              split.bulk.back().value,
              ". If it means missing, list it in na_codes; if it is a real answer, ", if_real,
              "; if the column is no item, use id or items."));
}

}  // namespace ogive
