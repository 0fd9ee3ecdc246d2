#include "dual/kernels/categorical.hpp"
#include "numeric/simd_normal.hpp"

namespace ogive::dual::OGIVE_ISA {

void write_tile(const Tiles& tiles, std::size_t band, std::size_t tile,
                std::span<const std::uint32_t> lines, double* out) {
  using namespace simd;
  tiles.write_header(band, tile, out);
  for (double* part = out; part < out + Tiles::kNodes; part += kLanes) {
    const auto read = [&](std::size_t line) { return load(part + line * Tiles::kNodes); };
    const Item* current = nullptr;
    Vector mean = {}, reciprocal_sd = {};
    for (const std::size_t line : lines) {
      const auto [item, lower, upper, first, second] = tiles.recipe(line);
      if (item != nullptr && item != current) {
        current = item;
        mean = item->loading * read(Tiles::kTraits);
        reciprocal_sd =
            1 / sqrt(square(item->loading) * read(Tiles::kVariances) + item->specific_variance);
      }
      store(part + line * Tiles::kNodes,
            item == nullptr ? read(first) + read(second)
                            : log_normal_interval(bounded((lower - mean) * reciprocal_sd),
                                                  bounded((upper - mean) * reciprocal_sd)));
    }
  }
}

}  // namespace ogive::dual::OGIVE_ISA
