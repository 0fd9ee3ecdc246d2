#pragma once

#include <cstddef>

#include "numeric/constants.hpp"

namespace ogive {

/// Mean-square fit of an item, person or judge. Both statistics have expectation near 1.
struct ResidualFit {
  double squares = 0;
  double variances = 0;
  double standardised_squares = 0;
  std::size_t count = 0;

  void add(double residual, double variance) {
    if (!(variance > 0)) return;
    squares += square(residual);
    variances += variance;
    standardised_squares += square(residual) / variance;
    ++count;
  }

  ResidualFit& operator+=(const ResidualFit& other) {
    squares += other.squares;
    variances += other.variances;
    standardised_squares += other.standardised_squares;
    count += other.count;
    return *this;
  }

  double infit() const { return count > 0 ? squares / variances : kNaN; }
  double outfit() const { return count > 0 ? standardised_squares / count : kNaN; }
};

}  // namespace ogive
