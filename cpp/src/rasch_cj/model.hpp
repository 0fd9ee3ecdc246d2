#pragma once

#include "bank/model.hpp"
#include "ogive/rasch_cj.hpp"
#include "rasch_cj/scorer.hpp"

namespace ogive::rasch_cj {

inline constexpr const char* kLoneTest = "responses";

/// An item without codes is not scored; one without thresholds has no finite estimate.
struct BankItem {
  Numbers thresholds;
  std::vector<ScoredCode> codes;
};

struct BankTest {
  std::string name;
  TestScale scale;
  Normal persons;
  Indices items;  ///< those that it scores
};

class RaschModel : public Model {
 public:
  /// Checks every number.
  RaschModel(std::vector<std::string> names, std::vector<BankItem> items,
             std::vector<BankTest> tests);

  const char* family() const override { return "rasch_cj"; }
  std::span<const Coding> prepare(const ScoreOptions& options) const override;
  std::size_t block_rows() const override { return 448; }  // no power of two, for the cache's sake
  void score(const AnswerBlock& block, const ScoreOptions& options,
             const ScoreRows& out) const override;
  ItemCurves curves(std::size_t item, std::span<const double> locations,
                    const ScoreOptions& options) const override;
  LogPosterior log_posterior(const PersonAnswers& answers,
                             const ScoreOptions& options) const override;
  void write(JsonWriter model) const override;
  void write_item(std::size_t item, JsonWriter entry) const override;

  const std::vector<BankItem>& items() const { return items_; }
  const std::vector<BankTest>& tests() const { return tests_; }
  const Scorer& scorer(std::size_t test) const { return *scorers_[test]; }

  /// The test that the options name, or the only one; −1 if each row's items must settle it.
  int named_test(const ScoreOptions& options) const;
  /// The test that has all these items, or −1 if none does or those that do would disagree.
  int test_of(std::span<const std::int32_t> items, Estimator estimator) const;

 private:
  [[noreturn]] void refuse_unsettled(const std::string& what) const;

  std::vector<BankItem> items_;
  std::vector<BankTest> tests_;
  std::vector<std::unique_ptr<const Scorer>> scorers_;
  std::vector<std::vector<Coding>> codings_;  ///< per test, then for any test
};

std::shared_ptr<const Model> read_model(const SavedModel& saved);

}  // namespace ogive::rasch_cj
