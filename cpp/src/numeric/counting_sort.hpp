#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace ogive {

/// A stable sort by key(value), a whole number below `levels`.
template <class Value, class Key>
void counting_sort(std::vector<Value>& values, std::size_t levels, const Key& key) {
  std::vector<std::size_t> next(levels + 1);
  for (const Value& value : values) ++next[key(value) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Value> sorted(values.size());
  for (const Value& value : values) sorted[next[key(value)]++] = value;
  values = std::move(sorted);
}

}  // namespace ogive
