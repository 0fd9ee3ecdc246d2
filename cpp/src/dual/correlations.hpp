#pragma once

#include "dual/sample.hpp"

namespace ogive::dual {

/// Each from the pair's complete rows, with that pair's own means and SDs.
Matrix pearson_matrix(const Sample& sample, std::vector<Note>& notes);

/// Each maximises the likelihood of the pair's cross-table, with the items' thresholds held fixed.
Matrix polychoric_matrix(const Sample& sample, std::vector<Note>& notes);

}  // namespace ogive::dual
