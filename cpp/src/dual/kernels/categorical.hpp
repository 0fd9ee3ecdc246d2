#pragma once

#include <cstdint>
#include <span>

#include "data/blocks.hpp"
#include "dual/tiles.hpp"
#include "numeric/dispatch.hpp"

namespace ogive::dual {

/// Writes a tile's header and the listed answer lines, which are in ascending order.
OGIVE_KERNEL(void, write_tile,
             (const Tiles& tiles, std::size_t band, std::size_t tile,
              std::span<const std::uint32_t> lines, double* out));

/// The posteriors of the listed rows of a block.
OGIVE_KERNEL(void, integrate_categorical,
             (const Tiles& tiles, const AnswerBlock& block, std::span<const std::uint32_t> rows,
              const Posteriors& out));

}  // namespace ogive::dual
