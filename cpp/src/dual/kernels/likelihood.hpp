#pragma once

// The model at one trait and variance per person. Arrays are padded to whole vectors.

#include <span>

#include "data/blocks.hpp"
#include "dual/parameters.hpp"
#include "numeric/dispatch.hpp"

namespace ogive::dual {

/// Adds the log-likelihood of each person's answers, up to a constant per answer.
OGIVE_KERNEL(void, add_log_likelihood,
             (const Parameters& parameters, const AnswerBlock& block, const double* trait,
              const double* pdd, double* sums));

/// Adds one item's Fisher information about the trait and the variance, except where `answers` is
/// kMissing.
OGIVE_KERNEL(void, add_information,
             (const Item& item, std::span<const Category> answers, const double* trait,
              const double* pdd, double* about_trait, double* about_pdd));

}  // namespace ogive::dual
