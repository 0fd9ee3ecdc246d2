#pragma once

// Results per person, and the fit of persons and items to the model.

#include <span>
#include <vector>

#include "numeric/residual_fit.hpp"
#include "ogive/table.hpp"
#include "sdt/scorer.hpp"

namespace ogive::sdt {

struct PersonEstimates {
  std::vector<double> location;
  std::vector<double> se;
  std::vector<Status> status;
};

/// Persons with no answer are `empty`.
PersonEstimates score_persons(const Scorer& scorer, const Outcomes& outcomes,
                              const Estimation& estimation);

/// location, se, extreme, status, n_answered, n_ignored. `given` counts all answers, used or not.
Table person_table(const PersonEstimates& persons, const Outcomes& outcomes,
                   std::span<const std::int32_t> given);

/// Over the persons whose status is `ok`.
struct Residuals {
  std::vector<ResidualFit> items;
  std::vector<double> person_infit;
  std::vector<double> person_outfit;
  double loglik = 0;
};

Residuals residuals(const Scorer& scorer, const Outcomes& outcomes, const PersonEstimates& persons);

/// log P and log Q of a quartet's items as polynomials on short intervals of θ, built on first use.
class QuartetCurves {
 public:
  static constexpr double kWidth = 0.5;
  /// By power: log P of the four items, then their log Q.
  struct alignas(64) Piece {
    std::array<Tile, kTile> coefficients;
  };

  QuartetCurves(const Scorer& scorer, double lowest, double highest);
  std::size_t quartets() const { return quartets_; }
  std::size_t interval(double theta) const {
    return static_cast<std::size_t>((theta - lowest_) / kWidth);
  }
  double middle(std::size_t interval) const { return lowest_ + (interval + 0.5) * kWidth; }
  const Piece& piece(std::size_t interval, std::size_t quartet) const {
    return pieces_[interval * quartets_ + quartet].get([&] { return build(interval, quartet); });
  }

 private:
  Piece build(std::size_t interval, std::size_t quartet) const;

  const Scorer& scorer_;
  double lowest_;
  std::size_t quartets_;
  std::vector<Lazy<Piece>> pieces_;
};

/// The items' share, and the log-likelihood, of persons first to last − 1. Writes their own infit
/// and outfit into `all`.
OGIVE_KERNEL(Residuals, sum_residuals,
             (const QuartetCurves& curves, const Outcomes& outcomes, const PersonEstimates& persons,
              std::size_t first, std::size_t last, Residuals& all));

}  // namespace ogive::sdt
