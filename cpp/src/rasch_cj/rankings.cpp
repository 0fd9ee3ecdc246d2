#include "rasch_cj/rankings.hpp"

#include <cmath>
#include <utility>

#include "numeric/linear_algebra.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr std::size_t kMaxLinks = 100'000'000;

std::size_t pairs_among(std::size_t count) { return count * (count - 1) / 2; }

}  // namespace

Stages::Stages(const Orders& orders, std::span<const double> eta) : orders_(orders), eta_(eta) {
  if (eta.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(eta);
  if (!(highest - lowest < 200)) return;
  worth_.reserve(eta.size());
  for (const double value : eta) worth_.push_back(std::exp(orders.sign * (value - lowest)));
}

void Stages::weigh(std::size_t k) {
  const auto list = orders_[k];
  const std::size_t choices = orders_.choices(k);
  if (chosen.size() < list.size()) {
    chosen.resize(list.size());
    passed.resize(list.size());
  }
  chosen[list.size() - 1] = 1;
  passed[list.size() - 1] = 0;
  const double count = orders_.count(k);
  if (worth_.empty()) {
    loglik_ += count * weigh_in_logs(list, choices);
    return;
  }
  double later = worth_[list.back()], product = 1;
  for (std::size_t place = list.size() - 1; place-- > 0;) {
    const double own = worth_[list[place]], share = 1 / (own + later);
    chosen[place] = own * share;
    passed[place] = later * share;
    later += own;
    if (place < choices) product *= own * share;
    if (product < 1e-100) loglik_ += count * std::log(std::exchange(product, 1));
  }
  if (count != 1) loglik_ += count * std::log(std::exchange(product, 1));
  likelihood_ *= product;
  if (likelihood_ < 1e-200) loglik_ += std::log(std::exchange(likelihood_, 1));
}

double Stages::weigh_in_logs(std::span<const std::int32_t> list, std::size_t choices) {
  double later = orders_.sign * eta_[list.back()], value = 0;
  for (std::size_t place = list.size() - 1; place-- > 0;) {
    const double own = orders_.sign * eta_[list[place]];
    const double total = std::max(own, later) + std::log1p(std::exp(-std::abs(own - later)));
    chosen[place] = std::exp(own - total);
    passed[place] = std::exp(later - total);
    later = total;
    if (place < choices) value += own - total;
  }
  return value;
}

RankingFrame::RankingFrame(Orders orders, std::size_t objects)
    : orders_(std::move(orders)), objects_(objects) {
  std::size_t pairs = 0;
  for (std::size_t k = 0; k < orders_.size(); ++k) pairs += pairs_among(orders_[k].size());
  shares_links_ = pairs_among(objects) < pairs;
  if (std::min(pairs, pairs_among(objects)) > kMaxLinks) {
    refuse("The rankings join more than ", kMaxLinks, " pairs of objects. Use shorter rankings.");
  }
  std::vector<Arrow> links;
  links.reserve(std::min(pairs, pairs_among(objects)));
  for (std::int32_t b = 1; shares_links_ && b < static_cast<std::int32_t>(objects); ++b) {
    for (std::int32_t a = 0; a < b; ++a) links.push_back({a, b});
  }
  for (std::size_t k = 0; !shares_links_ && k < orders_.size(); ++k) {
    const auto list = orders_[k];
    for (std::size_t b = 1; b < list.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) links.push_back({list[a], list[b]});
    }
  }
  links_ = std::make_shared<const std::vector<Arrow>>(std::move(links));
}

std::size_t RankingFrame::link(std::span<const std::int32_t> list, std::size_t first, std::size_t a,
                               std::size_t b) const {
  if (!shares_links_) return first + pairs_among(b) + a;
  const std::int32_t one = list[a], other = list[b];
  const std::int32_t higher = one > other ? one : other;
  return pairs_among(higher) + (one + other - higher);
}

double RankingFrame::evaluate(std::span<const double> eta, std::span<double> gradient) {
  const Stages prepared(orders_, eta);
  const auto parts = parallel_parts(orders_.size(), 4096, 8, [&](std::size_t k, std::size_t last) {
    Stages stages = prepared;
    Numbers sums(objects_);
    for (; k < last; ++k) {
      const double count = orders_.count(k);
      stages.weigh(k);
      stages.for_each_residual(
          k, [&](std::int32_t object, double residual) { sums[object] += count * residual; });
    }
    return std::pair(stages.loglik(), std::move(sums));
  });
  std::ranges::fill(gradient, 0.0);
  double total = 0;
  for (const auto& [value, sums] : parts) {
    total += value;
    for (std::size_t i = 0; i < objects_; ++i) gradient[i] += sums[i];
  }
  return total;
}

// The sum over stages of p(1 − p), for p the object's chance at each.
Numbers RankingFrame::diagonal(std::span<const double> eta) {
  Stages stages(orders_, eta);
  Numbers sums(objects_);
  for (std::size_t k = 0; k < orders_.size(); ++k) {
    if (k % 1024 == 0) check_interrupt();
    stages.weigh(k);
    const auto list = orders_[k];
    double exposure = 0, squared = 0;
    for (std::size_t place = 0, choices = orders_.choices(k); place < list.size(); ++place) {
      const double chosen = stages.chosen[place], passed = stages.passed[place];
      exposure += place < choices;
      squared += place < choices;
      sums[list[place]] += orders_.count(k) * chosen * (exposure - chosen * squared);
      exposure *= passed;
      squared *= square(passed);
    }
  }
  return sums;
}

std::size_t RankingFrame::linked_places(std::size_t k) const {
  const std::size_t size = orders_[k].size(), passed_over = size - orders_.choices(k);
  return shares_links_ && passed_over > 8 + objects_ / 4 ? orders_.choices(k) : size;
}

// The weight of places a < b is the sum, over stages up to a, of the product of their chances.
// Among the objects passed over, as most are on a ballot, the weights are an outer product.
Information RankingFrame::information(std::span<const double> eta) {
  constexpr std::size_t kBatch = 512;
  Stages stages(orders_, eta);
  Numbers weights(links_->size());
  Matrix tails(0, objects_);
  for (std::size_t k = 0, first = 0; k < orders_.size(); ++k) {
    if (k % 1024 == 0) check_interrupt();
    stages.weigh(k);
    const auto list = orders_[k];
    const std::size_t linked = linked_places(k);
    double exposure = 0;
    for (std::size_t a = 0; a < linked; ++a) {
      exposure += a < orders_.choices(k);
      double factor = orders_.count(k) * exposure * stages.chosen[a];
      for (std::size_t b = a + 1; b < list.size(); ++b) {
        factor *= stages.passed[b - 1];
        weights[link(list, first, a, b)] += factor * stages.chosen[b];
      }
      exposure *= square(stages.passed[a]);
    }
    first += pairs_among(list.size());
    if (linked < list.size()) {
      tails.values.resize(++tails.rows * objects_);
      double factor = std::sqrt(orders_.count(k) * exposure);
      for (std::size_t b = linked; b < list.size(); factor *= stages.passed[b++])
        tails(tails.rows - 1, list[b]) = factor * stages.chosen[b];
    }
    if (tails.rows == kBatch || (tails.rows > 0 && k + 1 == orders_.size())) {
      const Matrix products = gram(std::exchange(tails, Matrix(0, objects_)));
      for (std::size_t j = 0; j < weights.size(); ++j)
        weights[j] += products((*links_)[j].to, (*links_)[j].from);
    }
  }
  return {.links = links_, .weights = std::move(weights)};
}

// A stage with chances p adds T = Σ_{a<b} p_a p_b R_ab, whose slope in η_a is p_a (Σ_b p_b R_ab −
// 2T).
Numbers RankingFrame::weighted_slope(std::span<const double> eta, std::span<const double> spread) {
  Stages stages(orders_, eta);
  Numbers slope(objects_), chances, means;
  for (std::size_t k = 0, first = 0; k < orders_.size(); ++k) {
    if (k % 1024 == 0) check_interrupt();
    stages.weigh(k);
    const auto list = orders_[k];
    chances.assign(list.size(), 1);
    means.assign(list.size(), 0);
    for (std::size_t a = list.size() - 1; a-- > 0;) {
      chances[a] = stages.chosen[a];
      double twice_total = 0;
      for (std::size_t b = a + 1; b < list.size(); ++b) {
        const double own = spread[link(list, first, a, b)];
        chances[b] *= stages.passed[a];
        means[b] = stages.passed[a] * means[b] + chances[a] * own;
        means[a] += chances[b] * own;
        twice_total += chances[b] * means[b];
      }
      twice_total += chances[a] * means[a];
      for (std::size_t b = a; a < orders_.choices(k) && b < list.size(); ++b) {
        slope[list[b]] += orders_.sign * orders_.count(k) * chances[b] * (means[b] - twice_total);
      }
    }
    first += pairs_among(list.size());
  }
  return slope;
}

}  // namespace ogive::rasch_cj
