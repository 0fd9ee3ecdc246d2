#include "dual/influence.hpp"

#include <cmath>
#include <optional>

#include "dual/cross_table.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"

namespace ogive::dual {
namespace {

Matrix continuous_table(const Sample& sample, std::size_t first, std::size_t second) {
  double sum = 0, count = 0;
  for (std::size_t person = 0; person < sample.persons; ++person) {
    const double product = sample.standardised(first, person) * sample.standardised(second, person);
    sum += std::isnan(product) ? 0 : product;
    count += std::isnan(product) ? 0 : 1;
  }
  Matrix table(1, 2);
  table.values = {sum / count, sample.persons / count};
  return table;
}

/// How one item's thresholds, being estimated too, move the correlation's score.
class ThresholdEffect {
 public:
  ThresholdEffect(const Sample& sample, std::size_t item, std::size_t other, double r)
      : cuts_(sample.cuts[item]),
        other_cuts_(sample.cuts[other]),
        answers_(sample.tallies[item].answers),
        r_(r),
        sums_(cuts_.size()) {}

  /// Adds weight · ∂log P/∂τ for the two thresholds of a cell, divided by φ(τ).
  void add(std::size_t rank, std::size_t other_rank, double weight, double log_probability) {
    const double stretch = 1 / std::sqrt(1 - square(r_));
    for (const std::size_t cut : {rank, rank + 1}) {
      if (std::isinf(cuts_[cut])) continue;
      const double log_conditional =
          log_normal_interval((other_cuts_[other_rank] - r_ * cuts_[cut]) * stretch,
                              (other_cuts_[other_rank + 1] - r_ * cuts_[cut]) * stretch);
      sums_[cut] += (cut == rank ? -weight : weight) * std::exp(log_conditional - log_probability);
    }
  }

  /// Per rank, then 0 for a missing answer. An answer moves τ by (1[below τ] − Φ(τ))/(N φ(τ)).
  std::vector<double> by_rank() const {
    std::vector<double> effects(cuts_.size());
    for (std::size_t cut = 1; cut + 1 < cuts_.size(); ++cut) {
      const double share = normal_cdf(cuts_[cut]);
      for (std::size_t rank = 0; rank + 1 < cuts_.size(); ++rank)
        effects[rank] += sums_[cut] * ((rank < cut ? 1 : 0) - share) / answers_;
    }
    return effects;
  }

 private:
  const std::vector<double>&cuts_, &other_cuts_;
  double answers_, r_;
  std::vector<double> sums_;
};

Matrix categorical_table(const Sample& sample, const CrossTabulator& tabulator, std::size_t first,
                         std::size_t second, double r) {
  Matrix counts;
  tabulator.count(first, second, counts);
  CellModel cells;
  cells.reset(sample.cuts[first], sample.cuts[second]);
  cells.move_to(std::atanh(r));
  Matrix table(counts.rows + 1, counts.columns + 1);
  ThresholdEffect down(sample, first, second, r), across(sample, second, first, r);
  double information = 0;
  for (std::size_t row = 0; row < counts.rows; ++row) {
    for (std::size_t column = 0; column < counts.columns; ++column) {
      if (counts(row, column) == 0) continue;
      const CellModel::Cell cell = cells.cell(row, column);
      const double score = table(row, column) = cell.slope / (1 - square(r));
      information += counts(row, column) * square(score);
      down.add(row, column, counts(row, column) * score, cell.log_probability());
      across.add(column, row, counts(row, column) * score, cell.log_probability());
    }
  }
  const std::vector<double> by_row = down.by_rank(), by_column = across.by_rank();
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t column = 0; column < table.columns; ++column) {
      table(row, column) =
          (table(row, column) - by_row[row] - by_column[column]) * sample.persons / information;
    }
  }
  return table;
}

}  // namespace

Influence::Influence(const Sample& sample, const Matrix& correlations) : sample_(sample) {
  for (std::size_t j = 0; j < sample.items(); ++j) {
    for (std::size_t k = j + 1; k < sample.items(); ++k) pairs_.emplace_back(j, k);
  }
  std::optional<CrossTabulator> tabulator;
  if (sample.kind != Kind::continuous) tabulator.emplace(sample);
  tables_.resize(pairs_.size());
  parallel_blocks(pairs_.size(), 64, [&](std::size_t first, std::size_t last) {
    for (std::size_t pair = first; pair < last; ++pair) {
      const auto [j, k] = pairs_[pair];
      tables_[pair] = tabulator ? categorical_table(sample, *tabulator, j, k, correlations(j, k))
                                : continuous_table(sample, j, k);
    }
  });
}

void Influence::read(std::size_t pair, std::size_t first, std::size_t count, double* out) const {
  const auto [j, k] = pairs_[pair];
  const Matrix& table = tables_[pair];
  if (sample_.kind == Kind::continuous) {
    const double *x = sample_.standardised.row(j) + first, *y = sample_.standardised.row(k) + first;
    const double centre = table.values[0], factor = table.values[1];
    for (std::size_t i = 0; i < count; ++i)
      out[i] = std::isnan(x[i] * y[i]) ? 0 : (x[i] * y[i] - centre) * factor;
  } else {
    const Category *x = sample_.ranks[j].data() + first, *y = sample_.ranks[k].data() + first;
    for (std::size_t i = 0; i < count; ++i) out[i] = table(x[i], y[i]);
  }
}

}  // namespace ogive::dual
