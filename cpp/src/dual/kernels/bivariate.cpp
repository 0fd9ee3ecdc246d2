#include "dual/kernels/bivariate.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "numeric/simd.hpp"

namespace ogive::dual::OGIVE_ISA {

void mark_rank(std::span<const Category> ranks, Category rank, std::uint64_t* bits) {
  for (std::size_t first = 0; first < ranks.size(); first += 64) {
    const std::size_t count = std::min<std::size_t>(64, ranks.size() - first);
    std::uint8_t equal[64] = {};
    for (std::size_t i = 0; i < count; ++i) equal[i] = ranks[first + i] == rank;
    // The order of the bits is of no account, as long as it is the same for every item.
    std::uint64_t words[8], word = 0;
    std::memcpy(words, equal, sizeof words);
    for (std::size_t k = 0; k < 8; ++k) word |= words[k] << k;
    bits[first / 64] = word;
  }
}

std::size_t count_common(const std::uint64_t* first, const std::uint64_t* second,
                         std::size_t words) {
  std::size_t count = 0;
#pragma GCC unroll 4
  for (std::size_t word = 0; word < words; ++word)
    count += std::popcount(first[word] & second[word]);
  return count;
}

// The density's exponent is −(h − k)²(1 + e^2z)/8 − (h + k)²(1 + e^−2z)/8.
void add_corner_slopes(const Corners& corners, std::span<const double> z,
                       std::span<const double> weights, double* totals) {
  using namespace simd;
  for (std::size_t node = 0; node < z.size(); ++node) {
    const double growth = exp(broadcast(z[node]))[0], decay = 1 / growth;
    const double factor = weights[node] / (std::numbers::pi * (growth + decay));
    for (std::size_t k = 0; k < corners.count; k += kLanes) {
      const Vector exponent = load(corners.differences + k) * (1 + square(growth)) +
                              load(corners.sums + k) * (1 + square(decay));
      store(totals + k, load(totals + k) + factor * exp(-exponent));
    }
  }
}

}  // namespace ogive::dual::OGIVE_ISA
