// With H the influence matrix, J the Jacobian of the model's correlations and K = JᵀJ, the baseline
// has M = HᵀH/N, and the model has that M with J's columns projected out. Both need only the traces
// of M and M², and the small matrices JᵀMJ and JᵀM²J. These come from HᵀH or from HHᵀ, whichever
// is smaller.

#include "dual/adjustment.hpp"

#include <algorithm>
#include <cmath>

#include "dual/influence.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/parallel.hpp"

namespace ogive::dual {
namespace {

constexpr std::size_t kLargestGram = 15'000;
constexpr std::size_t kDepth = 256;

/// All before the divisions by N.
struct Moments {
  Matrix gram;
  Matrix first;   ///< JᵀMJ
  Matrix second;  ///< JᵀM²J
};

/// Adds Jᵀ times the rows of `by_pair`, which belong to the pairs from `first` on.
void add_by_item(Matrix& by_item, ConstView by_pair, std::size_t first, const Influence& influence,
                 std::span<const double> loadings) {
  for (std::size_t row = 0; row < by_pair.rows; ++row) {
    const auto [j, k] = influence.pairs()[first + row];
    const double* values = by_pair.data + row * by_pair.stride;
    for (std::size_t column = 0; column < by_pair.columns; ++column)
      by_item(j, column) += loadings[k] * values[column];
    for (std::size_t column = 0; column < by_pair.columns; ++column)
      by_item(k, column) += loadings[j] * values[column];
  }
}

Matrix read_part(const Influence& influence, std::size_t first_pair, std::size_t pairs,
                 std::size_t first_person, std::size_t persons) {
  Matrix part(pairs, persons);
  parallel_blocks(pairs, divide_up(50'000, persons), [&](std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row)
      influence.read(first_pair + row, first_person, persons, part.row(row));
  });
  return part;
}

Moments by_pairs(const Influence& influence, std::size_t persons,
                 std::span<const double> loadings) {
  const std::size_t pairs = influence.pairs().size(), n = loadings.size();
  Moments moments{Matrix(pairs, pairs), Matrix(n, n)};
  for (std::size_t first = 0; first < persons; first += kDepth) {
    check_interrupt();
    add_to_gram(moments.gram,
                read_part(influence, 0, pairs, first, std::min(kDepth, persons - first)),
                Transpose::second);
  }
  mirror_lower(moments.gram);
  Matrix projected(n, pairs), transposed(pairs, n);
  add_by_item(projected, moments.gram, 0, influence, loadings);
  for (std::size_t item = 0; item < n; ++item) {
    for (std::size_t pair = 0; pair < pairs; ++pair) transposed(pair, item) = projected(item, pair);
  }
  add_by_item(moments.first, transposed, 0, influence, loadings);
  moments.second = gram(transposed);
  return moments;
}

Moments by_persons(const Influence& influence, std::size_t persons,
                   std::span<const double> loadings) {
  const std::size_t pairs = influence.pairs().size();
  Moments moments{Matrix(persons, persons)};
  Matrix projected(loadings.size(), persons);
  for (std::size_t first = 0; first < pairs; first += kDepth) {
    check_interrupt();
    const Matrix part = read_part(influence, first, std::min(kDepth, pairs - first), 0, persons);
    add_to_gram(moments.gram, part, Transpose::first);
    add_by_item(projected, part, first, influence, loadings);
  }
  mirror_lower(moments.gram);
  moments.first = product(projected, projected, Transpose::second);
  moments.second = product(product(projected, moments.gram), projected, Transpose::second);
  return moments;
}

double trace(const Matrix& matrix) {
  double sum = 0;
  for (std::size_t i = 0; i < matrix.rows; ++i) sum += matrix(i, i);
  return sum;
}

}  // namespace

double Traces::adjust(double statistic, double df) const {
  return std::sqrt(df / second) * (statistic - first) + df;
}

Adjustment chi_square_adjustment(const Sample& sample, const Matrix& correlations,
                                 std::span<const double> loadings, double most_operations) {
  const std::size_t n = loadings.size(), pairs = n * (n - 1) / 2, persons = sample.persons;
  const std::size_t size = std::min(pairs, persons);
  if (size > kLargestGram || 1.0 * size * pairs * persons > most_operations) return {};
  const Moments moments = (pairs <= persons ? by_pairs : by_persons)(
      Influence(sample, correlations), persons, loadings);
  const double total = trace(moments.gram),
               total_square = dot(moments.gram.values, moments.gram.values);
  Adjustment adjustment{{}, {total / persons, total_square / square(persons)}};

  Matrix k(n, n);
  const double squares = dot(loadings, loadings);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j)
      k(i, j) = i == j ? squares - square(loadings[i]) : loadings[i] * loadings[j];
  }
  const auto factor = Cholesky::factor(std::move(k));
  if (!factor) return adjustment;
  const Matrix inverse = factor->inverse();
  const Matrix along = product(inverse, moments.first);
  adjustment.model = {(total - trace(along)) / persons,
                      (total_square - 2 * dot(inverse.values, moments.second.values) +
                       trace(product(along, along))) /
                          square(persons)};
  return adjustment;
}

}  // namespace ogive::dual
