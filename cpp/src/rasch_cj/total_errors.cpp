// Item mode's person standard errors, allowing for error in the thresholds and the tests' units.
//
// A test with unit u places a person at θ = ê(uψ)/u. Errors δψ and δ log u move that by
// Σ w_k (δψ_k + (ψ_k − θ) δ log u). Warm's ê solves raw − E + M/2V = 0, so w_k is in proportion to
// that expression's slope in threshold k: E_k − M_k/2V + V_k M/2V², where E_k, V_k and M_k are
// minus the slopes of the raw score's mean, variance and third cumulant.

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
  Numbers odds;                ///< exp(−own)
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
        odds.push_back(std::exp(-own.back()));
      }
    }
  }

  /// The weights of a person at e, in any unit.
  void weigh(std::span<const std::int32_t> answered, double e, std::vector<Exposure>& met) const {
    struct Slopes {
      double mean = 0, variance = 0, third = 0;
    };
    thread_local std::vector<Slopes> slopes;
    slopes.clear();
    Slopes total;
    const double ability = std::exp(e);
    for (const std::int32_t column : answered) {
      const auto [first, count] = columns[column];
      double p[kMaxCategories], sum = p[0] = 1, mean = 0, variance = 0, third = 0;
      for (std::int32_t k = 0; k < count; ++k) sum += p[k + 1] = p[k] * ability * odds[first + k];
      if (!(sum < 1e100) || !(p[count] > 1e-100)) {
        score_probabilities(std::span(own).subspan(first, count), e, p);
        sum = 1;
      }
      for (std::int32_t x = 0; x <= count; ++x) mean += x * (p[x] /= sum);
      for (std::int32_t x = 0; x <= count; ++x) {
        variance += p[x] * square(x - mean);
        third += p[x] * square(x - mean) * (x - mean);
      }
      Slopes tail;
      for (std::int32_t x = count; x > 0; --x) {
        const double d = x - mean;
        tail = {tail.mean + p[x] * d, tail.variance + p[x] * (d * d - variance),
                tail.third + p[x] * (d * (d * d - 3 * variance) - third)};
        slopes.push_back(tail);
        met.emplace_back(first + x - 1);
        total.third += tail.third;
      }
      total.mean += variance;
      total.variance += third;
    }
    // Over all thresholds the slopes add up to V, M and the fourth cumulant.
    const double half = 1 / (2 * total.mean), skew = total.variance * half / total.mean;
    // Where two of Warm's roots merge, the weights sum to 0 and the first order means nothing.
    const double lift =
        std::max(0.0, 2 * half * (total.third * half - total.variance * skew) - 0.75);
    for (std::size_t k = 0; k < met.size(); ++k) {
      met[k].times =
          (1 + lift) * slopes[k].mean - half * slopes[k].third + skew * slopes[k].variance;
    }
  }
};

/// Rows with a measure, of which those that answered everything share one case per raw score.
struct Cases {
  Indices rows, of_row;

  Cases(const Answers& answers, std::span<const double> locations, const TestThresholds& test)
      : of_row(locations.size(), -1) {
    Indices of_raw(test.own.size() + 1, -1);
    for (std::size_t row = 0; row < locations.size(); ++row) {
      if (!std::isfinite(locations[row])) continue;
      const bool is_complete = items_of(answers, row).size() == test.scored;
      std::int32_t& own = is_complete ? of_raw[raw_score(answers, row)] : of_row[row];
      if (own < 0) {
        own = rows.size();
        rows.push_back(row);
      }
      of_row[row] = own;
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
    const Cases cases(answers, theta, test);
    // The weights depend on the items answered, so they are all given as exposures.
    const Sensitivity sensitivity{
        [&](double, double* out) { std::fill_n(out, test.own.size(), 1.0); },
        [&](std::size_t k, std::vector<Exposure>& met) {
          test.weigh(items_of(answers, cases.rows[k]), unit(t) * theta[cases.rows[k]], met);
        }};

    const int log_unit = structure_.terms[t].log_unit;
    const double unit_variance = log_unit < 0 ? 0 : square(joint_.scale_se(log_unit));
    Numbers with_unit(psi.size());
    if (log_unit >= 0) {
      const Matrix crossed = product(joint_.scale_covariance, joint_.curvature.drift);
      with_unit.assign(crossed.row(log_unit), crossed.row(log_unit) + psi.size());
      const double origin = origin_of(with_unit.data());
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
      return propagated_variances(Numbers(cases.rows.size()), part, sensitivity);
    };
    // Given the weights, the variance is a quadratic in θ whose leading term is known.
    const Numbers at_zero = variances_at(0), at_one = log_unit < 0 ? at_zero : variances_at(1);
    for (std::size_t i = 0; i < theta.size(); ++i) {
      const std::int32_t k = cases.of_row[i];
      added.push_back(k < 0 ? kNaN
                            : at_zero[k] + theta[i] * (at_one[k] - at_zero[k] +
                                                       (theta[i] - 1) * unit_variance));
    }
  }
  return ogive::total_errors(se, std::move(added));
}

}  // namespace ogive::rasch_cj
