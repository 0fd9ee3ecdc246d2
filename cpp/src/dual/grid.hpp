#pragma once

// Quadrature nodes, with the priors folded into their weights.

#include <cmath>
#include <cstddef>
#include <vector>

#include "dual/parameters.hpp"

namespace ogive::dual {

/// Nodes more than this far below a person's highest log posterior are skipped, which
/// leaves out less than 1e-8 of the posterior.
inline constexpr double kNegligible = 18;
/// The log weight of a node that only pads a vector.
inline constexpr double kNoWeight = -1e200;

// The ends of the published grid.
inline constexpr double kTraitLimit = 4;
inline constexpr double kLowestVariance = 0.02;
inline constexpr double kHighestVariance = 4;

/// The inverse-gamma prior's log density in u = log(v / prior_scale), up to a constant.
inline double log_prior(double u, double df) { return -(df * u + std::exp(-u)) / 2; }

struct Nodes {
  std::vector<double> values;
  std::vector<double> log_weights;

  std::size_t size() const { return values.size(); }
  void add(double value, double log_weight) {
    values.push_back(value);
    log_weights.push_back(log_weight);
  }
};

struct Grid {
  Nodes variances;
  /// Empty unless every variance shares these trait nodes.
  Nodes traits;
  /// A posterior is flagged if the first or last variance, or the outermost traits, hold more than
  /// this share of it.
  double variance_edge_limit = kInfinity;
  double trait_edge_limit = kInfinity;
};

/// For persons who answered at most `answers` items; with one variance if `constant_pdd`.
Grid make_grid(const Parameters& parameters, std::size_t answers, bool constant_pdd);

/// A person's posterior sums, in the order in which the kernels keep them.
enum Sum : std::size_t {
  kMass,
  kTrait,
  kTraitSquare,
  kVariance,
  kVarianceSquare,
  kTraitEdge,
  kLowVarianceEdge,
  kHighVarianceEdge,
  kSums
};

/// One block's posteriors; entry 0 is its first person.
struct Posteriors {
  double* location;
  double* se;
  double* pdd;
  double* pdd_se;
  Status* status;
  /// Optional, with shared trait nodes: each person's share at each node, person by person.
  double* trait_shares = nullptr;

  /// Turns a person's sums into means and SDs, and flags an edge.
  void set(std::size_t person, const double* sums, const Grid& grid) const;
};

}  // namespace ogive::dual
