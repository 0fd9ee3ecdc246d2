#include "sdt/link.hpp"

#include <algorithm>

#include "numeric/message.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"
#include "ogive/sdt.hpp"
#include "sdt/chebyshev.hpp"

namespace ogive::sdt {
namespace {

double log_complement(double log_p) { return std::log1p(-std::exp(log_p)); }

/// Calls visit(i, link) for each of `count` values.
template <class Visit>
void for_each_link(std::size_t count, std::span<const double> m, const Visit& visit) {
  if (m.size() != 1 && m.size() != count) {
    refuse("There are ", m.size(), " values of m for ", count, " values. Give one, or one each.");
  }
  parallel_blocks(count, 8192, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) visit(i, Link::of(m[m.size() == 1 ? 0 : i]));
  });
}

}  // namespace

const Link& Link::of(double m, std::string_view owner) {
  if (!(m >= 2 && m <= kMaxAlternatives) || m != static_cast<int>(m)) {
    refuse("The m", owner, " is ", m,
           ". Give the number of alternatives, a whole number from 2 to ", kMaxAlternatives, ".");
  }
  // Never destroyed, as other threads may still be scoring while the process exits.
  static const auto* const links = new std::array<Lazy<Link>, kMaxAlternatives + 1>();
  return (*links)[static_cast<int>(m)].get([&] { return Link(static_cast<int>(m)); });
}

Link::Link(int m) : m_(m), centre_(normal_quantile(std::pow(0.5, 1.0 / (m - 1)))) {}

LinkValues Link::at(double d) const {
  const Link* const self = this;
  LinkValues values{};
  evaluate_links({&self, 1}, &d, &values);
  return values;
}

// With g(x) = (m−1) φ(x) Φ(x)^(m−2), the density of the strongest wrong response,
// P = ∫ g(x) Φ(d−x) dx and f = ∫ g(x) φ(x−d) dx. The trapezoid rule runs outwards from the peak of
// f's integrand, over the thinner of P and Q.
Link::Logarithms Link::integrate(double d) const {
  const double others = m_ - 2;
  double peak = d / 2, curvature = 2;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double hazard = std::exp(log_normal_density(peak) - log_normal_cdf(peak));
    curvature = 2 + others * std::clamp(hazard * (peak + hazard), 0.0, 1.0);
    const double step = (d - 2 * peak + others * hazard) / curvature;
    peak += step;
    if (!(std::abs(step) > 1e-3)) break;
  }
  const double spacing =
      std::min(0.3 / std::sqrt(1 + 2 * std::log(m_)), 0.5 / std::sqrt(curvature));
  const double side = d < centre_ ? 1 : -1;
  const auto log_integrands = [&](double x) {
    const double log_g = log_normal_density(x) + others * log_normal_cdf(x);
    return std::array{log_g + log_normal_cdf(side * (d - x)), log_g + log_normal_density(x - d)};
  };

  const auto [top_tail, top_density] = log_integrands(peak);
  double tail = 1, density = 1, moment = 0;
  for (const double step : {-spacing, spacing}) {
    for (int k = 1; k < 2000; ++k) {
      const auto [log_tail, log_density] = log_integrands(peak + k * step);
      const double tail_term = std::exp(log_tail - top_tail);
      const double density_term = std::exp(log_density - top_density);
      tail += tail_term;
      density += density_term;
      moment += density_term * k * step;
      if (!(tail_term + density_term > 1e-17)) break;
    }
  }
  const double thin = top_tail + std::log((m_ - 1) * spacing * tail);
  const double thick = log_complement(thin);
  return {side > 0 ? thin : thick, side > 0 ? thick : thin,
          top_density + std::log((m_ - 1) * spacing * density), peak - d + moment / density};
}

Link::Piece Link::interpolate(double middle) const {
  const auto& chebyshev = Chebyshev<kTerms>::get();
  std::array<Chebyshev<kTerms>::Values, 4> values{};
  for (std::size_t node = 0; node < kTerms; ++node) {
    const Logarithms exact = integrate(middle + chebyshev.node(node) / 2);
    for (std::size_t k = 0; k < 4; ++k) values[k][node] = exact[k];
  }
  Piece piece{};
  for (std::size_t k = 0; k < 4; ++k) {
    const auto coefficients = chebyshev.coefficients(values[k]);
    for (std::size_t power = 0; power < kTerms; ++power) piece[power][k] = coefficients[power];
  }
  return piece;
}

std::array<double, 2> Link::log_probabilities(double d) const {
  if (std::isnan(d)) return {d, d};
  // This far out, the leading term is right to 1e-9.
  if (d < -1e7) return {-0.5 * d * d * (m_ - 1) / m_, 0};
  if (d > 1e7) return {0, -0.25 * d * d};
  const Logarithms values = logarithms(d);
  if (d < centre_) return {values[0], log_complement(values[0])};
  return {log_complement(values[1]), values[1]};
}

// Newton's method cannot fail on the concave log P or log Q.
double Link::inverse(double p) const {
  if (std::isnan(p)) return p;
  if (p == 0 || p == 1) return p == 0 ? -kInfinity : kInfinity;
  const double target = p < 0.5 ? std::log(p) : std::log1p(-p);
  double d = centre_;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const LinkValues link = at(d);
    const double step = p < 0.5 ? (target - link.log_p) / link.a : (link.log_q - target) / link.c;
    d += std::clamp(step, -8.0, 8.0);
    if (std::abs(step) < 1e-8) break;
  }
  return d;
}

LinkValues logistic_link(double d) {
  const double log_p = std::min(d, 0.0) - std::log1p(std::exp(-std::abs(d)));
  const double p = std::exp(log_p), q = std::exp(log_p - d);
  return {log_p, log_p - d, q, p, q - p};
}

Table log_probabilities(std::span<const double> d, std::span<const double> m) {
  Table::Numbers log_p(d.size()), log_q(d.size());
  for_each_link(d.size(), m, [&](std::size_t i, const Link& link) {
    const auto both = link.log_probabilities(d[i]);
    log_p[i] = both[0];
    log_q[i] = both[1];
  });
  Table table;
  table.add("log_p", std::move(log_p)).add("log_q", std::move(log_q));
  return table;
}

std::vector<double> dprime(std::span<const double> p, std::span<const double> m) {
  std::vector<double> d(p.size());
  for_each_link(p.size(), m, [&](std::size_t i, const Link& link) {
    if (p[i] < 0 || p[i] > 1) refuse("p is ", p[i], ". Give a proportion from 0 to 1.");
    d[i] = link.inverse(p[i]);
  });
  return d;
}

}  // namespace ogive::sdt
