#include "numeric/newton.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/parallel.hpp"

namespace ogive {
namespace {

constexpr int kMaxHalvings = 30;

/// NaN if any component is.
double largest_component(std::span<const double> x) {
  double largest = 0;
  for (const double component : x) {
    if (std::isnan(component)) return component;
    largest = std::max(largest, std::abs(component));
  }
  return largest;
}

void add_multiple(std::span<double> x, double factor, std::span<const double> y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * y[i];
}

/// A step taken, the fall in the gradient along it, and their product.
struct Secant {
  std::vector<double> step;
  std::vector<double> fall;
  double curvature;
};

/// The two-loop recursion of limited-memory BFGS, around the objective's own solver.
std::vector<double> ascent_step(Objective& objective, std::vector<double> step,
                                const std::vector<Secant>& secants) {
  std::vector<double> weights(secants.size());
  for (std::size_t k = secants.size(); k-- > 0;) {
    weights[k] = dot(secants[k].step, step) / secants[k].curvature;
    add_multiple(step, -weights[k], secants[k].fall);
  }
  objective.solve(step);
  for (std::size_t k = 0; k < secants.size(); ++k) {
    add_multiple(step, weights[k] - dot(secants[k].fall, step) / secants[k].curvature,
                 secants[k].step);
  }
  return step;
}

}  // namespace

NewtonResult maximise(Objective& objective, std::vector<double>& x, const NewtonOptions& options) {
  std::vector<double> gradient(x.size()), trial_gradient(x.size()), trial;
  double value = objective.evaluate(x, gradient);
  if (!std::isfinite(value)) return {value, 0, false};
  std::vector<Secant> secants;
  for (int iteration = 1; iteration <= options.max_iterations; ++iteration) {
    check_interrupt();
    if (secants.empty()) objective.update_information(x);
    std::vector<double> step = ascent_step(objective, gradient, secants);
    const double size = largest_component(step);
    if (!std::isfinite(size) || size < options.tolerance) {
      return {value, iteration, std::isfinite(size)};
    }

    // Near the maximum the gain is below the rounding error of the value.
    const double least_value = value - 1e-13 * (1 + std::abs(value));
    double length = std::min(1.0, options.max_step / size);
    double trial_value = kNaN;
    for (int halvings = 0; halvings < kMaxHalvings; ++halvings, length /= 2) {
      trial = x;
      add_multiple(trial, length, step);
      trial_value = objective.evaluate(trial, trial_gradient);
      if (trial_value >= least_value) break;
      check_interrupt();
    }
    if (!(trial_value >= least_value)) {
      value = objective.evaluate(x, gradient);
      if (secants.empty()) return {value, iteration, size < std::sqrt(options.tolerance)};
      secants.clear();
      continue;
    }

    add_multiple(gradient, -1, trial_gradient);
    const double curvature = dot(step, gradient);
    if (length == 1 && curvature > 0 && std::ssize(secants) + 1 < options.reuse) {
      secants.push_back({std::move(step), gradient, curvature});
    } else {
      secants.clear();
    }
    x.swap(trial);
    gradient = trial_gradient;
    value = trial_value;
  }
  return {value, options.max_iterations, false};
}

AscentSolver::AscentSolver(const Matrix& information) : cholesky_(Cholesky::factor(information)) {
  if (!cholesky_) spectrum_ = spectrum(information, true);
}

void AscentSolver::solve(std::span<double> direction) const {
  if (cholesky_) {
    cholesky_->solve(direction);
    return;
  }
  const std::vector<double> gradient(direction.begin(), direction.end());
  const double smallest = 1e-10 * largest_component(spectrum_.values);
  std::ranges::fill(direction, 0.0);
  for (std::size_t k = 0; k < direction.size(); ++k) {
    const std::span vector(spectrum_.vectors.row(k), direction.size());
    add_multiple(direction,
                 dot(vector, gradient) / std::max(std::abs(spectrum_.values[k]), smallest), vector);
  }
}

}  // namespace ogive
