#pragma once

#include <optional>
#include <span>
#include <vector>

#include "numeric/linear_algebra.hpp"

namespace ogive {

/// A function to maximise.
class Objective {
 public:
  virtual ~Objective() = default;
  /// The value at x, or NaN or −∞ if x is out of reach. Fills the gradient.
  virtual double evaluate(std::span<const double> x, std::span<double> gradient) = 0;
  /// Takes the information (minus the Hessian), or a positive definite approximation, at x: the
  /// point last evaluated.
  virtual void update_information(std::span<const double> x) = 0;
  /// Replaces `direction` by the inverse of that information times it.
  virtual void solve(std::span<double> direction) = 0;
};

struct NewtonOptions {
  int max_iterations = 200;
  double tolerance = 1e-8;  ///< on the largest component of the step
  double max_step = 5;      ///< longer steps are scaled down to this largest component
  /// Full steps for which one information matrix is kept, corrected by BFGS updates. 1 is Newton's
  /// method proper; more suits a Hessian that is costly or only approximate.
  int reuse = 1;
};

struct NewtonResult {
  double value;
  int iterations;
  bool converged;
};

/// Newton's method with step halving, from x and into x, where the objective was last evaluated.
NewtonResult maximise(Objective& objective, std::vector<double>& x, const NewtonOptions& options);

/// Solves with a dense information matrix. If that is not positive definite, its eigenvalues are
/// made positive, so that the solution still ascends.
class AscentSolver {
 public:
  AscentSolver() = default;
  explicit AscentSolver(const Matrix& information);
  void solve(std::span<double> direction) const;

 private:
  std::optional<Cholesky> cholesky_;
  Spectrum spectrum_;
};

}  // namespace ogive
