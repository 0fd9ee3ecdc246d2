// The locations' block of the information: A = Σ u² MᵀIM, plus the prior's precision.

#include <stdexcept>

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

Matrix dense_block(const Structure& structure, const Point& point, FrameInformation frames) {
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

void LocationSolver::solve(std::span<double> x, double tolerance) const {
  if (dense) return dense->solve(x);
  if (sparse) return sparse->solve(x, 1, tolerance);
  std::ranges::fill(x, kNaN);
}

double LocationSolver::least_variance(std::size_t location) const {
  return dense ? 1 / dense->pivot(location) : sparse ? square(sparse->scales()[location]) : kNaN;
}

const Cholesky& LocationSolver::factor() const {
  if (!dense) throw std::logic_error("the information has no dense factor");
  return *dense;
}

LocationSolver solver_for(const Structure& structure, const Point& point, FrameInformation frames,
                          bool is_dense, std::shared_ptr<const Adjacency>* adjacency) {
  const auto has_links = [](const auto& frame) { return !frame->weights.empty(); };
  if (!structure.is_sparse || (is_dense && std::ranges::any_of(frames, has_links))) {
    return location_solver(structure, point, frames);
  }
  const std::size_t count = structure.fixed.size();
  std::shared_ptr<const Adjacency> own;
  std::shared_ptr<const Adjacency>& graph = adjacency != nullptr ? *adjacency : own;
  Information matrix{.diagonal = structure.prior_precision};
  matrix.diagonal.resize(count);
  for (std::size_t i = 0; i < count; ++i) matrix.diagonal[i] += structure.fixed[i];
  std::vector<Arrow> links;
  for (std::size_t h = 0; h < frames.size(); ++h) {
    const Term& term = structure.terms[h];
    const double factor = square(point.unit(term));
    term.scatter(frames[h]->diagonal, factor, matrix.diagonal);
    const std::size_t before = matrix.weights.size();
    matrix.weights.insert(matrix.weights.end(), frames[h]->weights.begin(),
                          frames[h]->weights.end());
    for (double& weight : std::span(matrix.weights).subspan(before)) weight *= factor;
    for (std::size_t k = 0; !graph && k < frames[h]->weights.size(); ++k) {
      const auto [a, b] = (*frames[h]->links)[k];
      links.push_back({term.sources[a].first, term.sources[b].first});
    }
  }
  if (!graph)
    graph = std::make_shared<const Adjacency>(
        count, std::make_shared<const std::vector<Arrow>>(std::move(links)));
  matrix.links = graph->links;
  for (const std::int32_t origin : structure.origins) {
    for (std::size_t k = graph->starts[origin]; k < graph->starts[origin + 1]; ++k) {
      matrix.diagonal[origin] += 1 + matrix.weights[graph->link_numbers[k]];
    }
  }
  LocationSolver solver{.size = count,
                        .sparse = std::make_unique<const SparseSystem>(graph, std::move(matrix))};
  const auto widest = std::ranges::max_element(solver.sparse->scales());
  if (square(*widest) * kLeastPivot > 1) solver.weakest = widest - solver.sparse->scales().begin();
  return solver;
}

LocationSolver location_solver(const Structure& structure, const Point& point,
                               FrameInformation frames) {
  LocationSolver solver{structure.fixed.size()};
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
  solver.weakest = 0;
  return solver;
}

}  // namespace ogive::rasch_cj
