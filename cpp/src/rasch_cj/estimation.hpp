#pragma once

#include "ogive/rasch_cj.hpp"
#include "rasch_cj/joint.hpp"

namespace ogive::rasch_cj {

NewtonOptions newton_options(const Options& options);

struct Estimate {
  Point point;
  double loglik = 0;
  int iterations = 0;
  bool converged = false;
  Curvature curvature;
  Matrix scale_covariance;  ///< if converged

  /// NaN for −1, and unless converged.
  double scale_se(int scale) const;
  /// What the scales' uncertainty adds to each location's variance.
  Numbers scale_variances() const;
};

/// A frame on its own, in its natural parameters, with an origin in each block.
Estimate fit_alone(Structure lone, Numbers start, const Options& options);

/// The joint maximum. The likelihood can be higher at a unit of 0 or infinity than at a local
/// maximum, so those limits are tried too, unless `highest_loglik`, a bound on the frames'
/// sum, leaves too little to gain there beside what would be lost.
Estimate fit_jointly(Joint& joint, Point start, const Options& options, double highest_loglik);

/// The maximum over the locations, at scales that were estimated with this information. It has not
/// converged if there is none.
Estimate fit_locations(Joint& joint, Point start, const Options& options,
                       const std::optional<Matrix>& scale_information);

/// Gives each frame after the first an index into the scales, unless its unit is fixed; −1 if so.
Indices number_units(const Overview& overview, const Options& options);

/// Whether the score test of a unit of 0 puts it three standard errors below that.
bool opposes(const Term& term, const Point& point);

/// A fixed unit cannot collapse, so judgements that have one are tested for running against the
/// starting locations, which come from the reference frame.
void warn_of_opposition(const Structure& structure, const Point& start, const Options& options,
                        Overview& overview);

/// Records the outcome; a collapsed or runaway unit clears `converged`.
void report(Estimate& estimate, const Structure& structure, const Options& options,
            const std::function<std::string(std::int32_t)>& describe_location, Overview& overview);

void refuse_unconverged(const Overview& overview);

/// The columns frame, unit, se and estimated.
Table units_table(const Estimate& estimate, const Structure& structure, const Overview& overview);

}  // namespace ogive::rasch_cj
