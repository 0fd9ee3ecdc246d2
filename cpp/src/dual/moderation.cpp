#include <algorithm>
#include <cmath>

#include "dual/model.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/message.hpp"
#include "numeric/statistics.hpp"

namespace ogive::dual {
namespace {

constexpr std::size_t kFewestRows = 20;
constexpr double kGroupShare = 0.27;

/// Least squares by Gram–Schmidt, one regressor at a time.
class Regression {
 public:
  explicit Regression(std::vector<double> criterion) : residual_(std::move(criterion)) {}

  /// Returns the residual sum of squares. A regressor that adds nothing new is skipped.
  double add(std::vector<double> regressor) {
    const double before = dot(regressor, regressor);
    for (const auto& earlier : basis_) remove(regressor, earlier);
    if (dot(regressor, regressor) > 1e-20 * before)
      remove(residual_, basis_.emplace_back(std::move(regressor)));
    return dot(residual_, residual_);
  }

 private:
  static void remove(std::vector<double>& from, const std::vector<double>& direction) {
    const double slope = dot(from, direction) / dot(direction, direction);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] -= slope * direction[i];
  }

  std::vector<double> residual_;
  std::vector<std::vector<double>> basis_;
};

}  // namespace

Statistics moderation(std::span<const double> predictor, std::span<const double> criterion,
                      std::span<const double> pdd) {
  if (predictor.size() != pdd.size() || criterion.size() != pdd.size()) {
    refuse("The predictor has ", predictor.size(), " values and the criterion ", criterion.size(),
           ". Give one for each of the ", pdd.size(), " persons, with NaN where missing.");
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < pdd.size(); ++row) {
    if (std::isfinite(predictor[row] + criterion[row] + pdd[row])) rows.push_back(row);
  }
  const std::size_t count = rows.size();
  if (count < kFewestRows) return {};
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return pdd[row]; });
  std::vector<double> x, y, v, interaction;
  for (const std::size_t row : rows) {
    x.push_back(predictor[row]);
    y.push_back(criterion[row]);
    v.push_back(pdd[row]);
    interaction.push_back(predictor[row] * pdd[row]);
  }
  Regression regression(y);
  regression.add(std::vector<double>(count, 1));
  regression.add(x);
  const double without = regression.add(v), with = regression.add(interaction);
  const auto group = static_cast<std::size_t>(std::floor(kGroupShare * count + 0.5));
  return {{"f", (without - with) / (with / (count - 4))},
          {"df2", count - 4},
          {"group_size", group},
          {"r_low_pdd", correlation(std::span(x).first(group), std::span(y).first(group))},
          {"r_high_pdd", correlation(std::span(x).last(group), std::span(y).last(group))}};
}

Table half_sums(const Bank& bank, const Responses& responses) {
  const DualModel& model = DualModel::of(bank);
  const Parameters& parameters = model.parameters();
  std::vector<Table::Numbers> sums(2, Table::Numbers(responses.persons(), kNaN));
  for_each_block(responses, model.reading(responses), [&](const AnswerBlock& block) {
    for (std::size_t row = 0; row < block.rows; ++row) {
      if (block.answered[row] < std::ssize(parameters.items)) continue;
      double own[2] = {};
      for (std::size_t item = 0; item < parameters.items.size(); ++item) {
        const double answer = parameters.is_continuous()
                                  ? block.values(item)[row]
                                  : parameters.code(block.categories(item)[row]);
        own[item % 2] += parameters.items[item].loading < 0
                             ? parameters.scale.lowest + parameters.scale.highest - answer
                             : answer;
      }
      for (const int parity : {0, 1}) sums[parity][block.first + row] = own[parity];
    }
  });
  Table table;
  table.add("odd", std::move(sums[0])).add("even", std::move(sums[1]));
  return table;
}

}  // namespace ogive::dual
