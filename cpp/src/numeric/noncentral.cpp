#include "numeric/noncentral.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "numeric/constants.hpp"

namespace ogive {
namespace {

/// The terms x^(a + i) e^(−x) / Γ(a + i + 1), i = first, first + 1, ..., that are not negligible.
struct PoissonTerms {
  std::size_t first;
  std::vector<double> values;

  PoissonTerms(double x, double a) {
    const double reach = 10 * std::sqrt(x) + 40;
    first = std::max(0.0, x - a - reach);
    double term = std::exp((a + first) * std::log(x) - x - std::lgamma(a + first + 1));
    for (std::size_t i = first; a + i < x + reach; ++i) {
      values.push_back(term);
      term *= x / (a + i + 1);
    }
  }
};

}  // namespace

// The central distribution function is the sum of the terms with x = statistic/2 and a = df/2. The
// noncentral one weights term i by the chance that a Poisson(noncentrality/2) count is at most i.
double chi_square_noncentrality(double statistic, double df, double probability) {
  if (!std::isfinite(statistic)) return kNaN;
  if (statistic <= 0) return 0;
  const PoissonTerms central(statistic / 2, df / 2);
  const auto distribution = [&](double noncentrality) {
    const PoissonTerms poisson(noncentrality / 2, 0);
    double sum = 0, at_most = 0;
    std::size_t next = 0;
    for (std::size_t k = 0; k < central.values.size(); ++k) {
      while (next < poisson.values.size() && poisson.first + next <= central.first + k) {
        at_most += poisson.values[next++];
      }
      sum += central.values[k] * at_most;
    }
    return sum;
  };
  double low = 1e-300, high = statistic + 20 * std::sqrt(statistic) + 100;
  if (distribution(low) <= probability) return 0;
  for (int halving = 0; halving < 45; ++halving) {
    const double middle = (low + high) / 2;
    (distribution(middle) > probability ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace ogive
