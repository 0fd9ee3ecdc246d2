#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "dual/grid.hpp"
#include "numeric/aligned.hpp"
#include "numeric/lazy.hpp"

namespace ogive::dual {

/// Log probabilities of every answer over a categorical bank's grid, cut into tiles: four
/// neighbouring traits at each of a band of two variances. A tile is a list of lines of eight
/// numbers, small enough to stay in the nearest cache while a block of persons passes. Tiles are
/// built when first needed.
///
/// In a short test, neighbouring items form groups with a line for each combination of answers, so
/// that a person adds half as many lines or fewer.
class Tiles {
 public:
  static constexpr std::size_t kWidth = 4;
  static constexpr std::size_t kDepth = 2;
  static constexpr std::size_t kNodes = kWidth * kDepth;
  enum Line : std::size_t { kTraits, kVariances, kLogWeights, kZeros, kFirstAnswer };

  /// An answer line is the log probability of an interval of one item's latent response or, where
  /// `item` is null, the sum of two earlier lines.
  struct Recipe {
    const Item* item;
    double lower, upper;
    std::uint32_t first, second;
  };

  /// A group's answers select the line `base` + Σ (category + 1) · `radix`, unless all are missing.
  struct Place {
    std::uint32_t base;
    std::uint8_t radix;
  };

  /// `budget` is the bytes of tiles that the bank may still keep.
  Tiles(const Parameters& parameters, std::size_t answers, bool constant_pdd,
        std::atomic<std::int64_t>& budget);

  const Grid& grid() const { return grid_; }
  /// Whether the posterior is log-concave in the trait, as it is under the normal prior.
  bool is_concave() const { return concave_; }
  std::size_t lines() const { return kFirstAnswer + recipes_.size(); }
  const Place& place(std::size_t item) const { return places_[item]; }
  const Recipe& recipe(std::size_t line) const { return recipes_[line - kFirstAnswer]; }

  /// Trait k of a band is origin + k · spacing if `is_concave`.
  struct Band {
    std::int32_t tiles;
    double origin;
    double spacing;
  };
  std::size_t bands() const { return bands_.size(); }
  const Band& band(std::size_t index) const { return bands_[index]; }

  /// Where one of a tile's nodes lies in the grid. Padding lies beyond its end.
  static std::size_t trait_index(std::size_t tile, std::size_t node) {
    return tile * kWidth + node / kDepth;
  }
  static std::size_t variance_index(std::size_t band, std::size_t node) {
    return band * kDepth + node % kDepth;
  }

  /// Writes the lines before kFirstAnswer.
  void write_header(std::size_t band, std::size_t tile, double* out) const;
  /// The whole tile, or null if the budget has no room for it.
  const double* kept(std::size_t band, std::size_t tile) const;

 private:
  using Tile = Lazy<AlignedVector<double>>;

  void lay_out(const std::vector<Item>& items, std::size_t most_combinations);

  Grid grid_;
  bool concave_;
  std::vector<Recipe> recipes_;
  std::vector<Place> places_;
  std::vector<Band> bands_;
  std::vector<Lazy<std::vector<Tile>>> kept_;
  std::atomic<std::int64_t>* budget_;
};

}  // namespace ogive::dual
