// The EAP kernel for continuous items, with variance nodes in the vector lanes.
//
// With x the standardised answers and w their precisions at a variance, let A = Σ α²w, B = Σ αxw
// and C = Σ x²w. The log-likelihood is (Σ log w − C)/2 + Bθ − Aθ²/2, so under the normal prior θ is
// N(B/(1 + A), 1/(1 + A)) and integrates out. Scouts, under five posterior SDs apart, find the
// segments of the grid that matter.

#include "dual/kernels/continuous.hpp"

#include <algorithm>
#include <utility>

#include "numeric/simd.hpp"

namespace ogive::dual::OGIVE_ISA {
namespace {

using namespace simd;

constexpr std::size_t kSegment = Precisions::kSegment;
constexpr std::size_t kMostVectors = kLanes == 8 ? 6 : 4;
// Farther out an answer tells no more, and its square must stay finite.
constexpr double kLargestDeviation = 1e60;

class Integrator {
 public:
  Integrator(const Precisions& tables, const AnswerBlock& block)
      : tables_(tables),
        block_(block),
        item_count_(tables.items->size()),
        standardised_(block.items.size()),
        all_terms_(block.items.size()),
        terms_(block.items.size() + 1),
        absent_(item_count_ + 1),
        work_(4 * tables.columns) {
    for (std::size_t k = 0; k < all_terms_.size(); ++k) {
      standardised_[k].reciprocal_sd = 1 / (*tables.items)[block.items[k]].sd;
      all_terms_[k] = {&standardised_[k], block.items[k] * tables.columns};
    }
  }

  /// Standardises the answers of kLanes persons, for `select` to choose from.
  void read(std::size_t first_row) {
    for (std::size_t k = 0; k < standardised_.size(); ++k) {
      const Item& item = (*tables_.items)[block_.items[k]];
      Standardised& own = standardised_[k];
      const Vector x = (load(block_.values(k) + first_row) - item.mean) * own.reciprocal_sd;
      const Vector limited =
          min(max(x, broadcast(-kLargestDeviation)), broadcast(kLargestDeviation));
      store(own.linear, item.loading * limited);
      store(own.square, limited * limited);
    }
  }

  void select(std::size_t row) {
    lane_ = row % kLanes;
    answered_ = all_terms_;
    if (std::cmp_equal(block_.answered[row], item_count_)) return;
    const std::size_t stride = block_.stride;
    const Category* category = block_.categories(0) + row;
    Term* term = terms_.data();
    for (const Term& candidate : all_terms_) {
      *term = candidate;
      term += *category != kMissing;
      category += stride;
    }
    answered_ = {terms_.data(), term};

    // A and Σ log w come from the absent items or the answered ones, whichever are fewer.
    subtract_ = 2 * answered_.size() > item_count_;
    std::size_t listed = 0;
    term->offset = item_count_ * tables_.columns;
    const Term* next = terms_.data();
    for (std::size_t item = 0; subtract_ && item < item_count_; ++item) {
      const bool is_answered = next->offset == item * tables_.columns;
      absent_[listed] = item;
      listed += !is_answered;
      next += is_answered;
    }
    for (; !subtract_ && listed < answered_.size(); ++listed)
      absent_[listed] = terms_[listed].offset / tables_.columns;
    corrections_ = {absent_.data(), listed};
  }

  void integrate_normal(double* sums) {
    const auto [first, last] = tables_.segments > 2
                                   ? scout()
                                   : std::pair<std::size_t, std::size_t>(0, tables_.first_scout);
    const double best = marginal(first, last);
    Vector totals[kSums] = {};
    for (std::size_t column = first; column < last; column += kLanes) {
      const Vector mass = quick_exp(load(logs() + column) - best);
      const Vector mean = load(linear() + column);
      store(logs() + column, mass);
      add_moments(totals, column, mass, mass * mean,
                  mass * (mean * mean + load(curvature() + column)));
    }
    finish(totals, first, last, sums);
  }

  void integrate_nodes(double* sums, double* shares) {
    const Nodes& traits = tables_.grid.traits;
    const std::size_t last = tables_.first_scout;
    sum_terms(0, last);
    Vector best = broadcast(-kInfinity);
    const auto log_posterior = [&](std::size_t column, std::size_t node) {
      const double theta = traits.values[node];
      return load(logs() + column) + traits.log_weights[node] +
             theta * (load(linear() + column) - theta / 2 * load(curvature() + column));
    };
    for (std::size_t column = 0; column < last; column += kLanes) {
      const auto [information, log_precision] = answered_totals(column);
      store(curvature() + column, information);
      store(logs() + column,
            load(&tables_.log_weight[column]) + (log_precision - load(squares() + column)) / 2);
      for (std::size_t node = 0; node < traits.size(); ++node)
        best = max(best, log_posterior(column, node));
    }
    const double top = largest(best);
    Vector totals[kSums] = {};
    for (std::size_t column = 0; column < last; column += kLanes) {
      Vector mass = {}, trait = {}, trait_square = {};
      for (std::size_t node = 0; node < traits.size(); ++node) {
        const Vector own = quick_exp(min(log_posterior(column, node) - top, Vector{}));
        mass += own;
        trait += own * traits.values[node];
        trait_square += own * square(traits.values[node]);
        if (node == 0 || node + 1 == traits.size()) totals[kTraitEdge] += own;
        if (shares != nullptr) shares[node] += sum(own);
      }
      store(logs() + column, mass);
      add_moments(totals, column, mass, trait, trait_square);
    }
    finish(totals, 0, last, sums);
  }

 private:
  /// One item's αx and x², by lane.
  struct Standardised {
    alignas(64) double linear[kLanes];
    double square[kLanes];
    double reciprocal_sd;
  };
  struct Term {
    const Standardised* answers;
    std::size_t offset;
  };

  // A number per column. `marginal` turns B and A into θ's conditional mean and variance.
  double* linear() { return work_.data(); }
  double* squares() { return linear() + tables_.columns; }
  double* curvature() { return squares() + tables_.columns; }
  double* logs() { return curvature() + tables_.columns; }

  /// B and C on the columns from `first` to `last`.
  template <std::size_t kVectors = kMostVectors>
  void sum_terms(std::size_t first, std::size_t last) {
    for (; first + kVectors * kLanes <= last; first += kVectors * kLanes) {
      Vector b[kVectors] = {}, c[kVectors] = {};
      const double* table = &tables_.precision[first];
      for (const Term& term : answered_) {
        for (std::size_t v = 0; v < kVectors; ++v) {
          const Vector precision = load(table + term.offset + v * kLanes);
          b[v] += term.answers->linear[lane_] * precision;
          c[v] += term.answers->square[lane_] * precision;
        }
      }
      for (std::size_t v = 0; v < kVectors; ++v) {
        store(linear() + first + v * kLanes, b[v]);
        store(squares() + first + v * kLanes, c[v]);
      }
    }
    if constexpr (kVectors > 1) sum_terms<kVectors - 1>(first, last);
  }

  /// A and Σ log w.
  std::pair<Vector, Vector> answered_totals(std::size_t column) const {
    const Vector information = load(&tables_.total_information[column]);
    const Vector log_precision = load(&tables_.total_log_precision[column]);
    if (answered_.size() == item_count_) return {information, log_precision};
    Vector a = {}, logs = {};
    for (const std::size_t item : corrections_) {
      a += square((*tables_.items)[item].loading) *
           load(&tables_.precision[item * tables_.columns + column]);
      logs += load(&tables_.log_precision[item * tables_.columns + column]);
    }
    return subtract_ ? std::pair(information - a, log_precision - logs) : std::pair(a, logs);
  }

  /// Fills in the log posterior of the variance, and returns its maximum.
  double marginal(std::size_t first, std::size_t last) {
    sum_terms(first, last);
    Vector best = broadcast(-kInfinity);
    for (std::size_t column = first; column < last; column += kLanes) {
      Vector spread = load(&tables_.complete_spread[column]);
      Vector constant = load(&tables_.complete_constant[column]);
      if (answered_.size() < item_count_) {
        const auto [information, log_precision] = answered_totals(column);
        spread = 1 / (1 + information);
        constant = load(&tables_.log_weight[column]) + (log_precision - log(1 + information)) / 2;
      }
      const Vector b = load(linear() + column);
      const Vector own = constant + (b * b * spread - load(squares() + column)) / 2;
      store(linear() + column, b * spread);
      store(curvature() + column, spread);
      store(logs() + column, own);
      best = max(best, own);
    }
    return largest(best);
  }

  /// The columns from the first segment to the last that has a scout that matters at either end,
  /// for the mass or for the second moment.
  std::pair<std::size_t, std::size_t> scout() {
    const std::size_t first = tables_.first_scout;
    const double floor = marginal(first, tables_.columns) - kNegligible;
    const auto weighted = [&](std::size_t column) {
      return load(logs() + column) + 2 * load(&tables_.log_variance[column]);
    };
    Vector best = broadcast(-kInfinity);
    for (std::size_t column = first; column < tables_.columns; column += kLanes)
      best = max(best, weighted(column));
    const double weighted_floor = largest(best) - kNegligible;
    Vector lowest = broadcast(kInfinity), highest = {}, index;
    for (std::size_t lane = 0; lane < kLanes; ++lane) index[lane] = lane;
    for (std::size_t column = first; column < tables_.columns; column += kLanes, index += kLanes) {
      const Vector excess = max(load(logs() + column) - floor, weighted(column) - weighted_floor);
      lowest = excess >= 0 ? min(lowest, index) : lowest;
      highest = excess >= 0 ? index : highest;
    }
    const auto bottom = static_cast<std::size_t>(
        std::clamp<double>(-largest(-lowest) - 1, 0, tables_.segments - 1));
    const auto top = std::min(static_cast<std::size_t>(largest(highest)) + 1, tables_.segments);
    return {bottom * kSegment, top * kSegment};
  }

  void add_moments(Vector* totals, std::size_t column, Vector mass, Vector trait,
                   Vector trait_square) const {
    const Vector v = load(&tables_.variance[column]);
    totals[kMass] += mass;
    totals[kTrait] += trait;
    totals[kTraitSquare] += trait_square;
    totals[kVariance] += mass * v;
    totals[kVarianceSquare] += mass * v * v;
  }

  /// By now `logs` holds each variance's mass.
  void finish(const Vector* totals, std::size_t first, std::size_t last, double* sums) {
    for (std::size_t k = 0; k <= kTraitEdge; ++k) sums[k] = sum(totals[k]);
    const std::size_t top = tables_.grid.variances.size() - 1;
    sums[kLowVarianceEdge] = first == 0 ? logs()[0] : 0;
    sums[kHighVarianceEdge] = last > top ? logs()[top] : 0;
  }

  const Precisions& tables_;
  const AnswerBlock& block_;
  std::size_t item_count_;
  std::size_t lane_ = 0;
  AlignedVector<Standardised> standardised_;
  AlignedVector<Term> all_terms_, terms_;
  AlignedVector<std::size_t> absent_;
  AlignedVector<double> work_;
  std::span<const Term> answered_;
  std::span<const std::size_t> corrections_;
  bool subtract_ = false;
};

}  // namespace

void integrate_continuous(const Precisions& tables, const AnswerBlock& block,
                          const Posteriors& out) {
  Integrator integrator(tables, block);
  const std::size_t nodes = tables.grid.traits.size();
  for (std::size_t row = 0; row < block.rows; ++row) {
    if (row % kLanes == 0) integrator.read(row);
    if (block.answered[row] == 0) continue;
    double sums[kSums];
    integrator.select(row);
    if (nodes == 0) {
      integrator.integrate_normal(sums);
    } else {
      integrator.integrate_nodes(
          sums, out.trait_shares != nullptr ? out.trait_shares + row * nodes : nullptr);
    }
    out.set(row, sums, tables.grid);
  }
}

}  // namespace ogive::dual::OGIVE_ISA
