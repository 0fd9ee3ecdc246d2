#pragma once

// What follows from known thresholds and test scales, in either mode.

#include "numeric/residual_fit.hpp"
#include "rasch_cj/model.hpp"
#include "rasch_cj/recoding.hpp"

namespace ogive::rasch_cj {

/// Answers against their expectations. Rows run test after test, as do their items.
struct Residuals {
  std::vector<ResidualFit> persons, items;
};

void add_mean_squares(Table& table, std::span<const ResidualFit> fits);

/// A test's ruler, in which items are its own columns.
struct CalibratedTest {
  const ScoredTest* data;
  TestScale scale;
  std::vector<Numbers> thresholds;  ///< per column, on the common scale; none if it is not scored
};

class Calibration {
 public:
  /// `names` and `thresholds` cover the tests' items.
  Calibration(std::vector<std::string> names, std::vector<Numbers> thresholds,
              std::vector<CalibratedTest> tests);

  /// Warm's estimates, with the raw scores and statuses.
  Table measure_persons() const;
  /// Persons with a location of NaN, or an extreme raw score, are left out.
  Residuals residuals(std::span<const double> locations) const;
  Table item_fit(const Residuals& residuals) const;
  /// The measure of each raw score on a whole test.
  Table score_table() const;
  Bank bank() const;

 private:
  Bank bank(const std::function<Normal(std::size_t test)>& persons) const;

  std::vector<std::string> names_;
  std::vector<Numbers> thresholds_;
  std::vector<CalibratedTest> tests_;
  std::vector<std::unique_ptr<const Scorer>> scorers_;
};

/// Whether some threshold lies below the one before it.
bool is_disordered(std::span<const double> thresholds);

}  // namespace ogive::rasch_cj
