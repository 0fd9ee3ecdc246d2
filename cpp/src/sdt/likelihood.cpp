#include "sdt/likelihood.hpp"

#include <algorithm>
#include <utility>

#include "numeric/message.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"

namespace ogive::sdt {
namespace {

constexpr double kGridReach = 8;
constexpr double kMaxGridCells = 3e7;
// The information about the origin is a difference of sums that grow with the trials.
constexpr double kMaxPersonTrials = 1e6;

}  // namespace

std::vector<double> Parameters::free_values() const {
  std::vector<double> x;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (position[k] >= 0) x.push_back(values[k]);
  }
  return x;
}

void Parameters::set_free_values(std::span<const double> x) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (position[k] >= 0) values[k] = x[position[k]];
  }
}

MarginalLikelihood::MarginalLikelihood(const Design& design, std::vector<Cohort> cohorts,
                                       Parameters parameters)
    : design_(design),
      cohorts_(std::move(cohorts)),
      parameters_(std::move(parameters)),
      grid_sd_(cohorts_.size()),
      moments_(cohorts_.size()) {}

// Nodes are closer than the narrowest posterior's SD, where the trapezoid rule errs by 2 exp(−2π²),
// and within 0.25 in θ, which resolves the steep side of an extreme person's posterior.
Grid MarginalLikelihood::make_grid(std::size_t group) const {
  const Cohort& cohort = cohorts_[group];
  const double density =
      std::max({2.0, grid_sd_[group] / 0.25,
                std::sqrt(1 + square(grid_sd_[group]) * cohort.most_information)});
  const std::size_t nodes = round_up(static_cast<std::size_t>(2 * kGridReach * density) + 2, kTile);
  const std::size_t answers = cohort.no_answer() + 1;
  if (cohort.most_trials > kMaxPersonTrials ||
      static_cast<double>(nodes) * answers > kMaxGridCells) {
    refuse("A person has ", cohort.most_trials, " trials, too many to integrate over ",
           cohort.items.size(),
           " items. Use the method \"joint\", which is unbiased with so many.");
  }
  const double mean = parameters_.values[parameters_.mean_of(group)];
  Grid grid{.nodes = nodes, .sd = parameters_.values[parameters_.sd_of(group)]};
  for (std::size_t k = 0; k < nodes; ++k) {
    grid.u.push_back((k - (nodes - 1) / 2.0) / density);
    grid.log_weight.push_back(log_normal_density(grid.u.back()) - std::log(density));
  }
  AlignedVector<double> loglik(answers * nodes);
  for (auto* table : {&loglik, &grid.answer_score, &grid.answer_information}) {
    table->resize(answers * nodes);
    std::fill_n(table->end() - nodes, nodes, 0.0);
  }
  parallel_blocks(
      cohort.items.size(), divide_up(2048, nodes), [&](std::size_t first, std::size_t last) {
        LinkBatch batch;
        for (std::size_t j = first; j < last; ++j) {
          const std::size_t item = cohort.items[j];
          batch.clear();
          for (const double u : grid.u)
            batch.add(design_.links[item], mean + grid.sd * u - parameters_.values[item]);
          const LinkValues* links = batch.evaluate();
          for (std::size_t k = 0; k < nodes; ++k) {
            const LinkValues& link = links[k];
            for (const int right : {0, 1}) {
              const std::size_t place = (2 * j + right) * nodes + k;
              loglik[place] = link.loglik(right, 1 - right);
              grid.answer_score[place] = link.score(right, 1 - right);
              grid.answer_information[place] = link.observed_information(right, 1 - right);
            }
          }
        }
      });
  grid.pattern_loglik = sum_patterns(cohort.patterns, loglik.data(), nodes);
  return grid;
}

double MarginalLikelihood::evaluate(std::span<const double> x, std::span<double> gradient) {
  parameters_.set_free_values(x);
  for (std::size_t k = 0; k < parameters_.values.size(); ++k) {
    const bool is_sd = k >= parameters_.items && (k - parameters_.items) % 2 == 1;
    ran_away_ = ran_away_ || std::abs(parameters_.values[k]) > (is_sd ? kLargestSd : kMaxLocation);
  }
  if (ran_away_) return kNaN;
  gradient_.assign(x.size(), 0);
  const auto add_slope = [&](std::size_t parameter, double value) {
    if (parameters_.position[parameter] >= 0) gradient_[parameters_.position[parameter]] += value;
  };
  double loglik = 0;
  for (std::size_t group = 0; group < cohorts_.size(); ++group) {
    const Cohort& cohort = cohorts_[group];
    const double sd = std::abs(parameters_.values[parameters_.sd_of(group)]);
    if (sd > grid_sd_[group] / 1.03 || sd < grid_sd_[group] / 1.3) grid_sd_[group] = 1.1 * sd;
    const Grid grid = make_grid(group);
    const std::size_t tasks = std::clamp<std::size_t>(cohort.persons() / 1024, 1, 16);
    const auto parts = parallel_parts(cohort.persons(), 1, tasks, [&](auto first, auto last) {
      return sum_expectations(cohort, grid, first, last);
    });
    std::vector<ItemMoments>& moments = moments_[group];
    moments.assign(cohort.items.size(), {});
    for (const Expectations& part : parts) {
      loglik += part.loglik;
      for (std::size_t j = 0; j < moments.size(); ++j) moments[j] += part.items[j];
    }
    for (std::size_t j = 0; j < moments.size(); ++j) {
      add_slope(cohort.items[j], -moments[j].s);
      add_slope(parameters_.mean_of(group), moments[j].s);
      add_slope(parameters_.sd_of(group), moments[j].su);
    }
  }
  std::ranges::copy(gradient_, gradient.begin());
  return loglik;
}

void MarginalLikelihood::add(Matrix& information, std::size_t row, std::size_t column,
                             double value) const {
  const std::int32_t i = parameters_.position[row], j = parameters_.position[column];
  if (i >= 0 && j >= 0) information(i, j) += value;
}

// Louis's identity: the posterior mean of minus the Hessian, less the covariance of the scores.
Matrix MarginalLikelihood::information() const {
  Matrix information(gradient_.size(), gradient_.size());
  for (std::size_t group = 0; group < cohorts_.size(); ++group) {
    const std::size_t mean = parameters_.mean_of(group), sd = parameters_.sd_of(group);
    for (std::size_t j = 0; j < moments_[group].size(); ++j) {
      const ItemMoments& moments = moments_[group][j];
      const std::size_t item = cohorts_[group].items[j];
      add(information, item, item, moments.h);
      add(information, mean, item, -moments.h);
      add(information, sd, item, -moments.hu);
      add(information, mean, mean, moments.h);
      add(information, sd, mean, moments.hu);
      add(information, sd, sd, moments.huu);
    }
    subtract_covariances(group, information);
  }
  mirror_lower(information);
  return information;
}

void MarginalLikelihood::subtract_covariances(std::size_t group, Matrix& information) const {
  const Cohort& cohort = cohorts_[group];
  Grid grid = make_grid(group);
  grid.pattern_score = sum_patterns(cohort.patterns, grid.answer_score.data(), grid.nodes);

  // Batches go in waves, to bound the memory of the results that wait to be added in order.
  constexpr std::size_t kCellsPerWave = 1 << 20;
  std::vector<std::size_t> parameters;
  for (std::size_t first = 0, last = 0; first < cohort.batches.size(); first = last) {
    for (std::size_t cells = 0;
         last < cohort.batches.size() && (cells < kCellsPerWave || last < first + 2); ++last) {
      cells += static_cast<std::size_t>(square(cohort.batches[last].items.size() + kTile));
    }
    std::vector<Matrix> covariances(last - first);
    parallel_for(covariances.size(), [&](std::size_t k) {
      covariances[k] = sum_covariances(cohort, grid, cohort.batches[first + k]);
    });
    for (std::size_t k = 0; k < covariances.size(); ++k) {
      parameters.clear();
      for (const std::uint32_t j : cohort.batches[first + k].items)
        parameters.push_back(cohort.items[j]);
      const std::size_t items = parameters.size();
      parameters.insert(parameters.end(), {parameters_.mean_of(group), parameters_.sd_of(group)});
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
          // The score of a location is −s.
          const double sign = i >= items && j < items ? 1 : -1;
          add(information, parameters[i], parameters[j], sign * covariances[k](i, j));
        }
      }
    }
  }
}

void MarginalLikelihood::update_information(std::span<const double>) {
  if (!std::exchange(has_suggestion_, false)) solver_ = AscentSolver(information());
}

void MarginalLikelihood::suggest_information(const Matrix& information) {
  solver_ = AscentSolver(information);
  has_suggestion_ = true;
}

}  // namespace ogive::sdt
