#include <algorithm>
#include <cmath>
#include <numeric>

#include "dual/correlations.hpp"
#include "dual/cross_table.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive::dual {
namespace {

constexpr double kLargestCorrelation = 0.999;

/// The correlation of the ranks; NaN if either item is constant in this table.
double rank_correlation(const Matrix& counts) {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (std::size_t row = 0; row < counts.rows; ++row) {
    for (std::size_t column = 0; column < counts.columns; ++column) {
      const double count = counts(row, column), a = row, b = column;
      n += count;
      x += count * a;
      y += count * b;
      xx += count * a * a;
      xy += count * a * b;
      yy += count * b * b;
    }
  }
  const double spreads = (n * xx - x * x) * (n * yy - y * y);
  return spreads > 0 ? (n * xy - x * y) / std::sqrt(spreads) : kNaN;
}

/// One empty cell would put a tetrachoric correlation at its bound. This moves half a person into
/// it, keeping the margins, and says whether it did.
bool fill_empty_cell(Matrix& counts) {
  if (counts.values.size() != 4 || std::ranges::count(counts.values, 0.0) != 1) return false;
  const double shift = counts(0, 0) == 0 || counts(1, 1) == 0 ? 0.5 : -0.5;
  counts(0, 0) += shift;
  counts(1, 1) += shift;
  counts(0, 1) -= shift;
  counts(1, 0) -= shift;
  return true;
}

/// Newton's method in z = artanh r, kept inside a bracket on the root of the score.
double maximise_correlation(const Matrix& counts, CellModel& cells, double start) {
  const double bound = std::atanh(kLargestCorrelation);
  double low = -kInfinity, high = kInfinity;
  double z = std::atanh(std::clamp(1.1 * start, -0.9, 0.9));
  for (int iteration = 0; iteration < 200; ++iteration) {
    cells.move_to(z);
    double score = 0, information = 0;
    for (std::size_t row = 0; row < counts.rows; ++row) {
      for (std::size_t column = 0; column < counts.columns; ++column) {
        if (counts(row, column) == 0) continue;
        const CellModel::Cell cell = cells.cell(row, column);
        score += counts(row, column) * cell.slope;
        information += counts(row, column) * (square(cell.slope) - cell.bend);
      }
    }
    if (score == 0) break;
    (score > 0 ? low : high) = z;
    if (low >= bound || high <= -bound) return std::copysign(kLargestCorrelation, z);
    const double step =
        information > 0 ? std::clamp(score / information, -1.0, 1.0) : std::copysign(0.5, score);
    if (std::abs(step) < 1e-6 || high - low < 1e-12) {
      if (std::abs(step) < 1e-6) z += step;
      break;
    }
    z = std::clamp(z + step, -bound, bound);
    if (z <= low || z >= high) z = (low + high) / 2;
  }
  return std::clamp(std::tanh(z), -kLargestCorrelation, kLargestCorrelation);
}

}  // namespace

Matrix polychoric_matrix(const Sample& sample, std::vector<Note>& notes) {
  const std::size_t n = sample.items();
  const CrossTabulator tabulator(sample);
  Matrix result(n, n, 1), together(n, n);
  std::vector<std::vector<std::string>> filled(n);
  parallel_blocks(
      n, n * n * sample.persons < 200'000 ? n : 1, [&](std::size_t first, std::size_t last) {
        Matrix counts;
        CellModel cells;
        for (std::size_t j = first; j < last; ++j) {
          for (std::size_t k = j + 1; k < n; ++k) {
            tabulator.count(j, k, counts);
            together(j, k) = std::reduce(counts.values.begin(), counts.values.end());
            const double start = rank_correlation(counts);
            if (std::isnan(start)) refuse_pair(sample, j, k);
            if (fill_empty_cell(counts))
              filled[j].push_back(message(sample.names[j], "' with '", sample.names[k]));
            cells.reset(sample.cuts[j], sample.cuts[k]);
            result(j, k) = result(k, j) = maximise_correlation(counts, cells, start);
          }
        }
      });
  note_thin_pairs(sample, together, notes);
  std::vector<std::string> pairs;
  for (const auto& own : filled) pairs.insert(pairs.end(), own.begin(), own.end());
  if (!pairs.empty()) {
    notes.push_back(
        {message("Half a person was moved into the one empty cell of the 2 × 2 table of ",
                 quoted_list(pairs, 4), ".")});
  }
  return result;
}

Matrix polychoric(const Responses& responses, bool columns_are_items,
                  const std::optional<Scale>& scale) {
  if (responses.items() < 2)
    refuse("Correlations need at least 2 items, not ", responses.items(), ". Give more columns.");
  std::vector<Note> notes;
  return polychoric_matrix(
      read_sample(responses.copy(),
                  {.kind = Kind::graded, .scale = scale, .columns_are_items = columns_are_items}),
      notes);
}

}  // namespace ogive::dual
