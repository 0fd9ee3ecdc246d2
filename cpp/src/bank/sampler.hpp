#pragma once

// Independent draws from one person's posterior, by rejection sampling.

#include <array>

#include "bank/model.hpp"
#include "numeric/random.hpp"

namespace ogive {

/// Proposes from Student's t on 4 degrees of freedom, whose tails are heavier than any posterior's,
/// fitted to the posterior on a small grid. The bound on posterior / proposal comes from that grid,
/// with a margin; if a proposal ever exceeds it, the bound is raised and the person starts again.
/// Coordinate 0 is the location, and coordinate 1 is log pdd. Each thread needs its own.
class Sampler {
 public:
  using Point = std::array<double, 2>;

  explicit Sampler(const PriorBreaks& breaks);

  /// `centre` and `spread` need only be rough. False if the posterior could not be found.
  bool draw(const LogPosterior& posterior, Point centre, Point spread, Random& random,
            std::span<Point> draws);

 private:
  bool is_free(std::size_t axis) const { return breaks_[axis].front() < breaks_[axis].back(); }
  Point placed(const Point& standard) const;
  double log_proposal(const Point& standard) const;

  /// Sets `logs_` to the log posterior at `standard_`, the points in the proposal's own units.
  void evaluate(const LogPosterior& posterior);
  void lay_grid();
  /// Moves the proposal to the grid's moments, unless it is near them already.
  bool refit();

  std::array<std::vector<double>, 2> breaks_;
  Point centre_{}, spread_{};
  std::array<std::vector<double>, 2> axes_;
  std::vector<Point> standard_;
  std::vector<double> logs_;
};

}  // namespace ogive
