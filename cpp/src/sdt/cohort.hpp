#pragma once

// The persons who share a normal distribution, arranged for integrating over it.

#include <array>
#include <span>
#include <vector>

#include "ogive/matrix.hpp"
#include "sdt/calibration.hpp"

namespace ogive::sdt {

/// Answer 2j is a wrong answer to the cohort's item j, and 2j + 1 a right one. A pattern is a
/// distinct bundle, as its answers; unused places hold `Cohort::no_answer`.
using Pattern = std::array<std::uint32_t, kQuartet>;

/// Consecutive persons, and the cohort's items that any of them answered, ascending.
struct Batch {
  std::size_t first;
  std::size_t last;
  std::vector<std::uint32_t> items;
};

/// Persons are sorted by the items they were given and then by their share right, so that
/// neighbours use the same parts of the tables.
struct Cohort {
  /// `persons` must each have an answer.
  Cohort(const Design& design, std::vector<std::uint32_t> persons);

  std::size_t persons() const { return starts.size() - 1; }
  std::uint32_t no_answer() const { return static_cast<std::uint32_t>(2 * items.size()); }

  std::vector<std::size_t> items;  ///< the design's items that anyone here answered
  std::vector<Count> totals;       ///< for each of those
  std::vector<Pattern> patterns;
  /// Person i gave patterns entries[starts[i]] to entries[starts[i + 1] − 1].
  AlignedVector<std::size_t> starts;
  AlignedVector<std::uint32_t> entries;
  std::vector<double> weights;  ///< with repeated trials, how often each entry was given
  std::vector<Batch> batches;
  double most_information = 0;  ///< that any one person's answers can give
  double most_trials = 0;
};

/// A cohort's model at equally spaced nodes u, where θ = mean + sd · u. Each table has a row of
/// `nodes` numbers per answer or pattern.
struct Grid {
  std::size_t nodes;
  double sd;
  AlignedVector<double> u;
  AlignedVector<double> log_weight;
  AlignedVector<double> answer_score;
  AlignedVector<double> answer_information;
  AlignedVector<double> pattern_loglik;
  AlignedVector<double> pattern_score;  ///< only for sum_covariances
};

/// Gives each pattern the sum of its answers' rows.
OGIVE_KERNEL(AlignedVector<double>, sum_patterns,
             (std::span<const Pattern> patterns, const double* by_answer, std::size_t nodes));

/// Posterior means of one item's score s and observed information h, summed over persons.
struct ItemMoments {
  double s = 0, su = 0, h = 0, hu = 0, huu = 0;

  ItemMoments& operator+=(const ItemMoments& other) {
    s += other.s;
    su += other.su;
    h += other.h;
    hu += other.hu;
    huu += other.huu;
    return *this;
  }
};

struct Expectations {
  double loglik = 0;
  std::vector<ItemMoments> items;
};

/// Over persons first to last − 1.
OGIVE_KERNEL(Expectations, sum_expectations,
             (const Cohort& cohort, const Grid& grid, std::size_t first, std::size_t last));

/// The summed posterior covariance of the scores: of the batch's items, then of Σs and of uΣs. Only
/// that much of the lower triangle is meaningful.
OGIVE_KERNEL(Matrix, sum_covariances, (const Cohort& cohort, const Grid& grid, const Batch& batch));

}  // namespace ogive::sdt
