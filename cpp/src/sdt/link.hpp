#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "numeric/lazy.hpp"

namespace ogive::sdt {

/// The link at one d. With Q = 1 − P and f = P′: a = f/P, c = f/Q and r = f′/f.
struct LinkValues {
  double log_p, log_q, a, c, r;

  double loglik(double right, double wrong) const { return right * log_p + wrong * log_q; }
  double score(double right, double wrong) const { return right * a - wrong * c; }
  double observed_information(double right, double wrong) const {
    return right * a * (a - r) + wrong * c * (c + r);
  }
  /// Of one trial.
  double expected_information() const { return a * c; }
};

/// P for one m. Within |d| < 40 it is a polynomial on each unit interval, built on first use.
class Link {
 public:
  /// Refuses an m out of range; `owner` is as in " of item 'Q1'". Links last for the process.
  static const Link& of(double m, std::string_view owner = {});
  explicit Link(int m);

  /// The logarithms have an absolute error near 1e-12, and a and c a relative one.
  LinkValues at(double d) const {
    const auto [log_p, log_q, log_f, r] = logarithms(d);
    return {log_p, log_q, std::exp(log_f - log_p), std::exp(log_f - log_q), r};
  }

  /// log P if `right`, else log Q, as in `at`.
  double log_probability(double d, bool right) const { return logarithms<1>(d, right ? 0 : 1)[0]; }

  /// log P and log Q, each to a small relative error, for any d.
  std::array<double, 2> log_probabilities(double d) const;
  double inverse(double p) const;
  /// The median of the strongest wrong response, near which P is ½.
  double centre() const { return centre_; }
  /// The most that one trial can tell, to within a few percent.
  double peak_information() const { return at(centre_).expected_information(); }

 private:
  static constexpr int kReach = 40;
  static constexpr std::size_t kTerms = 12;
  using Logarithms = std::array<double, 4>;  ///< log P, log Q, log f and r
  using Piece = std::array<Logarithms, kTerms>;

  /// kCount of the logarithms, from `first` on.
  template <std::size_t kCount = 4>
  std::array<double, kCount> logarithms(double d, std::size_t first = 0) const {
    std::array<double, kCount> even{}, odd{};
    if (!(std::abs(d) < kReach)) {
      std::copy_n(integrate(d).begin() + first, kCount, even.begin());
      return even;
    }
    const int index = std::min(static_cast<int>(d + kReach), 2 * kReach - 1);
    const double middle = index - kReach + 0.5;
    const Piece& piece = pieces_[index].get([&] { return interpolate(middle); });
    const double x = 2 * (d - middle);
    std::copy_n(&piece[kTerms - 2][first], kCount, even.begin());
    std::copy_n(&piece[kTerms - 1][first], kCount, odd.begin());
    for (std::size_t power = kTerms - 2; power > 0; power -= 2) {
      for (std::size_t k = 0; k < kCount; ++k) {
        even[k] = even[k] * (x * x) + piece[power - 2][first + k];
        odd[k] = odd[k] * (x * x) + piece[power - 1][first + k];
      }
    }
    for (std::size_t k = 0; k < kCount; ++k) even[k] += odd[k] * x;
    return even;
  }

  Logarithms integrate(double d) const;
  Piece interpolate(double middle) const;

  int m_;
  double centre_;
  std::array<Lazy<Piece>, 2 * kReach> pieces_;
};

/// The Rasch model's link.
LinkValues logistic_link(double d);

}  // namespace ogive::sdt
