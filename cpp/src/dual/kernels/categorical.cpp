// The EAP kernel for binary and graded items.
//
// A person's log posterior on a tile is the sum of the lines that their answers select. Most of the
// grid is negligible for any one person, so each visits only the tiles that matter:
//
// - Along the trait the posterior is log-concave. A person starts at their posterior mean so far,
//   and moves outwards while it rises or the next node could still matter.
// - Along the variance there is no such guarantee. Everyone visits evenly spread variances, and
//   the gaps are bisected beside each variance that matters or is a local maximum.
//
// Persons queue at each tile, so it is fetched once for all. A person's visits and their order
// depend on that person alone, which makes scores independent of batching.

#include "dual/kernels/categorical.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "dual/kernels/selection.hpp"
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
static_assert(kSums == kNodes);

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
      : tiles_(tiles),
        selection_(tiles, block, rows),
        rows_(rows),
        count_(rows.size()),
        variances_(tiles.grid().variances.size()),
        trait_shares_(trait_shares),
        sums_(count_ * kSums, 0.0),
        origin_(count_, -kInfinity),
        best_(count_, -kUnvisited),
        best_weighted_(count_, -kUnvisited),
        floor_(count_),
        heights_(variances_ * count_, kUnvisited),
        wanted_(count_),
        start_(count_, 0),
        order_(count_) {
    for (Queue* queue : {&chosen_, &waiting_, &onward_, &back_}) queue->persons.resize(count_ + 1);
  }

  void run() {
    const std::size_t top_stride = std::max<std::size_t>(8, std::bit_floor(variances_ / 8));
    const auto& prior = tiles_.grid().variances.log_weights;
    const std::size_t centre = std::ranges::max_element(prior) - prior.begin();
    std::ranges::fill(wanted_, 1);
    std::iota(order_.begin(), order_.end(), 0);
    visit_variance(centre);
    sort_by_mean();
    for (std::size_t row = centre; (row += top_stride) < variances_;) visit_variance(row);
    for (std::size_t row = centre; row >= top_stride;) visit_variance(row -= top_stride);
    sort_by_mean();
    for (std::size_t stride = top_stride / 2; stride > 0; stride /= 2) {
      for (std::size_t row = (centre + stride) % (2 * stride); row < variances_;
           row += 2 * stride) {
        std::ranges::fill(wanted_, 0);
        want_beside(row - stride, 2 * stride);
        want_beside(row + stride, 2 * stride);
        visit_variance(row);
      }
    }
  }

  const double* sums(std::size_t person) const { return &sums_[person * kSums]; }

 private:
  /// The second moment weights a variance by its square, so a long tail matters for longer.
  float log_moment_weight(std::size_t row) const {
    return 2 * std::log(tiles_.grid().variances.values[row]);
  }

  static float floor_of(float best, float best_weighted, float weight) {
    return std::min(best, best_weighted - weight) - static_cast<float>(kNegligible);
  }

  /// Marks persons for whom `row` matters or is a local maximum. Rows off the grid have wrapped.
  void want_beside(std::size_t row, std::size_t spacing) {
    if (row >= variances_) return;
    const auto heights = [&](std::size_t at) {
      return &heights_[(at < variances_ ? at : row) * count_];
    };
    const float *own = heights(row), *below = heights(row - spacing),
                *above = heights(row + spacing);
    const float *best = best_.data(), *best_weighted = best_weighted_.data();
    const float weight = log_moment_weight(row);
    std::uint32_t* wanted = wanted_.data();
    for (std::size_t person = 0, count = count_; person < count; ++person) {
      const bool matters = own[person] > floor_of(best[person], best_weighted[person], weight);
      const bool is_peak = (own[person] >= below[person]) & (own[person] >= above[person]);
      wanted[person] |= (own[person] != kUnvisited) & (matters | is_peak);
    }
  }

  void visit_variance(std::size_t row) {
    chosen_.size = 0;
    std::uint32_t* next = chosen_.end();
    for (const std::uint32_t person : order_) {
      *next = person;
      next += wanted_[person];
    }
    chosen_.size = next - chosen_.end();
    if (chosen_.size == 0) return;
    if (count_ * selection_.width() > 100'000) check_interrupt();
    const float weight = log_moment_weight(row);
    float* heights = &heights_[row * count_];
    for (std::size_t person = 0; person < count_; ++person) {
      floor_[person] = floor_of(best_[person], best_weighted_[person], weight);
      heights[person] = wanted_[person] != 0 ? -kUnvisited : kUnvisited;
    }
    if (tiles_.is_concave()) {
      sweep(row);
    } else {
      for (std::int32_t tile = 0; tile < tiles_.row(row).tiles; ++tile) {
        visit_tile<false, false>(row, tile, chosen_.view());
      }
    }
    for (std::size_t person = 0; person < count_; ++person) {
      const float height = heights[person] == kUnvisited ? -kUnvisited : heights[person];
      best_[person] = std::max(best_[person], height);
      best_weighted_[person] = std::max(best_weighted_[person], height + weight);
    }
  }

  /// Each person starts at their posterior mean so far, rounded so that a counting sort orders
  /// them.
  void sort_by_mean() {
    for (std::size_t person = 0; person < count_; ++person) {
      const double mean = sums(person)[kTrait] / (sums(person)[kMass] + 1e-300);
      start_[person] = static_cast<std::int32_t>(std::floor(mean * kStepsPerTrait + 0.5));
    }
    const auto [lowest, highest] = std::ranges::minmax(start_);
    std::vector<std::uint32_t> places(highest - lowest + 2);
    for (const std::int32_t start : start_) ++places[start - lowest + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (std::size_t person = 0; person < count_; ++person)
      order_[places[start_[person] - lowest]++] = person;
  }

  /// Up the tiles with those who start or move up, then down with those who move down.
  void sweep(std::size_t row) {
    const auto [tiles, origin, spacing] = tiles_.row(row);
    const double per_step = 1 / (kStepsPerTrait * spacing * kNodes),
                 at_zero = (0.5 - origin / spacing) / kNodes;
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
      visit_tile<true, false>(row, tile, waiting_.view());
      visit_tile<true, true>(row, tile, rest.first(starting));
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
      visit_tile<false, true>(row, tile, waiting_.view());
      advance();
    }
  }

  /// What each node adds to each Sum, per unit of posterior mass.
  void write_moments(std::size_t row, std::int32_t tile, const double* traits,
                     double* moments) const {
    const double v = tiles_.grid().variances.values[row];
    const std::size_t shared = tiles_.grid().traits.size();
    const std::size_t last = (shared > 0 ? shared : tiles_.row(row).tiles * kNodes) - 1;
    for (std::size_t lane = 0; lane < kNodes; ++lane) {
      const std::size_t node = tile * kNodes + lane;
      const double own[kSums] = {1,
                                 traits[lane],
                                 square(traits[lane]),
                                 v,
                                 square(v),
                                 1.0 * (node == 0 || node == last),
                                 1.0 * (row == 0),
                                 1.0 * (row + 1 == variances_)};
      std::ranges::copy(own, moments + lane * kSums);
    }
  }

  /// Sums are kept relative to exp(origin), which moves only when a node is far above it.
  [[gnu::noinline]] void move_origin(std::uint32_t person, double origin) {
    const double factor = origin_[person] == -kInfinity ? 0 : std::exp(origin_[person] - origin);
    origin_[person] = origin;
    for (std::size_t k = 0; k < kSums; ++k) sums_[person * kSums + k] *= factor;
    const std::size_t nodes = trait_shares_ != nullptr ? tiles_.grid().traits.size() : 0;
    for (std::size_t k = 0; k < nodes; ++k) trait_shares_[rows_[person] * nodes + k] *= factor;
  }

  void add_shares(std::int32_t tile, std::uint32_t person, const double* masses) {
    const std::size_t nodes = tiles_.grid().traits.size();
    for (std::size_t node = tile * kNodes; node < std::min(nodes, (tile + 1) * kNodes); ++node) {
      trait_shares_[rows_[person] * nodes + node] += *masses++;
    }
  }

  /// Short passes over a batch let the processor overlap many persons' long dependency chains.
  template <bool kUp, bool kDown>
  [[gnu::noinline]] void visit_tile(std::size_t row, std::int32_t index,
                                    std::span<const std::uint32_t> persons) {
    if (persons.empty()) return;
    const double* tile = selection_.fetch(row, index, persons);
    alignas(64) double moments[kNodes * kSums], logs[kBatch][kNodes];
    write_moments(row, index, tile + Tiles::kTraits * kNodes, moments);
    for (std::size_t first = 0; first < persons.size(); first += kBatch) {
      const auto batch = persons.subspan(first, std::min(kBatch, persons.size() - first));
      selection_.add_lines(tile, batch, logs);
      std::uint32_t kept[kBatch];
      const std::size_t count = route<kUp, kDown>(row, batch, logs, kept);
      for (std::size_t lane = 0; lane < count * kNodes; lane += kLanes) {
        store(logs[0] + lane, quick_exp(load(logs[0] + lane)));
      }
      for (std::size_t k = 0; k < count; ++k) add_masses(logs[k], moments, &sums_[kept[k] * kSums]);
      for (std::size_t k = 0; trait_shares_ != nullptr && k < count; ++k)
        add_shares(index, kept[k], logs[k]);
    }
  }

  /// Queues those who go on. Those to whom this tile matters move to the front of `logs`, now
  /// relative to their origins, and are listed in `kept`; their number is returned.
  template <bool kUp, bool kDown>
  std::size_t route(std::size_t row, std::span<const std::uint32_t> batch, double (*logs)[kNodes],
                    std::uint32_t* kept) {
    Queue& down_queue = kUp ? back_ : onward_;
    std::uint32_t *up = onward_.end(), *down = down_queue.end();
    float* heights = &heights_[row * count_];
    const float* floors = floor_.data();
    const double* origins = origin_.data();
    std::size_t count = 0;
    for (std::size_t k = 0; k < batch.size(); ++k) {
      const std::uint32_t person = batch[k];
      Vector own[kVectors];
      for (std::size_t v = 0; v < kVectors; ++v) own[v] = load(logs[k] + v * kLanes);
      Vector top = own[0];
      for (std::size_t v = 1; v < kVectors; ++v) top = max(top, own[v]);
      const double peak = largest(top);
      const float height = heights[person] = std::max(heights[person], static_cast<float>(peak));
      const double floor = std::max(floors[person], height - static_cast<float>(kNegligible));
      // By concavity, the node beyond an edge lies below the line through the last two.
      const auto push = [&](std::uint32_t*& queue, double edge, double inner) {
        *queue = person;
        queue += 2 * edge - inner > std::min(floor, edge);
      };
      if (kUp) push(up, logs[k][kNodes - 1], logs[k][kNodes - 2]);
      if (kDown) push(down, logs[k][0], logs[k][1]);
      if (peak > origins[person] + 100) [[unlikely]]
        move_origin(person, peak);
      for (std::size_t v = 0; v < kVectors; ++v)
        store(logs[count] + v * kLanes, own[v] - origins[person]);
      kept[count] = person;
      count += peak >= floor;
    }
    if (kUp) onward_.size = up - onward_.persons.data();
    if (kDown) down_queue.size = down - down_queue.persons.data();
    return count;
  }

  static void add_masses(const double* __restrict masses, const double* __restrict moments,
                         double* __restrict sums) {
    for (std::size_t sum = 0; sum < kSums; sum += kLanes) {
      Vector halves[2] = {load(sums + sum), {}};
      for (std::size_t node = 0; node < kNodes; ++node)
        halves[node % 2] += masses[node] * load(moments + node * kSums + sum);
      store(sums + sum, halves[0] + halves[1]);
    }
  }

  const Tiles& tiles_;
  Selection selection_;
  std::span<const std::uint32_t> rows_;
  std::size_t count_;
  std::size_t variances_;
  double* trait_shares_;
  AlignedVector<double> sums_, origin_;
  AlignedVector<float> best_, best_weighted_, floor_;
  AlignedVector<float> heights_;  ///< each person's highest log posterior at each variance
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
