#pragma once

// The calibration sample: checked, and reduced to what correlations are computed from.

#include <vector>

#include "data/blocks.hpp"
#include "data/tally.hpp"
#include "dual/parameters.hpp"

namespace ogive::dual {

/// The answers of the persons who gave any, item by item.
struct Sample {
  Kind kind;
  Scale scale;
  std::vector<std::string> names;
  std::vector<Tally> tallies;
  std::size_t persons = 0;

  /// Categorical: each answer's rank among the item's used categories; the number of those where
  /// missing. `cuts` are the thresholds between the used categories, from −∞ to +∞.
  std::vector<std::vector<Category>> ranks;
  std::vector<std::vector<double>> cuts;

  /// Continuous: standardised answers, a row per item, NaN where missing.
  Matrix standardised;
  std::vector<double> means, sds;

  std::size_t items() const { return names.size(); }
  bool is_complete() const;
};

/// Chooses the model and the scale where `options` does not, and refuses what neither can take.
Sample read_sample(const Responses& responses, const Options& options);

/// Refuses items that share too few persons, listing the groups if the design is unlinked.
[[noreturn]] void refuse_pair(const Sample& sample, std::size_t first, std::size_t second);

/// Warns of pairs that few answered together although many answered each. The upper triangle of
/// `together` has the pairs' counts.
void note_thin_pairs(const Sample& sample, const Matrix& together, std::vector<Note>& notes);

}  // namespace ogive::dual
