#include "dual/grid.hpp"

#include <algorithm>
#include <cmath>

#include "dual/condense.hpp"
#include "numeric/gauss.hpp"

namespace ogive::dual {
namespace {

Nodes equally_spaced_variances(const Parameters& parameters, std::size_t answers) {
  const Scoring& scoring = parameters.scoring;
  const double df = scoring.prior_df, scale = parameters.prior_scale();
  const double step =
      (scoring.pdd_max.value_or(kHighestVariance) - kLowestVariance) / (scoring.quadrature - 1);
  Nodes all;
  for (int k = 0; k < scoring.quadrature; ++k) all.add(kLowestVariance + k * step, 0);
  Nodes nodes = condense(all, df, scale, answers);
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const double v = nodes.values[k];
    nodes.log_weights[k] += log_prior(std::log(v / scale), df) - std::log(v);
  }
  return nodes;
}

/// Nodes in log v, about one posterior SD apart. With n answers that SD is at least √(2/(n + df)).
Nodes fitted_variances(const Parameters& parameters, std::size_t answers) {
  const double df = parameters.scoring.prior_df;
  const double scale = parameters.prior_scale();
  const double step = (parameters.is_continuous() ? 0.6 : 1.2) * std::sqrt(2 / (answers + df + 10));
  const double lowest = -std::log(2 * (answers + df) + 40);
  Nodes nodes;
  if (const auto cap = parameters.scoring.pdd_max) {
    const double top = std::log(*cap / scale);
    const double bottom = std::min(lowest, top - 2);
    const QuadratureRule rule =
        gauss_legendre(std::ceil(1.6 * (top - bottom) / step) + 16, bottom, top);
    for (std::size_t k = 0; k < rule.nodes.size(); ++k) {
      nodes.add(scale * std::exp(rule.nodes[k]),
                std::log(rule.weights[k]) + log_prior(rule.nodes[k], df));
    }
    return nodes;
  }
  // The second moment's tail may fall as slowly as v^(2 − df/2), so the nodes spread out doubly
  // exponentially beyond the knee: u = x + exp(x − knee). It stops before v² overflows.
  const double knee = parameters.is_continuous() ? 8 : 4;
  const double highest = knee + std::log(std::min(4 + 26 / (df - 4), 280.0));
  for (int k = 0; lowest + k * step <= highest; ++k) {
    const double x = lowest + k * step;
    const double stretch = std::exp(x - knee);
    nodes.add(scale * std::exp(x + stretch), std::log1p(stretch) + log_prior(x + stretch, df));
  }
  return nodes;
}

Nodes shared_traits(const Scoring& scoring) {
  Nodes nodes;
  for (std::size_t k = 0; k < scoring.trait_nodes.size(); ++k) {
    nodes.add(scoring.trait_nodes[k], std::max(std::log(scoring.trait_weights[k]), kNoWeight));
  }
  for (int k = 0; scoring.trait_nodes.empty() && k < scoring.quadrature; ++k) {
    const double theta = kTraitLimit * (2.0 * k / (scoring.quadrature - 1) - 1);
    nodes.add(theta, -square(theta) / 2);
  }
  return nodes;
}

}  // namespace

Grid make_grid(const Parameters& parameters, std::size_t answers, bool constant_pdd) {
  const Scoring& scoring = parameters.scoring;
  Grid grid{.traits = shared_traits(scoring)};
  // More than an even share of the posterior on an end node is a pile-up.
  const double even_share = scoring.quadrature > 0 ? 1.0 / scoring.quadrature : kInfinity;
  if (scoring.trait_nodes.empty())
    grid.trait_edge_limit = scoring.quadrature > 0 ? even_share : 1e-7;
  if (constant_pdd) {
    grid.variances.add(parameters.mean_pdd, 0);
  } else if (scoring.quadrature > 0) {
    grid.variances = equally_spaced_variances(parameters, answers);
    grid.variance_edge_limit = even_share;
  } else {
    grid.variances = fitted_variances(parameters, answers);
    if (!scoring.pdd_max) grid.variance_edge_limit = 1e-7;
  }
  return grid;
}

void Posteriors::set(std::size_t person, const double* sums, const Grid& grid) const {
  const double share = 1 / sums[kMass];
  const auto spread = [&](Sum squares, double mean) {
    return std::sqrt(std::max(sums[squares] * share - square(mean), 0.0));
  };
  const bool constant = grid.variances.size() == 1;
  location[person] = sums[kTrait] * share;
  se[person] = spread(kTraitSquare, location[person]);
  pdd[person] = constant ? grid.variances.values[0] : sums[kVariance] * share;
  pdd_se[person] = constant ? 0 : spread(kVarianceSquare, pdd[person]);
  const double variance_edge = std::max(sums[kLowVarianceEdge], sums[kHighVarianceEdge]) * share;
  if (!(variance_edge <= grid.variance_edge_limit &&
        sums[kTraitEdge] * share <= grid.trait_edge_limit)) {
    status[person] = Status::edge;
  }
  if (trait_shares == nullptr) return;
  double* shares = trait_shares + person * grid.traits.size();
  for (std::size_t k = 0; k < grid.traits.size(); ++k) shares[k] *= share;
}

}  // namespace ogive::dual
