#pragma once

// Polynomials and their roots, with one in each lane.

#include "sdt/kernels/tiles.hpp"

namespace ogive::sdt::OGIVE_ISA {

struct Point {
  Vector value;
  Vector slope;
};

/// A polynomial per lane.
struct Polynomials {
  Vector coefficients[kTile];

  void read(const double* tiles, std::size_t stride) {
    for (std::size_t first = 0; first < kTile; first += kLanes) {
      Vector square[kLanes];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        square[lane] = load(tiles + lane * stride + first);
      }
      simd::transpose(square);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kLanes; ++k) coefficients[first + k] = square[k];
    }
  }

  Point at(Vector x) const {
    Point point{coefficients[kTile - 1] * x + coefficients[kTile - 2], coefficients[kTile - 1]};
#pragma GCC unroll 8
    for (std::size_t power = kTile - 2; power > 0; --power) {
      point.slope = point.slope * x + point.value;
      point.value = point.value * x + coefficients[power - 1];
    }
    return point;
  }
};

inline Vector clamp(Vector x, double limit) {
  return simd::min(simd::max(x, simd::broadcast(-limit)), simd::broadcast(limit));
}

/// Towards a downward crossing: the full `reach` where the function does not fall.
inline Vector newton_step(const Point& point, double reach) {
  return clamp(point.value / simd::max(-point.slope, simd::broadcast(1e-100)), reach);
}

}  // namespace ogive::sdt::OGIVE_ISA
