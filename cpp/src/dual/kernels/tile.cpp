#include "dual/kernels/categorical.hpp"
#include "numeric/simd_normal.hpp"

namespace ogive::dual::OGIVE_ISA {

void write_tile(const Tiles& tiles, std::size_t variance, std::size_t tile,
                std::span<const std::uint32_t> lines, double* out) {
  using namespace simd;
  tiles.write_header(variance, tile, out);
  const double pdd = tiles.grid().variances.values[variance];
  for (const std::size_t line : lines) {
    const auto [item, lower, upper, first, second] = tiles.recipe(line);
    if (item == nullptr) {
      for (std::size_t lane = 0; lane < Tiles::kNodes; lane += kLanes) {
        store(out + line * Tiles::kNodes + lane,
              load(out + first * Tiles::kNodes + lane) + load(out + second * Tiles::kNodes + lane));
      }
      continue;
    }
    const double reciprocal_sd = 1 / std::sqrt(item->variance(pdd));
    for (std::size_t lane = 0; lane < Tiles::kNodes; lane += kLanes) {
      const Vector mean = item->loading * load(out + Tiles::kTraits * Tiles::kNodes + lane);
      store(out + line * Tiles::kNodes + lane,
            log_normal_interval(bounded((lower - mean) * reciprocal_sd),
                                bounded((upper - mean) * reciprocal_sd)));
    }
  }
}

}  // namespace ogive::dual::OGIVE_ISA
