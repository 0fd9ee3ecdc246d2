#include "dual/loadings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/linear_algebra.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive::dual {
namespace {

double clip(double loading) { return std::clamp(loading, -kLargestLoading, kLargestLoading); }

/// Updates each loading in turn, given the others, and returns the largest change.
double cycle(const Matrix& correlations, std::vector<double>& loadings) {
  double largest = 0;
  for (std::size_t j = 0; j < loadings.size(); ++j) {
    const double before = loadings[j];
    loadings[j] = 0;
    const double others = dot(loadings, loadings);
    loadings[j] =
        others > 0 ? clip(dot({correlations.row(j), loadings.size()}, loadings) / others) : 0;
    largest = std::max(largest, std::abs(loadings[j] - before));
  }
  return largest;
}

void equalise(const Matrix& correlations, std::vector<double>& loadings) {
  for (double& loading : loadings) loading = loading < 0 ? -1 : 1;
  const std::size_t n = loadings.size();
  double sum = 0;
  for (std::size_t j = 0; j < n; ++j)
    sum += loadings[j] * dot({correlations.row(j), n}, loadings) - 1;
  const double size = std::sqrt(std::max(sum / (n * (n - 1.0)), 0.0));
  for (double& loading : loadings) loading = clip(loading * size);
}

}  // namespace

Loadings least_squares_loadings(const Matrix& correlations, bool equal) {
  const std::size_t n = correlations.rows;
  const Spectrum components = spectrum(correlations, true);
  Loadings loadings{std::vector<double>(n), false, components.values.front()};
  std::vector<double>& values = loadings.values;
  for (std::size_t j = 0; j < n; ++j)
    values[j] = clip(std::sqrt(components.values.back()) * components.vectors(n - 1, j));
  // Short tests with weak correlations can creep for a long time, but their cycles are cheap.
  const std::size_t most_cycles = 2'000 + 200'000'000 / (n * n + 100);
  for (std::size_t k = 0; k < most_cycles && !loadings.converged; ++k) {
    check_interrupt();
    loadings.converged = cycle(correlations, values) < 1e-12;
  }
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  // Where the loadings cancel, rounding must not choose the direction.
  if (std::abs(total) > 1e-9 ? total < 0 : values.front() < 0) {
    for (double& value : values) value = -value;
  }
  if (equal) equalise(correlations, values);
  if (std::ranges::none_of(values, [](double value) { return std::abs(value) > 1e-3; })) {
    refuse("The items are uncorrelated, so they measure no common trait. Check the columns.");
  }
  return loadings;
}

}  // namespace ogive::dual
