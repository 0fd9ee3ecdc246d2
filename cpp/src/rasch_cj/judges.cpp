#include "rasch_cj/judges.hpp"

#include <utility>

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"
#include "rasch_cj/calibration.hpp"
#include "rasch_cj/rankings.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {
namespace {

/// One judge's part of the score, by location and then by scale, with zeros left out.
using JudgeScore = std::vector<std::pair<std::int32_t, double>>;

std::vector<JudgeScore> judge_scores(const Panel& panel, const Structure& structure,
                                     const Point& point) {
  std::vector<JudgeScore> scores(panel.judgements->judges.size());
  for (const auto& [number, orders] : panel.frames) {
    const Term& term = structure.terms[number];
    const Numbers eta = point.natural(term);
    const double unit = point.unit(term);
    Stages stages(orders, eta);
    for (std::size_t k = 0; k < orders.judges.size(); ++k) {
      JudgeScore& score = scores[orders.judges[k]];
      double along_unit = 0;
      stages.weigh(k);
      stages.for_each_residual(
          k, [&, count = orders.count(k)](std::int32_t object, double residual) {
            const Range range = term.sources[object];
            for (std::int32_t j = range.first; j < range.first + range.count; ++j) {
              if (!structure.fixed[j]) score.emplace_back(j, count * residual * unit / range.count);
            }
            along_unit += count * residual * eta[object];
          });
      if (term.log_unit >= 0)
        score.emplace_back(point.locations.size() + term.log_unit, along_unit);
    }
  }
  std::erase_if(scores, [](const JudgeScore& score) { return score.empty(); });
  // The usual J/(J − 1) allows for the scores summing to about zero.
  const double inflation =
      scores.size() > 1 ? std::sqrt(scores.size() / (scores.size() - 1.0)) : kNaN;
  for (JudgeScore& score : scores) {
    std::ranges::sort(score);
    JudgeScore merged;
    for (const auto& [place, value] : score) {
      if (merged.empty() || merged.back().first != place) merged.emplace_back(place, 0);
      merged.back().second += inflation * value;
    }
    score = std::move(merged);
  }
  return scores;
}

/// Adds Σ (row · score)² over judges, for the rows from `first`, several rows side by side.
void add_judges_part(const std::vector<JudgeScore>& scores, const Matrix& on_locations,
                     const Matrix& on_scales, std::size_t first, std::span<double> variances) {
  constexpr std::size_t kRows = 16;
  using Lanes = std::array<double, kRows>;
  std::vector<Lanes> columns(on_locations.columns + on_scales.columns);
  for (std::size_t done = 0; done < variances.size(); done += kRows) {
    const std::size_t rows = std::min(kRows, variances.size() - done);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t lane = 0, row = first + done; lane < rows; ++lane, ++row) {
        columns[j][lane] = j < on_locations.columns ? on_locations(row, j)
                                                    : on_scales(row, j - on_locations.columns);
      }
    }
    for (const JudgeScore& score : scores) {
      Lanes changes{};
      for (const auto& [j, value] : score) {
        for (std::size_t lane = 0; lane < kRows; ++lane) changes[lane] += value * columns[j][lane];
      }
      for (std::size_t lane = 0; lane < rows; ++lane)
        variances[done + lane] += square(changes[lane]);
    }
  }
}

Flags have_judges(const Panel& panel, const Structure& structure) {
  Flags flags(structure.terms.size());
  for (const auto& [term, orders] : panel.frames) flags[term] = !orders.judges.empty();
  return flags;
}

}  // namespace

Panel::Panel(const Judgements& judgements) : judgements(&judgements) {
  if (judgements.judges.empty()) refuse("There are no judges. Name their column in judge.");
}

// Each choice is one multinomial observation. Halving its squared residuals and their expectation
// makes a choice between two the usual binary case.
Table judge_fit(const Panel& panel, const Structure& structure, const Estimate& joint) {
  std::vector<ResidualFit> fits(panel.judgements->judges.size());
  Table::Integers counts(fits.size());
  for (const auto& [term, orders] : panel.frames) {
    const Numbers eta = joint.point.natural(structure.terms[term]);
    Stages stages(orders, eta);
    for (std::size_t k = 0; k < orders.judges.size(); ++k) {
      stages.weigh(k);
      const double count = orders.count(k);
      counts[orders.judges[k]] += count;
      double squares = 1;
      for (std::size_t size = orders[k].size(), place = size - 1; joint.converged && place-- > 0;) {
        const double chosen = stages.chosen[place], passed = stages.passed[place];
        squares = square(chosen) + square(passed) * squares;
        if (place >= orders.choices(k)) continue;
        fits[orders.judges[k]] +=
            {count * (1 - 2 * chosen + squares) / 2, count * (1 - squares) / 2,
             count * passed / chosen / (size - place - 1), static_cast<std::size_t>(count)};
      }
    }
  }
  Table table{{{"judge", panel.judgements->judges}, {"n", counts}}};
  add_mean_squares(table, fits);
  return table;
}

Numbers clustered_variances(const Panel& panel, const Structure& structure, const Estimate& joint,
                            Matrix influence, const Matrix& drifts) {
  const Matrix on_scales = product(drifts, joint.scale_covariance);
  add_product(influence, 1, on_scales, joint.curvature.drift, Transpose::neither);
  const std::vector<JudgeScore> scores = judge_scores(panel, structure, joint.point);
  const Flags has_judges = have_judges(panel, structure);
  Numbers variances(influence.rows);
  parallel_blocks(influence.rows, 128, [&](std::size_t first, std::size_t last) {
    add_judges_part(scores, influence, on_scales, first,
                    std::span(variances).subspan(first, last - first));
    for (std::size_t row = first; row < last; ++row) {
      for (std::size_t j = 0; j < structure.prior_precision.size(); ++j)
        variances[row] += structure.prior_precision[j] * square(influence(row, j));
    }
    for (std::size_t h = 0; h < structure.terms.size(); ++h) {
      if (has_judges[h]) continue;
      const Term& term = structure.terms[h];
      Matrix moves(last - first, term.sources.size());
      for (std::size_t row = first; row < last; ++row) {
        std::ranges::copy(joint.point.natural_change(term, {influence.row(row), influence.columns},
                                                     {on_scales.row(row), on_scales.columns}),
                          moves.row(row - first));
      }
      const Numbers own = joint.curvature.frames[h]->quadratic_forms(moves);
      for (std::size_t row = first; row < last; ++row) variances[row] += own[row - first];
    }
  });
  return variances;
}

Numbers sampled_clustered_variances(const Panel& panel, const Structure& structure,
                                    const Estimate& joint, const SparseSystem& system,
                                    const Centring& centring) {
  const std::size_t count = joint.point.locations.size();
  const Flags has_judges = have_judges(panel, structure);
  auto frames = joint.curvature.frames;
  for (std::size_t h = 0; h < frames.size(); ++h) {
    if (has_judges[h]) frames[h] = std::make_shared<const Information>();
  }
  const LocationSolver unjudged = solver_for(structure, joint.point, frames, false);
  std::vector<JudgeScore> scores = judge_scores(panel, structure, joint.point);
  Noise noise = noise_with(unjudged.sparse->matrix(), count);
  for (JudgeScore& score : scores) {
    std::erase_if(score,
                  [&](const auto& entry) { return std::cmp_greater_equal(entry.first, count); });
    for (const auto& [place, value] : score) noise.variances[place] += square(value);
  }
  noise.add = [&, add_unjudged = noise.add](Random& random, std::span<double> draws) {
    add_unjudged(random, draws);
    for (const JudgeScore& score : scores) {
      const PerSide signs = random_signs(random);
      for (const auto& [place, value] : score) add_draws(draws, place, value, signs);
    }
  };
  return sampled_variances(system, centring, &noise);
}

}  // namespace ogive::rasch_cj
