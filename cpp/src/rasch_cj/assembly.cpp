// The locations' block of the information: A = Σ u² MᵀIM, plus the prior's precision.

#include "numeric/constants.hpp"
#include "rasch_cj/joint.hpp"

namespace ogive::rasch_cj {
namespace {

/// A pivot below this share of its diagonal entry, or of 1, means that A is singular.
constexpr double kLeastPivot = 1e-10;

void add_term(Matrix& matrix, const Term& term, const Information& information, double factor) {
  const auto add = [&](std::size_t i, std::size_t j, double value) {
    const Range rows = term.sources[i], columns = term.sources[j];
    if (rows.count * columns.count == 1) {
      matrix(rows.first, columns.first) += factor * value;
      return;
    }
    const double share = factor * value / (rows.count * columns.count);
    for (std::int32_t row = rows.first; row < rows.first + rows.count; ++row) {
      for (std::int32_t k = 0; k < columns.count; ++k) matrix(row, columns.first + k) += share;
    }
  };
  for (std::size_t i = 0; i < information.dense.rows; ++i) {
    for (std::size_t j = 0; j < information.dense.rows; ++j) add(i, j, information.dense(i, j));
  }
  const Numbers diagonal = information.sparse_diagonal(term.sources.size());
  for (std::size_t i = 0; i < diagonal.size(); ++i) add(i, i, diagonal[i]);
  for (std::size_t k = 0; k < information.weights.size(); ++k) {
    const auto [a, b] = (*information.links)[k];
    add(a, b, -information.weights[k]);
    add(b, a, -information.weights[k]);
  }
}

Matrix dense_block(const Structure& structure, const Point& point,
                   std::span<const std::shared_ptr<const Information>> frames) {
  const std::size_t count = structure.fixed.size();
  Matrix matrix(count, count);
  for (std::size_t h = 0; h < frames.size(); ++h) {
    add_term(matrix, structure.terms[h], *frames[h], square(point.unit(structure.terms[h])));
  }
  for (std::size_t i = 0; i < structure.prior_precision.size(); ++i) {
    matrix(i, i) += structure.prior_precision[i];
  }
  for (const std::int32_t origin : structure.origins)
    matrix(origin, origin) += matrix(origin, origin) + 1;
  for (std::size_t i = 0; i < count; ++i) {
    if (!structure.fixed[i]) continue;
    for (std::size_t j = 0; j < count; ++j) matrix(i, j) = matrix(j, i) = i == j;
  }
  return matrix;
}

}  // namespace

void LocationSolver::solve(std::span<double> x) const {
  dense ? dense->solve(x) : void(std::ranges::fill(x, kNaN));
}

LocationSolver location_solver(const Structure& structure, const Point& point,
                               std::span<const std::shared_ptr<const Information>> frames) {
  LocationSolver solver;
  Numbers sizes(structure.fixed.size());
  for (const double ridge : {0.0, kLeastPivot / 10}) {
    Matrix matrix = dense_block(structure, point, frames);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      sizes[i] = 1 + matrix(i, i);
      matrix(i, i) += ridge * sizes[i];
    }
    solver.dense = Cholesky::factor(std::move(matrix));
    if (!solver.dense) continue;
    double least = ridge > 0 ? kInfinity : kLeastPivot;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (solver.dense->pivot(i) / sizes[i] >= least) continue;
      least = solver.dense->pivot(i) / sizes[i];
      solver.weakest = i;
    }
    return solver;
  }
  return {.weakest = 0};
}

}  // namespace ogive::rasch_cj
