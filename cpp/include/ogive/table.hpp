#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "ogive/export.h"

namespace ogive {

/// A result table: named columns of one length. An undefined number is NaN.
struct OGIVE_API Table {
  using Numbers = std::vector<double>;
  using Integers = std::vector<std::int64_t>;
  using Flags = std::vector<std::uint8_t>;
  using Texts = std::vector<std::string>;
  using Column = std::variant<Numbers, Integers, Flags, Texts>;

  std::vector<std::pair<std::string, Column>> columns;

  Table& add(std::string name, Column column);

  /// Throws InputError, listing the columns, if there is none of that name.
  const Column& column(std::string_view name) const;
  const Numbers& numbers(std::string_view name) const { return std::get<Numbers>(column(name)); }
};

/// Named single results, such as fit indices.
using Statistics = std::vector<std::pair<std::string, double>>;

}  // namespace ogive
