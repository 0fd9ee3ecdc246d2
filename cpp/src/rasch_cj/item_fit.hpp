#pragma once

#include "rasch_cj/calibration.hpp"
#include "rasch_cj/estimation.hpp"
#include "rasch_cj/item_design.hpp"
#include "rasch_cj/judges.hpp"
#include "rasch_cj/laplace.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {

/// Item mode. Locations are the thresholds, item by item.
class ItemFit : public Fit {
 public:
  ItemFit(const Data& data, Options options, Overview overview);

  const Overview& overview() const override { return overview_; }
  Table table(std::string_view name) const override;
  Matrix covariance(std::string_view of) const override;
  Statistics reliability() const override;
  Table dif(const LabelColumn& groups) const override;
  Bank bank() const override;

 private:
  /// Two frames, and the objects that both reach, as each frame's members and its parameters.
  struct Pair {
    std::size_t frames[2];
    std::vector<Object> objects;
    std::vector<Range> parameters[2];
    Components groups;
  };

  void fit_frames();
  void fit_together();
  /// For two tables of judgements, if the objects have so few that the joint unit may be wrong.
  std::optional<MarginalScales> marginal_unit() const;
  void correct_unit(Point start);
  Numbers starting_locations() const;
  void set_origin();
  double origin_of(const double* locations) const {
    return dot(origin_weights_, {locations, origin_weights_.size()});
  }
  /// From rows of changes in the locations, a column of changes in the items about the origin.
  Matrix by_item(const Matrix& changes) const;
  /// Of designs in which the specified estimator is biased, and none better is at hand.
  void warn_of_bias();
  /// Whether the frame has a maximum of its own.
  bool stands_alone(std::size_t frame) const;
  double unit(std::size_t frame) const { return joint_.point.unit(structure_.terms[frame]); }
  /// NaN for an extreme item.
  double location(Object object) const;
  /// The separate estimate over the frame's unit, or NaN.
  double separate_location(std::size_t frame, std::size_t member) const;

  /// Rows z with Σ zzᵀ the covariance of the thresholds, or of the items, about the origin.
  void for_each_root(bool of_items,
                     const std::function<void(std::span<const double>)>& visit) const;
  Numbers errors(bool of_items) const;
  /// The origin of a sparse design, whose items are its locations.
  Centring centring() const;
  const Calibration& calibration() const;
  const Table& measures() const;
  Numbers total_errors() const;
  const Residuals& residuals() const;
  std::vector<Pair> pairs() const;
  Panel panel() const;

  Table items_table() const;
  Table thresholds_table(bool as_anchors) const;
  Table objects_table() const;
  Table frame_locations_table() const;
  Table persons_table() const;
  Table lr_table() const;
  Table contrasts_table() const;
  Table clustered_table() const;

  Options options_;
  Overview overview_;
  ItemDesign design_;
  Structure structure_;
  std::vector<Estimate> separate_;  ///< centred in each block
  Estimate joint_;
  Numbers origin_weights_;  ///< the origin is their sum of the locations; none with anchors
  Lazy<Matrix> inverse_factor_;
  Lazy<Numbers> errors_[2];
  Lazy<Calibration> calibration_;
  Lazy<Table> measures_;
  Lazy<Residuals> residuals_;
};

}  // namespace ogive::rasch_cj
