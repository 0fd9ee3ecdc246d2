#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "dual/tiles.hpp"
#include "numeric/simd.hpp"

namespace ogive::dual::OGIVE_ISA {

/// Each person's posterior sums, added up tile by tile. They are kept relative to exp(origin), and
/// a person's origin moves only when a node is far above it.
class Moments {
 public:
  static constexpr std::size_t kNodes = Tiles::kNodes;

  /// Person p's `trait_shares`, if wanted, are in row rows[p].
  Moments(const Tiles& tiles, std::span<const std::uint32_t> rows, double* trait_shares)
      : tiles_(tiles),
        rows_(rows),
        shares_(trait_shares),
        share_count_(trait_shares != nullptr ? tiles.grid().traits.size() : 0),
        sums_(rows.size() * kSums, 0.0),
        origins_(rows.size(), -kInfinity) {}

  const double* sums(std::size_t person) const { return &sums_[person * kSums]; }

  /// The person's origin, moved first if `peak` would overflow.
  double origin_for(std::uint32_t person, double peak) {
    if (peak > origins_[person] + 100) [[unlikely]]
      move_origin(person, peak);
    return origins_[person];
  }

  /// Works out what each of a tile's nodes adds to each Sum, per unit of mass.
  void start_tile(std::size_t band, std::size_t index, const double* tile) {
    index_ = index;
    const std::size_t shared = tiles_.grid().traits.size();
    const std::size_t last_trait =
        (shared > 0 ? shared : tiles_.band(band).tiles * Tiles::kWidth) - 1;
    for (std::size_t node = 0; node < kNodes; ++node) {
      const double trait = tile[Tiles::kTraits * kNodes + node],
                   v = tile[Tiles::kVariances * kNodes + node];
      const std::size_t across = Tiles::trait_index(index, node),
                        down = Tiles::variance_index(band, node);
      double* terms = terms_[node];
      terms[kMass] = 1;
      terms[kTrait] = trait;
      terms[kTraitSquare] = square(trait);
      terms[kVariance] = v;
      terms[kVarianceSquare] = square(v);
      terms[kTraitEdge] = across == 0 || across == last_trait;
      terms[kLowVarianceEdge] = down == 0;
      terms[kHighVarianceEdge] = down + 1 == tiles_.grid().variances.size();
    }
  }

  /// Adds that tile for these persons. `logs` are relative to their origins, and are overwritten.
  void add(std::span<const std::uint32_t> persons, double (*__restrict logs)[kNodes]) {
    using namespace simd;
    for (std::size_t k = 0; k < persons.size(); ++k) {
      for (std::size_t node = 0; node < kNodes; node += kLanes)
        store(logs[k] + node, quick_exp(load(logs[k] + node)));
    }
    for (std::size_t sum = 0; sum < kSums; sum += kLanes) {
      Vector terms[kNodes];
      for (std::size_t node = 0; node < kNodes; ++node) terms[node] = load(terms_[node] + sum);
      double* sums = sums_.data() + sum;
      for (std::size_t k = 0; k < persons.size(); ++k) {
        Vector halves[2] = {load(sums + persons[k] * kSums), {}};
        for (std::size_t node = 0; node < kNodes; ++node)
          halves[node % 2] += logs[k][node] * terms[node];
        store(sums + persons[k] * kSums, halves[0] + halves[1]);
      }
    }
    for (std::size_t k = 0; share_count_ > 0 && k < persons.size(); ++k) {
      for (std::size_t node = 0; node < kNodes; ++node) {
        const std::size_t trait = Tiles::trait_index(index_, node);
        if (trait < share_count_)
          shares_[rows_[persons[k]] * share_count_ + trait] += logs[k][node];
      }
    }
  }

 private:
  [[gnu::noinline]] void move_origin(std::uint32_t person, double origin) {
    const double factor = origins_[person] == -kInfinity ? 0 : std::exp(origins_[person] - origin);
    origins_[person] = origin;
    for (std::size_t k = 0; k < kSums; ++k) sums_[person * kSums + k] *= factor;
    for (std::size_t k = 0; k < share_count_; ++k)
      shares_[rows_[person] * share_count_ + k] *= factor;
  }

  alignas(64) double terms_[kNodes][kSums];
  const Tiles& tiles_;
  std::span<const std::uint32_t> rows_;
  double* shares_;
  std::size_t share_count_;
  std::size_t index_ = 0;
  AlignedVector<double> sums_, origins_;
};

}  // namespace ogive::dual::OGIVE_ISA
