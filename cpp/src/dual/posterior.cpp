// The dual posterior as a density, for plausible values.

#include <algorithm>
#include <map>

#include "dual/kernels/likelihood.hpp"
#include "dual/model.hpp"

namespace ogive::dual {
namespace {

/// A discrete prior as a density: each node's weight over the width that it stands for.
Nodes trait_density(const Scoring& scoring) {
  std::map<double, double> weights;
  for (std::size_t k = 0; k < scoring.trait_nodes.size(); ++k) {
    weights[scoring.trait_nodes[k]] += scoring.trait_weights[k];
  }
  Nodes nodes;
  for (const auto& [node, weight] : weights) nodes.add(node, std::log(weight));
  for (std::size_t k = 0; nodes.size() > 1 && k < nodes.size(); ++k) {
    nodes.log_weights[k] -=
        std::log(nodes.values[std::min(k + 1, nodes.size() - 1)] - nodes.values[k - (k > 0)]);
  }
  return nodes;
}

/// Linear between the nodes.
double log_trait_prior(const Nodes& density, double trait) {
  if (density.size() < 2) return -square(trait) / 2;
  const auto& nodes = density.values;
  const std::size_t k = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, trait) - nodes.begin();
  const double share = (trait - nodes[k - 1]) / (nodes[k] - nodes[k - 1]);
  return std::log((1 - share) * std::exp(density.log_weights[k - 1]) +
                  share * std::exp(density.log_weights[k]));
}

/// One person in every row, so that each row can take its own point.
AnswerBlock repeated(const PersonAnswers& answers) {
  static_assert(Points::kMost % AnswerBlock::kPadding == 0);
  AnswerBlock block{.stride = Points::kMost, .items = answers.items};
  block.category_data.resize(answers.categories.size() * block.stride);
  block.value_data.resize(answers.values.size() * block.stride);
  for (std::size_t k = 0; k < answers.items.size(); ++k) {
    std::fill_n(&block.category_data[k * block.stride], block.stride, answers.categories[k]);
    if (answers.values.empty()) continue;
    std::fill_n(&block.value_data[k * block.stride], block.stride, answers.values[k]);
  }
  return block;
}

}  // namespace

// A fixed grid cuts the priors off at its ends, for these draws as for the scores.
PriorBreaks DualModel::prior_breaks(const ScoreOptions&) const {
  const Scoring& scoring = parameters_.scoring;
  PriorBreaks breaks{.pdd = {0, scoring.pdd_max.value_or(kInfinity)}};
  if (scoring.constant_pdd) {
    breaks.pdd = {parameters_.mean_pdd, parameters_.mean_pdd};
  } else if (scoring.quadrature > 0) {
    breaks.pdd = {kLowestVariance, scoring.pdd_max.value_or(kHighestVariance)};
  }
  if (!scoring.trait_nodes.empty()) {
    breaks.location = trait_density(scoring).values;
  } else if (scoring.quadrature > 0) {
    breaks.location = {-kTraitLimit, kTraitLimit};
  }
  return breaks;
}

LogPosterior DualModel::log_posterior(const PersonAnswers& answers, const ScoreOptions&) const {
  const Nodes& density = trait_density_.get([&] { return trait_density(parameters_.scoring); });
  return [this, &density, block = repeated(answers)](Points& points) mutable {
    const double scale = parameters_.prior_scale(), df = parameters_.scoring.prior_df;
    for (std::size_t k = 0; k < points.count; ++k) {
      points.log_density[k] = log_trait_prior(density, points.location[k]) +
                              log_prior(std::log(points.pdd[k] / scale), df);
    }
    block.rows = points.count;
    add_log_likelihood(parameters_, block, points.location, points.pdd, points.log_density);
  };
}

}  // namespace ogive::dual
