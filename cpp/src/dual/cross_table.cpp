#include "dual/cross_table.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dual/kernels/bivariate.hpp"
#include "numeric/gauss.hpp"
#include "numeric/normal.hpp"

namespace ogive::dual {
namespace {

// Eight nodes on a panel of this length in z leave an error near 1e-15.
constexpr std::size_t kPanelNodes = 8;
constexpr double kPanelLength = 0.4;
// Below this, that error would show in a cell's probability.
constexpr double kRare = 1e-7;

const QuadratureRule& panel_rule() {
  static const QuadratureRule rule = gauss_legendre(kPanelNodes, 0, 1);
  return rule;
}

/// log ∫ exp(f) from `low` to `high` for a concave f, over the part that is not negligible.
template <class Function>
double log_integral(const Function& f, double low, double high) {
  double left = low, right = high;
  for (int step = 0; step < 24; ++step) {
    const double middle = (left + right) / 2, offset = (right - left) / 64;
    if (f(middle - offset) < f(middle + offset)) {
      left = middle - offset;
    } else {
      right = middle + offset;
    }
  }
  const double mode = (left + right) / 2, top = f(mode);
  double sum = 0;
  for (double end : {low, high}) {
    while (f((mode + end) / 2) < top - 36) end = (mode + end) / 2;
    constexpr int kPanels = 12;
    const double length = (end - mode) / kPanels;
    for (int panel = 0; panel < kPanels; ++panel) {
      for (std::size_t k = 0; k < kPanelNodes; ++k) {
        sum += std::abs(length) * panel_rule().weights[k] *
               std::exp(f(mode + (panel + panel_rule().nodes[k]) * length) - top);
      }
    }
  }
  return top + std::log(sum);
}

/// The derivative in z of the log of a corner's slope.
double log_slope_derivative(double difference, double sum, double growth) {
  return 2 * (sum / growth - difference * growth) - (growth - 1) / (growth + 1);
}

}  // namespace

CrossTabulator::CrossTabulator(const Sample& sample)
    : sample_(sample), words_(divide_up(sample.persons, 64)), bits_(sample.items()) {
  for (std::size_t item = 0; item < sample.items(); ++item) {
    const std::size_t categories = sample.tallies[item].values.size();
    bits_[item].resize(categories * words_);
    for (std::size_t rank = 0; rank < categories; ++rank)
      mark_rank(sample.ranks[item], rank, &bits_[item][rank * words_]);
  }
}

void CrossTabulator::count(std::size_t first, std::size_t second, Matrix& counts) const {
  const Tally &across = sample_.tallies[first], &down = sample_.tallies[second];
  counts.rows = across.values.size();
  counts.columns = down.values.size();
  counts.values.assign(counts.rows * counts.columns, 0);
  // Against an item that everyone answered, the margin gives the last count.
  const std::size_t rows = counts.rows - (across.answers == sample_.persons);
  const std::size_t columns = counts.columns - (down.answers == sample_.persons);
  for (std::size_t row = 0; row < rows; ++row) {
    double rest = across.values[row].count;
    for (std::size_t column = 0; column < columns; ++column) {
      rest -= counts(row, column) =
          count_common(&bits_[first][row * words_], &bits_[second][column * words_], words_);
    }
    if (columns < counts.columns) counts(row, columns) = rest;
  }
  for (std::size_t column = 0; rows < counts.rows && column < counts.columns; ++column) {
    double rest = down.values[column].count;
    for (std::size_t row = 0; row < rows; ++row) rest -= counts(row, column);
    counts(rows, column) = rest;
  }
}

void CellModel::reset(std::span<const double> first_cuts, std::span<const double> second_cuts) {
  first_ = first_cuts;
  second_ = second_cuts;
  z_ = 0;
  const std::size_t padded = round_up((first_.size() - 2) * (second_.size() - 2), kWidestVector);
  for (auto* values : {&differences_, &sums_, &integrals_, &slopes_, &bends_})
    values->assign(padded + 1, 0);
  corner_.clear();
  std::size_t next = 0;
  for (const double h : first_) {
    for (const double k : second_) {
      corner_.push_back(std::isfinite(h + k) ? next : padded);
      if (corner_.back() == padded) continue;
      differences_[next] = square(h - k) / 8;
      sums_[next++] = square(h + k) / 8;
    }
  }
  for (const auto& [cuts, shares] :
       {std::pair(first_, &first_shares_), std::pair(second_, &second_shares_)}) {
    shares->clear();
    double below = 0;
    for (const double cut : cuts.subspan(1)) {
      const double at_most = normal_cdf(cut);
      shares->push_back(at_most - below);
      below = at_most;
    }
  }
}

void CellModel::move_to(double z) {
  const Corners corners{differences_.data(), sums_.data(), sums_.size() - 1};
  const int panels = std::ceil(std::abs(z - z_) / kPanelLength);
  for (int panel = 0; panel < panels; ++panel) {
    const double length = (z - z_) / panels;
    double nodes[kPanelNodes], weights[kPanelNodes];
    for (std::size_t k = 0; k < kPanelNodes; ++k) {
      nodes[k] = z_ + (panel + panel_rule().nodes[k]) * length;
      weights[k] = panel_rule().weights[k] * length;
    }
    add_corner_slopes(corners, nodes, weights, integrals_.data());
  }
  z_ = z;
  std::ranges::fill(slopes_, 0.0);
  const double one = 1, growth = std::exp(2 * z);
  add_corner_slopes(corners, {&z, 1}, {&one, 1}, slopes_.data());
  for (std::size_t k = 0; k < corners.count; ++k)
    bends_[k] = slopes_[k] * log_slope_derivative(differences_[k], sums_[k], growth);
}

CellModel::Cell CellModel::cell(std::size_t row, std::size_t column) const {
  const std::size_t* top = &corner_[row * second_.size() + column];
  const std::size_t* bottom = top + second_.size();
  const auto rectangle = [&](const std::vector<double>& at) {
    return at[bottom[1]] - at[bottom[0]] - at[top[1]] + at[top[0]];
  };
  const double probability = first_shares_[row] * second_shares_[column] + rectangle(integrals_);
  if (probability < kRare) return rare_cell(row, column);
  const double reciprocal = 1 / probability;
  return {probability, 0, rectangle(slopes_) * reciprocal, rectangle(bends_) * reciprocal};
}

/// An outlier among highly correlated answers: integrates the cell directly, in logarithms.
CellModel::Cell CellModel::rare_cell(std::size_t row, std::size_t column) const {
  const double r = std::tanh(z_), stretch = std::cosh(z_), growth = std::exp(2 * z_);
  const auto log_density = [&](double x) {
    return log_normal_density(x) + log_normal_interval((second_[column] - r * x) * stretch,
                                                       (second_[column + 1] - r * x) * stretch);
  };
  Cell cell{
      1, log_integral(log_density, std::max(first_[row], -12.0), std::min(first_[row + 1], 12.0))};
  for (const std::size_t down : {0, 1}) {
    for (const std::size_t across : {0, 1}) {
      const std::size_t k = corner_[(row + down) * second_.size() + column + across];
      if (k + 1 == sums_.size()) continue;
      const double exponent = differences_[k] * (1 + growth) + sums_[k] * (1 + 1 / growth);
      const double slope = (down == across ? 1 : -1) * std::exp(-exponent - cell.log_scale) /
                           (2 * std::numbers::pi * stretch);
      cell.slope += slope;
      cell.bend += slope * log_slope_derivative(differences_[k], sums_[k], growth);
    }
  }
  return cell;
}

}  // namespace ogive::dual
