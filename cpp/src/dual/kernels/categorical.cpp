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

#include "numeric/parallel.hpp"
#include "numeric/simd.hpp"

namespace ogive::dual::OGIVE_ISA {
namespace {

using namespace simd;

constexpr std::size_t kNodes = Tiles::kNodes;
constexpr std::size_t kVectors = kNodes / kLanes;
constexpr std::size_t kUnroll = 4;
constexpr std::size_t kBatch = 64;
constexpr float kUnvisited = std::numeric_limits<float>::infinity();
static_assert(kSums == kNodes);

/// Persons waiting at a tile.
struct Queue {
  AlignedVector<std::uint32_t> persons;
  std::size_t size = 0;

  void push_if(bool wanted, std::uint32_t person) {
    persons[size] = person;
    size += wanted;
  }
  std::span<const std::uint32_t> view() const { return {persons.data(), size}; }
};

class Integrator {
 public:
  Integrator(const Tiles& tiles, const AnswerBlock& block, std::span<const std::uint32_t> rows,
             double* trait_shares)
      : tiles_(tiles),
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
        start_(count_) {
    for (Queue* queue : {&chosen_, &sorted_, &waiting_, &onward_, &back_})
      queue->persons.resize(count_ + 1);
    select_lines(block);
  }

  void run() {
    const std::size_t top_stride = std::max<std::size_t>(8, std::bit_floor(variances_ / 8));
    const auto& prior = tiles_.grid().variances.log_weights;
    const std::size_t centre = std::ranges::max_element(prior) - prior.begin();
    std::ranges::fill(wanted_, 1);
    for (std::size_t row = centre; row < variances_; row += top_stride) visit_variance(row);
    for (std::size_t row = centre; row >= top_stride;) visit_variance(row -= top_stride);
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
  /// Each person's lines, as offsets into a tile, padded with the line of zeros.
  void select_lines(const AnswerBlock& block) {
    for (const std::uint32_t row : rows_)
      width_ = std::max<std::size_t>(width_, block.answered[row]);
    width_ = round_up(width_, kUnroll);
    offsets_.resize(count_ * width_ + 1);
    AlignedVector<std::uint32_t> first(block.items.size());
    for (std::size_t k = 0; k < first.size(); ++k) first[k] = tiles_.first_line(block.items[k]);
    const std::size_t stride = block.stride;
    for (std::size_t person = 0; person < count_; ++person) {
      std::uint32_t* next = &offsets_[person * width_];
      std::uint32_t* const end = next + width_;
      const Category* category = block.categories(0) + rows_[person];
      for (const std::uint32_t line : first) {
        *next = (line + *category) * kNodes;
        next += *category != kMissing;
        category += stride;
      }
      std::fill(next, end, Tiles::kZeros * kNodes);
    }
  }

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
    for (std::size_t person = 0; person < count_; ++person)
      chosen_.push_if(wanted_[person] != 0, person);
    if (chosen_.size == 0) return;
    if (count_ * width_ > 100'000) check_interrupt();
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

  /// Sorts the chosen persons by starting tile. Returns the lowest; ends_ gets each tile's end.
  std::int32_t sort_by_start(const Tiles::Row& row) {
    const double per_trait = 1 / (row.spacing * kNodes);
    const double at_zero = 0.5 / kNodes - row.origin * per_trait;
    std::int32_t lowest = row.tiles, highest = 0;
    for (const std::uint32_t person : chosen_.view()) {
      const double mean = sums(person)[kTrait] / (sums(person)[kMass] + 1e-300);
      const auto tile =
          std::clamp(static_cast<std::int32_t>(at_zero + mean * per_trait), 0, row.tiles - 1);
      start_[person] = tile;
      lowest = std::min(lowest, tile);
      highest = std::max(highest, tile);
    }
    ends_.assign(highest - lowest + 2, 0);
    for (const std::uint32_t person : chosen_.view()) ++ends_[start_[person] - lowest + 1];
    for (std::size_t k = 1; k < ends_.size(); ++k) ends_[k] += ends_[k - 1];
    for (const std::uint32_t person : chosen_.view())
      sorted_.persons[ends_[start_[person] - lowest]++] = person;
    ends_.pop_back();
    return lowest;
  }

  /// Up the tiles with those who start or move up, then down with those who move down.
  void sweep(std::size_t row) {
    const std::int32_t tiles = tiles_.row(row).tiles;
    const std::int32_t lowest = sort_by_start(tiles_.row(row));
    const std::int32_t last_start = lowest + std::ssize(ends_) - 1;
    const auto range = [&](const Queue& queue,
                           std::int32_t tile) -> std::span<const std::uint32_t> {
      if (tile < lowest || tile > last_start) return {};
      return {queue.persons.data() + (tile > lowest ? ends_[tile - lowest - 1] : 0),
              queue.persons.data() + ends_[tile - lowest]};
    };
    const auto advance = [&] {
      std::swap(waiting_, onward_);
      onward_.size = 0;
    };
    back_.size = waiting_.size = onward_.size = 0;
    std::size_t started = 0;
    for (std::int32_t tile = lowest; tile < tiles && (tile <= last_start || waiting_.size > 0);
         ++tile) {
      visit_tile<true, false>(row, tile, waiting_.view());
      if (tile <= last_start) {
        const std::size_t end = ends_[tile - lowest];
        visit_tile<true, true>(row, tile, {sorted_.persons.data() + started, end - started});
        started = end;
        ends_[tile - lowest] = back_.size;  // from here on, it divides back_
      }
      advance();
    }
    waiting_.size = 0;
    for (std::int32_t tile = last_start - 1; tile >= 0 && (tile + 1 >= lowest || waiting_.size > 0);
         --tile) {
      for (const std::uint32_t person : range(back_, tile + 1)) waiting_.push_if(true, person);
      visit_tile<false, true>(row, tile, waiting_.view());
      advance();
    }
  }

  /// A tile that the bank does not keep is built here, with only the lines that these persons use.
  const double* fetch(std::size_t row, std::size_t tile, std::span<const std::uint32_t> persons) {
    if (const double* kept = tiles_.kept(row, tile)) return kept;
    scratch_.resize(tiles_.lines() * kNodes);
    used_.assign(tiles_.lines(), persons.size() * width_ > 16 * tiles_.lines());
    for (std::size_t k = 0; used_[Tiles::kTraits] == 0 && k < persons.size(); ++k) {
      for (const std::uint32_t offset : std::span(&offsets_[persons[k] * width_], width_))
        used_[offset / kNodes] = 1;
    }
    lines_.clear();
    for (std::size_t line = Tiles::kFirstAnswer; line < used_.size(); ++line) {
      if (used_[line] != 0) lines_.push_back(line);
    }
    write_tile(tiles_, row, tile, lines_, scratch_.data());
    return scratch_.data();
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

  void add_lines(const double* tile, std::uint32_t person, double* logs) const {
    Vector sums[kUnroll][kVectors] = {};
    for (std::size_t v = 0; v < kVectors; ++v)
      sums[0][v] = load(tile + Tiles::kLogWeights * kNodes + v * kLanes);
    const std::uint32_t* offsets = &offsets_[person * width_];
    for (const std::uint32_t* end = offsets + width_; offsets != end; offsets += kUnroll) {
      for (std::size_t k = 0; k < kUnroll; ++k) {
        for (std::size_t v = 0; v < kVectors; ++v) {
          sums[kVectors > 2 ? k % 2 : k][v] += load(tile + offsets[k] + v * kLanes);
        }
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v) {
      store(logs + v * kLanes, (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]));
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
  void visit_tile(std::size_t row, std::int32_t index, std::span<const std::uint32_t> persons) {
    if (persons.empty()) return;
    const double* tile = fetch(row, index, persons);
    alignas(64) double moments[kNodes * kSums], logs[kBatch][kNodes], masses[kBatch][kNodes];
    write_moments(row, index, tile + Tiles::kTraits * kNodes, moments);
    float* heights = &heights_[row * count_];
    Queue& down = kUp ? back_ : onward_;
    for (std::size_t first = 0; first < persons.size(); first += kBatch) {
      const auto batch = persons.subspan(first, std::min(kBatch, persons.size() - first));
      for (std::size_t k = 0; k < batch.size(); ++k) add_lines(tile, batch[k], logs[k]);

      std::uint32_t kept[kBatch], kept_count = 0;
      for (std::size_t k = 0; k < batch.size(); ++k) {
        const std::uint32_t person = batch[k];
        Vector top = load(logs[k]);
        for (std::size_t v = 1; v < kVectors; ++v) top = max(top, load(logs[k] + v * kLanes));
        const double peak = largest(top);
        const float height = heights[person] = std::max(heights[person], static_cast<float>(peak));
        const double floor = std::max(floor_[person], height - static_cast<float>(kNegligible));
        // By concavity, the node beyond an edge lies below the line through the last two.
        const auto goes_on = [&](double edge, double inner) {
          return 2 * edge - inner > std::min(floor, edge);
        };
        if (kUp) onward_.push_if(goes_on(logs[k][kNodes - 1], logs[k][kNodes - 2]), person);
        if (kDown) down.push_if(goes_on(logs[k][0], logs[k][1]), person);
        if (peak > origin_[person] + 100) move_origin(person, peak);
        kept[kept_count] = k;
        kept_count += peak > floor;
      }

      for (std::size_t k = 0; k < kept_count; ++k) {
        const double origin = origin_[batch[kept[k]]];
        for (std::size_t lane = 0; lane < kNodes; lane += kLanes) {
          store(masses[k] + lane, exp(load(logs[kept[k]] + lane) - origin));
        }
      }
      for (std::size_t k = 0; k < kept_count; ++k) {
        double* sums = &sums_[batch[kept[k]] * kSums];
        for (std::size_t sum = 0; sum < kSums; sum += kLanes) {
          Vector total = load(sums + sum);
          for (std::size_t node = 0; node < kNodes; ++node)
            total += masses[k][node] * load(moments + node * kSums + sum);
          store(sums + sum, total);
        }
      }
      for (std::size_t k = 0; trait_shares_ != nullptr && k < kept_count; ++k) {
        add_shares(index, batch[kept[k]], masses[k]);
      }
    }
  }

  const Tiles& tiles_;
  std::span<const std::uint32_t> rows_;
  std::size_t count_;
  std::size_t variances_;
  double* trait_shares_;
  std::size_t width_ = 0;
  AlignedVector<std::uint32_t> offsets_;
  AlignedVector<double> sums_, origin_;
  AlignedVector<float> best_, best_weighted_, floor_;
  AlignedVector<float> heights_;  ///< each person's highest log posterior at each variance
  AlignedVector<std::uint32_t> wanted_;
  AlignedVector<std::int32_t> start_;
  std::vector<std::uint32_t> ends_;
  Queue chosen_, sorted_, waiting_, onward_, back_;
  AlignedVector<double> scratch_;
  std::vector<std::uint8_t> used_;
  std::vector<std::uint32_t> lines_;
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
