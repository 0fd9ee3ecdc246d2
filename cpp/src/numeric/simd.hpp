#pragma once

// The vector type of the instruction set being compiled, for kernel files only. Arithmetic,
// comparisons and `mask ? a : b` work lane by lane, and scalars broadcast.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace ogive::simd {
inline namespace OGIVE_ISA {

#if defined(__AVX512F__)
inline constexpr std::size_t kLanes = 8;
#elif defined(__AVX2__)
inline constexpr std::size_t kLanes = 4;
#else
inline constexpr std::size_t kLanes = 2;
#endif

using Vector = double __attribute__((vector_size(8 * kLanes)));
using Bits = std::uint64_t __attribute__((vector_size(8 * kLanes)));

inline Vector broadcast(double x) { return x - Vector{}; }

inline Vector load(const double* from) {
  Vector x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

inline void store(double* to, Vector x) {
  // Clang ignores the alignment if it is written after the `=`.
  using Unaligned [[gnu::aligned(8)]] = Vector;
  *reinterpret_cast<Unaligned*>(to) = x;
}

inline Vector max(Vector a, Vector b) { return a > b ? a : b; }
inline Vector min(Vector a, Vector b) { return a < b ? a : b; }
inline Vector abs(Vector x) { return Vector(Bits(x) << 1 >> 1); }

inline Vector sqrt(Vector x) {
  for (std::size_t lane = 0; lane < kLanes; ++lane) x[lane] = __builtin_sqrt(x[lane]);
  return x;
}

/// Combines the lanes pairwise, in a fixed order.
template <class Combine>
inline double reduce(Vector x, const Combine& combine) {
#if defined(__AVX512F__)
  x = combine(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
  x = combine(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
  return combine(x, __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6))[0];
#elif defined(__AVX2__)
  x = combine(x, __builtin_shufflevector(x, x, 2, 3, 0, 1));
  return combine(x, __builtin_shufflevector(x, x, 1, 0, 3, 2))[0];
#else
  return combine(x, __builtin_shufflevector(x, x, 1, 0))[0];
#endif
}

inline double sum(Vector x) {
  return reduce(x, [](Vector a, Vector b) { return a + b; });
}
inline double largest(Vector x) {
  return reduce(x, [](Vector a, Vector b) { return max(a, b); });
}

/// Exchanges the off-diagonal blocks, kStep wide, of a square of vectors, then smaller ones.
template <std::size_t kStep = kLanes / 2>
[[gnu::always_inline]] inline void transpose(Vector* rows) {
  [&]<std::size_t... kLane>(std::index_sequence<kLane...>) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kLanes; ++k) {
      if ((k & kStep) != 0) continue;
      const Vector a = rows[k], b = rows[k + kStep];
      rows[k] = __builtin_shufflevector(a, b, (kLane & kStep ? kLanes + kLane - kStep : kLane)...);
      rows[k + kStep] =
          __builtin_shufflevector(a, b, (kLane & kStep ? kLanes + kLane : kLane + kStep)...);
    }
  }(std::make_index_sequence<kLanes>());
  if constexpr (kStep > 1) transpose<kStep / 2>(rows);
}

/// c0 + c1 x + c2 x² + ...
template <class... Higher>
inline Vector polynomial(Vector x, double c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return broadcast(c0);
  } else {
    return polynomial(x, higher...) * x + c0;
  }
}

inline constexpr double kLog2High = 0x1.62e42feep-1;
inline constexpr double kLog2Low = 0x1.a39ef35793c76p-33;

/// exp(x) to about 2 ulp for x up to 709. It is 0 below -708, so never subnormal.
inline Vector exp(Vector x) {
  // x = n log 2 + r; adding 1.5 · 2^52 rounds n into the low bits.
  const Vector shifted = x * 1.4426950408889634 + 0x1.8p52;
  const Vector n = shifted - 0x1.8p52;
  const Vector r = (x - n * kLog2High) - n * kLog2Low;
  const Vector r2 = r * r;
  const Vector even =
      polynomial(r2, 1. / 2, 1. / 24, 1. / 720, 1. / 40320, 1. / 3628800, 1. / 479001600);
  const Vector odd =
      polynomial(r2, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880, 1. / 39916800, 1. / 6227020800);
  const Vector power = Vector((Bits(shifted) + 1023) << 52);
  return x < -708 ? Vector{} : (1 + (r + r2 * (even + r * odd))) * power;
}

/// exp(x) to 2e-12, in half the time, for x up to 709. Below -700 it is that value's 1e-304.
inline Vector quick_exp(Vector x) {
  const Vector power = max(x, broadcast(-700)) * 1.4426950408889634;
  const Vector shifted = power + 0x1.8p52;
  const Vector r = power - (shifted - 0x1.8p52);
  // The Chebyshev interpolant of 2^r on [−½, ½].
  const Vector even = polynomial(r * r, 1.0, 0.2402265069581299, 0.009618129159402558,
                                 0.00015403455852453838, 1.3255224878668817e-06);
  const Vector odd = polynomial(r * r, 0.6931471805459335, 0.05550410941205933,
                                0.0013333450568000645, 1.5310079402249296e-05);
  return Vector(Bits(even + r * odd) + (Bits(shifted) << 52));
}

/// log(x) to about 2 ulp, for finite normal x > 0.
inline Vector log(Vector x) {
  // x = 2^n m with m in [√½, √2), and log m = 2 artanh s for s = (m - 1)/(m + 1).
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  const Bits exponent = (Bits(x) + (kOne - kRootHalf)) >> 52;
  const Vector m = Vector(Bits(x) - (exponent << 52) + kOne);
  const Vector n = Vector(exponent | 0x4330000000000000) - (0x1p52 + 1023);
  const Vector s = (m - 1) / (m + 1);
  const Vector s2 = s * s;
  const Vector tail = polynomial(s2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15,
                                 2. / 17, 2. / 19, 2. / 21);
  return n * kLog2High + (2 * s + (s * s2 * tail + n * kLog2Low));
}

}  // namespace OGIVE_ISA
}  // namespace ogive::simd
