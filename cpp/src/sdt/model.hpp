#pragma once

#include "bank/model.hpp"
#include "ogive/sdt.hpp"
#include "sdt/scorer.hpp"

namespace ogive::sdt {

class SdtModel final : public Model {
 public:
  SdtModel(std::vector<Item> items, std::vector<Group> groups);
  /// Refuses a bank of another family.
  static const SdtModel& of(const Bank& bank);

  const std::vector<Item>& items() const { return items_; }
  const std::vector<Group>& groups() const { return groups_; }
  const Scorer& scorer() const { return scorer_; }
  /// The person distribution that `options` selects; refuses if there is none, or a choice.
  const Group& group(const ScoreOptions& options) const;
  Estimation estimation(const ScoreOptions& options) const;

  const char* family() const override { return "sdt"; }
  std::span<const Coding> prepare(const ScoreOptions& options) const override;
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
  std::vector<Item> items_;
  std::vector<Group> groups_;
  Scorer scorer_;
  Lazy<std::vector<Coding>> codings_[2];  ///< of raw choices, and of scored answers
};

std::shared_ptr<const Model> read_model(const SavedModel& saved);

}  // namespace ogive::sdt
