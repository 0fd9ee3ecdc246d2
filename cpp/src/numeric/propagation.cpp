#include "numeric/propagation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/linear_algebra.hpp"
#include "numeric/parallel.hpp"

namespace ogive {
namespace {

constexpr double kFinestStep = 1.0 / 16;
constexpr double kMostNodes = 1024;
constexpr std::size_t kBlock = 256;

/// wᵀΣw for each row of `weights`.
std::vector<double> quadratic_forms(ConstView weights, const Matrix& covariance) {
  const std::size_t size = weights.columns;
  const bool independent = covariance.rows == 1;
  const Matrix images = independent ? Matrix() : product(weights, covariance);
  std::vector<double> forms(weights.rows);
  for (std::size_t i = 0; i < weights.rows; ++i) {
    const double* own = weights.data + i * weights.stride;
    if (!independent) forms[i] = dot({own, size}, {images.row(i), size});
    for (std::size_t k = 0; independent && k < size; ++k)
      forms[i] += square(own[k]) * covariance.values[k];
  }
  return forms;
}

/// The same for a few parameters, whose weights are in `times`.
double quadratic_form(std::span<const Exposure> met, const Matrix& covariance) {
  double form = 0;
  for (const auto [row, weight] : met) {
    if (covariance.rows == 1) {
      form += square(weight) * covariance.values[row];
      continue;
    }
    for (const auto [column, other] : met) form += weight * other * covariance(row, column);
  }
  return form;
}

/// Weights that sum to 1 at each of some equally spaced locations.
struct WeightTable {
  double step = kFinestStep, first = 0;
  Matrix weights;

  WeightTable(double lowest, double highest, std::size_t size, const Sensitivity& sensitivity) {
    while ((highest - lowest) / step > kMostNodes) step *= 2;
    first = std::floor(lowest / step);
    weights = Matrix(static_cast<std::size_t>(highest / step - first) + 2, size);
    parallel_blocks(weights.rows, divide_up(4096, size), [&](std::size_t node, std::size_t last) {
      for (; node < last; ++node) {
        double* own = weights.row(node);
        sensitivity.weights((first + node) * step, own);
        const double sum = std::accumulate(own, own + size, 0.0);
        for (std::size_t k = 0; sum > 0 && k < size; ++k) own[k] /= sum;
      }
    });
  }
};

}  // namespace

std::vector<double> propagated_variances(std::span<const double> locations,
                                         const Matrix& covariance, const Sensitivity& sensitivity) {
  std::vector<double> added(locations.size(), kNaN);
  double lowest = kInfinity, highest = -kInfinity;
  for (const double location : locations) {
    if (!std::isfinite(location)) continue;
    lowest = std::min(lowest, location);
    highest = std::max(highest, location);
  }
  const std::size_t size = covariance.columns;
  if (lowest > highest || size == 0) return added;
  const WeightTable table(lowest, highest, size, sensitivity);
  const std::vector<double> complete = quadratic_forms(table.weights, covariance);

  parallel_blocks(locations.size(), kBlock, [&](std::size_t person, std::size_t last) {
    std::vector<Exposure> met;
    // Persons who met many of the parameters share one matrix product.
    std::vector<std::size_t> queued;
    Matrix dense;
    for (; person < last; ++person) {
      if (!std::isfinite(locations[person])) continue;
      const double place = locations[person] / table.step - table.first;
      const auto node = static_cast<std::size_t>(place);
      const double share = place - static_cast<double>(node);
      met.clear();
      sensitivity.exposures(person, met);
      if (met.empty()) {
        added[person] = complete[node] + share * (complete[node + 1] - complete[node]);
        continue;
      }
      const double *below = table.weights.row(node), *above = table.weights.row(node + 1);
      double sum = 0;
      for (auto& [k, weight] : met) sum += weight *= below[k] + share * (above[k] - below[k]);
      const double scale = sum > 1e-300 ? 1 / sum : 0;
      for (Exposure& own : met) own.times *= scale;
      if (covariance.rows == 1 || 5 * met.size() < size) {
        added[person] = quadratic_form(met, covariance);
        continue;
      }
      if (queued.empty()) dense = Matrix(last - person, size);
      for (const auto [k, weight] : met) dense(queued.size(), k) = weight;
      queued.push_back(person);
    }
    if (queued.empty()) return;
    const std::vector<double> forms =
        quadratic_forms(ConstView(dense).block(0, 0, queued.size(), size), covariance);
    for (std::size_t k = 0; k < queued.size(); ++k) added[queued[k]] = forms[k];
  });
  return added;
}

std::vector<double> total_errors(std::span<const double> se, std::vector<double> added) {
  for (std::size_t i = 0; i < added.size(); ++i)
    added[i] = std::sqrt(square(se[i]) + std::max(added[i], 0.0));
  return added;
}

}  // namespace ogive
