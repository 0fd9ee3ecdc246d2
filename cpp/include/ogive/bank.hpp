#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ogive/export.h"
#include "ogive/matrix.hpp"
#include "ogive/responses.hpp"
#include "ogive/table.hpp"

namespace ogive {

class Model;
struct AnswerBlock;

/// What became of a scored row. Only `empty` and `invalid` rows never have an estimate.
enum class Status : std::uint8_t {
  ok,
  extreme,  ///< the lowest or highest possible score; ML has no estimate
  uniform,  ///< dual: one answer throughout, which looks like perfect consistency
  edge,     ///< dual: the posterior piles up at an edge of a fixed grid
  empty,    ///< no usable answer
  invalid,  ///< an answer that the bank does not know, under `flag_invalid`
};
inline constexpr int kStatusCount = 6;
OGIVE_API const char* status_name(Status status);

/// An empty string asks for the default. A family refuses options that mean nothing to it.
struct ScoreOptions {
  std::string estimator;      ///< "wle", "ml" or "eap"
  std::string test;           ///< Rasch: whose unit, shift and person distribution apply
  std::string group;          ///< signal detection: whose distribution EAP uses
  bool scored = false;        ///< a keyed bank is given 0 and 1 in place of raw choices
  bool flag_invalid = false;  ///< a bad answer fails its row, not the call
};

/// Where scores go: the caller's arrays, each with one entry per person.
struct ScoreBuffers {
  std::span<double* const> estimates;  ///< one array per name in Bank::estimate_names
  Status* status;
  std::int32_t* n_answered;  ///< answers that entered the score
  std::int32_t* n_ignored;   ///< answers to unknown or uncalibrated items, or in unused categories
};

/// An answer as users write it, and the code that it stands for.
struct Label {
  std::string text;
  double code;
};

/// One item's model, with a row or entry per location.
struct ItemCurves {
  Matrix probabilities;        ///< a column per score; none for a continuous item
  std::vector<double> scores;  ///< the score that each of those columns stands for
  std::vector<double> expected_score;
  std::vector<double> information;
};

/// All that scoring needs. Immutable, cheap to copy, and safe to use from many threads.
class OGIVE_API Bank {
 public:
  /// Each family's header has the functions that make its banks.
  explicit Bank(std::shared_ptr<const Model> model);

  /// A copy that reads answers as the calibration did. `labels` is empty or has a list per item.
  /// Where all of an item's labels are numbers, scoring takes those numbers in place of the codes.
  Bank with_input_codes(std::vector<double> missing_codes, std::vector<std::string> missing_texts,
                        std::vector<std::vector<Label>> labels) const;

  static Bank from_json(std::string_view text);
  static Bank load(const std::filesystem::path& path);
  std::string to_json() const;
  /// Replaces the file in one step, so a failure leaves any earlier file whole.
  void save(const std::filesystem::path& path) const;

  std::string family() const;
  const std::vector<std::string>& item_names() const;
  const std::vector<double>& missing_codes() const;
  const std::vector<std::string>& missing_texts() const;
  const std::vector<Label>& labels(std::size_t item) const;
  /// Whether the item's labels are all numbers, which scoring then maps by itself.
  bool has_numeric_labels(std::size_t item) const;
  /// "location" and "se", then any that the family adds.
  const std::vector<std::string>& estimate_names() const;
  const Model& model() const;

  /// The bank's item for each name, or -1. Letter case counts only where it tells items apart.
  std::vector<std::int32_t> match(std::span<const std::string> names) const;

  /// Named items are matched by name, unnamed ones by position.
  void score(const Responses& responses, const ScoreOptions& options,
             const ScoreBuffers& buffers) const;
  /// The estimates, then `status`, `n_answered` and `n_ignored`.
  Table score(const Responses& responses, const ScoreOptions& options = {}) const;

  /// Independent draws from each person's posterior, under the prior that EAP uses. They depend on
  /// the seed, the person's answers and the row's position alone. `buffers.estimates` has an array
  /// per name in plausible_value_names.
  void plausible_values(const Responses& responses, std::uint64_t seed, const ScoreOptions& options,
                        const ScoreBuffers& buffers) const;
  /// `count` draws each, then `status`, `n_answered` and `n_ignored`.
  Table plausible_values(const Responses& responses, std::size_t count, std::uint64_t seed,
                         const ScoreOptions& options = {}) const;
  /// location_1, location_2, ..., then for a dual bank pdd_1, pdd_2, ... Refuses too many.
  std::vector<std::string> plausible_value_names(std::size_t count, std::size_t persons) const;

  ItemCurves curves(std::size_t item, std::span<const double> locations,
                    const ScoreOptions& options = {}) const;
  /// item, location, expected_score and information, of the named items or else of all.
  Table item_curves(std::span<const double> locations, std::span<const std::string> items = {},
                    const ScoreOptions& options = {}) const;
  /// location, expected_score, information and se, of those items together.
  Table test_curves(std::span<const double> locations, std::span<const std::string> items = {},
                    const ScoreOptions& options = {}) const;

 private:
  /// `then`, if set, sees each block once its scores are written.
  void score_blocks(const Responses& responses, const ScoreOptions& options,
                    const ScoreBuffers& buffers,
                    const std::function<void(const AnswerBlock&)>& then) const;

  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace ogive
