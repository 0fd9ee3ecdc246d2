#pragma once

// Elementary symmetric functions, scaled to probabilities and found by Fourier inversion.
//
// At any location θ (the tilt), γ_r = P(R = r) · exp(K(θ) − rθ), where R is the raw score and K
// sums the items' log normalisers. With φ_i the characteristic function of item i's score,
//
//     P(R = r) ≈ (1/n) Σ_{k<n} Re[ exp(−i r t_k) Π_i φ_i(t_k) ],     t_k = π (k + ½)/n.
//
// The only error is ±P(R = r ± 2n) ± ..., so a tilt that makes r typical and a few dozen nodes give
// full precision at any test length. Dividing by φ_i takes item i out again, which gives the
// conditional expectations. Persons share tilts, and so tables, whichever items they answered.

#include "numeric/aligned.hpp"
#include "numeric/dispatch.hpp"
#include "rasch_cj/patterns.hpp"

namespace ogive::rasch_cj {

/// Persons who share a tilt: one task's work.
struct Slice {
  double tilt;
  std::size_t nodes;     ///< a multiple of kWidestVector
  const double* phases;  ///< for r below 4 · nodes, the period: every cos(r t_k), then sin(r t_k)
  std::vector<Pattern> patterns;
};

/// What the information needs from a slice. Complex rows hold `nodes` real parts, then imaginary.
struct SliceMoments {
  bool is_dense = false;            ///< whether `means` has a column for unanswered thresholds too
  std::size_t nodes = 0;            ///< the leading nodes that matter
  AlignedVector<double> ratios;     ///< per threshold k: E[exp(itX); X ≥ k]/φ(t)
  AlignedVector<double> weights;    ///< per pattern: its persons' terms of the sum, over P(R = r)
  AlignedVector<double> means;      ///< per pattern and score: √count · P(X ≥ k | r)
  std::vector<std::size_t> starts;  ///< of each pattern's means
};

/// Item i's thresholds are entries first[i] to first[i + 1] − 1 of η. Adds the expected number of
/// answers at or above each threshold to `expected`, and returns Σ log γ_r over the persons.
OGIVE_KERNEL(double, expect_slice,
             (const Slice& slice, std::span<const std::int32_t> first, const double* eta,
              double* expected, SliceMoments* moments));

/// For items i from `top` to `bottom` − 1 and j < i, adds Σ P(X_i ≥ k, X_j ≥ l | r). Unless the
/// means are dense, also subtracts their products, for j ≤ i.
OGIVE_KERNEL(void, add_joint_moments,
             (const Slice& slice, const SliceMoments& moments, std::span<const std::int32_t> first,
              std::int32_t top, std::int32_t bottom, Matrix& information));

}  // namespace ogive::rasch_cj
