#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "dual/sample.hpp"

namespace ogive::dual {

/// Counts pairs of answers, from a set of bits per category.
class CrossTabulator {
 public:
  explicit CrossTabulator(const Sample& sample);

  /// A row per used category of the first item, and a column per used category of the second.
  void count(std::size_t first, std::size_t second, Matrix& counts) const;

 private:
  const Sample& sample_;
  std::size_t words_;
  std::vector<std::vector<std::uint64_t>> bits_;
};

/// A cross-table's cell probabilities under a bivariate normal with correlation tanh z.
class CellModel {
 public:
  /// A cell's probability, and its first two derivatives in z divided by it.
  struct Cell {
    double scaled_probability;
    double log_scale;  ///< 0 unless the cell is rare
    double slope;
    double bend;

    double log_probability() const { return std::log(scaled_probability) + log_scale; }
  };

  /// Each item's cuts run from −∞ to +∞. Starts at z = 0.
  void reset(std::span<const double> first_cuts, std::span<const double> second_cuts);
  void move_to(double z);
  Cell cell(std::size_t row, std::size_t column) const;

 private:
  Cell rare_cell(std::size_t row, std::size_t column) const;

  std::span<const double> first_, second_;
  double z_ = 0;
  // One entry per finite corner, and a last one of zeros that stands for the infinite ones.
  std::vector<double> differences_, sums_, integrals_, slopes_, bends_;
  std::vector<std::size_t> corner_;
  std::vector<double> first_shares_, second_shares_;
};

}  // namespace ogive::dual
