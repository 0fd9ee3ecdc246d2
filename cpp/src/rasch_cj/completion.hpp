#pragma once

#include "rasch_cj/posterior.hpp"

namespace ogive::rasch_cj {

/// EAP for a person who missed a few items, with no integral of their own.
///
/// Summed over every way of completing the answers, the posterior is a mixture of those of complete
/// rows. Scoring k on the missed items has the weight γ_k Z(raw + k), where γ is their elementary
/// symmetric function and Z is the integral of exp(raw · θ − K(θ)) over the prior.
class Completions {
 public:
  Completions(const Ruler& ruler, const Posterior& posterior);

  /// The missed items must be worth fewer points than this.
  int reach() const { return reach_; }
  Measure measure(std::span<const std::int32_t> missed, int raw) const;

 private:
  static constexpr int kLongestReach = 24;

  /// A complete row's posterior, about `centre_`.
  struct Row {
    double growth;  ///< Z(raw + 1)/Z(raw)
    double mean, mean_square;
  };

  double centre_;
  int reach_ = 0;
  std::vector<Row> rows_;
  /// Each item's exp(−τ_1 − ... − τ_x) for x from 1, about `centre_`.
  Numbers weights_;
  Indices starts_ = {0};
};

}  // namespace ogive::rasch_cj
