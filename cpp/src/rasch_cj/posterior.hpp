#pragma once

#include "rasch_cj/patterns.hpp"
#include "rasch_cj/ruler.hpp"

namespace ogive::rasch_cj {

/// Tests with a higher maximum have no tables by raw score.
inline constexpr int kMostTabulatedScores = 4000;

struct Normal {
  double mean = 0;
  double sd = 1;
};

/// Persons' posteriors under a normal prior, on a grid that is fine and wide enough for any set of
/// answers. All is in the ruler's logits.
class Posterior {
 public:
  Posterior(const Ruler& ruler, Normal prior);

  /// Writes the log prior minus the log normalisers of `items`, or of all items but those.
  void weigh(std::span<const std::int32_t> items, bool all_but,
             AlignedVector<double>& weights) const;
  Measure moments(const AlignedVector<double>& weights, int raw) const;

  double centre() const { return centre_; }
  /// The farthest node's distance from the centre.
  double radius() const { return std::max(-nodes_.front(), nodes_.back()); }
  /// Of a person who answered every item, about the centre.
  Moments complete_moments(int raw) const {
    return node_moments(nodes_.data(), complete_.data(), nodes_.size(), raw);
  }

 private:
  double centre_;
  AlignedVector<double> nodes_;  ///< about the centre
  AlignedVector<double> prior_, complete_;
  AlignedVector<double> normalisers_;  ///< a row per item
};

/// The normal distribution of persons that maximises the marginal likelihood.
Normal fit_persons(const Ruler& ruler, const Answers& answers);

}  // namespace ogive::rasch_cj
