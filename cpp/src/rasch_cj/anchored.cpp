#include "rasch_cj/anchored.hpp"

#include <numeric>

#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {

AnchoredFrame::AnchoredFrame(const Ruler& ruler, const Answers& answers, Indices rows)
    : ruler_(ruler),
      answers_(answers),
      rows_(std::move(rows)),
      residuals_(size()),
      variances_(size()),
      thirds_(size()),
      fourths_(size()) {
  std::vector<Numbers> sums(ruler.size(), Numbers(1));
  for (std::size_t item = 0; item < sums.size(); ++item) {
    std::partial_sum(ruler.thresholds(item).begin(), ruler.thresholds(item).end(),
                     std::back_inserter(sums[item]));
  }
  for (const std::int32_t row : rows_) {
    raw_.push_back(raw_score(answers, row));
    const Category* score = scores_of(answers, row).data();
    double own = 0;
    for (const std::int32_t item : items_of(answers, row)) own += sums[item][*score++];
    constant_ -= own;
  }
}

double AnchoredFrame::weigh(std::span<const double> eta) {
  if (std::ranges::equal(eta, weighed_at_)) return value_;
  const Numbers parts = parallel_parts(size(), 1024, 128, [&](std::size_t k, std::size_t last) {
    double value = 0;
    std::span<const std::int32_t> selected;
    for (AnsweredItems answered(ruler_); k < last; ++k) {
      const auto items = items_of(answers_, rows_[k]);
      const bool is_same = items.size() == selected.size() &&
                           (items.size() == ruler_.size() || std::ranges::equal(items, selected));
      if (!is_same) answered.select(selected = items);
      const Cumulants c = answered.at(eta[k], true);
      value += raw_[k] * eta[k] - c.normaliser;
      residuals_[k] = raw_[k] - c.mean;
      variances_[k] = c.variance;
      thirds_[k] = c.third;
      fourths_[k] = c.fourth;
    }
    return value;
  });
  weighed_at_.assign(eta.begin(), eta.end());
  return value_ = std::accumulate(parts.begin(), parts.end(), constant_);
}

double AnchoredFrame::evaluate(std::span<const double> eta, std::span<double> gradient) {
  const double value = weigh(eta);
  std::ranges::copy(residuals_, gradient.begin());
  return value;
}

Information AnchoredFrame::information(std::span<const double> eta) {
  weigh(eta);
  return {.diagonal = variances_};
}

Numbers AnchoredFrame::weighted_slope(std::span<const double> eta, std::span<const double> spread) {
  weigh(eta);
  Numbers slope = thirds_;
  for (std::size_t k = 0; k < slope.size(); ++k) slope[k] *= spread[k];
  return slope;
}

Numbers AnchoredFrame::bends(std::span<const double> eta) {
  weigh(eta);
  return fourths_;
}

}  // namespace ogive::rasch_cj
