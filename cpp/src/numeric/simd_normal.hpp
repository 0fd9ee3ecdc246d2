#pragma once

// The normal distribution on vectors, for kernel files only.

#include "numeric/normal.hpp"
#include "numeric/simd.hpp"

namespace ogive::simd {
inline namespace OGIVE_ISA {

/// Φ(−x) exp(x²/2) for x ≥ 0. Times x + 5 it is smooth in t = (x − 5)/(x + 5), and these are the
/// coefficients of its Chebyshev interpolant on [−1, 1], whose error is 4e-16.
inline Vector scaled_normal_tail(Vector x) {
  const Vector reciprocal = 1 / (x + 5);
  const Vector t = 1 - 10 * reciprocal;
  const Vector t2 = t * t;
  const Vector even = polynomial(
      t2, 0.7691930497500625, 0.4953056159700742, 0.16502036616646917, 0.02079506686107183,
      -0.0007978698884942293, -5.9373446030001774e-05, 1.6674640405053948e-05,
      -2.757305876450245e-06, 4.196236622315215e-07, -5.711796434984854e-08, 4.947336669721597e-09);
  const Vector odd = polynomial(
      t2, -0.665382502890057, -0.3135331566712685, -0.06911863870764244, -0.0029933767497392827,
      0.0005448988931801902, -4.976197383820404e-05, 3.978326243548211e-06, -3.3160315902947177e-07,
      3.6240290289174393e-08, -5.2025032250268085e-09, 5.392100173719371e-10);
  return (even + t * odd) * reciprocal;
}

/// Infinite limits become numbers whose squares are still finite.
inline Vector bounded(Vector z) { return min(max(z, broadcast(-1e100)), broadcast(1e100)); }

/// log(Φ(upper) − Φ(lower)) for bounded limits, accurate in both tails and always finite.
inline Vector log_normal_interval(Vector lower, Vector upper) {
  // Mirror the interval so that `far` is positive and at least as far from 0 as `near`.
  const Vector near = max(lower, -upper);
  const Vector far = max(upper, -lower);
  const Vector near_exponent = -0.5 * near * near;
  const Vector tail_near = scaled_normal_tail(abs(near));
  const Vector tail_far = scaled_normal_tail(far) * exp(-0.5 * (far - near) * (far + near));
  const Vector straddling = 1 - exp(near_exponent) * (tail_near + tail_far);
  const Vector scaled = near < 0 ? straddling : tail_near - tail_far;
  return (near < 0 ? Vector{} : near_exponent) + log(max(scaled, broadcast(1e-300)));
}

}  // namespace OGIVE_ISA
}  // namespace ogive::simd
