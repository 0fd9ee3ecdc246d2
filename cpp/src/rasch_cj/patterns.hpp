#pragma once

#include "data/answers.hpp"
#include "rasch_cj/frame.hpp"

namespace ogive::rasch_cj {

inline std::span<const std::int32_t> items_of(const Answers& answers, std::size_t row) {
  return {answers.items.data() + answers.starts[row],
          answers.items.data() + answers.starts[row + 1]};
}

inline std::span<const Category> scores_of(const Answers& answers, std::size_t row) {
  return {answers.categories.data() + answers.starts[row], items_of(answers, row).size()};
}

std::int32_t raw_score(const Answers& answers, std::size_t row);

struct ScoreCount {
  std::int32_t score;
  std::int32_t count;
};

/// Persons who answered the same items, counted by raw score in ascending order.
struct Pattern {
  std::span<const std::int32_t> items;
  std::span<const ScoreCount> scores;
};

/// All that a Rasch likelihood needs to know of who answered what. It borrows the answers' items.
class Patterns {
 public:
  Patterns(const Answers& answers, std::span<const std::int32_t> rows);
  Patterns(const Patterns&) = delete;
  Patterns& operator=(const Patterns&) = delete;

  const std::vector<Pattern>& list() const { return patterns_; }

 private:
  std::vector<Pattern> patterns_;
  std::vector<ScoreCount> scores_;
};

}  // namespace ogive::rasch_cj
