#pragma once

#include "dual/loadings.hpp"
#include "dual/sample.hpp"

namespace ogive::dual {

/// The one-factor model of a sample.
struct Factor {
  Matrix correlations;
  Loadings loadings;
  Parameters parameters;
};

Factor fit_factor(const Sample& sample, const Options& options, std::vector<Note>& notes);

/// Sets the trait prior to the weights, on fixed nodes, that make the responses most likely.
void estimate_trait_prior(const Responses& responses, Parameters& parameters);

}  // namespace ogive::dual
