#pragma once

#include <cstddef>
#include <vector>

#include "ogive/responses.hpp"

namespace ogive {

struct ValueCount {
  double value;
  std::size_t count;
};

/// The values that one item takes.
struct Tally {
  static constexpr std::size_t kMaxValues = 1024;

  /// Ascending. Past kMaxValues, only the lowest and the highest half of that number are kept.
  std::vector<ValueCount> values;
  std::size_t answers = 0;
  bool whole_numbers = true;
};

/// A tally per item. Refuses infinite values. It is fastest on a Responses::copy.
std::vector<Tally> tally_items(const Responses& responses);

/// The items' tallies as one.
Tally pool(const std::vector<Tally>& tallies);

}  // namespace ogive
