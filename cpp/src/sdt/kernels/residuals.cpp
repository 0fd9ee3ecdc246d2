#include "sdt/kernels/tiles.hpp"
#include "sdt/persons.hpp"

namespace ogive::sdt::OGIVE_ISA {
namespace {

/// A number per item of a quartet.
using Four = double __attribute__((vector_size(8 * kQuartet)));

constexpr auto kSubsets = [] {
  std::array<std::array<double, kQuartet>, 1 << kQuartet> subsets{};
  for (std::size_t subset = 0; subset < subsets.size(); ++subset) {
    for (std::size_t place = 0; place < kQuartet; ++place)
      subsets[subset][place] = subset >> place & 1;
  }
  return subsets;
}();

void read(Four& to, const double* from) { std::memcpy(&to, from, sizeof to); }
double total(const Four& four) { return (four[0] + four[1]) + (four[2] + four[3]); }

/// The fields of ResidualFit.
struct Sums {
  Four squares{}, variances{}, standardised{}, count{};

  void add(const Sums& other) {
    squares += other.squares;
    variances += other.variances;
    standardised += other.standardised;
    count += other.count;
  }
};

}  // namespace

Residuals sum_residuals(const QuartetCurves& curves, const Outcomes& outcomes,
                        const PersonEstimates& persons, std::size_t first, std::size_t last,
                        Residuals& all) {
  constexpr std::size_t kRun = 32;
  AlignedVector<Sums> by_quartet(curves.quartets());
  Four loglik{};
  for (std::size_t person = first; person < last; ++person) {
    if (persons.status[person] != Status::ok) continue;
    const std::size_t interval = curves.interval(persons.location[person]);
    const double x =
        (persons.location[person] - curves.middle(interval)) * 2 / QuartetCurves::kWidth;
    Sums own;
    // Three short loops, each of whose rounds can overlap, in place of one long chain.
    for (std::size_t start = outcomes.starts[person]; start < outcomes.starts[person + 1];
         start += kRun) {
      const std::size_t size = std::min(kRun, outcomes.starts[person + 1] - start);
      const Bundle* bundles = &outcomes.bundles[start];
      alignas(64) double logs[kRun * kTile], probabilities[kRun * kTile];
      for (std::size_t k = 0; k < size; ++k) {
        const auto& coefficients = curves.piece(interval, bundles[k].quartet()).coefficients;
        for (std::size_t lane = 0; lane < kTile; lane += kLanes) {
          Vector value = load(&coefficients[kTile - 1][lane]);
#pragma GCC unroll 8
          for (std::size_t power = kTile - 1; power > 0; --power) {
            value = value * x + load(&coefficients[power - 1][lane]);
          }
          store(logs + k * kTile + lane, value);
        }
      }
      for (std::size_t k = 0; k < size * kTile; k += kLanes) {
        store(probabilities + k, simd::quick_exp(load(logs + k)));
      }
      for (std::size_t k = 0; k < size; ++k) {
        Four answered, right, p, q, log_p, log_q;
        read(answered, kSubsets[bundles[k].answered()].data());
        read(right, kSubsets[bundles[k].right()].data());
        Four wrong = answered - right;
        if (!outcomes.counts.empty()) {
          right = answered * outcomes.counts[start + k].right;
          wrong = answered * outcomes.counts[start + k].wrong;
        }
        read(p, probabilities + k * kTile);
        read(q, probabilities + k * kTile + kQuartet);
        read(log_p, logs + k * kTile);
        read(log_q, logs + k * kTile + kQuartet);
        loglik += right * log_p + wrong * log_q;
        const Four residual = right * q - wrong * p, variance = (right + wrong) * p * q;
        const Sums cell{residual * residual, variance, residual * residual / (variance + 1e-300),
                        answered};
        own.add(cell);
        by_quartet[bundles[k].quartet()].add(cell);
      }
    }
    const ResidualFit fit{total(own.squares), total(own.variances), total(own.standardised),
                          static_cast<std::size_t>(total(own.count))};
    all.person_infit[person] = fit.infit();
    all.person_outfit[person] = fit.outfit();
  }

  Residuals part{.items = std::vector<ResidualFit>(all.items.size()), .loglik = total(loglik)};
  for (std::size_t item = 0; item < part.items.size(); ++item) {
    const Sums& sums = by_quartet[item / kQuartet];
    const std::size_t place = item % kQuartet;
    part.items[item] = {sums.squares[place], sums.variances[place], sums.standardised[place],
                        static_cast<std::size_t>(sums.count[place])};
  }
  return part;
}

}  // namespace ogive::sdt::OGIVE_ISA
