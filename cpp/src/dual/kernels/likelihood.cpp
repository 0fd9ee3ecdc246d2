#include "dual/kernels/likelihood.hpp"

#include <algorithm>

#include "numeric/simd_normal.hpp"

namespace ogive::dual::OGIVE_ISA {
namespace {

using namespace simd;

void add_if_answered(const Category* answers, double* sums, Vector terms) {
  Vector answer;
  for (std::size_t lane = 0; lane < kLanes; ++lane) answer[lane] = answers[lane];
  store(sums, load(sums) + (answer == double{kMissing} ? Vector{} : terms));
}

Vector variance_of(const Item& item, const double* pdd) {
  return square(item.loading) * load(pdd) + item.specific_variance;
}

/// A standardised threshold, with φ(z) and Φ(−|z|). At an infinite one only the sign of z matters.
struct Cut {
  Vector z, density, tail;
};

Cut cut_at(Vector z) {
  z = bounded(z);
  const Vector height = exp(-0.5 * z * z);
  return {z, height * std::exp(-kLogRootTwoPi), height * scaled_normal_tail(abs(z))};
}

}  // namespace

void add_log_likelihood(const Parameters& parameters, const AnswerBlock& block, const double* trait,
                        const double* pdd, double* sums) {
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    const Item& item = parameters.items[block.items[k]];
    const Category* answers = block.categories(k);
    double cuts[kMissing + 2];
    for (std::size_t cut = 0; cut < item.categories(); ++cut) cuts[cut] = item.lower(cut);
    cuts[kMissing] = -kInfinity;
    cuts[kMissing + 1] = cuts[item.categories()] = kInfinity;
    for (std::size_t row = 0; row < block.rows; row += kLanes) {
      const Vector mean = item.loading * load(trait + row);
      const Vector variance = variance_of(item, pdd + row);
      Vector term;
      if (parameters.is_continuous()) {
        const Vector residual = (load(block.values(k) + row) - item.mean) * (1 / item.sd) - mean;
        term = -(log(variance) + residual * residual / variance) / 2;
      } else {
        Vector lower, upper;
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          lower[lane] = cuts[answers[row + lane]];
          upper[lane] = cuts[answers[row + lane] + 1];
        }
        const Vector reciprocal_sd = 1 / sqrt(variance);
        term = log_normal_interval(bounded((lower - mean) * reciprocal_sd),
                                   bounded((upper - mean) * reciprocal_sd));
      }
      add_if_answered(answers + row, sums + row, term);
    }
  }
}

// With s² = pdd + idd and Δ the difference across a category of probability P, the information is
// Σ (Δφ)²/P / s² and Σ (Δzφ)²/P / 4s⁴. A continuous item's sums are their limits, 1 and 2.
void add_information(const Item& item, std::span<const Category> answers, const double* trait,
                     const double* pdd, double* about_trait, double* about_pdd) {
  const bool continuous = item.thresholds.empty();
  for (std::size_t row = 0; row < answers.size(); row += kLanes) {
    const Vector mean = item.loading * load(trait + row);
    const Vector reciprocal_variance = 1 / variance_of(item, pdd + row);
    const Vector reciprocal_sd = sqrt(reciprocal_variance);
    Vector first = broadcast(continuous ? 1 : 0), second = broadcast(continuous ? 2 : 0);
    Cut lower{broadcast(-1), {}, {}};
    for (std::size_t category = 0; !continuous && category < item.categories(); ++category) {
      if (!item.uses(category)) continue;
      const Cut upper = std::isinf(item.upper(category))
                            ? Cut{broadcast(1), {}, {}}
                            : cut_at((item.upper(category) - mean) * reciprocal_sd);
      const Vector probability = lower.z >= 0  ? lower.tail - upper.tail
                                 : upper.z < 0 ? upper.tail - lower.tail
                                               : 1 - lower.tail - upper.tail;
      const Vector reciprocal = 1 / max(probability, broadcast(1e-300));
      const Vector density = upper.density - lower.density;
      const Vector moment = upper.z * upper.density - lower.z * lower.density;
      first += density * reciprocal * density;
      second += moment * reciprocal * moment;
      lower = upper;
    }
    const Vector precision = square(item.loading) * reciprocal_variance;
    add_if_answered(&answers[row], about_trait + row, first * precision);
    add_if_answered(&answers[row], about_pdd + row, second * precision * precision / 4);
  }
}

}  // namespace ogive::dual::OGIVE_ISA
