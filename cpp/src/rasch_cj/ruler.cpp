#include "rasch_cj/ruler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numeric/constants.hpp"

namespace ogive::rasch_cj {
namespace {

/// This far beyond every threshold, scores are certain to double precision.
constexpr double kMargin = 37;
constexpr double kImpossible = -1e300;

}  // namespace

Ruler::Ruler(std::vector<Numbers> thresholds) : thresholds_(std::move(thresholds)) {
  Numbers all;
  for (std::size_t item = 0; item < size(); ++item) {
    maxima_.push_back(thresholds_[item].size());
    if (maxima_.back() > 0) items_.push_back(item);
    highest_score_ = std::max(highest_score_, maxima_.back());
    all.insert(all.end(), thresholds_[item].begin(), thresholds_[item].end());
  }
  if (all.empty()) return;
  std::ranges::sort(all);
  lowest_ = all.front();
  highest_ = all.back();
  centre_ = (lowest_ + highest_) / 2;
  double squares = 0;
  for (const double tau : all) mean_ += tau / all.size();
  for (const double tau : all) squares += square(tau - mean_) / all.size();
  stretch_ = std::sqrt(static_cast<double>(items_.size()) / all.size() + squares / 2.9);
  in_logs_ = highest_score_ * (highest_ - lowest_ + kMargin) > 650;
  weights_.assign(highest_score_ * size(), in_logs_ ? kImpossible : 0);
  for (const std::int32_t item : items_) {
    double sum = 0;
    for (int k = 0; k < maxima_[item]; ++k) {
      sum -= thresholds_[item][k] - centre_;
      weights_[k * size() + item] = in_logs_ ? sum : std::exp(sum);
    }
  }
}

int Ruler::maximum(std::span<const std::int32_t> items) const {
  if (highest_score_ == 1) return items.size();
  int sum = 0;
  for (const std::int32_t item : items) sum += maxima_[item];
  return sum;
}

const Ruler::Shape& Ruler::shape() const {
  return shape_.get([&] {
    Shape shape;
    AnsweredItems one(*this);
    for (const std::int32_t item : items_) {
      // Thresholds this far apart make the score a sum of independent binary ones.
      const Numbers& own = thresholds_[item];
      const auto is_close = [](double a, double b) { return b - a < std::log(4.0); };
      if (std::ranges::adjacent_find(own, is_close) == own.end()) continue;
      one.select({&item, 1});
      const auto [lowest, highest] = std::ranges::minmax(own);
      for (int step = 0; step < 64; ++step) {
        const Cumulants c = one.at(lowest - 3 + step * (highest - lowest + 6) / 63);
        shape.skew = std::max(shape.skew, 1.1 * std::abs(c.third) / c.variance);
        shape.peakedness = std::max(shape.peakedness, 1.1 * c.fourth / c.variance);
      }
    }
    return shape;
  });
}

void AnsweredItems::select(std::span<const std::int32_t> items) {
  width_ = round_up(items.size(), kWidestVector);
  maximum_ = ruler_.maximum(items);
  if (weights_.size() < width_ * ruler_.highest_score_)
    weights_.resize(width_ * ruler_.highest_score_);
  for (int k = 0; k < ruler_.highest_score_ && width_ > 0; ++k) {
    const double* from = &ruler_.weights_[k * ruler_.size()];
    double* to = &weights_[k * width_];
    std::fill_n(to + width_ - kWidestVector, kWidestVector, ruler_.in_logs_ ? kImpossible : 0);
    for (const std::int32_t item : items) *to++ = from[item];
  }
}

ItemWeights AnsweredItems::weights() const {
  return {weights_.data(), width_, ruler_.highest_score_, ruler_.in_logs_};
}

Cumulants AnsweredItems::at(double e, bool with_normaliser) const {
  const double near = std::clamp(e, ruler_.lowest_ - kMargin, ruler_.highest_ + kMargin);
  Cumulants sums = sum_cumulants(weights(), near - ruler_.centre_, with_normaliser, nullptr);
  sums.normaliser += sums.mean * (e - near);
  return sums;
}

std::pair<const double*, const double*> AnsweredItems::each_at(double e) {
  each_.resize(2 * width_);
  const double near = std::clamp(e, ruler_.lowest_ - kMargin, ruler_.highest_ + kMargin);
  sum_cumulants(weights(), near - ruler_.centre_, false, each_.data());
  return {each_.data(), each_.data() + width_};
}

double AnsweredItems::guess(int raw) const {
  return ruler_.mean_ + ruler_.stretch_ * std::log((raw + 0.5) / (maximum_ - raw + 0.5));
}

// Halley's method, kept inside a bracket.
Measure AnsweredItems::solve(int raw, double bias, double e, double lower, double upper) const {
  e = std::clamp(e, lower, upper);
  for (int iteration = 0;; ++iteration) {
    const Cumulants c = at(e);
    const double inverse = 1 / std::max(c.variance, 1e-300), skew = c.third * inverse;
    const double residual = raw - c.mean + bias * skew;
    const double slope = c.variance - bias * (c.fourth * inverse - square(skew));
    (residual >= 0 ? lower : upper) = e;
    double step = residual / slope;
    if (std::abs(step * skew) < 1) step /= 1 + step * skew / 2;
    if (slope > 0 && std::abs(step) * (1 + std::abs(skew)) < 1e-4) {
      return {e + step, 1 / (c.variance + step * (c.third + step * c.fourth / 2))};
    }
    if (upper - lower < 1e-12 || iteration == 200) return {e, inverse};
    const double next = e + (slope > 0 ? std::clamp(step, -3.0, 3.0) : std::copysign(3, residual));
    e = next > lower && next < upper && iteration < 12 ? next : (lower + upper) / 2;
  }
}

Measure AnsweredItems::maximum_likelihood(int raw) const {
  if (raw == 0 || raw == maximum_) return {raw == 0 ? -kInfinity : kInfinity, kNaN};
  return solve(raw, 0, guess(raw), ruler_.lowest_ - kMargin, ruler_.highest_ + kMargin);
}

// Another root needs a mean within `skew` of this one's, and a variance below peakedness/2 on the
// way. The variance falls by at most `skew` for each point that the mean moves.
Measure AnsweredItems::warm(int raw) const {
  const Measure found = solve(raw, 0.5, guess(raw), ruler_.lowest_ - 20, ruler_.highest_ + 20);
  const auto [skew, peakedness] = ruler_.shape();
  return found.variance * (square(skew) + peakedness / 2) < 1 ? found : best_root(raw, found);
}

Measure AnsweredItems::best_root(int raw, Measure found) const {
  const auto height = [&](double e) {
    const Cumulants c = at(e, true);
    return raw * e - c.normaliser + std::log(c.variance) / 2;
  };
  const double skew = ruler_.shape().skew;
  Measure best = found;
  for (const int direction : {-1, 1}) {
    const double step = direction * 0.4 / skew;
    bool was_climbing = false;
    for (int steps = 1;; ++steps) {
      const double e = found.location + steps * step;
      const Cumulants c = at(e);
      const bool is_climbing = direction * (raw - c.mean + c.third / (2 * c.variance)) > 0;
      if (std::exchange(was_climbing, is_climbing) && !is_climbing) {
        const Measure other = solve(raw, 0.5, e, std::min(e, e - step), std::max(e, e - step));
        const double gain = height(other.location) - height(best.location);
        if (gain > (other.location < best.location ? -1e-9 : 1e-9)) best = other;
      }
      const double beyond = direction > 0 ? e - ruler_.highest_ : ruler_.lowest_ - e;
      if (!is_climbing && (direction * (c.mean - raw) > skew / 2 || beyond > 1)) break;
      if (beyond > kMargin) break;
    }
  }
  return best;
}

}  // namespace ogive::rasch_cj
