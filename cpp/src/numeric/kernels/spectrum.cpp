#include <Eigen/Eigenvalues>
#include <algorithm>

#include "numeric/constants.hpp"
#include "numeric/kernels/eigen_map.hpp"

namespace ogive::OGIVE_ISA {

Spectrum spectrum(ConstView matrix, bool with_vectors) {
  if (matrix.rows == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      transposed(matrix).transpose(),
      with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  Spectrum result{{solver.eigenvalues().begin(), solver.eigenvalues().end()}, {}};
  // Eigen leaves unsorted numbers behind if its iteration fails.
  if (solver.info() != Eigen::Success) std::ranges::fill(result.values, kNaN);
  if (with_vectors) {
    result.vectors = Matrix(matrix.rows, matrix.rows);
    transposed(View(result.vectors)) = solver.eigenvectors();
  }
  return result;
}

}  // namespace ogive::OGIVE_ISA
