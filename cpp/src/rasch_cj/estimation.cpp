#include "rasch_cj/estimation.hpp"

#include <cmath>

#include "numeric/constants.hpp"
#include "numeric/message.hpp"
#include "rasch_cj/orders.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr double kExtremeUnit = 1e3;

/// A scale that the design leaves free keeps a trace of observed information, from what is left of
/// the gradient. That trace grows with the data, and a standard error over 100 is no estimate.
bool is_determined(double information, double given_locations) {
  return information > 1e-4 + 1e-8 * std::abs(given_locations);
}

/// Quasi-Newton steps on a frame's cheap preconditioner usually leave Newton's method nothing to do
/// but confirm the maximum, with the one information matrix that standard errors need anyway.
class Approach : public Objective {
 public:
  explicit Approach(Frame& frame) : frame_(frame) {}
  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    return frame_.evaluate(x, gradient);
  }
  void update_information(std::span<const double> x) override { solve_ = frame_.preconditioner(x); }
  void solve(std::span<double> direction) override { solve_(direction); }

 private:
  Frame& frame_;
  Frame::Preconditioner solve_;
};

/// The scales' information is by default the joint likelihood's own.
Estimate conclude(Joint& joint, Point point, const NewtonResult& result,
                  const Matrix* scale_information = nullptr) {
  Estimate estimate{std::move(point), joint.loglik(), result.iterations, result.converged,
                    joint.curvature()};
  Curvature& curvature = estimate.curvature;
  if (scale_information != nullptr) curvature.scale_information = *scale_information;
  const auto factor = Cholesky::factor(curvature.scale_information);
  estimate.converged &= curvature.locations->weakest < 0;
  for (std::size_t k = 0; k < estimate.point.scales.size(); ++k) {
    estimate.converged &=
        factor && is_determined(factor->pivot(k), curvature.own_scale_information[k]);
  }
  if (factor) estimate.scale_covariance = factor->inverse();
  return estimate;
}

/// Follows the profile likelihood of one unit to its limit, and keeps the best point seen.
bool try_limit(Joint& joint, int scale, int direction, Point& best, double& best_value) {
  const double limit = std::log(1.01 * Joint::kFarthestUnit);
  Flags held(best.scales.size());
  held[scale] = 1;
  bool improved = false;
  Point point = best;
  double before = best_value;
  for (int rung = 1; direction * point.scales[scale] < limit; ++rung) {
    double& log_unit = point.scales[scale];
    log_unit = direction < 0 ? -limit : std::min(limit, log_unit + 1.5);
    const double tolerance = 1e-6 / std::exp(std::max(0.0, log_unit));
    const double value = joint.maximise(point, {50, tolerance}, held).value;
    if (!std::isfinite(value)) break;
    if (value > best_value + (improved ? -1e-9 : 1e-6)) {
      best = point;
      best_value = value;
      improved = true;
    }
    // This far out, each rung changes the profile by under a quarter of what the last did.
    if (rung >= 3 && best_value - value > 3 * std::abs(value - before)) break;
    before = value;
  }
  return improved;
}

std::string direction_advice(const Options& options) {
  return message("Winners and first ranks are read as ", options.winner_is,
                 " on the scale; if that is wrong, change winner_is.");
}

void warn_of_vague_units(const Estimate& estimate, const Structure& structure, Overview& overview) {
  std::vector<std::string> frames;
  for (std::size_t h = 0; h < structure.terms.size(); ++h) {
    if (estimate.scale_se(structure.terms[h].log_unit) > 2) frames.push_back(overview.frames[h]);
  }
  if (frames.empty()) return;
  overview.notes.push_back(
      {message("The unit of ", quoted_list(frames), " is under half its standard error, so ",
               "locations that rest on it alone mean little. Add data, or fix it with units."),
       true});
}

}  // namespace

NewtonOptions newton_options(const Options& options) {
  return {options.max_iterations, options.tolerance};
}

double Estimate::scale_se(int scale) const {
  return scale >= 0 && converged ? std::sqrt(scale_covariance(scale, scale)) : kNaN;
}

Numbers Estimate::scale_variances() const {
  const Matrix& drift = curvature.drift;
  const Matrix weighted = product(scale_covariance, drift);
  Numbers sums(point.locations.size());
  for (std::size_t k = 0; k < drift.rows; ++k) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += drift(k, i) * weighted(k, i);
  }
  return sums;
}

Estimate fit_locations(Joint& joint, Point start, const Options& options,
                       const std::optional<Matrix>& scale_information) {
  NewtonResult result =
      joint.maximise(start, newton_options(options), Flags(start.scales.size(), 1));
  result.converged &= scale_information.has_value();
  return conclude(joint, std::move(start), result,
                  scale_information ? &*scale_information : nullptr);
}

Estimate fit_alone(Structure lone, Numbers start, const Options& options) {
  Approach approach(*lone.terms[0].frame);
  int steps = 0;
  for (const int most : {3, 60}) {
    const int allowed = std::min(most, options.max_iterations - 1 - steps);
    steps += maximise(approach, start, {allowed, options.tolerance / 10, 5, 20}).iterations;
  }
  Joint joint(std::move(lone), 0);
  Point point{std::move(start), {}};
  NewtonResult result = joint.maximise(point, {options.max_iterations - steps, options.tolerance});
  result.iterations += steps;
  return conclude(joint, std::move(point), result);
}

Estimate fit_jointly(Joint& joint, Point start, const Options& options, double highest_loglik) {
  NewtonResult result = joint.maximise(start, newton_options(options));
  Estimate estimate = conclude(joint, start, result);
  if (result.iterations == options.max_iterations && !result.converged) return estimate;
  const double limit = std::log(Joint::kFarthestUnit);
  bool improved = false;
  for (const Term& term : joint.structure().terms) {
    if (term.log_unit < 0 || std::abs(start.scales[term.log_unit]) > limit) continue;
    // 1/se(log u) is Wald's z against either limit.
    if (1 / square(estimate.scale_se(term.log_unit)) > 16 + 2 * (highest_loglik - estimate.loglik))
      continue;
    for (const int direction : {1, -1}) {
      improved |= try_limit(joint, term.log_unit, direction, start, result.value);
    }
  }
  if (!improved) return estimate;
  result = joint.maximise(start, newton_options(options));
  result.iterations += estimate.iterations;
  return conclude(joint, std::move(start), result);
}

Indices number_units(const Overview& overview, const Options& options) {
  const auto& frames = overview.frames;
  for (const std::string& name : options.fixed_units) {
    if (std::ranges::count(frames, name) == 0) {
      refuse("units names '", name, "', which is no frame. The frames are ", quoted_list(frames),
             ".");
    }
    if (name == frames[0] && !overview.tests.empty()) {
      refuse("units names '", name, "', the reference, whose unit is always 1. Leave it out.");
    }
  }
  Flags is_estimated(frames.size());
  for (std::size_t h = 1; h < frames.size(); ++h) {
    is_estimated[h] = std::ranges::count(options.fixed_units, frames[h]) == 0;
  }
  return number_flagged(is_estimated);
}

bool opposes(const Term& term, const Point& point) {
  const Numbers locations = term.gather(point.locations), level(locations.size());
  Numbers gradient(locations.size());
  term.frame->evaluate(level, gradient);
  const double score = dot(gradient, locations);
  return score < 0 &&
         square(score) > 9 * dot(term.frame->information(level).times(locations), locations);
}

void warn_of_opposition(const Structure& structure, const Point& start, const Options& options,
                        Overview& overview) {
  for (std::size_t h = std::max<std::size_t>(overview.tests.size(), 1); h < structure.terms.size();
       ++h) {
    const Term& term = structure.terms[h];
    if (term.log_unit >= 0 || !opposes(term, start)) continue;
    overview.notes.push_back({message("The ", overview.frames[h], " run against the '",
                                      overview.frames[0], "'. ", direction_advice(options)),
                              true});
  }
}

void report(Estimate& estimate, const Structure& structure, const Options& options,
            const std::function<std::string(std::int32_t)>& describe_location, Overview& overview) {
  overview.loglik = estimate.loglik;
  overview.iterations = estimate.iterations;
  for (std::size_t h = 0; h < structure.terms.size(); ++h) {
    const double unit = estimate.point.unit(structure.terms[h]);
    if (unit < 1 / kExtremeUnit) overview.collapsed_units.push_back(overview.frames[h]);
    if (unit > kExtremeUnit) overview.runaway_units.push_back(overview.frames[h]);
  }
  const std::int32_t weakest = estimate.curvature.locations->weakest;
  if (!overview.collapsed_units.empty()) {
    overview.failure = message(
        "The unit of ", quoted_list(overview.collapsed_units), " collapsed to 0, because that ",
        "evidence is uninformative or runs against the rest. ", direction_advice(options));
  } else if (!overview.runaway_units.empty()) {
    overview.failure = message("The unit of ", quoted_list(overview.runaway_units),
                               " ran away to infinity, because ",
                               "the frames share too little evidence, or disagree. Check "
                               "winner_is, fix the unit at 1 with ",
                               "units, or add judgements.");
  } else if (estimate.converged) {
    warn_of_vague_units(estimate, structure, overview);
    return;
  } else if (weakest >= 0) {
    overview.failure =
        message("The data give ", describe_location(weakest), " no finite estimate. ",
                "Add data, merge rare categories, or give prior_sd.");
  } else if (estimate.iterations >= options.max_iterations) {
    overview.failure = message("The search stopped after maxit = ", options.max_iterations,
                               " iterations. Raise maxit.");
  } else {
    overview.failure =
        "The data do not determine the units or shifts. Fix the units at 1 with units, or add "
        "judgements, or objects that the frames share.";
  }
  estimate.converged = false;
}

void refuse_unconverged(const Overview& overview) {
  if (overview.failure.empty()) return;
  refuse("There is no bank, because the fit did not converge: ", overview.failure);
}

Table units_table(const Estimate& estimate, const Structure& structure, const Overview& overview) {
  Numbers units, errors;
  Flags estimated;
  for (const Term& term : structure.terms) {
    units.push_back(estimate.point.unit(term));
    errors.push_back(units.back() * estimate.scale_se(term.log_unit));
    estimated.push_back(term.log_unit >= 0);
  }
  return {{{"frame", overview.frames}, {"unit", units}, {"se", errors}, {"estimated", estimated}}};
}

}  // namespace ogive::rasch_cj
