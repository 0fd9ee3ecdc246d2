#include "dual/likelihood_ratio.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dual/kernels/likelihood.hpp"
#include "numeric/parallel.hpp"
#include "numeric/random.hpp"
#include "numeric/statistics.hpp"

namespace ogive::dual {
namespace {

/// Replaces each answer by one drawn with the mean person variance.
void redraw(AnswerBlock& block, const Parameters& parameters, std::uint64_t seed) {
  std::vector<Random> streams;
  std::vector<double> traits(block.rows);
  for (std::size_t row = 0; row < block.rows; ++row)
    traits[row] = streams.emplace_back(seed, block.first + row).normal();
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    const Item& item = parameters.items[block.items[k]];
    const double sd = std::sqrt(item.variance(parameters.mean_pdd));
    for (std::size_t row = 0, at = k * block.stride; row < block.rows; ++row, ++at) {
      if (block.category_data[at] == kMissing) continue;
      const double latent = item.loading * traits[row] + sd * streams[row].normal();
      if (parameters.is_continuous()) block.value_data[at] = item.mean + item.sd * latent;
      block.category_data[at] =
          std::ranges::count_if(item.thresholds, [&](double cut) { return cut < latent; });
    }
  }
}

double q_of(std::span<const double> statistics) {
  double q = 0;
  for (const double s : statistics) q += s > 0 ? s : 0;
  return q;
}

}  // namespace

std::vector<double> signed_statistics(const DualModel& model, const AnswerBlock& block,
                                      const BlockScores& free, const BlockScores& constant) {
  std::vector<double> gains(block.stride), baseline(block.stride);
  add_log_likelihood(model.parameters(), block, free.location.data(), free.pdd.data(),
                     gains.data());
  add_log_likelihood(model.parameters(), block, constant.location.data(), constant.pdd.data(),
                     baseline.data());
  gains.resize(block.rows);
  for (std::size_t row = 0; row < block.rows; ++row) gains[row] = 2 * (gains[row] - baseline[row]);
  return gains;
}

Statistics likelihood_ratio_test(const Table& persons) {
  const Table::Numbers& statistics = persons.numbers("s_signed");
  const double n = std::ranges::count_if(statistics, [](double s) { return !std::isnan(s); });
  const double q = q_of(statistics);
  const double spread = 2 / (9 * n);  // Wilson and Hilferty's cube-root approximation
  return {{"q", q},
          {"df", n},
          {"z", (std::cbrt(q / n) - 1 + spread) / std::sqrt(spread)},
          {"mean_lr", mean(persons.numbers("lr"))},
          {"q_signed", n * mean(statistics)},
          {"n_floored", std::ranges::count_if(statistics, [](double s) { return s < 0; })}};
}

// Replicates keep the original calibration: recalibrating would compound the marker's bias.
std::vector<double> bootstrap_q(const Bank& bank, const Responses& responses,
                                std::size_t replicates, std::uint64_t seed) {
  const DualModel& model = DualModel::of(bank);
  const Reading reading = model.reading(responses);
  for_each_block(responses, reading, [](const AnswerBlock&) {});  // refuses on this thread
  std::vector<double> q(replicates);
  parallel_for(replicates, [&](std::size_t replicate) {
    std::vector<double> parts(divide_up(responses.persons(), reading.block_rows));
    for_each_block(responses, reading, [&](const AnswerBlock& observed) {
      AnswerBlock block = observed;
      redraw(block, model.parameters(), Random(seed, replicate).bits());
      parts[block.first / reading.block_rows] =
          q_of(signed_statistics(model, block, {model, block, false}, {model, block, true}));
    });
    q[replicate] = std::accumulate(parts.begin(), parts.end(), 0.0);
  });
  return q;
}

}  // namespace ogive::dual
