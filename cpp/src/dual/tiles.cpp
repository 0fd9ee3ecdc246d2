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
      kept_(grid_.variances.size()),
      budget_(&budget) {
  for (const std::size_t most_combinations : {81, 49, 0}) {
    lay_out(parameters.items, most_combinations);
    if (lines() <= kMostGroupedLines) break;
  }
  if (const auto& traits = grid_.traits.values; !traits.empty()) {
    const auto tiles = static_cast<std::int32_t>(divide_up(traits.size(), kNodes));
    rows_.assign(grid_.variances.size(), {tiles, traits[0], traits[1] - traits[0]});
    return;
  }
  std::vector<const Item*> sharpest;
  sharpest.reserve(parameters.items.size());
  for (const Item& item : parameters.items) sharpest.push_back(&item);
  std::ranges::sort(sharpest, {}, [](const Item* item) { return -item->precision(1); });
  sharpest.resize(answers);
  const double reach = trait_reach(parameters.items);
  for (const double variance : grid_.variances.values) {
    const double spacing = trait_spacing(sharpest, variance);
    const auto each_side = static_cast<std::int32_t>(std::ceil(reach / spacing / kNodes));
    rows_.push_back({2 * each_side + 1, -spacing * kNodes * (each_side + 0.5), spacing});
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

void Tiles::write_header(std::size_t variance, std::size_t tile, double* out) const {
  const Row& row = rows_[variance];
  const Nodes& shared = grid_.traits;
  const double log_spacing = std::log(row.spacing);
  for (std::size_t lane = 0; lane < kNodes; ++lane) {
    const std::size_t node = tile * kNodes + lane;
    double trait = 0, log_weight = kNoWeight;
    if (shared.size() == 0) {
      trait = row.origin + node * row.spacing;
      log_weight = log_spacing - square(trait) / 2;
    } else if (node < shared.size()) {
      trait = shared.values[node];
      log_weight = shared.log_weights[node];
    }
    out[kTraits * kNodes + lane] = trait;
    out[kLogWeights * kNodes + lane] = log_weight + grid_.variances.log_weights[variance];
    out[kZeros * kNodes + lane] = 0;
  }
}

const double* Tiles::kept(std::size_t variance, std::size_t tile) const {
  const auto& row = kept_[variance].get([&] { return std::vector<Tile>(rows_[variance].tiles); });
  const AlignedVector<double>& values = row[tile].get([&] {
    const auto bytes = static_cast<std::int64_t>(lines() * kNodes * sizeof(double));
    if (budget_->fetch_sub(bytes) < bytes) return AlignedVector<double>();
    AlignedVector<double> built(lines() * kNodes);
    std::vector<std::uint32_t> all(recipes_.size());
    std::iota(all.begin(), all.end(), std::uint32_t{kFirstAnswer});
    write_tile(*this, variance, tile, all, built.data());
    return built;
  });
  return values.empty() ? nullptr : values.data();
}

}  // namespace ogive::dual
