#pragma once

#include <span>

#include "numeric/dispatch.hpp"
#include "numeric/graph.hpp"

namespace ogive::rasch_cj {

/// The Bradley-Terry log-likelihood of arrows from winner to loser. Writes each arrow's residual,
/// count · P(upset), and its information, count · P(upset) · (1 − P(upset)).
OGIVE_KERNEL(double, weigh_pairs,
             (std::span<const Arrow> pairs, const double* counts, const double* eta,
              double* residuals, double* weights));

}  // namespace ogive::rasch_cj
