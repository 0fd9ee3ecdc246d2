#include "rasch_cj/pairing.hpp"

#include <numeric>
#include <utility>

#include "numeric/constants.hpp"
#include "numeric/linear_algebra.hpp"

namespace ogive::rasch_cj {
namespace {

/// Of each object's score in judgement k.
double variance_in(const Orders& orders, std::size_t k) {
  if (orders.are_pairs) return orders.count(k) / 4;
  const std::size_t choices = orders.choices(k), size = orders[k].size();
  return orders.count(k) * (choices - exposure_after(choices, size)) / size;
}

/// The information that judgement k holds on each of its pairs.
double weight_in(const Orders& orders, std::size_t k) {
  return variance_in(orders, k) / std::max<std::size_t>(orders[k].size() - 1, 1);
}

}  // namespace

Pairing::Pairing(std::vector<const Orders*> tables, std::size_t objects)
    : tables_(std::move(tables)), scores_(objects), variances_(objects) {
  for (const Orders* orders : tables_) {
    for (std::size_t k = 0; k < orders->size(); ++k) {
      const auto list = (*orders)[k];
      const double variance = variance_in(*orders, k);
      double exposure = 0;
      for (std::size_t place = 0, choices = orders->choices(k); place < list.size(); ++place) {
        if (place < choices) exposure += 1.0 / (list.size() - place);
        scores_[list[place]] += orders->count(k) * ((place < choices) - exposure);
        variances_[list[place]] += variance;
      }
    }
  }
}

Numbers Pairing::gaps(const Numbers& values) const {
  Numbers sums(values.size());
  for (const Orders* orders : tables_) {
    for (std::size_t k = 0; k < orders->size(); ++k) {
      const auto list = (*orders)[k];
      const double size = list.size(), weight = weight_in(*orders, k);
      double total = 0;
      for (const std::int32_t object : list) total += values[object];
      for (const std::int32_t object : list)
        sums[object] += weight * (size * values[object] - total);
    }
  }
  return sums;
}

double Pairing::standard_score(std::size_t object) const {
  return variances_[object] > 0 ? scores_[object] / std::sqrt(variances_[object]) : 0;
}

double Pairing::agreement(const Numbers& values) const {
  const double variance = dot(values, gaps(values));
  return variance > 1e-9 ? dot(scores_, values) / std::sqrt(variance) : 0;
}

double Pairing::typical_judgements() const {
  Numbers judged = variances_;
  std::erase(judged, 0.0);
  const auto middle = judged.begin() + judged.size() / 2;
  std::ranges::nth_element(judged, middle);
  return judged.empty() ? 0 : 4 * *middle;
}

double Pairing::likeness(Numbers values) const {
  const double centre = dot(variances_, values) / std::reduce(variances_.begin(), variances_.end());
  double spread = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    spread += variances_[i] * square(values[i] -= centre);
  return spread > 1e-9 ? 1 - dot(values, gaps(values)) / spread : 0;
}

// The likeness is Σ w_ij x_i x_j over Σ w_ij x_i², where w_ij sums the weights of all the
// judgements that hold both. So a pair that is judged again adds nothing to its precision.
double Pairing::chance_likeness() const {
  std::vector<std::vector<std::pair<const Orders*, std::size_t>>> judgements(scores_.size());
  for (const Orders* orders : tables_) {
    for (std::size_t k = 0; k < orders->size(); ++k) {
      for (const std::int32_t object : (*orders)[k]) judgements[object].emplace_back(orders, k);
    }
  }
  double squares = 0;
  Numbers weights(scores_.size());
  for (std::size_t i = 0; i < judgements.size(); ++i) {
    for (const auto& [orders, k] : judgements[i]) {
      const double weight = weight_in(*orders, k);
      for (const std::int32_t other : (*orders)[k]) weights[other] += weight;
    }
    weights[i] = 0;
    for (const auto& [orders, k] : judgements[i]) {
      for (const std::int32_t other : (*orders)[k])
        squares += square(std::exchange(weights[other], 0));
    }
  }
  return std::sqrt(2 * squares) / std::reduce(variances_.begin(), variances_.end());
}

bool Pairing::is_notable(double likeness) const {
  return likeness > 0.05 && likeness > 3.5 * chance_likeness();
}

bool Pairing::is_adaptive() const {
  Numbers shares = scores_;
  for (std::size_t i = 0; i < shares.size(); ++i)
    shares[i] /= variances_[i] > 0 ? variances_[i] : 1;
  return is_notable(likeness(std::move(shares)));
}

Numbers Pairing::opponents_mean(Numbers values) const {
  const Numbers own = gaps(values);
  for (std::size_t i = 0; i < own.size(); ++i)
    values[i] -= variances_[i] > 0 ? own[i] / variances_[i] : 0;
  return values;
}

}  // namespace ogive::rasch_cj
