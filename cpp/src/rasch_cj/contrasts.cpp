#include "rasch_cj/contrasts.hpp"

#include "numeric/constants.hpp"
#include "numeric/normal.hpp"

namespace ogive::rasch_cj {

void centre(std::span<double> values, const Components& groups,
            std::span<const std::uint8_t> counts) {
  Numbers sums(groups.count), sizes(groups.count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!counts.empty() && !counts[i]) continue;
    sums[groups.of_node[i]] += values[i];
    ++sizes[groups.of_node[i]];
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (counts.empty() || counts[i])
      values[i] -= sums[groups.of_node[i]] / sizes[groups.of_node[i]];
  }
}

// ΣJᵀ has the scale rows Σ_φ Z, where row k of Z is the total slope of η in scale k.
void add_scale_variance(const Estimate& joint, const Structure& structure, const Matrix& slopes,
                        const SeparateSlope& separate, Numbers& variances) {
  const std::size_t scales = slopes.rows;
  if (scales == 0) return;
  Matrix cross(scales, variances.size()), spread(scales, scales);
  for (std::size_t h = 0; h < structure.terms.size(); ++h) {
    const Term& term = structure.terms[h];
    const Matrix& drift = joint.curvature.drift;
    std::vector<Numbers> moves;
    for (std::size_t k = 0; k < scales; ++k) {
      Numbers step(scales);
      step[k] = 1;
      moves.push_back(joint.point.natural_change(term, {drift.row(k), drift.columns}, step));
    }
    for (std::size_t k = 0; k < scales; ++k) {
      Numbers score = joint.curvature.frames[h]->times(moves[k]);
      for (std::size_t j = 0; j < scales; ++j) spread(k, j) += dot(score, moves[j]);
      const Numbers moved = separate(h, std::move(score));
      for (std::size_t i = 0; i < moved.size(); ++i) cross(k, i) += moved[i];
    }
  }
  const Matrix weights = product(joint.scale_covariance, slopes);
  const Matrix spread_weights = product(spread, weights);
  for (std::size_t k = 0; k < scales; ++k) {
    for (std::size_t i = 0; i < variances.size(); ++i) {
      variances[i] += weights(k, i) * (2 * cross(k, i) + spread_weights(k, i));
    }
  }
}

double two_sided_p(double z) { return 2 * normal_cdf(-std::abs(z)); }

Numbers holm(std::span<const double> p) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < p.size(); ++i) {
    if (!std::isnan(p[i])) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return p[i]; });
  Numbers adjusted(p.size(), kNaN);
  double largest = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    largest = std::max(largest, (p.size() - place) * p[order[place]]);
    adjusted[order[place]] = std::min(1.0, largest);
  }
  return adjusted;
}

void ContrastColumns::add_family(const Numbers& reference, const Numbers& judgements,
                                 const Numbers& variances, const Flags& is_tested) {
  for (std::size_t i = 0; i < reference.size(); ++i) {
    reference_.push_back(reference[i]);
    judgements_.push_back(judgements[i]);
    differences_.push_back(judgements[i] - reference[i]);
    errors_.push_back(std::sqrt(std::max(variances[i], 0.0)));
    // Two objects and a free unit agree by construction, which leaves only rounding error.
    z_.push_back(is_tested[i] && errors_.back() > 1e-6 ? differences_.back() / errors_.back()
                                                       : kNaN);
    p_.push_back(two_sided_p(z_.back()));
  }
  const Numbers adjusted = holm(std::span(p_).last(reference.size()));
  adjusted_.insert(adjusted_.end(), adjusted.begin(), adjusted.end());
}

void ContrastColumns::append_to(Table& table) const {
  table.add("reference", reference_).add("judgements", judgements_).add("difference", differences_);
  table.add("se", errors_).add("z", z_).add("p", p_).add("p_adj", adjusted_);
}

}  // namespace ogive::rasch_cj
