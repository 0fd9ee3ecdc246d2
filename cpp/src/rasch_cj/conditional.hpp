#pragma once

#include "rasch_cj/tilts.hpp"

namespace ogive::rasch_cj {

/// The partial credit likelihood of a test, conditional on raw scores. η lists the thresholds item
/// by item. It borrows the answers.
class ConditionalFrame : public Frame {
 public:
  /// `maxima` has each item's highest score, or 0 for an item that no row answers.
  ConditionalFrame(const Answers& answers, std::span<const std::int32_t> rows,
                   std::span<const std::int32_t> maxima);

  std::size_t size() const override { return first_.back(); }
  double evaluate(std::span<const double> eta, std::span<double> gradient) override;
  Information information(std::span<const double> eta) override;
  double slack() const override { return 0.2; }
  Preconditioner preconditioner(std::span<const double> eta) override;

  /// Item i's thresholds are entries first()[i] to first()[i + 1] − 1.
  const Indices& first() const { return first_; }
  /// The log-odds of neighbouring scores.
  Numbers start() const;
  /// If so, there is no finite maximum.
  bool has_unused_score() const;

 private:
  /// Returns Σ log γ_r. `moments` is empty, or has an entry per slice.
  double expect(std::span<const Slice> slices, std::span<const double> eta,
                std::span<double> expected, std::span<SliceMoments> moments) const;
  void add_moments(std::span<const Slice> slices, std::span<const SliceMoments> moments,
                   Matrix& information) const;

  Indices first_;
  Numbers counts_;   ///< of scores 0 to m, item by item
  Numbers reached_;  ///< answers at or above each threshold
  Patterns patterns_;
  Tilts tilts_;
  bool is_small_;
};

}  // namespace ogive::rasch_cj
