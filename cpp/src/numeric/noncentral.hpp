#pragma once

namespace ogive {

/// The noncentrality at which the χ²(df) distribution function at `statistic` equals
/// `probability`, or 0 if there is none.
double chi_square_noncentrality(double statistic, double df, double probability);

}  // namespace ogive
