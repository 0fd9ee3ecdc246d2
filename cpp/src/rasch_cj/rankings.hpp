#pragma once

#include "rasch_cj/orders.hpp"

namespace ogive::rasch_cj {

/// A Plackett-Luce ranking is a series of choices. At stage s, from the objects in places s and
/// later, the one in place s is chosen with probability `chosen[s]`; `passed[s]` is the rest.
class Stages {
 public:
  Stages(const Orders& orders, std::span<const double> eta);

  /// Takes up judgement k.
  void weigh(std::size_t k);
  /// Of all the judgements weighed so far.
  double loglik() const { return loglik_ + std::log(likelihood_); }
  /// Calls visit(object, choices of it minus those expected) for judgement k, once weighed.
  template <class Visit>
  void for_each_residual(std::size_t k, const Visit& visit) const {
    const auto list = orders_[k];
    double exposure = 0;
    for (std::size_t place = 0, choices = orders_.choices(k); place < list.size(); ++place) {
      const double observed = place < choices;
      exposure += observed;
      visit(list[place], orders_.sign * (observed - chosen[place] * exposure));
      exposure *= passed[place];
    }
  }

  Numbers chosen, passed;

 private:
  double weigh_in_logs(std::span<const std::int32_t> list, std::size_t choices);

  const Orders& orders_;
  std::span<const double> eta_;
  double loglik_ = 0, likelihood_ = 1;  ///< a factor is kept, because logarithms are slow
  Numbers worth_;                       ///< exp(η), scaled; empty if η is too spread out for that
};

class RankingFrame : public SparseFrame {
 public:
  RankingFrame(Orders orders, std::size_t objects);

  std::size_t size() const override { return objects_; }
  double evaluate(std::span<const double> eta, std::span<double> gradient) override;
  Information information(std::span<const double> eta) override;
  Numbers weighted_slope(std::span<const double> eta, std::span<const double> spread) override;
  Numbers diagonal(std::span<const double> eta) override;

 private:
  /// The link of places a < b in a list whose own links would begin at `first`.
  std::size_t link(std::span<const std::int32_t> list, std::size_t first, std::size_t a,
                   std::size_t b) const;

  /// How many of judgement k's places have links of their own. The objects that it passes over are
  /// left to a matrix product if they are many.
  std::size_t linked_places(std::size_t k) const;

  Orders orders_;
  std::size_t objects_;
  bool shares_links_;  ///< one link per pair of objects, rather than per pair in each list
  Links links_;
};

}  // namespace ogive::rasch_cj
