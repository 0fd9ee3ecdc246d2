#pragma once

#include <array>
#include <atomic>

#include "bank/model.hpp"
#include "dual/precisions.hpp"
#include "dual/tiles.hpp"

namespace ogive::dual {

class DualModel final : public Model {
 public:
  DualModel(std::vector<std::string> item_names, Parameters parameters);

  /// Refuses a bank of another family.
  static const DualModel& of(const Bank& bank);

  const Parameters& parameters() const { return parameters_; }
  /// For responses with a column per item, in order.
  Reading reading(const Responses& responses) const;

  /// The posteriors of the block's persons who have an answer.
  void integrate(const AnswerBlock& block, bool constant_pdd, const Posteriors& out) const;

  const char* family() const override { return "dual"; }
  const std::vector<std::string>& estimate_names() const override;
  std::span<const Coding> prepare(const ScoreOptions& options) const override;
  std::size_t block_rows() const override { return parameters_.is_continuous() ? 256 : 2048; }
  void score(const AnswerBlock& block, const ScoreOptions& options,
             const ScoreRows& out) const override;
  ItemCurves curves(std::size_t item, std::span<const double> locations,
                    const ScoreOptions& options) const override;
  PriorBreaks prior_breaks(const ScoreOptions& options) const override;
  LogPosterior log_posterior(const PersonAnswers& answers,
                             const ScoreOptions& options) const override;
  void write(JsonWriter model) const override;
  void write_item(std::size_t item, JsonWriter entry) const override;

 private:
  /// Persons who answer a quarter of the items or fewer get a coarser grid, and so on.
  static constexpr std::size_t kTiers = 6;
  static constexpr std::int64_t kTileBudget = std::int64_t{128} << 20;

  Parameters parameters_;
  std::vector<Coding> codings_;
  // Indexed first by whether the variance is constant.
  std::array<std::array<Lazy<Tiles>, kTiers>, 2> tiles_;
  std::array<Lazy<Precisions>, 2> precisions_;
  Lazy<Nodes> trait_density_;
  mutable std::atomic<std::int64_t> tile_budget_ = kTileBudget;
};

/// Whether each of the block's persons gave the same answer to all of two or more items.
std::vector<std::uint8_t> uniform_answers(const AnswerBlock& block);

/// The bank's curves for a person of the given variance.
ItemCurves item_curves(const Parameters& parameters, std::size_t item,
                       std::span<const double> locations, double pdd);

std::shared_ptr<const Model> read_model(const SavedModel& saved);

}  // namespace ogive::dual
