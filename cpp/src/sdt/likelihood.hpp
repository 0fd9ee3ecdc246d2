#pragma once

#include <span>
#include <vector>

#include "numeric/newton.hpp"
#include "sdt/cohort.hpp"

namespace ogive::sdt {

/// Every item's location, then each group's mean and SD; and which of them are free. The
/// likelihood is even in each SD, so 0 is no boundary.
struct Parameters {
  std::size_t items = 0;
  std::vector<double> values;
  std::vector<std::int32_t> position;  ///< among the free ones, or −1

  std::size_t mean_of(std::size_t group) const { return items + 2 * group; }
  std::size_t sd_of(std::size_t group) const { return items + 2 * group + 1; }
  std::vector<double> free_values() const;
  void set_free_values(std::span<const double> x);
};

/// An SD beyond this has run away.
inline constexpr double kLargestSd = 12;

/// The log-likelihood with persons integrated out, as a function of the free parameters.
class MarginalLikelihood final : public Objective {
 public:
  MarginalLikelihood(const Design& design, std::vector<Cohort> cohorts, Parameters parameters);

  double evaluate(std::span<const double> x, std::span<double> gradient) override;
  void update_information(std::span<const double> x) override;
  void solve(std::span<double> direction) override { solver_.solve(direction); }

  /// The observed information at the point last evaluated, whose gradient is `gradient()`.
  Matrix information() const;
  const std::vector<double>& gradient() const { return gradient_; }
  /// Makes the next update_information take this in place of the true one.
  void suggest_information(const Matrix& information);
  const std::vector<Cohort>& cohorts() const { return cohorts_; }

 private:
  Grid make_grid(std::size_t group) const;
  void subtract_covariances(std::size_t group, Matrix& information) const;
  /// Adds to the entry of two parameters, if both are free. `row` is not before `column`.
  void add(Matrix& information, std::size_t row, std::size_t column, double value) const;

  const Design& design_;
  std::vector<Cohort> cohorts_;
  Parameters parameters_;
  /// The SD that each group's grid is fine enough for. It changes seldom, so that the function
  /// stays smooth near the maximum.
  std::vector<double> grid_sd_;
  std::vector<std::vector<ItemMoments>> moments_;
  std::vector<double> gradient_;
  AscentSolver solver_;
  bool has_suggestion_ = false;
  /// Makes every later value NaN, which ends the search at once.
  bool ran_away_ = false;
};

}  // namespace ogive::sdt
