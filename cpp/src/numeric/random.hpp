#pragma once

#include <cmath>
#include <cstdint>

#include "numeric/constants.hpp"

namespace ogive {

/// SplitMix64 (Steele, Lea & Flood, 2014). Give each replicate or person its own stream, so that
/// draws depend on neither threads nor batching. The standard library's distributions differ
/// between platforms, so they are not used.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed + kStep) + stream)) {}

  std::uint64_t bits() { return mix(state_ += kStep); }

  /// Uniform on (0, 1), ends excluded.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  /// Uniform on 0, ..., count - 1.
  std::size_t below(std::size_t count) { return bits() % count; }

  /// Standard normal, by the polar method.
  double normal() {
    if (has_spare_) {
      has_spare_ = false;
      return spare_;
    }
    for (;;) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double radius = x * x + y * y;
      if (radius >= 1) continue;
      const double factor = std::sqrt(-2 * std::log(radius) / radius);
      spare_ = y * factor;
      has_spare_ = true;
      return x * factor;
    }
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace ogive
