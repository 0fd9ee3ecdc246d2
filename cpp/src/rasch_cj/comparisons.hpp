#pragma once

#include "rasch_cj/orders.hpp"

namespace ogive::rasch_cj {

/// Bradley-Terry: w is above l with probability 1/(1 + exp(η_l − η_w)).
class ComparisonFrame : public SparseFrame {
 public:
  ComparisonFrame(const Orders& orders, std::size_t objects);

  std::size_t size() const override { return objects_; }
  double evaluate(std::span<const double> eta, std::span<double> gradient) override;
  Information information(std::span<const double> eta) override;
  Numbers weighted_slope(std::span<const double> eta, std::span<const double> spread) override;
  Numbers bends(std::span<const double> eta) override;

 private:
  /// Fills the residuals and weights, unless they are already those at η.
  double weigh(std::span<const double> eta);

  std::size_t objects_;
  Links pairs_;
  Numbers counts_, residuals_, weights_, weighed_at_;
  double value_ = 0;
};

}  // namespace ogive::rasch_cj
