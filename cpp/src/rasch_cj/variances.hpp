#pragma once

// Variances of C A⁻¹ b for a random b: exact from a dense factor, and sampled from a sparse system.

#include "numeric/random.hpp"
#include "ogive/rasch_cj.hpp"
#include "rasch_cj/joint.hpp"

namespace ogive::rasch_cj {

/// Standard errors are exact for up to this many locations, unless the options say otherwise.
inline constexpr std::size_t kMostExactErrors = 5000;

void report_sampling(Overview& overview);

/// C: subtracts each block's mean, and then from the paired entries their own mean in the block.
/// Without blocks it changes nothing.
struct Centring {
  Components blocks;
  Flags paired;  ///< default: all

  void to_blocks(std::span<double> values) const;
  void apply(std::span<double> values) const;
  /// For each entry, how many share the mean that it loses.
  Numbers sizes() const;
};

/// kProbes random signs.
PerSide random_signs(Random& random);

inline void add_draws(std::span<double> draws, std::size_t row, double length,
                      const PerSide& signs) {
  for (std::size_t side = 0; side < kProbes; ++side)
    draws[row * kProbes + side] += length * signs[side];
}

/// A way to draw b, kProbes at a time, and the variance of each of its entries.
struct Noise {
  std::function<void(Random&, std::span<double> draws)> add;
  Numbers variances;
};
/// With this covariance, which must be sparse and outlive the result.
Noise noise_with(const Information& covariance, std::size_t size);

/// Samples until the root mean square error of √(variance + beside) is about 0.4%. Without `noise`,
/// b has the covariance A.
Numbers sampled_variances(const SparseSystem& system, const Centring& centring, const Noise* noise,
                          std::span<const double> beside = {});

/// b has the covariance `noise`, centred in the blocks, or else A.
Numbers variances(const LocationSolver& solver, const Centring& centring = {},
                  const Information* noise = nullptr, std::span<const double> beside = {});

}  // namespace ogive::rasch_cj
