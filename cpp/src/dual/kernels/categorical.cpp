// The EAP kernel for binary and graded items.
//
// A person's log posterior on a tile is the sum of the lines that their answers select. Most of the
// grid is negligible for any one person, so each visits only the tiles that matter:
//
// - Along the trait the posterior is log-concave. A person starts at their posterior mean so far,
//   and moves outwards while it rises or the next node could still matter.
// - Along the variance there is no such guarantee. Everyone visits evenly spread bands, and
//   the gaps are bisected beside each band that matters or is a local maximum.
//
// Persons queue at each tile, so it is fetched once for all. A person's visits and their order
// depend on that person alone, which makes scores independent of batching.

#include "dual/kernels/categorical.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "dual/kernels/moments.hpp"
#include "dual/kernels/selection.hpp"
#include "numeric/counting_sort.hpp"
#include "numeric/parallel.hpp"
#include "numeric/simd.hpp"

namespace ogive::dual::OGIVE_ISA {
namespace {

using namespace simd;

constexpr std::size_t kNodes = Tiles::kNodes;
constexpr std::size_t kVectors = Selection::kVectors;
constexpr std::size_t kBatch = 64;
constexpr double kStepsPerTrait = 32;
constexpr float kUnvisited = std::numeric_limits<float>::infinity();

/// Persons waiting at a tile.
struct Queue {
  AlignedVector<std::uint32_t> persons;
  std::size_t size = 0;

  std::uint32_t* end() { return persons.data() + size; }
  std::span<const std::uint32_t> view() const { return {persons.data(), size}; }
};

class Integrator {
 public:
  Integrator(const Tiles& tiles, const AnswerBlock& block, std::span<const std::uint32_t> rows,
             double* trait_shares)
      : moments_(tiles, rows, trait_shares),
        tiles_(tiles),
        selection_(tiles, block, rows),
        count_(rows.size()),
        bands_(tiles.bands()),
        best_(count_, -kUnvisited),
        best_weighted_(count_, -kUnvisited),
        floor_(count_),
        heights_(bands_ * count_, kUnvisited),
        wanted_(count_),
        start_(count_, 0),
        order_(count_) {
    for (Queue* queue : {&chosen_, &waiting_, &onward_, &back_}) queue->persons.resize(count_ + 1);
  }

  void run() {
    const std::size_t top_stride = std::max<std::size_t>(4, std::bit_floor(bands_ / 8));
    const auto& prior = tiles_.grid().variances.log_weights;
    const std::size_t centre = (std::ranges::max_element(prior) - prior.begin()) / Tiles::kDepth;
    std::ranges::fill(wanted_, 1);
    std::iota(order_.begin(), order_.end(), 0);
    visit_band(centre);
    sort_by_mean();
    for (std::size_t band = centre; (band += top_stride) < bands_;) visit_band(band);
    for (std::size_t band = centre; band >= top_stride;) visit_band(band -= top_stride);
    sort_by_mean();
    for (std::size_t stride = top_stride / 2; stride > 0; stride /= 2) {
      for (std::size_t band = (centre + stride) % (2 * stride); band < bands_; band += 2 * stride) {
        std::ranges::fill(wanted_, 0);
        want_beside(band - stride, 2 * stride);
        want_beside(band + stride, 2 * stride);
        visit_band(band);
      }
    }
  }

  const double* sums(std::size_t person) const { return moments_.sums(person); }

 private:
  /// The second moment weights a variance by its square, so a long tail matters for longer.
  /// A band may matter by its largest variance, but raises the bar only by its smallest.
  float log_moment_weight(std::size_t band, std::size_t node = kNodes - 1) const {
    const auto& variances = tiles_.grid().variances.values;
    return 2 *
           std::log(variances[std::min(Tiles::variance_index(band, node), variances.size() - 1)]);
  }

  static float floor_of(float best, float best_weighted, float weight) {
    return std::min(best, best_weighted - weight) - static_cast<float>(kNegligible);
  }

  /// Marks persons for whom `band` matters or is a local maximum. Bands off the grid have wrapped.
  void want_beside(std::size_t band, std::size_t spacing) {
    if (band >= bands_) return;
    const auto heights = [&](std::size_t at) {
      return &heights_[(at < bands_ ? at : band) * count_];
    };
    const float *own = heights(band), *below = heights(band - spacing),
                *above = heights(band + spacing);
    const float *best = best_.data(), *best_weighted = best_weighted_.data();
    const float weight = log_moment_weight(band);
    std::uint32_t* wanted = wanted_.data();
    for (std::size_t person = 0, count = count_; person < count; ++person) {
      const bool matters = own[person] > floor_of(best[person], best_weighted[person], weight);
      const bool is_peak = (own[person] >= below[person]) & (own[person] >= above[person]);
      wanted[person] |= (own[person] != kUnvisited) & (matters | is_peak);
    }
  }

  void visit_band(std::size_t band) {
    chosen_.size = 0;
    std::uint32_t* next = chosen_.end();
    for (const std::uint32_t person : order_) {
      *next = person;
      next += wanted_[person];
    }
    chosen_.size = next - chosen_.end();
    if (chosen_.size == 0) return;
    if (count_ * selection_.width() > 100'000) check_interrupt();
    const float weight = log_moment_weight(band), least_weight = log_moment_weight(band, 0);
    depth_ = static_cast<float>(kNegligible) + weight - least_weight;
    float* heights = &heights_[band * count_];
    for (std::size_t person = 0; person < count_; ++person) {
      floor_[person] = floor_of(best_[person], best_weighted_[person], weight);
      heights[person] = wanted_[person] != 0 ? -kUnvisited : kUnvisited;
    }
    if (tiles_.is_concave()) {
      sweep(band);
    } else {
      for (std::int32_t tile = 0; tile < tiles_.band(band).tiles; ++tile) {
        visit_tile<false, false>(band, tile, chosen_.view());
      }
    }
    for (std::size_t person = 0; person < count_; ++person) {
      const float height = heights[person] == kUnvisited ? -kUnvisited : heights[person];
      best_[person] = std::max(best_[person], height);
      best_weighted_[person] = std::max(best_weighted_[person], height + least_weight);
    }
  }

  /// Each person starts at their posterior mean so far, rounded so that a counting sort orders
  /// them.
  void sort_by_mean() {
    for (std::size_t person = 0; person < count_; ++person) {
      const double mean = sums(person)[kTrait] / (sums(person)[kMass] + 1e-300);
      start_[person] = static_cast<std::int32_t>(std::floor(mean * kStepsPerTrait + 0.5));
    }
    const auto range = std::ranges::minmax(start_);
    rank_by_counting(
        count_, range.max - range.min + 1,
        [&](std::size_t person) { return start_[person] - range.min; },
        [&](std::size_t person, std::size_t rank) { order_[rank] = person; });
  }

  /// Up the tiles with those who start or move up, then down with those who move down.
  void sweep(std::size_t band) {
    const auto [tiles, origin, spacing] = tiles_.band(band);
    const double per_step = 1 / (kStepsPerTrait * spacing * Tiles::kWidth),
                 at_zero = (0.5 - origin / spacing) / Tiles::kWidth;
    const auto start_of = [&, last = tiles - 1](std::uint32_t person) {
      return std::clamp(static_cast<std::int32_t>(at_zero + start_[person] * per_step), 0, last);
    };
    const auto advance = [&] {
      std::swap(waiting_, onward_);
      onward_.size = 0;
    };
    back_.size = waiting_.size = onward_.size = 0;
    for (auto [rest, tile] = std::pair(chosen_.view(), 0); !rest.empty() || waiting_.size > 0;
         ++tile) {
      if (waiting_.size == 0) tile = start_of(rest.front());
      if (tile == tiles) break;
      const std::size_t starting =
          std::ranges::upper_bound(rest, tile, {}, start_of) - rest.begin();
      visit_tile<true, false>(band, tile, waiting_.view());
      visit_tile<true, true>(band, tile, rest.first(starting));
      rest = rest.subspan(starting);
      advance();
    }
    waiting_.size = 0;
    for (auto [rest, tile] = std::pair(back_.view(), 0); !rest.empty() || waiting_.size > 0;
         --tile) {
      if (waiting_.size == 0) tile = start_of(rest.back()) - 1;
      if (tile < 0) break;
      const auto joining = std::ranges::upper_bound(rest, tile, {}, start_of);
      waiting_.size = std::copy(joining, rest.end(), waiting_.end()) - waiting_.persons.data();
      rest = {rest.begin(), joining};
      visit_tile<false, true>(band, tile, waiting_.view());
      advance();
    }
  }

  /// Short passes over a batch let the processor overlap many persons' long dependency chains.
  template <bool kUp, bool kDown>
  [[gnu::noinline]] void visit_tile(std::size_t band, std::int32_t index,
                                    std::span<const std::uint32_t> persons) {
    if (persons.empty()) return;
    const double* tile = selection_.fetch(band, index, persons);
    alignas(64) double logs[kBatch][kNodes];
    moments_.start_tile(band, index, tile);
    for (std::size_t first = 0; first < persons.size(); first += kBatch) {
      const auto batch = persons.subspan(first, std::min(kBatch, persons.size() - first));
      selection_.add_lines(tile, batch, logs);
      std::uint32_t kept[kBatch];
      moments_.add({kept, route<kUp, kDown>(band, batch, logs, kept)}, logs);
    }
  }

  /// Queues those who go on. Those to whom this tile matters move to the front of `logs`, now
  /// relative to their origins, and are listed in `kept`; their number is returned.
  template <bool kUp, bool kDown>
  std::size_t route(std::size_t band, std::span<const std::uint32_t> batch, double (*logs)[kNodes],
                    std::uint32_t* kept) {
    Queue& down_queue = kUp ? back_ : onward_;
    std::uint32_t *up = onward_.end(), *down = down_queue.end();
    float* heights = &heights_[band * count_];
    const float* floors = floor_.data();
    const float depth = depth_;
    std::size_t count = 0;
    for (std::size_t k = 0; k < batch.size(); ++k) {
      const std::uint32_t person = batch[k];
      Vector own[kVectors];
      for (std::size_t v = 0; v < kVectors; ++v) own[v] = load(logs[k] + v * kLanes);
      Vector top = own[0];
      for (std::size_t v = 1; v < kVectors; ++v) top = max(top, own[v]);
      const double peak = largest(top);
      const float height = heights[person] = std::max(heights[person], static_cast<float>(peak));
      const double floor = std::max(floors[person], height - depth);
      // By concavity, the node beyond an edge lies below the line through the last two.
      const auto push = [&](std::uint32_t*& queue, const double* edge, const double* inner) {
        using Pair = double __attribute__((vector_size(8 * Tiles::kDepth)));
        const Pair last = {edge[0], edge[1]}, next = 2 * last - Pair{inner[0], inner[1]};
        const auto goes_on = (next > floor) | (next > last);
        *queue = person;
        queue += (goes_on[0] | goes_on[1]) & 1;
      };
      if (kUp) push(up, logs[k] + kNodes - Tiles::kDepth, logs[k] + kNodes - 2 * Tiles::kDepth);
      if (kDown) push(down, logs[k], logs[k] + Tiles::kDepth);
      const double origin = moments_.origin_for(person, peak);
      for (std::size_t v = 0; v < kVectors; ++v) store(logs[count] + v * kLanes, own[v] - origin);
      kept[count] = person;
      count += peak >= floor;
    }
    if (kUp) onward_.size = up - onward_.persons.data();
    if (kDown) down_queue.size = down - down_queue.persons.data();
    return count;
  }

  Moments moments_;
  const Tiles& tiles_;
  Selection selection_;
  std::size_t count_;
  std::size_t bands_;
  float depth_ = 0;  ///< how far below its own peak the current band can matter
  AlignedVector<float> best_, best_weighted_, floor_;
  AlignedVector<float> heights_;  ///< each person's highest log posterior in each band
  AlignedVector<std::uint32_t> wanted_;
  AlignedVector<std::int32_t> start_;
  AlignedVector<std::uint32_t> order_;
  Queue chosen_, waiting_, onward_, back_;
};

}  // namespace

void integrate_categorical(const Tiles& tiles, const AnswerBlock& block,
                           std::span<const std::uint32_t> rows, const Posteriors& out) {
  Integrator integrator(tiles, block, rows, out.trait_shares);
  integrator.run();
  for (std::size_t person = 0; person < rows.size(); ++person) {
    out.set(rows[person], integrator.sums(person), tiles.grid());
  }
}

}  // namespace ogive::dual::OGIVE_ISA
