#pragma once

// Rasch calibration from responses, paired comparisons and rankings. Each source of evidence is a
// frame; the first has unit 1. docs/rasch-reference.md describes every option and table.

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ogive/bank.hpp"
#include "ogive/diagnostics.hpp"
#include "ogive/export.h"
#include "ogive/matrix.hpp"
#include "ogive/responses.hpp"
#include "ogive/table.hpp"

namespace ogive::rasch_cj {

/// The most rows of a dense matrix: thresholds in item mode, and persons in `covariance`.
inline constexpr std::size_t kMaxDense = 10'000;
inline constexpr std::size_t kMaxTests = 500;
/// The `top_k` that takes every ranked row as a choice, by default among every ranked object.
inline constexpr int kEveryPlace = std::numeric_limits<int>::max();

struct Test {
  std::string name;  ///< may be empty for a lone test, which is then called "responses"
  Responses responses;
  std::vector<std::string> persons;  ///< person mode: identifiers; by default P1, P2, ...
};

/// A column of text: each row's index into `labels`, or −1 for a blank.
struct LabelColumn {
  std::vector<std::string> labels;
  std::span<const std::int32_t> rows;
};

/// The columns after `winner` may be empty. A threshold of NaN stands for the item itself.
struct Comparisons {
  LabelColumn object_a, object_b, winner;
  std::span<const double> threshold_a, threshold_b, count;
  LabelColumn judge;
};

/// A row per ranked object. The columns after `rank` may be empty.
struct Rankings {
  std::span<const std::int32_t> ranking;  ///< numbered from 0, below the row count; −1 is blank
  LabelColumn item;
  std::span<const double> rank, threshold, count;
  LabelColumn judge;
};

/// Borrowed during `fit` only.
struct Data {
  std::vector<Test> tests;
  std::optional<Comparisons> comparisons;
  std::optional<Rankings> rankings;
};

/// An original code and its score. A score of −1 marks a legitimate answer that is not used.
struct ScoredCode {
  double code;
  int score;
};

/// An item with known thresholds. Without `codes`, answers are the scores 0, 1, ... themselves.
struct Anchor {
  std::string item;
  std::vector<double> thresholds;
  std::vector<ScoredCode> codes;
  std::string test;  ///< person mode: the one test to which it applies; by default all
};

struct Options {
  std::string objects = "items";             ///< or "persons": what was judged
  std::string unit_estimator = "corrected";  ///< or "joint", the published estimator
  std::string winner_is = "higher";          ///< or "lower"
  std::vector<std::string> fixed_units;      ///< frames whose unit is 1
  std::vector<Anchor> anchors;
  /// Above 0, only this many places of a ranking are in order, and its other objects lie below
  /// them. If no ranking has more rows and no rank is NaN, the data must show
  /// whether the rankings are choices among every ranked object, or full rankings of subsets.
  int top_k = 0;
  double prior_sd = std::numeric_limits<double>::infinity();
  std::vector<std::string> declared_items;  ///< those not searched for stray and negative codes
  bool columns_are_items = false;           ///< skips the search for columns such as age
  int max_iterations = 200;
  double tolerance = 1e-8;
  /// Whether to invert the information or to sample from it, in person mode or for a lone table of
  /// judgements. By default its size decides.
  std::optional<bool> exact;
};

/// What is known as soon as a fit ends.
struct Overview {
  std::string failure;  ///< empty if the fit converged
  std::vector<Note> notes;
  std::vector<std::string> frames;  ///< the reference first
  std::vector<std::string> tests;
  std::vector<std::string> collapsed_units, runaway_units;
  double loglik = 0;
  double loglik_separate = std::numeric_limits<double>::quiet_NaN();
  int iterations = 0;
  std::int64_t persons = 0, comparisons = 0, rankings = 0;
  std::int64_t contrasts = 0;  ///< item mode
  bool has_judges = false;
  bool is_corrected = false;  ///< whether units were estimated with the locations integrated out
  bool is_adaptive = false;   ///< whether persons were placed as adaptive pairing requires
  bool has_classes = false;   ///< whether the units allow for classes of unequal ability
  bool is_exact = true;       ///< whether standard errors are exact, rather than sampled
};

/// A calibration. Results are computed when asked for, from any thread.
class OGIVE_API Fit {
 public:
  virtual ~Fit() = default;

  virtual const Overview& overview() const = 0;
  /// Both modes: "items", "thresholds", "anchors", "units", "persons", "item_fit", "score_table",
  /// "contrasts", and with judges "judges" and "clustered". Item mode: "objects",
  /// "frame_locations", "lr". Person mode: "tests".
  virtual Table table(std::string_view name) const = 0;
  /// Of "thresholds" or "items" in item mode, and of the fitted "persons" in person mode.
  virtual Matrix covariance(std::string_view of) const = 0;
  virtual Statistics reliability() const = 0;
  /// Differential item functioning. `groups` has a row per person, test after test.
  virtual Table dif(const LabelColumn& groups) const = 0;
  /// Refuses a fit that did not converge or had no responses.
  virtual Bank bank() const = 0;
};

OGIVE_API std::shared_ptr<const Fit> fit(const Data& data, const Options& options = {});

/// From columns with a row per threshold, in any order. `tests` may be empty.
OGIVE_API std::vector<Anchor> anchors_from_table(std::span<const std::string> items,
                                                 std::span<const double> k,
                                                 std::span<const double> tau,
                                                 std::span<const std::string> tests = {});
/// An anchor's own codes, or else 0, 1, ... as its scores.
OGIVE_API std::vector<ScoredCode> codes_of(const Anchor& anchor);
/// A bank's calibrated items, with their category maps, as anchors for one test or for all.
OGIVE_API std::vector<Anchor> anchors_from_bank(const Bank& bank, const std::string& test = {});

/// A bank of one test from published thresholds. EAP scoring uses the person distribution.
OGIVE_API Bank make_bank(std::span<const Anchor> items, double person_mean = 0,
                         double person_sd = 1);

}  // namespace ogive::rasch_cj
