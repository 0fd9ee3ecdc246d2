#include <algorithm>
#include <cmath>

#include "dual/block_scores.hpp"
#include "dual/calibrate.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"

namespace ogive::dual {
namespace {

constexpr std::size_t kNodes = 41;
constexpr double kReach = 4;
// The weights keep growing spikier long after the likelihood has stopped gaining.
constexpr double kLeastGainPerPerson = 1e-6;
constexpr int kMostIterations = 500;

struct Posterior {
  std::vector<double> shares = std::vector<double>(kNodes);  ///< summed, before the prior weights
  double log_likelihood = 0;
  double persons = 0;
};

Posterior sum_posteriors(const Matrix& likelihoods, const std::vector<double>& weights,
                         std::size_t first, std::size_t last) {
  Posterior sum;
  for (std::size_t person = first; person < last; ++person) {
    const double marginal = dot({likelihoods.row(person), kNodes}, weights);
    if (!(marginal > 0)) continue;
    const double reciprocal = 1 / marginal;
    for (std::size_t k = 0; k < kNodes; ++k) sum.shares[k] += likelihoods(person, k) * reciprocal;
    sum.log_likelihood += std::log(marginal);
    ++sum.persons;
  }
  return sum;
}

}  // namespace

// EM from the normal: the weights become the persons' average posterior, again and again.
void estimate_trait_prior(const Responses& responses, Parameters& parameters) {
  auto& nodes = parameters.scoring.trait_nodes;
  auto& weights = parameters.scoring.trait_weights;
  nodes.resize(kNodes);
  for (std::size_t k = 0; k < kNodes; ++k) nodes[k] = kReach * (2.0 * k / (kNodes - 1) - 1);
  weights.assign(kNodes, 1);

  // Under equal weights, posterior shares are proportional to the likelihoods.
  const DualModel flat(responses.item_names(), parameters);
  Matrix likelihoods(responses.persons(), kNodes);
  for_each_block(responses, flat.reading(responses), [&](const AnswerBlock& block) {
    const BlockScores scores(flat, block, false, likelihoods.row(block.first));
  });

  for (std::size_t k = 0; k < kNodes; ++k)
    weights[k] = normal_density(nodes[k]) * (nodes[1] - nodes[0]);
  double previous = -kInfinity;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    check_interrupt();
    Posterior total;
    for (const Posterior& part :
         parallel_parts(likelihoods.rows, 4096, 64, [&](std::size_t first, std::size_t last) {
           return sum_posteriors(likelihoods, weights, first, last);
         })) {
      for (std::size_t k = 0; k < kNodes; ++k) total.shares[k] += part.shares[k];
      total.log_likelihood += part.log_likelihood;
      total.persons += part.persons;
    }
    for (std::size_t k = 0; k < kNodes; ++k) weights[k] *= total.shares[k] / total.persons;
    if (total.log_likelihood - previous < kLeastGainPerPerson * total.persons) break;
    previous = total.log_likelihood;
  }
}

}  // namespace ogive::dual
