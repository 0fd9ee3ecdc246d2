#include "rasch_cj/kernels/conjugate.hpp"

#include <algorithm>

#include "numeric/simd.hpp"

namespace ogive::rasch_cj::OGIVE_ISA {
namespace {

using simd::kLanes;
using simd::load;
using simd::store;
using simd::Vector;

/// Σ values · x over a row's entries, for the numbers that read(column) gives.
template <class Read>
auto row_product(const Iterates& state, std::size_t row, const Read& read) {
  decltype(read(0)) even{}, odd{};
  std::size_t k = state.starts[row];
  for (const std::size_t end = state.starts[row + 1]; k + 1 < end; k += 2) {
    even += state.values[k] * read(state.columns[k]);
    odd += state.values[k + 1] * read(state.columns[k + 1]);
  }
  if (k < state.starts[row + 1]) even += state.values[k] * read(state.columns[k]);
  return even + odd;
}

}  // namespace

PerSide multiply_direction(const Iterates& state, std::size_t first, std::size_t last) {
  PerSide sums{};
  const double* direction = state.direction;
  if (state.width == 1) {
    for (std::size_t row = first; row < last; ++row) {
      // The matrix passes once per product, and should not push the direction out of the cache.
      const std::size_t ahead = state.starts[std::min(row + 16, last)];
      for (const std::size_t line : {0, 8, 16})
        __builtin_prefetch(state.values + std::min(ahead + line, state.starts[last]), 0, 0);
      for (const std::size_t line : {0, 16})
        __builtin_prefetch(state.columns + std::min(ahead + line, state.starts[last]), 0, 0);
      const double product =
          direction[row] - row_product(state, row, [&](std::size_t j) { return direction[j]; });
      state.product[row] = product;
      sums[0] += product * direction[row];
    }
    return sums;
  }
  for (std::size_t row = first; row < last; ++row) {
    for (std::size_t k = state.starts[std::min(row + 2, last)];
         k < state.starts[std::min(row + 3, last)]; ++k) {
      __builtin_prefetch(direction + state.columns[k] * kProbes);
    }
    for (std::size_t lane = 0; lane < kProbes; lane += kLanes) {
      const auto read = [&](std::size_t j) { return load(direction + j * kProbes + lane); };
      const Vector product = read(row) - row_product(state, row, read);
      store(state.product + row * kProbes + lane, product);
      store(&sums[lane], load(&sums[lane]) + product * read(row));
    }
  }
  return sums;
}

PerSide take_step(const Iterates& state, const PerSide& lengths, std::size_t first,
                  std::size_t last) {
  PerSide sums{};
  for (std::size_t at = first; state.width == 1 && at < last; ++at) {
    state.solution[at] += lengths[0] * state.direction[at];
    const double residual = state.residual[at] -= lengths[0] * state.product[at];
    sums[0] += residual * residual;
  }
  for (std::size_t lane = 0; state.width > 1 && lane < kProbes; lane += kLanes) {
    const Vector length = load(&lengths[lane]);
    Vector sum{};
    for (std::size_t at = first * kProbes + lane; at < last * kProbes; at += kProbes) {
      store(state.solution + at, load(state.solution + at) + length * load(state.direction + at));
      const Vector residual = load(state.residual + at) - length * load(state.product + at);
      store(state.residual + at, residual);
      sum += residual * residual;
    }
    store(&sums[lane], sum);
  }
  return sums;
}

void turn_direction(const Iterates& state, const PerSide& memory, std::size_t first,
                    std::size_t last) {
  for (std::size_t at = first; state.width == 1 && at < last; ++at) {
    state.direction[at] = state.residual[at] + memory[0] * state.direction[at];
  }
  for (std::size_t at = first * kProbes; state.width > 1 && at < last * kProbes; at += kLanes) {
    store(state.direction + at,
          load(state.residual + at) + load(&memory[at % kProbes]) * load(state.direction + at));
  }
}

}  // namespace ogive::rasch_cj::OGIVE_ISA
