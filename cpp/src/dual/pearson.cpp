#include <algorithm>
#include <cmath>

#include "dual/correlations.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/parallel.hpp"

namespace ogive::dual {
namespace {

constexpr std::size_t kBlockPersons = 512;

/// Entry (j, k) sums over the persons who answered both: z_j z_k, z_j, z_j² and 1.
struct PairSums {
  Matrix products, sums, squares, counts;
};

PairSums sum_pairs(const Matrix& standardised, std::size_t first, std::size_t last) {
  const std::size_t n = standardised.rows;
  PairSums total{Matrix(n, n), Matrix(n, n), Matrix(n, n), Matrix(n, n)};
  for (; first < last; first += kBlockPersons) {
    check_interrupt();
    const std::size_t width = std::min(kBlockPersons, last - first);
    Matrix values(n, width), squares(n, width), present(n, width);
    for (std::size_t item = 0; item < n; ++item) {
      for (std::size_t i = 0; i < width; ++i) {
        const double value = standardised(item, first + i);
        present(item, i) = std::isnan(value) ? 0 : 1;
        values(item, i) = std::isnan(value) ? 0 : value;
        squares(item, i) = square(values(item, i));
      }
    }
    add_product(total.products, 1, values, values, Transpose::second);
    add_product(total.sums, 1, values, present, Transpose::second);
    add_product(total.squares, 1, squares, present, Transpose::second);
    add_product(total.counts, 1, present, present, Transpose::second);
  }
  return total;
}

}  // namespace

Matrix pearson_matrix(const Sample& sample, std::vector<Note>& notes) {
  const std::size_t n = sample.items();
  Matrix result(n, n, 1);
  const auto set = [&](std::size_t j, std::size_t k, double r) {
    result(j, k) = result(k, j) = std::clamp(r, -1.0, 1.0);
  };
  if (sample.is_complete()) {
    const Matrix products = product(sample.standardised, sample.standardised, Transpose::second);
    for (std::size_t j = 0; j < n; ++j) {
      for (std::size_t k = 0; k < j; ++k) set(j, k, products(j, k) / (sample.persons - 1));
    }
    return result;
  }
  const auto parts = parallel_parts(sample.persons, kBlockPersons, n > 500 ? 2 : 16,
                                    [&](std::size_t first, std::size_t last) {
                                      return sum_pairs(sample.standardised, first, last);
                                    });
  const auto total = [&](Matrix PairSums::* which, std::size_t j, std::size_t k) {
    double sum = 0;
    for (const PairSums& part : parts) sum += (part.*which)(j, k);
    return sum;
  };
  Matrix together(n, n);
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t k = j + 1; k < n; ++k) {
      const double count = together(j, k) = total(&PairSums::counts, j, k);
      const auto spread = [&](std::size_t a, std::size_t b) {
        const double squares = total(&PairSums::squares, a, b);
        const double centred = squares - square(total(&PairSums::sums, a, b)) / count;
        if (!(centred > 1e-12 * squares)) refuse_pair(sample, j, k);
        return std::sqrt(centred);
      };
      const double covariation =
          total(&PairSums::products, j, k) -
          total(&PairSums::sums, j, k) * total(&PairSums::sums, k, j) / count;
      set(j, k, covariation / (spread(j, k) * spread(k, j)));
    }
  }
  note_thin_pairs(sample, together, notes);
  return result;
}

}  // namespace ogive::dual
