// Sums are taken a person at a time, with coefficients in the lanes; roots are then found with
// persons in the lanes. No lane's arithmetic depends on another's.

#include "sdt/kernels/polynomials.hpp"

namespace ogive::sdt::OGIVE_ISA {
namespace {

constexpr std::size_t kBatch = 64;
constexpr int kRounds = 8;
// Below this, per repeated trial, the items are so far away that the polynomials lose relative
// accuracy.
constexpr double kLeastInformation = 0.01;

/// Up to kBatch persons whose roots are still sought. For EAP the root is the posterior mode.
template <Estimator kEstimator>
class Search {
 public:
  Search(const Scorer& scorer, const Outcomes& outcomes, const std::int32_t* answered,
         const Estimation& estimation, const Estimates& out)
      : scorer_(scorer), outcomes_(outcomes), answered_(answered), prior_(estimation), out_(out) {}

  void run(std::size_t first, std::size_t last) {
    count_ = 0;
    for (std::size_t person = first; person < last; ++person) admit(person);
    find_rough_roots();
    for (int round = 0; round < kRounds && count_ > 0; ++round) refine();
    for (std::size_t k = 0; k < count_; ++k) give_up(persons_[k]);
  }

 private:
  static constexpr std::size_t kFunctions = kEstimator == Estimator::wle ? 3 : 1;
  static constexpr std::size_t kVectors = kBatch / kLanes;

  /// Writes the first kFunctions of a person's functions, from a table that has kStored.
  template <std::size_t kFunctions, std::size_t kStored>
  [[gnu::always_inline]] void add_up(const SubsetSums& table, std::size_t person,
                                     double* to) const {
    Tiles<1> right;
    Tiles<kFunctions> answered;
    const std::span<const Bundle> bundles = outcomes_.of(person);
    const double* right_rows = table.right.data();
    const double* answered_rows = table.answered.data();
    if (!outcomes_.counts.empty()) {
      const Count* count = outcomes_.counts_of(person).data();
      for (const Bundle bundle : bundles) {
        right.add(right_rows + bundle.answered_row() * kTile, count->right);
        answered.add(answered_rows + bundle.answered_row() * kStored * kTile, count->trials());
        ++count;
      }
    } else if (answered_[person] == scorer_.located_items()) {
      answered.add(table.complete.data());
      for (const Bundle bundle : bundles) right.add(right_rows + bundle.right_row() * kTile);
    } else {
      for (const Bundle bundle : bundles) {
        right.add(right_rows + bundle.right_row() * kTile);
        answered.add(answered_rows + bundle.answered_row() * kStored * kTile);
      }
    }
    for (std::size_t k = 0; k < kVectorsPerTile; ++k) answered.vectors[k] += right.vectors[k];
    answered.write(to);
  }

  void give_up(std::size_t person) const {
    scorer_.score_directly(outcomes_, person, prior_, out_);
  }

  void admit(std::size_t person) {
    if (answered_[person] == 0) return;
    if (!outcomes_.is_mixed(person)) {
      out_.status[person] = Status::extreme;
      out_.location[person] = out_.se[person] = kNaN;
      if (kEstimator == Estimator::ml) return;
    }
    persons_[count_++] = person;
  }

  /// Gives the unused lanes of the last vector harmless numbers, and returns the vectors in use.
  std::size_t pad() {
    for (std::size_t k = count_; k % kLanes != 0; ++k) {
      Tiles<kFunctions>().write(sums_[k]);
      theta_[k] = middle_[k] = 0;
    }
    return divide_up(count_, kLanes);
  }

  void add_prior(Polynomials& score, Vector middle, double radius) const {
    if (kEstimator != Estimator::eap) return;
    score.coefficients[0] -= (middle - prior_.mean) / square(prior_.sd);
    score.coefficients[1] -= radius / square(prior_.sd);
  }

  void find_rough_roots() {
    const SubsetSums& overview = scorer_.overview();
    for (std::size_t k = 0; k < count_; ++k) {
      add_up<1, 1>(overview, persons_[k], sums_[k]);
    }
    const std::size_t vectors = pad();
    Vector x[kVectors];
    for (std::size_t v = 0; v < vectors; ++v) {
      Polynomials& score = functions_[v][0];
      score.read(sums_[v * kLanes], kFunctions * kTile);
      add_prior(score, simd::broadcast(scorer_.centre()), scorer_.overview_radius());
      if (kEstimator == Estimator::wle) {
        const Tile& correction = scorer_.overview_correction();
        for (std::size_t k = 0; k < kTile; ++k) score.coefficients[k] += correction[k];
      }
      x[v] = newton_step({score.coefficients[0], score.coefficients[1]}, 0.6);
    }
    for (int iteration = 0; iteration < 2; ++iteration) {
      for (std::size_t v = 0; v < vectors; ++v) {
        x[v] = clamp(x[v] + newton_step(functions_[v][0].at(x[v]), 0.4), 1);
      }
    }
    for (std::size_t v = 0; v < vectors; ++v) {
      store(theta_ + v * kLanes, scorer_.centre() + scorer_.overview_radius() * x[v]);
    }
  }

  /// Warm's equation is multiplied by the information, which leaves no division.
  Point equation(std::size_t v, Vector x) const {
    const Point score = functions_[v][0].at(x);
    if constexpr (kEstimator == Estimator::wle) {
      const Point information = functions_[v][1].at(x), skew = functions_[v][2].at(x);
      return {score.value * information.value + skew.value,
              score.slope * information.value + score.value * information.slope + skew.slope};
    }
    return score;
  }

  /// Newton steps within the interval nearest each current θ. Those who converge there leave.
  void refine() {
    constexpr double kRadius = Scorer::kIntervalRadius;
    const double lowest = scorer_.interval_middle(0) - Scorer::kIntervalStep / 2;
    for (std::size_t k = 0; k < count_; ++k) {
      const double place = (theta_[k] - lowest) * (1 / Scorer::kIntervalStep);
      const int index = place > 0 ? static_cast<int>(std::min(place, Scorer::kIntervals - 1.0)) : 0;
      middle_[k] = scorer_.interval_middle(index);
      add_up<kFunctions, 3>(scorer_.interval(index), persons_[k], sums_[k]);
    }
    const std::size_t vectors = pad();
    Vector x[kVectors], step[kVectors];
    for (std::size_t v = 0; v < vectors; ++v) {
      for (std::size_t f = 0; f < kFunctions; ++f) {
        functions_[v][f].read(sums_[v * kLanes] + f * kTile, kFunctions * kTile);
      }
      const Vector middle = load(middle_ + v * kLanes);
      add_prior(functions_[v][0], middle, kRadius);
      x[v] = (load(theta_ + v * kLanes) - middle) / kRadius;
    }
    for (int iteration = 0; iteration < 3; ++iteration) {
      for (std::size_t v = 0; v < vectors; ++v) {
        x[v] = clamp(x[v], 1);
        step[v] = newton_step(equation(v, x[v]), 4);
        x[v] += step[v];
      }
    }
    double se[kBatch];
    for (std::size_t v = 0; v < vectors; ++v) {
      const Point last = functions_[v][kFunctions / 2].at(x[v]);
      const Vector information = kEstimator == Estimator::wle ? last.value : -last.slope / kRadius;
      Vector least = simd::broadcast(kLeastInformation);
      for (std::size_t k = v * kLanes;
           !outcomes_.counts.empty() && k < std::min(count_, (v + 1) * kLanes); ++k) {
        least[k % kLanes] *=
            std::ranges::max(outcomes_.counts_of(persons_[k]), {}, &Count::trials).trials();
      }
      const auto found = (simd::abs(step[v]) < 1e-5) & (information > least);
      store(se + v * kLanes, found ? 1 / simd::sqrt(simd::abs(information)) : Vector{});
      store(theta_ + v * kLanes, load(middle_ + v * kLanes) + kRadius * x[v]);
    }
    std::size_t left = 0;
    for (std::size_t k = 0; k < count_; ++k) {
      if (se[k] == 0) {
        persons_[left] = persons_[k];
        theta_[left++] = theta_[k];
      } else if (kEstimator == Estimator::eap) {
        integrate(persons_[k], theta_[k], se[k]);
      } else {
        out_.location[persons_[k]] = theta_[k];
        out_.se[persons_[k]] = se[k];
      }
    }
    count_ = left;
  }

  /// The posterior mean and SD, on the coarsest grid that resolves the posterior.
  void integrate(std::size_t person, double mode, double sd) const {
    int level = 0;
    while (level < Scorer::kLevels && Scorer::spacing(level) > kSpacingPerSd * sd) ++level;
    const double spacing = Scorer::spacing(level), origin = scorer_.first_node(level);
    const std::size_t tiles = Scorer::kCoarsestTiles << level;
    const double low = (mode - 6 * sd - origin) / (spacing * kTile);
    const double high = (mode + 6 * sd - origin) / (spacing * kTile) + 1;
    if (level == Scorer::kLevels || !(low > 0 && high < tiles)) return give_up(person);

    alignas(64) double values[(Scorer::kCoarsestTiles << (Scorer::kLevels - 1)) * kTile];
    const auto nodes = [&](std::size_t k) { return origin + spacing * (lane_numbers() + 1.0 * k); };
    const double half_precision = 0.5 / square(prior_.sd);
    Density density =
        find_density({static_cast<std::size_t>(low), static_cast<std::size_t>(high)}, tiles, values,
                     [&](std::size_t first, std::size_t last) {
                       for (std::size_t tile = first; tile < last; ++tile) {
                         add_up<1, 1>(scorer_.grid(level, static_cast<int>(tile)), person,
                                      values + tile * kTile);
                       }
                       for (std::size_t k = first * kTile; k < last * kTile; k += kLanes) {
                         const Vector distance = nodes(k) - prior_.mean;
                         store(values + k, load(values + k) - half_precision * distance * distance);
                       }
                     });
    if (density.window.first == 0 || density.window.last == tiles) return give_up(person);
    exponentiate(density, values);
    Vector first{}, second{};
    for (std::size_t k = density.window.first * kTile; k < density.window.last * kTile;
         k += kLanes) {
      const Vector distance = nodes(k) - mode;
      first += load(values + k) * distance;
      second += load(values + k) * distance * distance;
    }
    const double shift = simd::sum(first) / density.mass;
    out_.location[person] = mode + shift;
    out_.se[person] = std::sqrt(simd::sum(second) / density.mass - square(shift));
  }

  Polynomials functions_[kVectors][kFunctions];
  alignas(64) double sums_[kBatch][kFunctions * kTile];
  alignas(64) double theta_[kBatch];
  alignas(64) double middle_[kBatch];
  std::size_t persons_[kBatch];
  std::size_t count_ = 0;
  const Scorer& scorer_;
  const Outcomes& outcomes_;
  const std::int32_t* answered_;
  Estimation prior_;
  Estimates out_;
};

}  // namespace

void score_from_tables(const Scorer& scorer, const Outcomes& outcomes, const std::int32_t* answered,
                       std::size_t first, std::size_t last, const Estimation& estimation,
                       const Estimates& out) {
  const auto run = [&]<Estimator kEstimator> {
    Search<kEstimator> search(scorer, outcomes, answered, estimation, out);
    for (; first < last; first += kBatch) search.run(first, std::min(last, first + kBatch));
  };
  switch (estimation.estimator) {
    case Estimator::wle:
      return run.operator()<Estimator::wle>();
    case Estimator::ml:
      return run.operator()<Estimator::ml>();
    case Estimator::eap:
      return run.operator()<Estimator::eap>();
  }
}

}  // namespace ogive::sdt::OGIVE_ISA
