#include "rasch_cj/joint.hpp"

#include <cmath>
#include <numeric>

#include "numeric/constants.hpp"

namespace ogive::rasch_cj {
namespace {

/// Steps on a singular information matrix after which a search has evidently left for infinity.
constexpr int kMostWeakSteps = 8;
/// Below this size, factoring is quicker than conjugate gradients.
constexpr std::size_t kFewLocations = 80;
/// Newton's method loses little when its equations are solved only this closely.
constexpr double kStepTolerance = 1e-4;

/// The range of the differences: a common shift changes no information that is kept for long.
double distance(const Numbers& a, const Numbers& b) {
  if (a.size() != b.size()) return kInfinity;
  double lowest = kInfinity, highest = -kInfinity;
  for (std::size_t i = 0; i < a.size(); ++i) {
    lowest = std::min(lowest, a[i] - b[i]);
    highest = std::max(highest, a[i] - b[i]);
  }
  return highest - lowest;
}

}  // namespace

double mean_over(Range range, const double* locations) {
  if (range.count == 1) return locations[range.first];
  const double* first = locations + range.first;
  return std::accumulate(first, first + range.count, 0.0) / range.count;
}

Numbers Term::gather(std::span<const double> locations) const {
  Numbers out(sources.size());
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = mean_over(sources[i], locations.data());
  return out;
}

void Term::scatter(std::span<const double> v, double factor, std::span<double> locations) const {
  for (std::size_t i = 0; i < v.size(); ++i) {
    const auto [first, count] = sources[i];
    for (std::int32_t k = 0; k < count; ++k) locations[first + k] += factor * v[i] / count;
  }
}

double Point::unit(const Term& term) const {
  return term.log_unit < 0 ? 1 : std::exp(scales[term.log_unit]);
}

Numbers Point::natural(const Term& term) const {
  Numbers eta = term.gather(locations);
  const double u = unit(term), c = shift(term);
  for (double& value : eta) value = u * value - c;
  return eta;
}

Numbers Point::natural_change(const Term& term, std::span<const double> location_steps,
                              std::span<const double> scale_steps) const {
  Numbers change = term.gather(location_steps);
  const double u = unit(term), stretch = term.log_unit < 0 ? 0 : scale_steps[term.log_unit];
  const double moved = term.shift < 0 ? 0 : scale_steps[term.shift];
  for (std::size_t i = 0; i < change.size(); ++i) {
    change[i] = u * (change[i] + stretch * mean_over(term.sources[i], locations.data())) - moved;
  }
  return change;
}

Term whole_term(std::shared_ptr<Frame> frame) {
  Term term{std::move(frame), {}};
  term.sources.resize(term.frame->size());
  for (std::size_t i = 0; i < term.sources.size(); ++i) term.sources[i].first = i;
  return term;
}

Structure lone_structure(std::shared_ptr<Frame> frame, Indices origins, bool is_sparse) {
  const std::size_t size = frame->size();
  return {{whole_term(std::move(frame))}, Flags(size), std::move(origins), {}, {}, is_sparse};
}

bool has_runaway_unit(const Structure& structure, const Point& point) {
  return std::ranges::any_of(structure.terms, [&](const Term& term) {
    return std::abs(std::log(point.unit(term))) > std::log(Joint::kFarthestUnit);
  });
}

Joint::Joint(Structure structure, std::size_t scales)
    : structure_(std::move(structure)),
      point_{Numbers(structure_.fixed.size()), Numbers(scales)},
      states_(structure_.terms.size()) {
  curvature_.frames.resize(states_.size());
  curvature_.scores.resize(states_.size());
}

NewtonResult Joint::maximise(Point& point, NewtonOptions options, Flags held) {
  held_ = std::move(held);
  held_.resize(point.scales.size());
  weak_steps_ = 0;
  if (std::ranges::count(held_, 0) > 0) options.max_step = 2;
  if (point.locations.size() > 400 && !structure_.is_sparse) options.reuse = 6;
  Numbers x = point.locations;
  x.insert(x.end(), point.scales.begin(), point.scales.end());
  const NewtonResult result = ogive::maximise(*this, x, options);
  point = point_;
  return result;
}

void Joint::remember(std::size_t term, Numbers eta,
                     std::shared_ptr<const Information> information) {
  states_[term].informed_at = std::move(eta);
  curvature_.frames[term] = std::move(information);
}

double Joint::evaluate(std::span<const double> x, std::span<double> gradient) {
  const std::size_t count = point_.locations.size();
  point_.locations.assign(x.begin(), x.begin() + count);
  point_.scales.assign(x.begin() + count, x.end());
  is_exact_ = false;
  std::ranges::fill(gradient, 0.0);
  loglik_ = 0;
  for (std::size_t h = 0; h < states_.size(); ++h) {
    const Term& term = structure_.terms[h];
    State& state = states_[h];
    Numbers& score = curvature_.scores[h];
    state.eta = point_.natural(term);
    score.resize(state.eta.size());
    loglik_ += term.frame->evaluate(state.eta, score);
    term.scatter(score, point_.unit(term), gradient);
    const double total = std::accumulate(score.begin(), score.end(), 0.0);
    if (term.shift >= 0) gradient[count + term.shift] = -total;
    if (term.log_unit >= 0) {
      gradient[count + term.log_unit] = dot(score, state.eta) + point_.shift(term) * total;
    }
  }
  scale_gradient_.assign(gradient.begin() + count, gradient.end());
  double value = loglik_;
  for (std::size_t i = 0; i < structure_.prior_precision.size(); ++i) {
    const double deviation = x[i] - structure_.prior_mean[i];
    value -= structure_.prior_precision[i] * square(deviation) / 2;
    gradient[i] -= structure_.prior_precision[i] * deviation;
  }
  for (std::size_t i = 0; i < count; ++i) gradient[i] = structure_.fixed[i] ? 0 : gradient[i];
  return value;
}

void Joint::update_information(std::span<const double>) {
  update_locations(false);
  update_drift(update_border(), kStepTolerance);
  weak_steps_ = curvature_.locations->weakest >= 0 ? weak_steps_ + 1 : 0;
}

const Curvature& Joint::curvature(bool with_drift) {
  held_.assign(point_.scales.size(), 0);
  update_locations(true);
  Matrix own = update_border();
  if (with_drift) update_drift(std::move(own), LocationSolver::kFull);
  return curvature_;
}

void Joint::update_locations(bool exactly) {
  if (is_exact_) return;
  is_exact_ = true;
  for (std::size_t h = 0; h < states_.size(); ++h) {
    Frame& frame = *structure_.terms[h].frame;
    State& state = states_[h];
    const double moved = frame.slack() > 0 ? distance(state.eta, state.informed_at) : kInfinity;
    if (moved < 1e-12) continue;
    if (!exactly && moved < frame.slack()) {
      is_exact_ = false;
      continue;
    }
    remember(h, state.eta, std::make_shared<const Information>(frame.information(state.eta)));
  }
  curvature_.locations = nullptr;
  curvature_.locations = std::make_shared<const LocationSolver>(solver_for(
      structure_, point_, curvature_.frames, point_.locations.size() < kFewLocations, &adjacency_));
}

// With v = ∂η/∂(log u) = η + c and g the frame's gradient, B has the columns uMᵀ(Iv − g) and
// −uMᵀI1.
Matrix Joint::update_border() {
  const std::size_t scales = point_.scales.size(), count = point_.locations.size();
  Matrix border(scales, count), own(scales, scales);
  for (std::size_t h = 0; h < states_.size(); ++h) {
    const Term& term = structure_.terms[h];
    const Information& information = *curvature_.frames[h];
    Numbers v = states_[h].eta;
    for (double& value : v) value += point_.shift(term);
    if (const int k = term.log_unit; k >= 0 && !held_[k]) {
      Numbers column = information.times(v);
      for (std::size_t i = 0; i < v.size(); ++i) column[i] -= curvature_.scores[h][i];
      term.scatter(column, point_.unit(term), {border.row(k), count});
      own(k, k) = dot(column, v);
    }
    if (const int k = term.shift; k >= 0 && !held_[k]) {
      const Numbers column = information.times(Numbers(v.size(), 1));
      term.scatter(column, -point_.unit(term), {border.row(k), count});
      own(k, k) = std::accumulate(column.begin(), column.end(), 0.0);
      if (term.log_unit >= 0 && !held_[term.log_unit]) {
        own(k, term.log_unit) = own(term.log_unit, k) = -dot(column, v);
      }
    }
  }
  curvature_.border = std::move(border);
  return own;
}

void Joint::update_drift(Matrix own, double tolerance) {
  const Matrix& border = curvature_.border;
  const std::size_t scales = border.rows, count = border.columns;
  curvature_.drift = Matrix(scales, count);
  curvature_.own_scale_information.resize(scales);
  for (std::size_t k = 0; k < scales; ++k) {
    curvature_.own_scale_information[k] = own(k, k) += held_[k];
    if (held_[k]) continue;
    const std::span drift(curvature_.drift.row(k), count);
    for (std::size_t i = 0; i < count; ++i) drift[i] = structure_.fixed[i] ? 0 : -border(k, i);
    curvature_.locations->solve(drift, tolerance);
    for (std::size_t j = 0; j < scales; ++j) own(k, j) += dot(drift, {border.row(j), count});
  }
  scale_solver_ = AscentSolver(own);
  curvature_.scale_information = std::move(own);
}

void Joint::solve(std::span<double> direction) {
  const std::size_t count = point_.locations.size();
  const auto locations = direction.first(count), scales = direction.subspan(count);
  const bool are_scales_free = std::ranges::count(held_, 1) == 0;
  if (weak_steps_ > kMostWeakSteps || (are_scales_free && has_runaway_unit(structure_, point_))) {
    std::ranges::fill(direction, kNaN);
    return;
  }
  for (std::size_t k = 0; k < scales.size(); ++k) {
    scales[k] = held_[k] ? 0 : scales[k] + dot({curvature_.drift.row(k), count}, locations);
  }
  scale_solver_.solve(scales);
  curvature_.locations->solve(locations, kStepTolerance);
  for (std::size_t k = 0; k < scales.size(); ++k) {
    if (held_[k]) scales[k] = 0;
    for (std::size_t i = 0; i < count; ++i) locations[i] += scales[k] * curvature_.drift(k, i);
  }
}

}  // namespace ogive::rasch_cj
