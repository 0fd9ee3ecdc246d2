#pragma once

#include "dual/block_scores.hpp"

namespace ogive::dual {

/// Per person, twice the gain in log-likelihood from the constant-variance scores to the free ones.
/// EAPs do not maximise the likelihood, so it can be negative.
std::vector<double> signed_statistics(const DualModel& model, const AnswerBlock& block,
                                      const BlockScores& free, const BlockScores& constant);

}  // namespace ogive::dual
