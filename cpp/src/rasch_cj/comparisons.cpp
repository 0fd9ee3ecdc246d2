#include "rasch_cj/comparisons.hpp"

#include <bit>
#include <numeric>

#include "numeric/counting_sort.hpp"
#include "numeric/parallel.hpp"
#include "rasch_cj/kernels/pairs.hpp"

namespace ogive::rasch_cj {
namespace {

/// Groups pairs by the ranges that their two ends fall in. Every loop over the pairs then reads and
/// writes two short runs of objects at a time, which stay in the cache.
void sort_into_tiles(std::vector<Arrow>& pairs, Numbers& counts, std::size_t objects) {
  constexpr int kLeastRangeBits = 11, kRangesBits = 5;
  const int shift = std::max<int>(kLeastRangeBits, std::bit_width(objects >> kRangesBits));
  if (objects >> shift == 0) return;
  const auto tile = [&](std::size_t k) {
    return (pairs[k].from >> shift << kRangesBits) + (pairs[k].to >> shift);
  };
  constexpr std::size_t kTiles = std::size_t{1} << 2 * kRangesBits;
  std::vector<Arrow> sorted_pairs(pairs.size());
  Numbers sorted_counts(counts.size());
  rank_by_counting(pairs.size(), kTiles, tile, [&](std::size_t k, std::size_t rank) {
    sorted_pairs[rank] = pairs[k];
    if (!counts.empty()) sorted_counts[rank] = counts[k];
  });
  pairs = std::move(sorted_pairs);
  counts = std::move(sorted_counts);
}

}  // namespace

ComparisonFrame::ComparisonFrame(const Orders& orders, std::size_t objects)
    : objects_(objects),
      counts_(orders.counts),
      residuals_(orders.size()),
      weights_(orders.size()) {
  std::vector<Arrow> pairs;
  pairs.reserve(orders.size());
  orders.for_each_arrow([&](std::int32_t from, std::int32_t to) { pairs.push_back({from, to}); });
  sort_into_tiles(pairs, counts_, objects);
  counts_.resize(orders.size(), 1);
  pairs_ = std::make_shared<const std::vector<Arrow>>(std::move(pairs));
}

double ComparisonFrame::weigh(std::span<const double> eta) {
  if (std::ranges::equal(eta, weighed_at_)) return value_;
  const Numbers parts =
      parallel_parts(pairs_->size(), 16384, 64, [&](std::size_t first, std::size_t last) {
        return weigh_pairs(std::span(*pairs_).subspan(first, last - first), &counts_[first],
                           eta.data(), &residuals_[first], &weights_[first]);
      });
  weighed_at_.assign(eta.begin(), eta.end());
  return value_ = std::accumulate(parts.begin(), parts.end(), 0.0);
}

double ComparisonFrame::evaluate(std::span<const double> eta, std::span<double> gradient) {
  const double value = weigh(eta);
  std::ranges::fill(gradient, 0.0);
  for (std::size_t k = 0; k < residuals_.size(); ++k) {
    const double residual = residuals_[k];
    gradient[(*pairs_)[k].from] += residual;
    gradient[(*pairs_)[k].to] -= residual;
  }
  return value;
}

Information ComparisonFrame::information(std::span<const double> eta) {
  weigh(eta);
  return {.links = pairs_, .weights = weights_};
}

Numbers ComparisonFrame::weighted_slope(std::span<const double> eta,
                                        std::span<const double> spread) {
  weigh(eta);
  Numbers slope(objects_);
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    const double change = spread[k] * weights_[k] * (2 * residuals_[k] / counts_[k] - 1);
    slope[(*pairs_)[k].from] += change;
    slope[(*pairs_)[k].to] -= change;
  }
  return slope;
}

Numbers ComparisonFrame::bends(std::span<const double> eta) {
  weigh(eta);
  Numbers bends = weights_;
  for (std::size_t k = 0; k < bends.size(); ++k) bends[k] *= 1 - 6 * weights_[k] / counts_[k];
  return bends;
}

}  // namespace ogive::rasch_cj
