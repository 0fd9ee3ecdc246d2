// Equal steps in v are far finer than a posterior needs at large v, so a Gaussian rule for the sum
// over them needs fewer nodes.
//
// An answer's probability is a mixture of normal densities of variance v + idd, which are sharpest
// at idd = 0. There, every posterior is a mixture of the probes v^(−power) exp(−S/2v), and a rule
// errs on it by no more than on the worst probe. The shortest rule that passes the probes is used.

#include "dual/condense.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/gauss.hpp"

namespace ogive::dual {
namespace {

constexpr double kTolerance = 1e-8;
constexpr double kProbeRatio = 1.1;  // between one S and the next

struct Probe {
  double power;
  double squares;  ///< S: the prior's scale and the person's squared residuals
  double log_sum = 0;
};

/// The logarithm of a probe's weighted sum over nodes.
class ProbeSums {
 public:
  explicit ProbeSums(const Nodes& nodes) : nodes_(nodes), terms_(nodes.size()) {
    for (const double v : nodes.values) log_values_.push_back(std::log(v));
  }

  double of(const Probe& probe) {
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      terms_[k] = nodes_.log_weights[k] - probe.power * log_values_[k] -
                  probe.squares / (2 * nodes_.values[k]);
    }
    const double peak = std::ranges::max(terms_);
    double sum = 0;
    for (const double term : terms_) sum += term > peak - 30 ? std::exp(term - peak) : 0;
    return peak + std::log(sum);
  }

 private:
  const Nodes& nodes_;
  std::vector<double> log_values_, terms_;
};

/// From the prior's second moment to all answers' mass, and up to an S that leaves only the top
/// node.
std::vector<Probe> make_probes(const Nodes& all, double df, double scale, std::size_t answers) {
  const double top = all.values.back(), step = all.values[1] - all.values[0];
  ProbeSums sums(all);
  std::vector<Probe> probes;
  for (const double power : {(df + answers) / 2 + 1, df / 2 - 1}) {
    for (double squares = std::max(scale, all.values[0]);; squares *= kProbeRatio) {
      probes.push_back({power, squares, sums.of({power, squares})});
      if (squares > 2 * top * (power + 20 * top / step)) break;
    }
  }
  return probes;
}

/// The rule is Gaussian in u = log v − ¼ log(top + step − v). Peaks are evenly wide in log v, and
/// the second term serves posteriors that climb steeply to the top.
Nodes gaussian_rule(const Nodes& all, std::size_t count) {
  const double beyond = all.values.back() + all.values[1] - all.values[0];
  const auto u_of = [&](double v) { return std::log(v) - std::log(beyond - v) / 4; };
  std::vector<double> inner(all.size() - 2);
  std::transform(all.values.begin() + 1, all.values.end() - 1, inner.begin(), u_of);
  const QuadratureRule rule = gauss_sum(count - 2, inner);

  Nodes nodes;
  nodes.add(all.values.front(), 0);
  for (std::size_t k = 0; k < rule.nodes.size(); ++k) {
    // Newton's method, from the grid's next node up.
    double v = all.values[1 + (std::ranges::lower_bound(inner, rule.nodes[k]) - inner.begin())];
    for (int iteration = 0; iteration < 7; ++iteration) {
      v -= (u_of(v) - rule.nodes[k]) / (1 / v + 0.25 / (beyond - v));
    }
    nodes.add(v, std::log(rule.weights[k]));
  }
  nodes.add(all.values.back(), 0);
  return nodes;
}

}  // namespace

Nodes condense(const Nodes& all, double prior_df, double prior_scale, std::size_t answers) {
  const std::vector<Probe> probes = make_probes(all, prior_df, prior_scale, answers);
  Nodes shortest = all;
  for (std::size_t too_few = 2; shortest.size() > too_few + 1;) {
    Nodes candidate = gaussian_rule(all, (too_few + shortest.size()) / 2);
    ProbeSums sums(candidate);
    if (std::ranges::all_of(probes, [&](const Probe& probe) {
          return std::abs(sums.of(probe) - probe.log_sum) < kTolerance;
        })) {
      shortest = std::move(candidate);
    } else {
      too_few = candidate.size();
    }
  }
  return shortest;
}

}  // namespace ogive::dual
