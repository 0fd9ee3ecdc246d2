#include "numeric/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/constants.hpp"

namespace ogive {
namespace {

/// Means and centred sums of products over the finite pairs.
struct Moments {
  double count = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;

  Moments(std::span<const double> x, std::span<const double> y) {
    const auto for_each_pair = [&](const auto& visit) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        if (std::isfinite(x[i]) && std::isfinite(y[i])) visit(x[i], y[i]);
      }
    };
    for_each_pair([&](double a, double b) {
      ++count;
      mean_x += a;
      mean_y += b;
    });
    mean_x /= count;
    mean_y /= count;
    for_each_pair([&](double a, double b) {
      xx += square(a - mean_x);
      xy += (a - mean_x) * (b - mean_y);
      yy += square(b - mean_y);
    });
  }

  double variance_x() const { return count > 1 ? xx / (count - 1) : kNaN; }
  double mean_square_y() const { return square(mean_y) + yy / count; }
};

}  // namespace

double mean(std::span<const double> x) { return Moments(x, x).mean_x; }

double mean_square(std::span<const double> x) { return Moments(x, x).mean_square_y(); }

double variance(std::span<const double> x) { return Moments(x, x).variance_x(); }

double correlation(std::span<const double> x, std::span<const double> y) {
  const Moments moments(x, y);
  return moments.xy / std::sqrt(moments.xx * moments.yy);
}

double split_half_reliability(std::span<const double> first, std::span<const double> second) {
  const double r = correlation(first, second);
  return 2 * r / (1 + r);
}

double separation_reliability(std::span<const double> location, std::span<const double> se) {
  const Moments moments(location, se);
  return std::max(1 - moments.mean_square_y() / moments.variance_x(), 0.0);
}

}  // namespace ogive
