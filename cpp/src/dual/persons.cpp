// Everything reported about persons beyond their scores, and the reliability of those scores.

#include <algorithm>
#include <cmath>

#include "dual/kernels/likelihood.hpp"
#include "dual/likelihood_ratio.hpp"
#include "numeric/normal.hpp"
#include "numeric/statistics.hpp"

namespace ogive::dual {
namespace {

constexpr const char* kNumberColumns[] = {"location",
                                          "se",
                                          "lower",
                                          "upper",
                                          "pdd",
                                          "pdd_se",
                                          "reliability",
                                          "pdd_reliability",
                                          "lr",
                                          "s_signed",
                                          "theta_constant",
                                          "theta_constant_se",
                                          "theta_se_analytic",
                                          "pdd_se_analytic"};
constexpr std::size_t kNumbers = std::size(kNumberColumns);

struct PersonColumns {
  std::vector<Table::Numbers> numbers;
  Table::Integers status, answered, ignored;
  Table::Flags uniform;

  explicit PersonColumns(std::size_t persons)
      : numbers(kNumbers, Table::Numbers(persons, kNaN)),
        status(persons),
        answered(persons),
        ignored(persons),
        uniform(persons) {}
};

void analyse_block(const DualModel& model, const AnswerBlock& block, PersonColumns& out) {
  const Parameters& parameters = model.parameters();
  const BlockScores free(model, block, false), constant(model, block, true);
  const std::vector<double> statistics = signed_statistics(model, block, free, constant);
  const std::vector<std::uint8_t> uniform = uniform_answers(block);
  std::vector<double> about_trait(block.stride), about_pdd(block.stride);
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    add_information(parameters.items[block.items[k]], {block.categories(k), block.rows},
                    free.location.data(), free.pdd.data(), about_trait.data(), about_pdd.data());
  }
  const double unless_constant = parameters.scoring.constant_pdd ? kNaN : 1;
  for (std::size_t i = 0, row = block.first; i < block.rows; ++i, ++row) {
    const Status usual = block.answered[i] == 0 ? Status::empty
                         : uniform[i] != 0      ? Status::uniform
                                                : Status::ok;
    out.status[row] = static_cast<int>(free.status[i] == Status::edge ? Status::edge : usual);
    out.answered[row] = block.answered[i];
    out.ignored[row] = block.ignored[i];
    out.uniform[row] = uniform[i];
    if (block.answered[i] == 0) continue;
    const double location = free.location[i], se = free.se[i], pdd = free.pdd[i];
    // The information plus the curvature of the log prior, which can be negative.
    const double pdd_precision =
        about_pdd[i] +
        (parameters.prior_scale() / pdd - parameters.scoring.prior_df / 2 - 1) / square(pdd);
    const double values[kNumbers] = {
        location,
        se,
        location - kZ95 * se,
        location + kZ95 * se,
        pdd,
        free.pdd_se[i],
        1 - square(se),
        unless_constant * (1 - square(free.pdd_se[i]) / parameters.prior_variance()),
        std::exp(-std::max(statistics[i], 0.0) / 2),
        statistics[i],
        constant.location[i],
        constant.se[i],
        1 / std::sqrt(1 + about_trait[i]),
        pdd_precision > 0 ? unless_constant / std::sqrt(pdd_precision) : kNaN};
    for (std::size_t column = 0; column < kNumbers; ++column)
      out.numbers[column][row] = values[column];
  }
}

/// The block with only the odd (parity 0) or the even items.
AnswerBlock half_of(AnswerBlock block, std::int32_t parity) {
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    if (block.items[k] % 2 == parity) continue;
    Category* categories = &block.category_data[k * block.stride];
    for (std::size_t row = 0; row < block.rows; ++row)
      block.answered[row] -= categories[row] != kMissing;
    std::fill_n(categories, block.rows, kMissing);
  }
  return block;
}

/// The variance of the EAPs as a share of that variance plus the mean posterior variance.
double empirical_reliability(const Table::Numbers& estimates, const Table::Numbers& sds) {
  const double spread = variance(estimates);
  return spread / (spread + mean_square(sds));
}

}  // namespace

Table analyse_persons(const Bank& bank, const Responses& responses) {
  const DualModel& model = DualModel::of(bank);
  PersonColumns columns(responses.persons());
  for_each_block(responses, model.reading(responses),
                 [&](const AnswerBlock& block) { analyse_block(model, block, columns); });
  Table table;
  for (std::size_t k = 0; k < kNumbers; ++k)
    table.add(kNumberColumns[k], std::move(columns.numbers[k]));
  table.add("uniform", std::move(columns.uniform))
      .add("status", std::move(columns.status))
      .add("n_answered", std::move(columns.answered))
      .add("n_ignored", std::move(columns.ignored));
  return table;
}

Statistics reliability(const Bank& bank, const Responses& responses, const Table& persons) {
  const DualModel& model = DualModel::of(bank);
  std::vector<Table::Numbers> traits(2, Table::Numbers(responses.persons(), kNaN)),
      variances = traits;
  for_each_block(responses, model.reading(responses), [&](const AnswerBlock& block) {
    for (const std::int32_t parity : {0, 1}) {
      const AnswerBlock half = half_of(block, parity);
      const BlockScores scores(model, half, false);
      for (std::size_t row = 0; row < block.rows; ++row) {
        if (half.answered[row] == 0) continue;
        traits[parity][block.first + row] = scores.location[row];
        variances[parity][block.first + row] = scores.pdd[row];
      }
    }
  });
  const double unless_constant = model.parameters().scoring.constant_pdd ? kNaN : 1;
  return {{"theta", mean(persons.numbers("reliability"))},
          {"pdd", mean(persons.numbers("pdd_reliability"))},
          {"theta_empirical",
           empirical_reliability(persons.numbers("location"), persons.numbers("se"))},
          {"pdd_empirical", unless_constant * empirical_reliability(persons.numbers("pdd"),
                                                                    persons.numbers("pdd_se"))},
          {"theta_split_half", split_half_reliability(traits[0], traits[1])},
          {"pdd_split_half", unless_constant * split_half_reliability(variances[0], variances[1])}};
}

}  // namespace ogive::dual
