#pragma once

#include "rasch_cj/completion.hpp"

namespace ogive::rasch_cj {

enum class Estimator { wle, ml, eap };

/// How a test relates to the common scale: a person at θ answers at unit · θ − shift, against
/// thresholds multiplied by `threshold_unit`.
struct TestScale {
  double unit = 1;
  double shift = 0;
  double threshold_unit = 1;

  double own(double location) const { return unit * location - shift; }
  Measure common(Measure own) const {
    return {(own.location + shift) / unit, own.variance / (unit * unit)};
  }
  bool operator==(const TestScale&) const = default;
};

/// One test's measures, on the common scale.
class Scorer {
 public:
  /// Takes thresholds on the common scale, and the persons' distribution on it, for EAP.
  Scorer(std::vector<Numbers> thresholds, TestScale scale, Normal persons = {});

  /// A thread's working storage.
  struct Workspace {
    AnsweredItems answered;
    AlignedVector<double> weights;
    Indices missing;
  };
  Workspace workspace() const { return {AnsweredItems(ruler)}; }

  /// Builds the estimator's tables.
  void prepare(Estimator estimator) const;
  /// By raw score, for persons who answered every item. Empty for a very long test.
  const std::vector<Measure>& complete(Estimator estimator) const;
  /// `items` are ascending, and have thresholds.
  Measure measure(Estimator estimator, std::span<const std::int32_t> items, int raw,
                  Workspace& workspace) const;

  /// Whether EAP is quicker from the missing items, and the EAP from those: all of the ruler's that
  /// were not answered, ascending. It equals `measure` bit for bit.
  bool misses_few(std::size_t answered) const { return 2 * answered >= ruler.items().size(); }
  Measure posterior_without(std::span<const std::int32_t> missing, int raw,
                            Workspace& workspace) const;

  const Ruler ruler;
  const TestScale scale;
  const Normal persons;

 private:
  const Posterior& posterior() const;
  const Completions& completions() const;
  /// Warm's estimate or ML, from the items that `answered` has selected.
  Measure solve(Estimator estimator, const AnsweredItems& answered, int raw) const;

  Lazy<Completions> completions_;
  Lazy<Posterior> posterior_;
  Lazy<std::vector<Measure>> complete_[3];
};

}  // namespace ogive::rasch_cj
