#include "rasch_cj/kernels/pairs.hpp"

#include <algorithm>

#include "numeric/simd.hpp"

namespace ogive::rasch_cj::OGIVE_ISA {

double weigh_pairs(std::span<const Arrow> pairs, const double* counts, const double* eta,
                   double* residuals, double* weights) {
  using namespace simd;
  constexpr std::size_t kChunk = 256;
  Vector loss{};
  for (std::size_t first = 0; first < pairs.size(); first += kChunk) {
    const std::size_t size = std::min(kChunk, pairs.size() - first);
    alignas(64) double gaps[kChunk + kLanes], scaled[kChunk + kLanes];
    for (std::size_t k = 0; k < size; ++k) {
      gaps[k] = eta[pairs[first + k].to] - eta[pairs[first + k].from];
    }
    std::copy_n(counts + first, size, scaled);
    store(gaps + size, Vector{});
    store(scaled + size, Vector{});
    for (std::size_t k = 0; k < size; k += kLanes) {
      const Vector gap = load(gaps + k), count = load(scaled + k);
      const Vector odds = exp(-abs(gap));
      const Vector likelier = 1 / (1 + odds);
      loss += count * (max(gap, Vector{}) + log(1 + odds));
      store(gaps + k, count * (gap > 0 ? likelier : odds * likelier));
      store(scaled + k, count * odds * likelier * likelier);
    }
    std::copy_n(gaps, size, residuals + first);
    std::copy_n(scaled, size, weights + first);
  }
  return -sum(loss);
}

}  // namespace ogive::rasch_cj::OGIVE_ISA
