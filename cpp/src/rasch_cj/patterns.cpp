#include "rasch_cj/patterns.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string_view>

#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

std::string_view bytes_of(std::span<const std::int32_t> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace

std::int32_t raw_score(const Answers& answers, std::size_t row) {
  const auto scores = scores_of(answers, row);
  return std::accumulate(scores.begin(), scores.end(), 0);
}

Patterns::Patterns(const Answers& answers, std::span<const std::int32_t> rows) {
  Indices raw(rows.size());
  std::vector<std::size_t> hashes(rows.size());
  parallel_blocks(rows.size(), 2048, [&](std::size_t first, std::size_t last) {
    std::string_view previous;
    for (std::size_t k = first; k < last; ++k) {
      const std::string_view own = bytes_of(items_of(answers, rows[k]));
      hashes[k] = k > first && own == previous ? hashes[k - 1] : std::hash<std::string_view>()(own);
      previous = own;
      raw[k] = raw_score(answers, rows[k]);
    }
  });

  Indices slots(std::bit_ceil(2 * rows.size() + 1), -1), pattern_of(rows.size());
  std::vector<std::size_t> ends(1);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto items = items_of(answers, rows[k]);
    std::size_t slot = hashes[k] & (slots.size() - 1);
    while (slots[slot] >= 0 && bytes_of(patterns_[slots[slot]].items) != bytes_of(items)) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] < 0) {
      slots[slot] = patterns_.size();
      patterns_.push_back({items, {}});
      ends.push_back(0);
    }
    ++ends[(pattern_of[k] = slots[slot]) + 1];
  }

  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Indices sorted(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) sorted[ends[pattern_of[k]]++] = raw[k];
  scores_.reserve(rows.size());
  Indices counts(rows.empty() ? 0 : std::ranges::max(raw) + 1);
  for (std::size_t pattern = 0, k = 0; pattern < patterns_.size(); ++pattern) {
    const std::size_t first = scores_.size();
    for (; k < ends[pattern]; ++k) {
      if (counts[sorted[k]]++ == 0) scores_.push_back({sorted[k], 0});
    }
    const std::span own = std::span(scores_).subspan(first);
    for (ScoreCount& entry : own) std::swap(entry.count, counts[entry.score]);
    std::ranges::sort(own, {}, &ScoreCount::score);
    patterns_[pattern].scores = own;
  }
}

}  // namespace ogive::rasch_cj
