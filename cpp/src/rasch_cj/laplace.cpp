#include "rasch_cj/laplace.hpp"

#include <numeric>

#include "numeric/parallel.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {
namespace {

/// The gradient needs H⁻¹ on H's own pattern, a dozen times over, so it is sampled sooner than
/// standard errors are. Traces average over persons, so few probes serve.
constexpr std::size_t kMostExactTraces = 1000;
constexpr std::size_t kPersonsTimesProbes = 100'000;

/// Past this posterior variance of a link, its likelihood is more a step than a parabola. Laplace's
/// approximation then has a false maximum, at a unit several times too high.
constexpr double kMostBlur = 6;

/// FNV-1a, which unlike std::hash is the same everywhere.
std::uint64_t stream_of(const std::string& name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

/// Entries of H⁻¹: for each term, the variance of each link's difference or of each own location.
struct Spreads {
  std::vector<Numbers> of_terms;
  Numbers of_persons;
};

/// x is the scales, each group's μ and log σ, then any covariate's slope. The determinant itself is
/// never needed: values, which only guide step halving, come from the gradients at the two ends of
/// a step.
class Marginal : public Objective {
 public:
  Marginal(Structure structure, Point start, const Population& population, bool is_exact)
      : joint_(std::move(structure), start.scales.size()),
        point_(std::move(start)),
        population_(population),
        is_exact_(is_exact) {
    std::ranges::transform(population.names, std::back_inserter(streams_), stream_of);
  }

  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    last_ = {{x.begin(), x.end()}, slope(x), origin_.value};
    for (std::size_t k = 0; k < origin_.x.size(); ++k) {
      last_.value += (x[k] - origin_.x[k]) * (last_.gradient[k] + origin_.gradient[k]) / 2;
    }
    std::ranges::copy(last_.gradient, gradient.begin());
    return std::isfinite(dot(gradient, gradient)) ? last_.value : kNaN;
  }

  void update_information(std::span<const double>) override {
    solver_ = AscentSolver(information());
  }

  void solve(std::span<double> direction) override {
    origin_ = last_;
    solver_.solve(direction);
    if (has_runaway_unit(joint_.structure(), {{}, last_.x})) std::ranges::fill(direction, kNaN);
  }

  /// At the point last evaluated, by differences of the gradient. The same steps give the slope of
  /// `next_term`.
  Matrix information(Numbers* next_term_slope = nullptr) {
    constexpr double kStep = 1e-3;
    const std::size_t size = last_.x.size();
    const Numbers modes = point_.locations;
    const double term = next_term_slope != nullptr ? next_term() : 0;
    Matrix matrix(size, size);
    for (std::size_t k = 0; k < size; ++k) {
      Numbers x = last_.x;
      x[k] += kStep;
      const Numbers moved = slope(x);
      if (next_term_slope != nullptr) next_term_slope->push_back((next_term() - term) / kStep);
      point_.locations = modes;
      for (std::size_t j = 0; j < size; ++j) {
        matrix(k, j) += (last_.gradient[j] - moved[j]) / (2 * kStep);
        matrix(j, k) += (last_.gradient[j] - moved[j]) / (2 * kStep);
      }
    }
    return matrix;
  }

  /// The posterior variance, in its frame's logits, of the typical link that bears information: the
  /// largest over frames, at the point last visited.
  double blur() const { return blur_; }

 private:
  struct Visit {
    Numbers x, gradient;
    double value = 0;
  };

  /// Adds entry(a, b) = Cov(θ_a − θ_b) over links, and entry(a, −1) = Var θ_a elsewhere.
  template <class Entry>
  void add_spreads(const Curvature& curvature, Spreads& spreads, const Entry& entry) {
    spreads.of_persons.resize(point_.locations.size());
    for (std::size_t p = 0; p < point_.locations.size(); ++p) spreads.of_persons[p] += entry(p, -1);
    spreads.of_terms.resize(curvature.frames.size());
    for (std::size_t h = 0; h < curvature.frames.size(); ++h) {
      const Information& own = *curvature.frames[h];
      const auto& sources = joint_.structure().terms[h].sources;
      Numbers& out = spreads.of_terms[h];
      out.resize(own.diagonal.size() + own.weights.size());
      for (std::size_t i = 0; i < own.diagonal.size(); ++i)
        out[i] = spreads.of_persons[sources[i].first];
      parallel_blocks(own.weights.size(), 32768, [&](std::size_t k, std::size_t last) {
        for (; k < last; ++k) {
          out[k] += entry(sources[(*own.links)[k].from].first, sources[(*own.links)[k].to].first);
        }
      });
    }
  }

  /// Hutchinson's estimator: H⁻¹ is the mean of (H⁻¹D^½z)(D^−½z)ᵀ over random signs z.
  template <std::size_t kWidth>
  void sample_spreads(const Curvature& curvature, Spreads& spreads) {
    const SparseSystem& system = *curvature.locations->sparse;
    const std::size_t persons = point_.locations.size();
    const std::size_t rounds =
        std::min<std::size_t>(32, divide_up(kPersonsTimesProbes, persons * kWidth));
    AlignedVector<double> x(persons * kWidth), y(x.size());
    for (std::size_t round = 0; round < rounds; ++round) {
      for (std::size_t p = 0; p < persons; ++p) {
        Random random(round, streams_[p]);
        const PerSide signs = random_signs(random);
        const double scale = system.scales()[p], inverse = 1 / (scale * rounds * kWidth);
        for (std::size_t side = 0; side < kWidth; ++side) {
          x[p * kWidth + side] = signs[side] * inverse;
          y[p * kWidth + side] = signs[side] * scale;
        }
      }
      system.solve(x, kWidth, 1e-5);
      add_spreads(curvature, spreads, [&](std::ptrdiff_t a, std::ptrdiff_t b) {
        double sum = 0;
        for (std::size_t side = 0; side < kWidth; ++side) {
          const std::size_t i = a * kWidth + side, j = b * kWidth + side;
          sum += b < 0 ? x[i] * y[i] : (x[i] - x[j]) * (y[i] - y[j]);
        }
        return sum;
      });
    }
  }

  /// Laplace's series goes on with ⅛ Σ ℓ⁗ s², over the links' and the persons' variances s, for
  /// which H's diagonal serves. Among random pairs its parts cancel, but even matches all pull one
  /// way.
  double next_term() {
    const Structure& structure = joint_.structure();
    const Curvature& curvature = joint_.curvature(false);
    Numbers precisions = structure.prior_precision;
    for (std::size_t h = 0; h < structure.terms.size(); ++h) {
      const Term& term = structure.terms[h];
      term.scatter(curvature.frames[h]->sparse_diagonal(term.sources.size()),
                   square(point_.unit(term)), precisions);
    }
    Spreads spreads;
    add_spreads(curvature, spreads, [&](std::ptrdiff_t a, std::ptrdiff_t b) {
      return 1 / precisions[a] + (b < 0 ? 0 : 1 / precisions[b]);
    });
    double sum = 0;
    for (std::size_t h = 0; h < structure.terms.size(); ++h) {
      const Term& term = structure.terms[h];
      const Numbers bends = static_cast<SparseFrame&>(*term.frame).bends(point_.natural(term));
      if (bends.size() < spreads.of_terms[h].size()) return 0;
      const double factor = square(point_.unit(term));
      for (std::size_t k = 0; k < bends.size(); ++k)
        sum -= bends[k] * square(factor * spreads.of_terms[h][k]) / 8;
    }
    return sum;
  }

  Numbers slope(std::span<const double> x) {
    const std::size_t scales = point_.scales.size(), persons = point_.locations.size();
    Structure& structure = joint_.structure();
    const auto distributions = x.subspan(scales, 2 * population_.starts.size());
    const Numbers& covariate = population_.covariate;
    Numbers precisions, sizes(population_.starts.size());
    for (std::size_t k = 1; k < distributions.size(); k += 2)
      precisions.push_back(std::exp(-2 * distributions[k]));
    structure.prior_mean.resize(persons);
    structure.prior_precision.resize(persons);
    for (std::size_t p = 0; p < persons; ++p) {
      ++sizes[population_.group[p]];
      structure.prior_mean[p] = distributions[2 * population_.group[p]] +
                                (covariate.empty() ? 0 : x.back() * covariate[p]);
      structure.prior_precision[p] = precisions[population_.group[p]];
    }
    Point point{point_.locations, {x.begin(), x.begin() + scales}};
    if (!joint_.maximise(point, {100, is_exact_ ? 1e-11 : 1e-5}, Flags(scales, 1)).converged) {
      return Numbers(x.size(), kNaN);
    }
    point_ = std::move(point);
    const Curvature& curvature = joint_.curvature(false);
    Spreads spreads;
    if (!is_exact_ && curvature.locations->sparse) {
      2 * persons < kPersonsTimesProbes ? sample_spreads<kProbes>(curvature, spreads)
                                        : sample_spreads<1>(curvature, spreads);
    } else {
      const LocationSolver solver = location_solver(structure, point_, curvature.frames);
      if (!solver.dense) return Numbers(x.size(), kNaN);
      const Matrix inverse = solver.dense->inverse();
      add_spreads(curvature, spreads, [&](std::ptrdiff_t a, std::ptrdiff_t b) {
        return inverse(a, a) + (b < 0 ? 0 : inverse(b, b) - 2 * inverse(a, b));
      });
    }

    // log det H changes by tr(H⁻¹ dH): directly, and through θ̂, which `pull` is its slope in.
    Numbers gradient = joint_.scale_gradient(), pull(persons);
    blur_ = 0;
    for (std::size_t h = 0; h < structure.terms.size(); ++h) {
      const Term& term = structure.terms[h];
      const Information& own = *curvature.frames[h];
      const double unit = point_.unit(term);
      const Numbers change = static_cast<SparseFrame&>(*term.frame)
                                 .weighted_slope(point_.natural(term), spreads.of_terms[h]);
      term.scatter(change, unit * unit * unit, pull);
      const double trace =
          square(unit) * dot(spreads.of_terms[h], own.links ? own.weights : own.diagonal);
      if (!own.weights.empty())
        blur_ = std::max(blur_, trace / std::reduce(own.weights.begin(), own.weights.end()));
      if (term.shift >= 0)
        gradient[term.shift] +=
            square(unit) * std::accumulate(change.begin(), change.end(), 0.0) / 2;
      if (term.log_unit < 0) continue;
      gradient[term.log_unit] -=
          trace + unit * unit * unit * dot(change, term.gather(point_.locations)) / 2;
    }
    curvature.locations->solve(pull, is_exact_ ? LocationSolver::kFull : 1e-6);
    for (std::size_t k = 0; k < scales; ++k)
      gradient[k] += dot(pull, {curvature.border.row(k), persons}) / 2;
    for (const double size : sizes)
      gradient.insert(gradient.end(), {0, std::min(1.0, square(kSmallGroup / size))});
    gradient.resize(x.size());
    if (!population_.has_origin) gradient[scales] -= distributions[0];
    for (std::size_t p = 0; p < persons; ++p) {
      const double deviation = point_.locations[p] - structure.prior_mean[p];
      double* own = &gradient[scales + 2 * population_.group[p]];
      const double along_mean = structure.prior_precision[p] * (deviation - pull[p] / 2);
      own[0] += along_mean;
      if (!covariate.empty()) gradient.back() += along_mean * covariate[p];
      own[1] += structure.prior_precision[p] *
                    (deviation * (deviation - pull[p]) + spreads.of_persons[p]) -
                1;
    }
    return gradient;
  }

  Joint joint_;
  Point point_;
  const Population& population_;
  std::vector<std::uint64_t> streams_;
  bool is_exact_;
  double blur_ = 0;
  Visit origin_, last_;
  AscentSolver solver_;
};

}  // namespace

MarginalScales integrate_locations(Structure structure, Point start, const Population& population,
                                   const Options& options) {
  const std::size_t scales = start.scales.size();
  Numbers x = start.scales;
  for (const Normal own : population.starts) x.insert(x.end(), {own.mean, std::log(own.sd)});
  if (!population.covariate.empty()) x.push_back(0.5);
  const bool is_exact = options.exact.value_or(start.locations.size() <= kMostExactTraces);
  Marginal marginal(std::move(structure), std::move(start), population, is_exact);
  const double tolerance = std::max(options.tolerance, is_exact ? 1e-9 : 1e-4);
  const NewtonResult result = maximise(marginal, x, {options.max_iterations, tolerance, 1, 12});
  MarginalScales estimate{.iterations = result.iterations};
  Numbers step;
  const auto factor =
      result.converged && marginal.blur() < kMostBlur
          ? Cholesky::factor(marginal.information(population.is_adaptive ? &step : nullptr))
          : std::nullopt;
  if (factor) {
    const Matrix inverse = factor->inverse();
    Matrix covariance(scales, scales);
    for (std::size_t k = 0; k < scales; ++k) std::copy_n(inverse.row(k), scales, covariance.row(k));
    if (const auto own = Cholesky::factor(covariance)) estimate.information = own->inverse();
    if (!step.empty()) factor->solve(step);
    // A term that would move the estimate this far belongs to a series that does not converge.
    if (std::ranges::all_of(step, [](double own) { return std::abs(own) < 0.5; }))
      std::ranges::transform(step, x, x.begin(), std::plus());
  }
  estimate.scales.assign(x.begin(), x.begin() + scales);
  for (std::size_t k = scales; k + 1 < x.size(); k += 2)
    estimate.distributions.push_back({x[k], std::exp(x[k + 1])});
  return estimate;
}

}  // namespace ogive::rasch_cj
