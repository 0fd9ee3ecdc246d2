#include "rasch_cj/posterior.hpp"

#include <array>

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"
#include "rasch_cj/kernels/rows.hpp"
#include "rasch_cj/partial_credit.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr double kMostCells = 1e8;
constexpr double kLeastSd = 0.01, kMostSd = 20;

/// Where the posterior of the most extreme raw score in that direction has died away.
double far_end(const AnsweredItems& all, Normal prior, double step) {
  const double raw = step > 0 ? all.maximum() : 0;
  double peak = -kInfinity;
  for (int steps = 0;; ++steps) {
    const double e = prior.mean + steps * step;
    const double height =
        raw * e - all.at(e, true).normaliser - square(steps * step / prior.sd) / 2;
    peak = std::max(peak, height);
    if (!(height > peak - 23)) return e;
  }
}

}  // namespace

// On a normal curve the trapezoidal rule errs by exp(−2π² sd²/step²).
Posterior::Posterior(const Ruler& ruler, Normal prior) : centre_(prior.mean) {
  AnsweredItems all(ruler);
  all.select(ruler.items());
  const double skew = ruler.shape().skew;
  double information = 0;
  for (int steps = 0; (steps - 2) * 0.5 / skew < ruler.highest() - ruler.lowest(); ++steps) {
    information = std::max(information, all.at(ruler.lowest() + steps * 0.5 / skew).variance);
  }
  const double step = std::min(0.9 / std::sqrt(information + 1 / square(prior.sd)), 0.6 / skew);
  const double lower = far_end(all, prior, -prior.sd / 4),
               upper = far_end(all, prior, prior.sd / 4);
  if (!((upper - lower) / step * ruler.size() < kMostCells)) {
    refuse("EAP scoring of this bank needs a table of over ", kMostCells, " numbers. Use the ",
           "estimator \"wle\", or a bank of fewer items.");
  }
  const std::size_t count = round_up(std::ceil((upper - lower) / step) + 1, kWidestVector);
  for (std::size_t node = 0; node < count; ++node) {
    nodes_.push_back(lower - centre_ + node * (upper - lower) / (count - 1));
    prior_.push_back(-square(nodes_.back() / prior.sd) / 2);
  }
  normalisers_.resize(ruler.size() * count);
  parallel_blocks(ruler.size(), 256, [&](std::size_t item, std::size_t last) {
    for (double probabilities[kMaxCategories]; item < last; ++item) {
      for (std::size_t node = 0; node < count; ++node) {
        normalisers_[item * count + node] =
            score_probabilities(ruler.thresholds(item), centre_ + nodes_[node], probabilities);
      }
    }
  });
  weigh(ruler.items(), false, complete_);
}

void Posterior::weigh(std::span<const std::int32_t> items, bool all_but,
                      AlignedVector<double>& weights) const {
  weights.resize(nodes_.size());
  sum_rows(normalisers_.data(), nodes_.size(), items, (all_but ? complete_ : prior_).data(),
           all_but ? 1 : -1, weights.data());
}

Measure Posterior::moments(const AlignedVector<double>& weights, int raw) const {
  const Moments own = node_moments(nodes_.data(), weights.data(), nodes_.size(), raw);
  return {centre_ + own.mean, own.variance};
}

// Fisher scoring, with the information that normal likelihoods of the same reliability would have.
Normal fit_persons(const Ruler& ruler, const Answers& answers) {
  Indices rows;
  for (std::size_t row = 0; row < answers.persons(); ++row) {
    if (!items_of(answers, row).empty()) rows.push_back(row);
  }
  const Patterns patterns(answers, rows);
  Normal normal{(ruler.lowest() + ruler.highest()) / 2, 1};
  for (int iteration = 0; iteration < 200 && !rows.empty(); ++iteration) {
    const Posterior posterior(ruler, normal);
    const double variance = square(normal.sd);
    using Sums = std::array<double, 4>;
    Sums total{};
    for (const Sums& part :
         parallel_parts(patterns.list().size(), 1024, 64, [&](std::size_t k, std::size_t last) {
           Sums sums{};
           for (AlignedVector<double> weights; k < last; ++k) {
             posterior.weigh(patterns.list()[k].items, false, weights);
             for (const auto [raw, count] : patterns.list()[k].scores) {
               const Measure own = posterior.moments(weights, raw);
               const double deviation = own.location - normal.mean;
               const double reliability = std::max(1 - own.variance / variance, 1e-9);
               sums[0] += count * deviation;
               sums[1] += count * reliability;
               sums[2] += count * (square(deviation) + own.variance - variance);
               sums[3] += count * square(reliability);
             }
           }
           return sums;
         })) {
      for (std::size_t k = 0; k < total.size(); ++k) total[k] += part[k];
    }
    // Damping ends the rare oscillation, as when nearly every score is extreme.
    const double damping = iteration < 30 ? 1 : 0.3;
    const double shift = std::clamp(damping * total[0] / total[1], -2.0, 2.0);
    const double next =
        variance + damping * (total[2] - square(total[0]) * total[3] / square(total[1])) / total[3];
    const double sd =
        std::clamp(std::sqrt(std::clamp(next, variance / 4, variance * 4)), kLeastSd, kMostSd);
    const bool settled = std::abs(shift) + std::abs(sd - normal.sd) < 1e-9;
    normal = {std::clamp(normal.mean + shift, ruler.lowest() - 20, ruler.highest() + 20), sd};
    if (settled) break;
  }
  return normal;
}

}  // namespace ogive::rasch_cj
