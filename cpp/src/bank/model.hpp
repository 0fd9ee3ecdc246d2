#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bank/json.hpp"
#include "data/blocks.hpp"
#include "ogive/bank.hpp"

namespace ogive {

inline constexpr std::size_t kMaxEstimates = 4;

/// Where one block's scores go; entry 0 is the block's first person.
struct ScoreRows {
  double* estimates[kMaxEstimates];
  Status* status;  ///< starts as Status::ok
};

/// One person's usable answers, in ascending order of item. `values` is for continuous items.
struct PersonAnswers {
  std::vector<std::int32_t> items;
  std::vector<Category> categories;
  std::vector<double> values;
};

/// Places at which to evaluate one person's posterior. Families without `pdd` ignore it.
struct Points {
  static constexpr std::size_t kMost = 64;

  std::size_t count;
  double location[kMost], pdd[kMost];
  /// Starts as 0. The density is over the location and log pdd, up to a constant.
  double log_density[kMost];
};
using LogPosterior = std::function<void(Points&)>;

/// In ascending order: a prior's lower limit, the corners of its density, and its upper limit.
/// Equal limits fix the value.
struct PriorBreaks {
  std::vector<double> location = {-kInfinity, kInfinity};
  std::vector<double> pdd = {1};
};

/// A family's part of a bank. It is immutable apart from tables that it builds through Lazy.
class Model {
 public:
  /// Refuses an empty list and blank or repeated names.
  explicit Model(std::vector<std::string> item_names);
  virtual ~Model() = default;

  const std::vector<std::string>& item_names() const { return item_names_; }

  virtual const char* family() const = 0;
  virtual const std::vector<std::string>& estimate_names() const;

  /// Called once before a call's blocks: refuses options that do not apply, builds any tables that
  /// the others need, and returns a coding per item.
  virtual std::span<const Coding> prepare(const ScoreOptions& options) const = 0;
  virtual std::size_t block_rows() const { return 512; }

  /// Called from many threads. A row's result must depend on that row alone, bit for bit. Rows
  /// without answers may be given anything: the bank overwrites them.
  virtual void score(const AnswerBlock& block, const ScoreOptions& options,
                     const ScoreRows& out) const = 0;

  virtual ItemCurves curves(std::size_t item, std::span<const double> locations,
                            const ScoreOptions& options) const = 0;

  /// For plausible values, under the prior that EAP uses. `answers` outlives the result.
  virtual PriorBreaks prior_breaks(const ScoreOptions&) const { return {}; }
  virtual LogPosterior log_posterior(const PersonAnswers& answers,
                                     const ScoreOptions& options) const = 0;

  /// The file's "model" object, and the family's fields of one entry of its "items".
  virtual void write(JsonWriter model) const = 0;
  virtual void write_item(std::size_t item, JsonWriter entry) const = 0;

 private:
  std::vector<std::string> item_names_;
};

/// A table of the named numbers, then `status`, `n_answered` and `n_ignored`, as `fill` sets them.
Table score_table(const std::vector<std::string>& names, std::size_t persons,
                  const std::function<void(const ScoreBuffers&)>& fill);

/// What a family reads its model from. Its reader checks every number, as any input.
struct SavedModel {
  std::vector<std::string> item_names;
  JsonReader model;
  std::vector<JsonReader> items;
};

/// Hands `saved` to the named family.
std::shared_ptr<const Model> read_model(const std::string& family, const SavedModel& saved);

}  // namespace ogive
