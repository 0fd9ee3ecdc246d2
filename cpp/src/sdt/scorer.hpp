#pragma once

// Person estimates from known item locations.
//
// Every estimator needs sums over the items answered of smooth functions of θ. On a short interval
// each function is a polynomial with eight coefficients, and the sum's coefficients are the sums of
// those: a vector addition per four items, with no link to evaluate. A rough polynomial over the
// whole scale says which interval holds the root. Rows that the tables cannot serve are solved from
// the link itself.

#include <array>
#include <span>
#include <vector>

#include "numeric/aligned.hpp"
#include "numeric/dispatch.hpp"
#include "ogive/bank.hpp"
#include "sdt/link.hpp"
#include "sdt/outcomes.hpp"

namespace ogive::sdt {

/// Coefficients of a polynomial, or values at consecutive nodes of a grid.
inline constexpr std::size_t kTile = kWidestVector;
using Tile = std::array<double, kTile>;

enum class Estimator { wle, ml, eap };

struct Estimation {
  Estimator estimator;
  double mean = 0;  ///< of EAP's prior
  double sd = 1;
};

struct Estimates {
  double* location;
  double* se;
  Status* status;  ///< set to `extreme` where that holds, and otherwise left alone
};

/// Tiles summed over each subset of each quartet. A person's first function is the sum of `right`
/// and the first tile of `answered`; any other functions depend on `answered` alone.
struct SubsetSums {
  AlignedVector<double> right;     ///< a tile per Bundle::right_row
  AlignedVector<double> answered;  ///< a tile per function and Bundle::answered_row
  AlignedVector<double> complete;  ///< `answered` summed over all items
};

/// EAP's grid spacing: at most this, and at most kSpacingPerSd times the SD implied by the
/// curvature at the mode. The first resolves the steep side of an extreme person's posterior.
inline constexpr double kWidestSpacing = 0.1875;
inline constexpr double kSpacingPerSd = 0.8;

class Scorer {
 public:
  /// Intervals overlap, so that a rough root picks one that holds the true root.
  static constexpr double kIntervalStep = 1.0 / 3;
  static constexpr double kIntervalRadius = 0.25;
  static constexpr int kIntervals = 144;
  /// Each level of EAP's grid halves the spacing of the last.
  static constexpr int kLevels = 4;
  static constexpr int kCoarsestTiles = 32;

  /// Items whose location is NaN must have no answers.
  Scorer(std::vector<const Link*> links, std::vector<double> locations);

  /// Persons first to last − 1, into the same entries of `out`. `answered` counts their items.
  void score(const Outcomes& outcomes, const std::int32_t* answered, std::size_t first,
             std::size_t last, const Estimation& estimation, const Estimates& out) const;
  /// Without tables.
  void score_directly(const Outcomes& outcomes, std::size_t person, const Estimation& estimation,
                      const Estimates& out) const;

  const std::vector<const Link*>& links() const { return links_; }
  const std::vector<double>& locations() const { return locations_; }
  std::int32_t located_items() const { return located_items_; }
  /// The middle of all tables.
  double centre() const { return centre_; }
  double overview_radius() const { return overview_radius_; }

  /// The score Σs over centre ± overview_radius, roughly.
  const SubsetSums& overview() const;
  /// Warm's correction there for the whole bank, which is near that of any fair part of it.
  const Tile& overview_correction() const;

  double interval_middle(int index) const {
    return centre_ + (index - kIntervals / 2.0) * kIntervalStep;
  }
  /// Σs, Σe and Σer/2.
  const SubsetSums& interval(int index) const {
    return intervals_[index].get(
        [&] { return polynomials(interval_middle(index), kIntervalRadius, 3); });
  }

  static double spacing(int level) { return kWidestSpacing / (1 << level); }
  double first_node(int level) const {
    return centre_ - spacing(level) * kTile * (kCoarsestTiles << level) / 2;
  }
  /// The log-likelihood at a tile of nodes. A level has kCoarsestTiles · 2^level tiles.
  const SubsetSums& grid(int level, int tile) const {
    return grids_[(kCoarsestTiles << level) - kCoarsestTiles + tile].get(
        [&] { return log_likelihoods(level, tile); });
  }

 private:
  SubsetSums polynomials(double middle, double radius, std::size_t functions) const;
  SubsetSums log_likelihoods(int level, int tile) const;

  std::vector<const Link*> links_;
  std::vector<double> locations_;
  std::int32_t located_items_ = 0;
  double centre_ = 0;
  double overview_radius_ = 0;
  Lazy<SubsetSums> overview_;
  Lazy<Tile> overview_correction_;
  std::array<Lazy<SubsetSums>, kIntervals> intervals_;
  std::array<Lazy<SubsetSums>, (kCoarsestTiles << kLevels) - kCoarsestTiles> grids_;
};

OGIVE_KERNEL(void, score_from_tables,
             (const Scorer& scorer, const Outcomes& outcomes, const std::int32_t* answered,
              std::size_t first, std::size_t last, const Estimation& estimation,
              const Estimates& out));

}  // namespace ogive::sdt
