#pragma once

// The joint likelihood of frames that share locations λ. Frame h has η = u_h M_h λ − c_h, where M_h
// picks or averages locations. The log units and the shifts are the scales.

#include <optional>

#include "numeric/newton.hpp"
#include "rasch_cj/sparse.hpp"

namespace ogive::rasch_cj {

/// Consecutive locations, whose mean is one natural parameter.
struct Range {
  std::int32_t first;
  std::int32_t count = 1;
};

double mean_over(Range range, const double* locations);

struct Term {
  std::shared_ptr<Frame> frame;
  std::vector<Range> sources;
  int log_unit = -1;  ///< an index into the scales, or −1 for a unit of 1
  int shift = -1;

  /// Mλ
  Numbers gather(std::span<const double> locations) const;
  /// Adds factor · Mᵀv.
  void scatter(std::span<const double> v, double factor, std::span<double> locations) const;
};

struct Point {
  Numbers locations;
  Numbers scales;

  double unit(const Term& term) const;
  double shift(const Term& term) const { return term.shift < 0 ? 0 : scales[term.shift]; }
  Numbers natural(const Term& term) const;
  /// The first-order change in η when the point moves by these steps.
  Numbers natural_change(const Term& term, std::span<const double> location_steps,
                         std::span<const double> scale_steps) const;
};

struct Structure {
  std::vector<Term> terms;
  Flags fixed;      ///< per location
  Indices origins;  ///< a location from each set that the likelihood lets move as one
  /// Independent normal priors on the locations, if any.
  Numbers prior_mean, prior_precision;
  /// Whether every frame is sparse, no location is averaged, and no frame has a fixed one.
  bool is_sparse = false;
};

/// A frame whose natural parameters are the locations themselves.
Term whole_term(std::shared_ptr<Frame> frame);
Structure lone_structure(std::shared_ptr<Frame> frame, Indices origins, bool is_sparse);

bool has_runaway_unit(const Structure& structure, const Point& point);

/// Solves with the locations' block A of the information. Where there are origins A is singular,
/// and this is a generalised inverse, which is right for every contrast.
struct LocationSolver {
  static constexpr double kFull = 1e-11;

  std::size_t size;
  std::optional<Cholesky> dense;
  std::unique_ptr<const SparseSystem> sparse;
  /// A location that the data leave all but undetermined, or −1.
  std::int32_t weakest = -1;

  /// `tolerance` matters only to a sparse system.
  void solve(std::span<double> x, double tolerance = kFull) const;
  /// A cheap lower bound on A⁻¹'s diagonal.
  double least_variance(std::size_t location) const;
  /// Of a dense solver whose matrix was finite.
  const Cholesky& factor() const;
};

using FrameInformation = std::span<const std::shared_ptr<const Information>>;

/// Assembles a dense A from the frames' information.
LocationSolver location_solver(const Structure& structure, const Point& point,
                               FrameInformation frames);
/// A sparse A, unless `is_dense` or the structure says otherwise. `adjacency` is kept between
/// calls.
LocationSolver solver_for(const Structure& structure, const Point& point, FrameInformation frames,
                          bool is_dense, std::shared_ptr<const Adjacency>* adjacency = nullptr);

/// The observed information [A B; Bᵀ C] at a point, by blocks.
struct Curvature {
  std::vector<std::shared_ptr<const Information>> frames;
  std::vector<Numbers> scores;  ///< each frame's gradient in η
  std::shared_ptr<const LocationSolver> locations;
  Matrix border;                  ///< Bᵀ
  Matrix drift;                   ///< −(A⁻¹B)ᵀ: how the best locations move with each scale
  Matrix scale_information;       ///< C − BᵀA⁻¹B
  Numbers own_scale_information;  ///< the diagonal of C
};

/// What Newton's method maximises; x is the locations, then the scales.
class Joint : public Objective {
 public:
  /// A unit beyond this factor, either way, ends a search.
  static constexpr double kFarthestUnit = 1e4;

  Joint(Structure structure, std::size_t scales);

  /// Moves `point` to the maximum over the locations and the scales that are not `held`.
  NewtonResult maximise(Point& point, NewtonOptions options, Flags held = {});
  /// Exact, at the point last evaluated, with every scale free. Without the drift it stops
  /// at the border.
  const Curvature& curvature(bool with_drift = true);
  /// Offers information that is already known, to spare the first steps computing it.
  void remember(std::size_t term, Numbers eta, std::shared_ptr<const Information> information);

  /// Without the prior, at the point last evaluated.
  double loglik() const { return loglik_; }
  const Numbers& scale_gradient() const { return scale_gradient_; }
  Structure& structure() { return structure_; }

  double evaluate(std::span<const double> x, std::span<double> gradient) override;
  void update_information(std::span<const double> x) override;
  void solve(std::span<double> direction) override;

 private:
  struct State {
    Numbers eta, informed_at;
  };

  void update_locations(bool exactly);
  /// Returns C.
  Matrix update_border();
  void update_drift(Matrix own, double tolerance);

  Structure structure_;
  Point point_;
  Flags held_;
  std::vector<State> states_;
  Curvature curvature_;
  AscentSolver scale_solver_;
  std::shared_ptr<const Adjacency> adjacency_;
  Numbers scale_gradient_;
  double loglik_ = 0;
  bool is_exact_ = false;  ///< whether the locations' solver is that of the point last evaluated
  int weak_steps_ = 0;
};

}  // namespace ogive::rasch_cj
