#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace ogive {

/// Calls place(k, rank) for each k below `count`, with its rank in a stable sort by key(k), a whole
/// number below `levels`.
template <class Key, class Place>
void rank_by_counting(std::size_t count, std::size_t levels, const Key& key, const Place& place) {
  std::vector<std::size_t> next(levels + 1);
  for (std::size_t k = 0; k < count; ++k) ++next[key(k) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t k = 0; k < count; ++k) place(k, next[key(k)]++);
}

/// A stable sort by key(value).
template <class Value, class Key>
void counting_sort(std::vector<Value>& values, std::size_t levels, const Key& key) {
  std::vector<Value> sorted(values.size());
  rank_by_counting(
      values.size(), levels, [&](std::size_t k) { return key(values[k]); },
      [&](std::size_t k, std::size_t rank) { sorted[rank] = values[k]; });
  values = std::move(sorted);
}

}  // namespace ogive
