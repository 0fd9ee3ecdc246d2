#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/coding.hpp"
#include "ogive/responses.hpp"

namespace ogive {

/// All usable answers as categories, person by person. Person i's are entries starts[i] to
/// starts[i + 1] − 1, in ascending order of item.
struct Answers {
  std::vector<std::size_t> starts;
  std::vector<std::int32_t> items;
  std::vector<Category> categories;

  std::size_t persons() const { return starts.size() - 1; }
};

/// Takes a coding per column, and refuses an answer that its coding does not know.
Answers code_answers(const Responses& responses, std::span<const Coding> codings);

}  // namespace ogive
