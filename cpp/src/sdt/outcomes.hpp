#pragma once

// Right and wrong answers, person by person, packed so that one look-up serves four items.

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "data/blocks.hpp"
#include "numeric/aligned.hpp"
#include "numeric/dispatch.hpp"
#include "ogive/responses.hpp"

namespace ogive::sdt {

/// Items 4q to 4q + 3 form quartet q.
inline constexpr std::size_t kQuartet = 4;

/// One person's answers to a quartet: its number, four bits for "answered" and four for "right".
struct Bundle {
  std::uint32_t bits;

  static Bundle single(std::size_t item, bool right) {
    return {static_cast<std::uint32_t>(item / kQuartet << 8 | (16U + right) << item % kQuartet)};
  }
  std::uint32_t quartet() const { return bits >> 8; }
  std::uint32_t answered() const { return bits >> 4 & 15; }
  std::uint32_t right() const { return bits & 15; }
  /// Rows of tables that have one for each subset of each quartet.
  std::size_t answered_row() const { return bits >> 4; }
  std::size_t right_row() const { return (bits >> 4 & ~15U) | right(); }

  /// Calls visit(item, is_right) on each answer.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::uint32_t rest = answered(); rest != 0; rest &= rest - 1) {
      const int place = std::countr_zero(rest);
      visit(quartet() * kQuartet + place, (bits >> place & 1) != 0);
    }
  }
};

struct Count {
  double right = 0;
  double wrong = 0;

  double trials() const { return right + wrong; }
  bool is_mixed() const { return right > 0 && wrong > 0; }
  Count& operator+=(const Count& other) {
    right += other.right;
    wrong += other.wrong;
    return *this;
  }
};

struct Outcomes {
  /// Person i's bundles are starts[i] to starts[i + 1] − 1, ascending; none is empty.
  AlignedVector<std::size_t> starts;
  AlignedVector<Bundle> bundles;
  /// With repeated trials each bundle holds one item, and these replace its bit for "right".
  std::vector<Count> counts;

  std::size_t persons() const { return starts.size() - 1; }
  std::span<const Bundle> of(std::size_t person) const {
    return {bundles.data() + starts[person], bundles.data() + starts[person + 1]};
  }

  /// Only with repeated trials.
  std::span<const Count> counts_of(std::size_t person) const {
    return {counts.data() + starts[person], counts.data() + starts[person + 1]};
  }

  /// Whether a person has both a right and a wrong answer.
  [[gnu::always_inline]] bool is_mixed(std::size_t person) const {
    bool right = false, wrong = false;
    for (std::size_t k = starts[person]; k < starts[person + 1] && !(right & wrong); ++k) {
      right |= counts.empty() ? bundles[k].right() != 0 : counts[k].right > 0;
      wrong |= counts.empty() ? bundles[k].right() != bundles[k].answered() : counts[k].wrong > 0;
    }
    return right && wrong;
  }

  /// Calls visit(item, count) on each of a person's answers.
  template <class Visit>
  void for_each(std::size_t person, const Visit& visit) const {
    for (std::size_t k = starts[person]; k < starts[person + 1]; ++k) {
      bundles[k].for_each([&](std::size_t item, bool right) {
        visit(item, counts.empty() ? Count{1.0 * right, 1.0 * !right} : counts[k]);
      });
    }
  }
};

/// The block's categories must be 0 for wrong and 1 for right.
OGIVE_KERNEL(Outcomes, pack, (const AnswerBlock& block));
/// Each person's number of items answered.
OGIVE_KERNEL(std::vector<std::int32_t>, count_answers, (const Outcomes& outcomes));

Outcomes read_outcomes(const Responses& responses, std::span<const Coding> codings);
/// Numbers right out of `trials`, in the order of the columns.
Outcomes read_counts(const Responses& right, const Responses& trials);

std::vector<Count> item_totals(const Outcomes& outcomes, std::size_t items);
/// Removes the answers to items whose location is NaN.
void drop_unlocated(Outcomes& outcomes, std::span<const double> locations);

}  // namespace ogive::sdt
