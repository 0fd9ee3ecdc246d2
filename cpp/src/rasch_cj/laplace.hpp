#pragma once

// Units and shifts with the persons, or other judged objects, integrated out.
//
// Each person adds a parameter, so the joint estimate of a unit stays biased however many there
// are. Giving each group of persons a normal distribution, Laplace's approximation to the marginal
// log-likelihood is ℓ(θ̂) + Σ log N(θ̂_p; μ, σ²) − ½ log det H, where θ̂ maximises the first two terms
// and H is minus their Hessian. A further log σ, weighted by min(1, (30/n)²), keeps the σ of a
// small group of n from reaching 0.

#include "rasch_cj/estimation.hpp"
#include "rasch_cj/posterior.hpp"

namespace ogive::rasch_cj {

inline constexpr double kSmallGroup = 30;

struct Population {
  Indices group;                   ///< of each person
  std::vector<Normal> starts;      ///< of each group
  std::vector<std::string> names;  ///< these seed sampled traces, so that order does not matter
  Numbers covariate;               ///< if any, each person's μ gains a fitted multiple of it
  bool has_origin = true;          ///< without one, the first group's μ is 0
  bool is_adaptive = false;        ///< adds the approximation's next term
};

struct MarginalScales {
  Numbers scales;
  /// Of the scales, with the distributions profiled out; none on failure.
  std::optional<Matrix> information;
  std::vector<Normal> distributions;
  int iterations;
};

/// Every term's frame must be a SparseFrame.
MarginalScales integrate_locations(Structure structure, Point start, const Population& population,
                                   const Options& options);

}  // namespace ogive::rasch_cj
