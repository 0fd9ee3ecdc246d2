#pragma once

#include "rasch_cj/patterns.hpp"
#include "rasch_cj/ruler.hpp"

namespace ogive::rasch_cj {

/// The partial credit likelihood of some rows of a test whose thresholds are known. η has each
/// row's location in the test's logits. It borrows the ruler and the answers.
class AnchoredFrame : public SparseFrame {
 public:
  AnchoredFrame(const Ruler& ruler, const Answers& answers, Indices rows);

  std::size_t size() const override { return rows_.size(); }
  double evaluate(std::span<const double> eta, std::span<double> gradient) override;
  Information information(std::span<const double> eta) override;
  Numbers weighted_slope(std::span<const double> eta, std::span<const double> spread) override;
  Numbers bends(std::span<const double> eta) override;

 private:
  /// Fills the cumulants, unless they are already those at η.
  double weigh(std::span<const double> eta);

  const Ruler& ruler_;
  const Answers& answers_;
  Indices rows_, raw_;
  double constant_ = 0, value_ = 0;
  Numbers weighed_at_, residuals_, variances_, thirds_, fourths_;
};

}  // namespace ogive::rasch_cj
