#pragma once

#include "rasch_cj/calibration.hpp"
#include "rasch_cj/judges.hpp"
#include "rasch_cj/laplace.hpp"
#include "rasch_cj/person_design.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {

class ContrastColumns;

/// Person mode. Locations are the fitted persons, in order.
class PersonFit : public Fit {
 public:
  PersonFit(const Data& data, Options options, Overview overview);

  const Overview& overview() const override { return overview_; }
  Table table(std::string_view name) const override;
  Matrix covariance(std::string_view of) const override;
  Statistics reliability() const override;
  Table dif(const LabelColumn& groups) const override;
  Bank bank() const override;

 private:
  /// A judgement frame's own view of some fitted persons, summing to zero in each block.
  struct Placement {
    Indices members;  ///< among the locations
    Components blocks;
    Numbers eta;  ///< empty if there is no finite estimate
    Structure structure;
    std::shared_ptr<const Information> information;  ///< the inverse of the estimate's covariance
  };

  /// Numbers the fitted persons, and builds their likelihood.
  void lay_out();
  /// The likelihood over the flagged persons, renumbered.
  Structure structure_over(const Flags& persons) const;
  Point starting_point(const Flags& persons, const Structure& structure) const;
  Flags known_persons() const;
  Population population_of(const Indices& persons, const Point& start) const;
  /// Under adaptive pairing this leaves the posterior mode in `joint_`.
  void fit_corrected(Point start);
  /// The fitted persons whom the estimate hardly places.
  Indices vague_persons() const;
  bool asks_for_correction() const { return options_.unit_estimator == "corrected"; }
  bool is_exact() const { return options_.exact.value_or(persons_.size() <= kMostExactErrors); }
  TestScale scale(std::size_t test) const;
  /// A table's judgements among the fitted persons.
  Orders fitted_orders(std::size_t table) const;

  /// Each person's maximum likelihood measure from responses alone, in the test's logits.
  const std::vector<Measure>& response_measures() const;
  const std::vector<Placement>& placements() const;
  Placement place_alone(std::size_t table) const;
  Placement place_by_one_step(std::size_t table) const;
  /// The diagonal of A⁻¹.
  const Numbers& own_variances() const;
  /// A fitted person's measure, with the scales taken as known.
  Measure own_measure(std::size_t location) const;
  /// Its variance, if that of the location in `joint_` rose by this much.
  double variance_with(std::size_t location, double added) const;
  /// The columns location and se, for everyone.
  const Table& measures() const;
  const Calibration& calibration() const;
  const Residuals& residuals() const;
  Panel panel() const;
  void add_contrasts(std::size_t table, const Placement& placement, ContrastColumns& columns) const;
  /// Returns the locations that have a row.
  Indices add_adaptive_contrasts(std::size_t table, ContrastColumns& columns) const;

  Table persons_table() const;
  Table anchors_table(bool as_thresholds) const;
  Table items_table() const;
  Table tests_table() const;
  Table contrasts_table() const;
  Table clustered_table() const;

  Options options_;
  Overview overview_;
  PersonDesign design_;
  std::vector<std::unique_ptr<const Scorer>> scorers_;  ///< in each test's own logits
  std::vector<Normal> distributions_;                   ///< likewise
  Indices numbers_;                                     ///< each person's location, or −1
  Indices persons_;                                     ///< each location's person
  Structure structure_;
  Estimate joint_;
  Lazy<std::vector<Measure>> response_measures_;
  Lazy<std::vector<Placement>> placements_;
  Lazy<Numbers> own_variances_;
  Lazy<Table> measures_;
  Lazy<Calibration> calibration_;
  Lazy<Residuals> residuals_;
};

}  // namespace ogive::rasch_cj
