#pragma once

#include "dual/grid.hpp"

namespace ogive::dual {

/// Fewer variances, with weights, that give the sums over the equally spaced and equally weighted
/// `all` to 1e-8, for the posterior of anyone with at most `answers` answers. The two ends stay as
/// they are, because their shares flag a pile-up.
Nodes condense(const Nodes& all, double prior_df, double prior_scale, std::size_t answers);

}  // namespace ogive::dual
