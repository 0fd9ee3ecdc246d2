#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "numeric/dispatch.hpp"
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
  LinkValues at(double d) const;

  /// log P, log Q, log f and r.
  [[gnu::always_inline]] std::array<double, 4> logarithms(double d) const {
    if (!(std::abs(d) < kReach)) return integrate(d);
    const int index = std::min(static_cast<int>(d + kReach), 2 * kReach - 1);
    const double middle = index - kReach + 0.5;
    const Piece& piece = pieces_[index].get([&] { return interpolate(middle); });
    const double x = 2 * (d - middle);
    using Four = double __attribute__((vector_size(sizeof(Logarithms))));
    Four terms[kTerms];
#pragma GCC unroll 12
    for (std::size_t k = 0; k < kTerms; ++k) std::memcpy(&terms[k], &piece[k], sizeof(Four));
    Four even = terms[kTerms - 2], odd = terms[kTerms - 1];
    for (std::size_t power = kTerms - 2; power > 0; power -= 2) {
      even = even * (x * x) + terms[power - 2];
      odd = odd * (x * x) + terms[power - 1];
    }
    even += odd * x;
    return {even[0], even[1], even[2], even[3]};
  }

  /// log P if `right`, else log Q, as in `at`.
  double log_probability(double d, bool right) const { return logarithms(d)[right ? 0 : 1]; }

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
  using Logarithms = std::array<double, 4>;
  using Piece = std::array<Logarithms, kTerms>;

  Logarithms integrate(double d) const;
  Piece interpolate(double middle) const;

  int m_;
  double centre_;
  std::array<Lazy<Piece>, 2 * kReach> pieces_;
};

/// Each link at its own d, several times faster than `at` on each.
OGIVE_KERNEL(void, evaluate_links,
             (std::span<const Link* const> links, const double* d, LinkValues* out));

/// Links that are listed, and then evaluated together.
class LinkBatch {
 public:
  void clear() {
    links_.clear();
    d_.clear();
  }
  void add(const Link* link, double d) {
    links_.push_back(link);
    d_.push_back(d);
  }
  /// In the order listed.
  const LinkValues* evaluate() {
    values_.resize(d_.size());
    evaluate_links(links_, d_.data(), values_.data());
    return values_.data();
  }

 private:
  std::vector<const Link*> links_;
  std::vector<double> d_;
  std::vector<LinkValues> values_;
};

/// The Rasch model's link.
LinkValues logistic_link(double d);

}  // namespace ogive::sdt
