#include "dual/model.hpp"

#include <algorithm>

#include "dual/kernels/categorical.hpp"
#include "dual/kernels/continuous.hpp"
#include "dual/kernels/likelihood.hpp"
#include "numeric/message.hpp"
#include "numeric/normal.hpp"

namespace ogive::dual {
namespace {

Coding coding_of(const Parameters& parameters, const Item& item) {
  if (parameters.is_continuous()) {
    return parameters.bounded
               ? Coding::continuous(parameters.scale.lowest, parameters.scale.highest)
               : Coding::continuous();
  }
  std::vector<Coding::Entry> entries(item.categories());
  for (std::size_t k = 0; k < entries.size(); ++k) {
    entries[k] = {parameters.code(k), item.uses(k) ? static_cast<Category>(k) : kIgnored};
  }
  return Coding(std::move(entries));
}

/// Clears `uniform` for persons whose answers differ. Most do within a few items.
template <class Answer>
void compare_answers(const AnswerBlock& block, const Answer* answers,
                     std::vector<std::uint8_t>& uniform) {
  for (std::size_t row = 0; row < block.rows; ++row) {
    const Answer* first = nullptr;
    for (std::size_t at = row; uniform[row] != 0 && at < block.category_data.size();
         at += block.stride) {
      if (block.category_data[at] == kMissing) continue;
      if (first == nullptr) first = answers + at;
      uniform[row] = answers[at] == *first;
    }
  }
}

}  // namespace

DualModel::DualModel(std::vector<std::string> item_names, Parameters parameters)
    : Model(std::move(item_names)), parameters_(std::move(parameters)) {
  check(parameters_, this->item_names());
  parameters_.scoring.prior_scale = parameters_.prior_scale();
  for (const Item& item : parameters_.items) codings_.push_back(coding_of(parameters_, item));
}

const DualModel& DualModel::of(const Bank& bank) {
  const auto* model = dynamic_cast<const DualModel*>(&bank.model());
  if (model == nullptr)
    refuse("This needs a dual bank, not one of the family '", bank.family(), "'.");
  return *model;
}

Reading DualModel::reading(const Responses& responses) const {
  if (responses.items() != codings_.size()) {
    refuse("The responses have ", responses.items(), " columns, but the bank has ", codings_.size(),
           " items. Give one column per item, in the bank's order.");
  }
  return {.codings = codings_, .block_rows = block_rows()};
}

const std::vector<std::string>& DualModel::estimate_names() const {
  static const std::vector<std::string> names = {"location", "se", "pdd", "pdd_se"};
  return names;
}

std::span<const Coding> DualModel::prepare(const ScoreOptions& options) const {
  if (!options.estimator.empty() && options.estimator != "eap") {
    refuse("estimator is '", options.estimator,
           "', but dual models have only 'eap', as their likelihood may have no maximum. Leave it "
           "out.");
  }
  if (!options.test.empty() || !options.group.empty() || options.scored) {
    refuse("A dual bank has no tests, groups or key. Leave out test, group and scored.");
  }
  return codings_;
}

void DualModel::integrate(const AnswerBlock& block, bool constant_pdd,
                          const Posteriors& out) const {
  if (parameters_.is_continuous()) {
    integrate_continuous(
        precisions_[constant_pdd].get([&] { return Precisions(parameters_, constant_pdd); }), block,
        out);
    return;
  }
  std::vector<std::uint32_t> rows;
  rows.reserve(block.rows);
  for (std::size_t tier = 0, most = codings_.size(); most > 0; ++tier) {
    const std::size_t fewer = most >= 64 && tier + 1 < kTiers ? most / 4 : 0;
    rows.clear();
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::size_t answered = block.answered[row];
      if (answered > fewer && answered <= most) rows.push_back(row);
    }
    if (!rows.empty()) {
      const Tiles& tiles = tiles_[constant_pdd][tier].get(
          [&] { return Tiles(parameters_, most, constant_pdd, tile_budget_); });
      integrate_categorical(tiles, block, rows, out);
    }
    most = fewer;
  }
}

void DualModel::score(const AnswerBlock& block, const ScoreOptions&, const ScoreRows& out) const {
  const std::vector<std::uint8_t> uniform = uniform_answers(block);
  for (std::size_t row = 0; row < block.rows; ++row)
    out.status[row] = uniform[row] != 0 ? Status::uniform : Status::ok;
  const auto& [location, se, pdd, pdd_se] = out.estimates;
  integrate(block, parameters_.scoring.constant_pdd, {location, se, pdd, pdd_se, out.status});
}

ItemCurves DualModel::curves(std::size_t item, std::span<const double> locations,
                             const ScoreOptions& options) const {
  prepare(options);
  return item_curves(parameters_, item, locations, parameters_.mean_pdd);
}

std::vector<std::uint8_t> uniform_answers(const AnswerBlock& block) {
  std::vector<std::uint8_t> uniform(block.rows);
  for (std::size_t row = 0; row < block.rows; ++row) uniform[row] = block.answered[row] > 1;
  if (block.value_data.empty()) {
    compare_answers(block, block.category_data.data(), uniform);
  } else {
    compare_answers(block, block.value_data.data(), uniform);
  }
  return uniform;
}

ItemCurves item_curves(const Parameters& parameters, std::size_t index,
                       std::span<const double> locations, double pdd) {
  const Item& item = parameters.items[index];
  const std::size_t count = locations.size(), padded = round_up(count, kWidestVector);
  const std::size_t categories = parameters.is_continuous() ? 0 : item.categories();
  ItemCurves curves{
      Matrix(count, categories), {}, std::vector<double>(count), std::vector<double>(padded)};
  for (std::size_t k = 0; k < categories; ++k) curves.scores.push_back(parameters.code(k));
  const double sd = std::sqrt(item.variance(pdd));
  for (std::size_t i = 0; i < count; ++i) {
    const double mean = item.loading * locations[i];
    if (parameters.is_continuous()) curves.expected_score[i] = item.mean + item.sd * mean;
    for (std::size_t k = 0; k < categories; ++k) {
      curves.probabilities(i, k) =
          std::exp(log_normal_interval((item.lower(k) - mean) / sd, (item.upper(k) - mean) / sd));
      curves.expected_score[i] += curves.scores[k] * curves.probabilities(i, k);
    }
  }
  std::vector<double> traits(padded), variances(padded, pdd), about_pdd(padded);
  std::ranges::copy(locations, traits.begin());
  add_information(item, std::vector<Category>(padded), traits.data(), variances.data(),
                  curves.information.data(), about_pdd.data());
  curves.information.resize(count);
  return curves;
}

}  // namespace ogive::dual
