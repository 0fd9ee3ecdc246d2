#pragma once

// Persons' locations from items with known thresholds, all in one test's own logits.

#include "numeric/aligned.hpp"
#include "numeric/lazy.hpp"
#include "rasch_cj/frame.hpp"
#include "rasch_cj/kernels/scoring.hpp"

namespace ogive::rasch_cj {

struct Measure {
  double location;
  double variance;
};

/// Items with known thresholds. One without thresholds is never answered.
class Ruler {
 public:
  explicit Ruler(std::vector<Numbers> thresholds);

  std::size_t size() const { return thresholds_.size(); }
  const Numbers& thresholds(std::size_t item) const { return thresholds_[item]; }
  /// The items that have thresholds.
  const Indices& items() const { return items_; }
  int maximum(std::span<const std::int32_t> items) const;
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }

  /// Bounds, over items and locations, on the third and the fourth cumulant over the variance.
  struct Shape {
    double skew = 1, peakedness = 1;
  };
  const Shape& shape() const;

 private:
  friend class AnsweredItems;

  std::vector<Numbers> thresholds_;
  Indices items_, maxima_;
  int highest_score_ = 1;
  double lowest_ = 0, highest_ = 0, centre_ = 0;
  double mean_ = 0,
         stretch_ = 1;  ///< a location is about mean + stretch · logit(share of the maximum)
  bool in_logs_ = false;
  Numbers weights_;  ///< a row per score above 0, as in ItemWeights, about `centre_`
  Lazy<Shape> shape_;
};

/// One person's items at a time. Each thread needs its own.
class AnsweredItems {
 public:
  explicit AnsweredItems(const Ruler& ruler) : ruler_(ruler) {}

  void select(std::span<const std::int32_t> items);
  int maximum() const { return maximum_; }
  Cumulants at(double e, bool with_normaliser = false) const;
  /// The selected items' own means, and their variances.
  std::pair<const double*, const double*> each_at(double e);

  /// Infinite, with a variance of NaN, for the lowest and highest raw score.
  Measure maximum_likelihood(int raw) const;
  /// Warm's estimate: the location that maximises the log-likelihood plus ½ log variance.
  Measure warm(int raw) const;

 private:
  ItemWeights weights() const;
  double guess(int raw) const;
  /// A root of raw − mean + bias · third/variance, where that falls, between the limits.
  Measure solve(int raw, double bias, double start, double lower, double upper) const;
  Measure best_root(int raw, Measure found) const;

  const Ruler& ruler_;
  AlignedVector<double> weights_, each_;
  std::size_t width_ = 0;
  int maximum_ = 0;
};

}  // namespace ogive::rasch_cj
