// Item mode's person standard errors, allowing for error in the thresholds and the tests' units.
//
// A test with unit u places a person at θ = ê(uψ)/u. Errors δψ and δ log u move that by
// Σ w_k (δψ_k + (ψ_k − θ) δ log u), where w_k ∝ Cov(score, score ≥ k) for the item of threshold k.
// The change in Warm's correction is left out: a fifth of the added variance with 8 items, and a
// thirtieth with 24.

#include "numeric/propagation.hpp"
#include "rasch_cj/item_fit.hpp"
#include "rasch_cj/partial_credit.hpp"

namespace ogive::rasch_cj {
namespace {

/// The thresholds that score one test, column after column.
struct TestThresholds {
  Indices sources;             ///< their places among the locations
  Numbers own;                 ///< in the test's own logits
  std::vector<Range> columns;  ///< each column's place among these; none if it is not scored
  std::size_t scored = 0;      ///< columns

  TestThresholds(const ItemDesign& design, std::size_t test, const Numbers& locations,
                 double unit) {
    for (const Object member : design.frames[test].members) {
      const bool is_scored =
          design.tests[test].maxima[columns.size()] > 0 && !design.extreme[member.name];
      const auto [first, count] = is_scored ? design.thresholds[member.name] : Range{0, 0};
      columns.push_back({static_cast<std::int32_t>(own.size()), count});
      scored += is_scored;
      for (std::int32_t k = first; k < first + count; ++k) {
        sources.push_back(k);
        own.push_back(unit * locations[k]);
      }
    }
  }

  void weights(double e, double* out) const {
    Numbers probabilities;
    for (const auto [first, count] : columns) {
      probabilities.resize(count + 1);
      score_probabilities(std::span(own).subspan(first, count), e, probabilities.data());
      double mean = 0, tail = 0;
      for (std::int32_t x = 1; x <= count; ++x) mean += x * probabilities[x];
      for (std::int32_t x = count; x > 0; --x) {
        tail += probabilities[x] * (x - mean);
        out[first + x - 1] = std::max(tail, 0.0);
      }
    }
  }

  void exposures(std::span<const std::int32_t> answered, std::vector<Exposure>& met) const {
    if (answered.size() == scored) return;
    for (const std::int32_t column : answered) {
      for (std::int32_t k = 0; k < columns[column].count; ++k)
        met.emplace_back(columns[column].first + k);
    }
  }
};

}  // namespace

Numbers ItemFit::total_errors() const {
  const Numbers &location = measures().numbers("location"), &se = measures().numbers("se");
  if (!joint_.converged || design_.tests.empty()) return se;
  const Matrix all = covariance("thresholds");
  const Numbers& psi = joint_.point.locations;
  Numbers added;
  for (std::size_t t = 0; t < design_.tests.size(); ++t) {
    const TestThresholds test(design_, t, psi, unit(t));
    const Answers& answers = design_.tests[t].answers;
    const std::span<const double> theta(&location[added.size()], answers.persons());
    Numbers own_logits(theta.begin(), theta.end());
    for (double& e : own_logits) e *= unit(t);
    const Sensitivity sensitivity{[&](double e, double* out) { test.weights(e, out); },
                                  [&](std::size_t row, std::vector<Exposure>& met) {
                                    test.exposures(items_of(answers, row), met);
                                  }};

    const int log_unit = structure_.terms[t].log_unit;
    const double unit_variance = log_unit < 0 ? 0 : square(joint_.scale_se(log_unit));
    Numbers with_unit(psi.size());
    if (log_unit >= 0) {
      const Matrix crossed = product(joint_.scale_covariance, joint_.curvature.drift);
      with_unit.assign(crossed.row(log_unit), crossed.row(log_unit) + psi.size());
      const double origin = origin_weights_.empty() ? 0 : dot(origin_weights_, with_unit);
      for (double& value : with_unit) value -= origin;
    }
    const auto variances_at = [&](double point) {
      Matrix part(test.sources.size(), test.sources.size());
      for (double* entry = part.values.data(); const std::int32_t j : test.sources) {
        for (const std::int32_t k : test.sources) {
          const double a = psi[j] - point, b = psi[k] - point;
          *entry++ = all(j, k) + a * with_unit[k] + b * with_unit[j] + a * b * unit_variance;
        }
      }
      return propagated_variances(own_logits, part, sensitivity);
    };
    // Given the weights, the variance is a quadratic in θ whose leading term is known.
    const Numbers at_zero = variances_at(0), at_one = log_unit < 0 ? at_zero : variances_at(1);
    for (std::size_t i = 0; i < theta.size(); ++i) {
      added.push_back(at_zero[i] +
                      theta[i] * (at_one[i] - at_zero[i] + (theta[i] - 1) * unit_variance));
    }
  }
  return ogive::total_errors(se, std::move(added));
}

}  // namespace ogive::rasch_cj
