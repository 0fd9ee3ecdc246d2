#pragma once

#include <cstddef>
#include <limits>

namespace ogive {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr double square(double x) { return x * x; }
constexpr std::size_t divide_up(std::size_t n, std::size_t step) { return (n + step - 1) / step; }
constexpr std::size_t round_up(std::size_t n, std::size_t step) {
  return divide_up(n, step) * step;
}

}  // namespace ogive
