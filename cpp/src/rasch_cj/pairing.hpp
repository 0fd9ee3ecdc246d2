#pragma once

// What judgements say before any fit: their scores and expected information at equal locations, and
// what those show of how the objects were matched.

#include "rasch_cj/orders.hpp"

namespace ogive::rasch_cj {

class Pairing {
 public:
  /// Borrows the tables, which number the same objects.
  Pairing(std::vector<const Orders*> tables, std::size_t objects);

  /// An object's choices less those expected, over their standard deviation.
  double standard_score(std::size_t object) const;
  /// The z of first choices having the higher values.
  double agreement(const Numbers& values) const;
  /// The comparisons, or their worth in rankings, of the median object that has any.
  double typical_judgements() const;
  /// The correlation between the values of objects that were judged together.
  double likeness(Numbers values) const;
  /// Whether that is too high for chance, and high enough to matter.
  bool is_notable(double likeness) const;
  /// Whether those who often won met each other. If pairs are fixed in advance, their likeness is
  /// below 0, even within classes of unequal ability, because one's win is another's loss.
  bool is_adaptive() const;
  /// The mean value of each object's opponents; its own if it has none.
  Numbers opponents_mean(Numbers values) const;

 private:
  /// The information times the values.
  Numbers gaps(const Numbers& values) const;
  /// The standard deviation of the likeness of values that have nothing to do with the pairing.
  double chance_likeness() const;

  std::vector<const Orders*> tables_;
  Numbers scores_, variances_;
};

/// The choices expected of an object that is still there after `choices` among equal `rivals`.
inline double exposure_after(std::size_t choices, std::size_t rivals) {
  double sum = 0;
  for (std::size_t made = 0; made < choices; ++made) sum += 1.0 / (rivals - made);
  return sum;
}

}  // namespace ogive::rasch_cj
