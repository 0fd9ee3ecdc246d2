#include "dual/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dual/kernels/categorical.hpp"

namespace ogive::dual {
namespace {

// Larger tiles would lose more in the caches than grouping saves.
constexpr std::size_t kMostGroupedLines = 1200;

/// No posterior reaches beyond this: answers stop pulling a few SDs past the last threshold.
double trait_reach(const std::vector<Item>& items) {
  double farthest = 0;
  for (const Item& item : items) {
    for (const double cut : item.thresholds) {
      if (std::isfinite(cut)) farthest = std::max(farthest, std::abs(cut / item.loading));
    }
  }
  return std::min(10 + farthest + std::sqrt(items.size()), 100.0);
}

/// 1.2 times the smallest posterior SD that this many answers can give.
double trait_spacing(const std::vector<const Item*>& sharpest, double variance) {
  double precision = 1;
  for (const Item* item : sharpest) precision += item->precision(variance);
  return 1.2 / std::sqrt(precision);
}

}  // namespace

Tiles::Tiles(const Parameters& parameters, std::size_t answers, bool constant_pdd,
             std::atomic<std::int64_t>& budget)
    : grid_(make_grid(parameters, answers, constant_pdd)),
      concave_(parameters.scoring.trait_nodes.empty()),
      kept_(divide_up(grid_.variances.size(), kDepth)),
      budget_(&budget) {
  for (const std::size_t most_combinations : {81, 49, 0}) {
    lay_out(parameters.items, most_combinations);
    if (lines() <= kMostGroupedLines) break;
  }
  if (const auto& traits = grid_.traits.values; !traits.empty()) {
    const auto tiles = static_cast<std::int32_t>(divide_up(traits.size(), kWidth));
    bands_.assign(kept_.size(), {tiles, traits[0], traits[1] - traits[0]});
    return;
  }
  std::vector<const Item*> sharpest;
  sharpest.reserve(parameters.items.size());
  for (const Item& item : parameters.items) sharpest.push_back(&item);
  std::ranges::sort(sharpest, {}, [](const Item* item) { return -item->precision(1); });
  sharpest.resize(answers);
  const double reach = trait_reach(parameters.items);
  for (std::size_t band = 0; band < kept_.size(); ++band) {
    const double spacing = trait_spacing(sharpest, grid_.variances.values[band * kDepth]);
    const auto each_side = static_cast<std::int32_t>(std::ceil(reach / spacing / kWidth));
    bands_.push_back({2 * each_side, -spacing * (each_side * kWidth - 0.5), spacing});
  }
}

void Tiles::lay_out(const std::vector<Item>& items, std::size_t most_combinations) {
  recipes_.clear();
  places_.clear();
  std::uint32_t base = lines() - 1, radix = 1;
  for (const Item& item : items) {
    if (radix * (item.categories() + 1) > most_combinations) {
      base = lines() - 1;
      radix = 1;
    }
    places_.push_back({base, static_cast<std::uint8_t>(radix)});
    for (std::size_t k = 0; k < item.categories(); ++k) {
      const std::uint32_t alone = lines();
      recipes_.push_back({&item, item.lower(k), item.upper(k)});
      for (std::uint32_t others = 1; others < radix; ++others)
        recipes_.push_back({.first = base + others, .second = alone});
    }
    radix *= item.categories() + 1;
  }
}

void Tiles::write_header(std::size_t band, std::size_t tile, double* out) const {
  const Nodes &shared = grid_.traits, &variances = grid_.variances;
  const double log_spacing = std::log(bands_[band].spacing);
  for (std::size_t node = 0; node < kNodes; ++node) {
    const std::size_t k = trait_index(tile, node), v = variance_index(band, node);
    double trait = 0, log_weight = kNoWeight;
    if (shared.size() == 0) {
      trait = bands_[band].origin + k * bands_[band].spacing;
      log_weight = log_spacing - square(trait) / 2;
    } else if (k < shared.size()) {
      trait = shared.values[k];
      log_weight = shared.log_weights[k];
    }
    out[kTraits * kNodes + node] = trait;
    out[kVariances * kNodes + node] = variances.values[std::min(v, variances.size() - 1)];
    out[kLogWeights * kNodes + node] =
        v < variances.size() ? log_weight + variances.log_weights[v] : kNoWeight;
    out[kZeros * kNodes + node] = 0;
  }
}

const double* Tiles::kept(std::size_t band, std::size_t tile) const {
  const auto& row = kept_[band].get([&] { return std::vector<Tile>(bands_[band].tiles); });
  const AlignedVector<double>& values = row[tile].get([&] {
    const auto bytes = static_cast<std::int64_t>(lines() * kNodes * sizeof(double));
    if (budget_->fetch_sub(bytes) < bytes) return AlignedVector<double>();
    AlignedVector<double> built(lines() * kNodes);
    std::vector<std::uint32_t> all(recipes_.size());
    std::iota(all.begin(), all.end(), std::uint32_t{kFirstAnswer});
    write_tile(*this, band, tile, all, built.data());
    return built;
  });
  return values.empty() ? nullptr : values.data();
}

}  // namespace ogive::dual
