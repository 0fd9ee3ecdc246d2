#pragma once

#include <span>

#include "dual/sample.hpp"

namespace ogive::dual {

Statistics indices_of(const Sample& sample, const Matrix& correlations,
                      std::span<const double> loadings, double most_operations);

/// The options that read responses as the calibration did, without its checks for stray values.
Options settled_options(const Calibration& calibration, Options options = {});

}  // namespace ogive::dual
