#include "bank/sampler.hpp"

#include <algorithm>

#include "numeric/parallel.hpp"

namespace ogive {
namespace {

/// The grid has the whole numbers of SDs up to this, and the prior's breaks a little beyond.
constexpr int kReach = 3;
constexpr int kMostRefits = 40;
constexpr double kLogMargin = 0.25;
/// About 1.5 are needed.
constexpr std::size_t kMostProposalsPerDraw = 2000;

}  // namespace

Sampler::Sampler(const PriorBreaks& breaks) : breaks_{breaks.location, breaks.pdd} {
  for (double& pdd : breaks_[1]) pdd = std::log(pdd);
}

Sampler::Point Sampler::placed(const Point& standard) const {
  return {centre_[0] + spread_[0] * standard[0], centre_[1] + spread_[1] * standard[1]};
}

double Sampler::log_proposal(const Point& standard) const {
  return -(4 + is_free(0) + is_free(1)) / 2.0 *
         std::log(1 + (square(standard[0]) + square(standard[1])) / 4);
}

void Sampler::evaluate(const LogPosterior& posterior) {
  logs_.resize(standard_.size());
  for (std::size_t first = 0; first < standard_.size(); first += Points::kMost) {
    Points points{.count = std::min(Points::kMost, standard_.size() - first)};
    bool is_possible[Points::kMost];
    for (std::size_t k = 0; k < points.count; ++k) {
      const Point point = placed(standard_[first + k]);
      const double location = std::clamp(point[0], breaks_[0].front(), breaks_[0].back());
      // exp(±300) leaves room to square and divide.
      const double log_pdd = std::clamp(point[1], std::max(breaks_[1].front(), -300.0),
                                        std::min(breaks_[1].back(), 300.0));
      is_possible[k] = location == point[0] && log_pdd == point[1];
      points.location[k] = location;
      points.pdd[k] = log_pdd == 0 ? 1 : std::exp(log_pdd);
    }
    posterior(points);
    for (std::size_t k = 0; k < points.count; ++k) {
      const double value = points.log_density[k];
      logs_[first + k] = is_possible[k] && std::isfinite(value) ? value : -kInfinity;
    }
  }
}

void Sampler::lay_grid() {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    axes_[axis].assign(1, 0);
    if (!is_free(axis)) continue;
    for (int step = 1; step <= kReach; ++step)
      axes_[axis].insert(axes_[axis].end(), {-1.0 * step, 1.0 * step});
    for (const double place : breaks_[axis]) {
      const double standard = (place - centre_[axis]) / spread_[axis];
      // Just inside, so that rounding cannot put a limit outside itself.
      if (std::abs(standard) <= 2 * kReach) axes_[axis].push_back(standard * (1 - 1e-6));
    }
  }
  standard_.clear();
  for (const double second : axes_[1]) {
    for (const double first : axes_[0]) standard_.push_back({first, second});
  }
}

bool Sampler::refit() {
  const double peak = std::ranges::max(logs_);
  if (peak == -kInfinity) {
    spread_ = {4 * spread_[0], spread_[1]};
    return true;
  }
  double mass = 0;
  Point sums{}, squares{};
  for (std::size_t k = 0; k < logs_.size(); ++k) {
    const double weight = std::exp(logs_[k] - peak);
    mass += weight;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      sums[axis] += weight * standard_[k][axis];
      squares[axis] += weight * square(standard_[k][axis]);
    }
  }
  bool moved = false;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double mean = sums[axis] / mass;
    const double sd = std::sqrt(std::max(squares[axis] / mass - square(mean), 0.0));
    if (!is_free(axis) || (std::abs(mean) < 0.6 && sd > 0.65 && sd < 1.35)) continue;
    centre_[axis] += spread_[axis] * mean;
    // Mass at the grid's edge says that the posterior lies beyond it, not that it is narrow.
    spread_[axis] *= std::abs(mean) > kReach - 1 ? 2 : std::max(sd, 0.4);
    moved = true;
  }
  return moved;
}

bool Sampler::draw(const LogPosterior& posterior, Point centre, Point spread, Random& random,
                   std::span<Point> draws) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    centre_[axis] = std::clamp(centre[axis], breaks_[axis].front(), breaks_[axis].back());
    spread_[axis] = is_free(axis) ? std::max(spread[axis], 1e-3) : 0;
  }
  for (int refits = 0; refits == 0 || (refits <= kMostRefits && refit()); ++refits) {
    lay_grid();
    evaluate(posterior);
  }
  double bound = -kInfinity;
  for (std::size_t k = 0; k < logs_.size(); ++k) {
    bound = std::max(bound, logs_[k] - log_proposal(standard_[k]) + kLogMargin);
  }

  std::size_t accepted = 0;
  for (std::size_t proposed = 0; accepted < draws.size(); proposed += standard_.size()) {
    if (bound == -kInfinity || proposed > kMostProposalsPerDraw * draws.size()) return false;
    if (proposed > 0) check_interrupt();
    const std::size_t wanted = (draws.size() - accepted) * 3 / 2 + 1;
    standard_.resize(
        std::min(is_free(1) ? round_up(wanted, kWidestVector) : wanted, Points::kMost));
    for (Point& point : standard_) {
      const double first = random.uniform(), second = random.uniform();
      const double stretch = std::sqrt(-2 / std::log(first * second));  // √(4/χ²₄)
      point = {is_free(0) ? stretch * random.normal() : 0,
               is_free(1) ? stretch * random.normal() : 0};
    }
    evaluate(posterior);
    for (std::size_t k = 0; k < standard_.size() && accepted < draws.size(); ++k) {
      const double ratio = logs_[k] - log_proposal(standard_[k]);
      if (ratio > bound) {
        bound = ratio + kLogMargin;
        accepted = 0;
      } else if (random.uniform() < std::exp(ratio - bound)) {
        draws[accepted++] = placed(standard_[k]);
      }
    }
  }
  return true;
}

}  // namespace ogive
