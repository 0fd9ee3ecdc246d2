#include "sdt/scorer.hpp"

#include <algorithm>

#include "numeric/parallel.hpp"
#include "numeric/statistics.hpp"
#include "sdt/chebyshev.hpp"

namespace ogive::sdt {
namespace {

// An interval takes 1 kB per item. Larger banks are scored directly.
constexpr std::size_t kMaxTabulatedItems = 5000;
// A prior narrower than this is finer than the finest grid.
constexpr double kNarrowestTabulatedPrior = 0.02;

struct ItemTiles {
  Tile right{};
  std::array<Tile, 3> answered{};
};

/// The subsets whose highest member is `place` are the earlier subsets plus that item.
void add_to_subsets(double* rows, std::size_t place, const Tile* tiles, std::size_t functions) {
  const std::size_t earlier = (functions * kTile) << place;
  for (std::size_t k = 0; k < earlier; k += kTile) {
    const Tile tile = tiles[k / kTile % functions];
    for (std::size_t i = 0; i < kTile; ++i) rows[earlier + k + i] = rows[k + i] + tile[i];
  }
}

template <class Tabulate>
SubsetSums sum_subsets(std::span<const double> locations, std::size_t functions,
                       const Tabulate& tabulate) {
  const std::size_t rows = divide_up(locations.size(), kQuartet) << kQuartet;
  const std::size_t width = functions * kTile;
  SubsetSums sums{AlignedVector<double>(rows * kTile, 0.0),
                  AlignedVector<double>(rows * width, 0.0), AlignedVector<double>(width, 0.0)};
  for (std::size_t item = 0; item < locations.size(); ++item) {
    const ItemTiles tiles = std::isnan(locations[item]) ? ItemTiles() : tabulate(item);
    const std::size_t row = item / kQuartet << kQuartet;
    add_to_subsets(&sums.right[row * kTile], item % kQuartet, &tiles.right, 1);
    add_to_subsets(&sums.answered[row * width], item % kQuartet, tiles.answered.data(), functions);
    for (std::size_t k = 0; k < width; ++k)
      sums.complete[k] += tiles.answered[k / kTile][k % kTile];
  }
  return sums;
}

}  // namespace

Scorer::Scorer(std::vector<const Link*> links, std::vector<double> locations)
    : links_(std::move(links)), locations_(std::move(locations)) {
  std::vector<double> centres;
  for (std::size_t item = 0; item < links_.size(); ++item) {
    if (!std::isnan(locations_[item])) centres.push_back(locations_[item] + links_[item]->centre());
  }
  located_items_ = static_cast<std::int32_t>(centres.size());
  centre_ = centres.empty() ? 0 : mean(centres);
  overview_radius_ = 2.5 + (centres.size() > 1 ? 1.5 * std::sqrt(variance(centres)) : 0);
}

void Scorer::score(const Outcomes& outcomes, const std::int32_t* answered, std::size_t first,
                   std::size_t last, const Estimation& estimation, const Estimates& out) const {
  if (links_.size() <= kMaxTabulatedItems &&
      (estimation.estimator != Estimator::eap || estimation.sd >= kNarrowestTabulatedPrior)) {
    score_from_tables(*this, outcomes, answered, first, last, estimation, out);
    return;
  }
  for (std::size_t person = first; person < last; ++person) {
    check_interrupt();
    if (answered[person] > 0) score_directly(outcomes, person, estimation, out);
  }
}

const SubsetSums& Scorer::overview() const {
  return overview_.get([&] { return polynomials(centre_, overview_radius_, 1); });
}

const Tile& Scorer::overview_correction() const {
  return overview_correction_.get([&] {
    const auto& chebyshev = Chebyshev<kTile>::get();
    Tile values{};
    for (std::size_t k = 0; k < kTile; ++k) {
      double information = std::numeric_limits<double>::min();
      for (std::size_t item = 0; item < links_.size(); ++item) {
        if (std::isnan(locations_[item])) continue;
        const LinkValues link =
            links_[item]->at(centre_ + overview_radius_ * chebyshev.node(k) - locations_[item]);
        information += link.expected_information();
        values[k] += link.expected_information() * link.r / 2;
      }
      values[k] /= information;
    }
    return chebyshev.coefficients(values);
  });
}

SubsetSums Scorer::polynomials(double middle, double radius, std::size_t functions) const {
  const auto& chebyshev = Chebyshev<kTile>::get();
  return sum_subsets(locations_, functions, [&](std::size_t item) {
    ItemTiles tiles;
    for (std::size_t k = 0; k < kTile; ++k) {
      const LinkValues link =
          links_[item]->at(middle + radius * chebyshev.node(k) - locations_[item]);
      tiles.right[k] = link.score(1, -1);
      tiles.answered[0][k] = link.score(0, 1);
      tiles.answered[1][k] = link.expected_information();
      tiles.answered[2][k] = link.expected_information() * link.r / 2;
    }
    tiles.right = chebyshev.coefficients(tiles.right);
    for (Tile& tile : tiles.answered) tile = chebyshev.coefficients(tile);
    return tiles;
  });
}

SubsetSums Scorer::log_likelihoods(int level, int tile) const {
  return sum_subsets(locations_, 1, [&](std::size_t item) {
    ItemTiles tiles;
    for (std::size_t k = 0; k < kTile; ++k) {
      const double node = first_node(level) + spacing(level) * (tile * kTile + k);
      const LinkValues link = links_[item]->at(node - locations_[item]);
      tiles.right[k] = link.loglik(1, -1);
      tiles.answered[0][k] = link.loglik(0, 1);
    }
    return tiles;
  });
}

}  // namespace ogive::sdt
