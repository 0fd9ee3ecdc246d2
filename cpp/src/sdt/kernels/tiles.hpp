#pragma once

// Vector code shared by scoring and calibration.

#include <algorithm>
#include <type_traits>

#include "numeric/simd.hpp"
#include "sdt/scorer.hpp"

namespace ogive::sdt::OGIVE_ISA {

using simd::kLanes;
using simd::load;
using simd::store;
using simd::Vector;

inline constexpr std::size_t kVectorsPerTile = kTile / kLanes;

/// A few tiles, in registers.
template <std::size_t kCount>
struct Tiles {
  static constexpr std::size_t kVectors = kCount * kVectorsPerTile;
  Vector vectors[kVectors] = {};

  void add(const double* from, double weight = 1) {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kVectors; ++k) vectors[k] += weight * load(from + k * kLanes);
  }
  void add_to(double* to, double weight = 1) const {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kVectors; ++k) {
      store(to + k * kLanes, load(to + k * kLanes) + weight * vectors[k]);
    }
  }
  void write(double* to) const {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kVectors; ++k) store(to + k * kLanes, vectors[k]);
  }
};

/// Covers first to last − 1 with calls of visit(start, size), where size is a compile-time constant
/// of at most kMost.
template <std::size_t kMost, class Visit>
[[gnu::always_inline]] inline void in_runs(std::size_t first, std::size_t last,
                                           const Visit& visit) {
  for (; first + kMost <= last; first += kMost) {
    visit(first, std::integral_constant<std::size_t, kMost>());
  }
  if constexpr (kMost > 1) in_runs<kMost - 1>(first, last, visit);
}

/// 0, 1, 2, ...
inline Vector lane_numbers() {
  static constexpr double kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return load(kNumbers);
}

/// Tiles first to last − 1 of a grid.
struct Window {
  std::size_t first;
  std::size_t last;
};

/// A density on a window: exp(peak) times the values, which sum to `mass`.
struct Density {
  Window window;
  double peak;
  double mass = 0;
};

/// Finds where a log-concave density has its mass, by widening and trimming `window` within a grid
/// of `tiles`. fill(first, last) writes the logarithm at those tiles into their place in `values`.
template <class Fill>
[[gnu::always_inline]] inline Density find_density(Window window, std::size_t tiles, double* values,
                                                   const Fill& fill) {
  constexpr double kNegligible = 24;
  const auto largest = [&](std::size_t first, std::size_t last) {
    Vector top = load(values + first * kTile);
    for (std::size_t k = first * kTile + kLanes; k < last * kTile; k += kLanes) {
      top = simd::max(top, load(values + k));
    }
    return simd::largest(top);
  };
  auto& [first, last] = window;
  fill(first, last);
  double peak = largest(first, last);
  // By concavity, the line through the two outermost values bounds all beyond them.
  while (first > 0 && 2 * values[first * kTile] - values[first * kTile + 1] > peak - kNegligible) {
    --first;
    fill(first, first + 1);
    peak = std::max(peak, largest(first, first + 1));
  }
  while (last < tiles &&
         2 * values[last * kTile - 1] - values[last * kTile - 2] > peak - kNegligible) {
    ++last;
    fill(last - 1, last);
    peak = std::max(peak, largest(last - 1, last));
  }
  const auto is_negligible = [&](std::size_t inner, std::size_t outer) {
    return values[inner] < peak - kNegligible && values[outer] < values[inner];
  };
  while (last - first > 1 && is_negligible(first * kTile + kTile - 1, first * kTile + kTile - 2)) {
    ++first;
  }
  while (last - first > 1 && is_negligible(last * kTile - kTile, last * kTile - kTile + 1)) --last;

  return {window, peak};
}

/// Turns the logarithms that find_density left in `values` into the density's values.
[[gnu::always_inline]] inline void exponentiate(Density& density, double* values) {
  Vector mass{};
  for (std::size_t k = density.window.first * kTile; k < density.window.last * kTile; k += kLanes) {
    const Vector value = simd::quick_exp(load(values + k) - density.peak);
    store(values + k, value);
    mass += value;
  }
  density.mass = simd::sum(mass);
}

}  // namespace ogive::sdt::OGIVE_ISA
