#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace ogive::sdt {

/// Polynomial interpolation at the N Chebyshev nodes of [−1, 1].
template <std::size_t N>
class Chebyshev {
 public:
  using Values = std::array<double, N>;

  static const Chebyshev& get() {
    static const Chebyshev instance;
    return instance;
  }

  double node(std::size_t k) const { return at_nodes_[1][k]; }

  /// The coefficients of 1, x, x², ... Going through the Chebyshev series keeps the rounding error
  /// of the polynomial near that of the values.
  Values coefficients(const Values& values) const {
    Values result{};
    for (std::size_t degree = 0; degree < N; ++degree) {
      double term = 0;
      for (std::size_t k = 0; k < N; ++k) term += values[k] * at_nodes_[degree][k];
      term *= (degree == 0 ? 1.0 : 2.0) / N;
      for (std::size_t power = 0; power < N; ++power)
        result[power] += term * powers_[degree][power];
    }
    return result;
  }

 private:
  Chebyshev() {
    powers_[0][0] = powers_[1][1] = 1;
    for (std::size_t degree = 0; degree < N; ++degree) {
      for (std::size_t k = 0; k < N; ++k) {
        at_nodes_[degree][k] = std::cos(std::numbers::pi * degree * (k + 0.5) / N);
        if (degree < 2) continue;
        powers_[degree][k] = (k > 0 ? 2 * powers_[degree - 1][k - 1] : 0) - powers_[degree - 2][k];
      }
    }
  }

  std::array<Values, N> at_nodes_{};
  std::array<Values, N> powers_{};
};

}  // namespace ogive::sdt
