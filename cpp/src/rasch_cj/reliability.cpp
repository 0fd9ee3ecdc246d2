// How well judgements alone separate their objects.

#include <utility>

#include "numeric/statistics.hpp"
#include "rasch_cj/judges.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {
namespace {

/// Over the largest set of objects that have finite estimates together.
double scale_separation(const Orders& orders, std::size_t objects, const Options& options) {
  const Components strong = strong_components(objects, arrows_of(orders, objects));
  Indices sizes(strong.count);
  for (const std::int32_t component : strong.of_node) ++sizes[component];
  const auto largest = std::ranges::max_element(sizes);
  const std::size_t count = *largest;
  if (count < 2) return kNaN;
  Flags kept;
  for (const std::int32_t component : strong.of_node)
    kept.push_back(component == largest - sizes.begin());
  const Structure structure = lone_structure(
      judgement_frame(merge_repeats(renumber(orders, number_flagged(kept)), count), count), {0},
      true);
  const Estimate alone = fit_alone(structure, Numbers(count), options);
  if (!alone.converged) return kNaN;
  // Only the mean of the variances matters, which a little sampling settles.
  const Numbers slack(count, 10 * variance(alone.point.locations));
  Numbers errors =
      variances(solver_for(structure, alone.point, alone.curvature.frames, count <= 2000),
                {{Indices(count), 1}, {}}, nullptr, slack);
  for (double& error : errors) error = std::sqrt(error);
  return separation_reliability(alone.point.locations, errors);
}

/// A frame under a normal prior about 0, which is well enough conditioned for quasi-Newton steps.
class Shrunken : public Objective {
 public:
  Shrunken(const Orders& orders, std::size_t objects)
      : frame(judgement_frame(merge_repeats(orders, objects), objects)), locations(objects) {}

  void fit(double sd) {
    precision_ = 1 / square(sd);
    for (const int most : {3, 1000}) maximise(*this, locations, {most, 1e-10, 5, 30});
  }
  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    const double value = frame->evaluate(x, gradient);
    for (std::size_t i = 0; i < x.size(); ++i) gradient[i] -= precision_ * x[i];
    return value - precision_ * dot(x, x) / 2;
  }
  void update_information(std::span<const double> x) override { diagonal_ = frame->diagonal(x); }
  // The maximum has the mean 0, so steps keep to that.
  void solve(std::span<double> direction) override {
    for (std::size_t i = 0; i < direction.size(); ++i) direction[i] /= diagonal_[i] + precision_;
    const double centre = mean(direction);
    for (double& own : direction) own -= centre;
  }

  std::shared_ptr<SparseFrame> frame;
  Numbers locations;

 private:
  double precision_ = 1;
  Numbers diagonal_;
};

/// About the SD of the true locations, by empirical Bayes. A flatter prior would let one half of
/// the judges learn from the pairs that adaptivity chose for them what the other half had decided.
double spread_of(const Orders& orders, std::size_t objects) {
  double sd = 1;
  Shrunken all(orders, objects);
  for (int iteration = 0; iteration < 20; ++iteration) {
    all.fit(sd);
    double determined = 0;
    for (const double own : all.frame->diagonal(all.locations)) {
      determined += own / (own + 1 / square(sd));
    }
    const double next =
        std::clamp(std::sqrt(dot(all.locations, all.locations) / determined), 0.1, 5.0);
    if (std::abs(std::exchange(sd, next) / next - 1) < 0.01) break;
  }
  return sd;
}

/// NaN for the objects that these judges did not see.
Numbers locations_by(const Flags& judges, const Orders& orders, std::size_t objects, double sd) {
  const Orders own = renumber(orders, number_flagged(Flags(objects, 1)), judges);
  Shrunken half(own, objects);
  half.fit(sd);
  const Flags seen = mentioned(own, objects);
  for (std::size_t i = 0; i < objects; ++i) half.locations[i] = seen[i] ? half.locations[i] : kNaN;
  return half.locations;
}

/// The mean over seeded splits of the judges, taken in order of name.
double split_half(const Orders& orders, std::size_t objects,
                  const std::vector<std::string>& names) {
  Flags is_active(names.size());
  for (const std::int32_t judge : orders.judges) is_active[judge] = 1;
  Indices judges = flagged(is_active);
  std::ranges::sort(judges, {},
                    [&](std::int32_t judge) -> const std::string& { return names[judge]; });
  Numbers reliabilities(judges.size() < 2 ? 0 : std::clamp<std::size_t>(2000 / objects, 1, 20));
  const double sd = spread_of(orders, objects);
  for (std::size_t split = 0; split < reliabilities.size(); ++split) {
    Random random(0, split);
    Flags halves[2] = {Flags(names.size()), Flags(names.size())};
    for (std::size_t k = 0; k < judges.size(); ++k) {
      std::swap(judges[k], judges[k + random.below(judges.size() - k)]);
      halves[k % 2][judges[k]] = 1;
    }
    reliabilities[split] = split_half_reliability(locations_by(halves[0], orders, objects, sd),
                                                  locations_by(halves[1], orders, objects, sd));
    if (reliabilities[split] < 0) reliabilities[split] = 0;
  }
  return mean(reliabilities);
}

}  // namespace

void add_judge_reliability(const Judgements& judgements, const Options& options,
                           Statistics& statistics) {
  const std::size_t objects = judgements.objects.size();
  for (const auto& [name, orders] : judgements.tables) {
    if (orders.judges.empty()) continue;
    statistics.emplace_back(name + "_separation", scale_separation(orders, objects, options));
    statistics.emplace_back(name + "_split_half", split_half(orders, objects, judgements.judges));
  }
}

}  // namespace ogive::rasch_cj
