#pragma once

// Signal detection for m-alternative forced choice. A person at θ answers an item at b correctly
// with probability P(d) = ∫ φ(x − d) Φ(x)^(m−1) dx, where d = θ − b is in units of d′.

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ogive/bank.hpp"
#include "ogive/diagnostics.hpp"
#include "ogive/export.h"
#include "ogive/responses.hpp"
#include "ogive/table.hpp"

namespace ogive::sdt {

inline constexpr int kMaxAlternatives = 1000;
inline constexpr double kMaxLocation = 100;
inline constexpr double kMaxTrials = 1e9;
/// Items, plus two per group, in a marginal fit.
inline constexpr std::size_t kMaxParameters = 10'000;

/// Columns `log_p` and `log_q`: log P and log(1 − P). `m` has one entry, or one per d.
OGIVE_API Table log_probabilities(std::span<const double> d, std::span<const double> m);
/// The inverse of P; infinite at 0 and 1. `m` has one entry, or one per p.
OGIVE_API std::vector<double> dprime(std::span<const double> p, std::span<const double> m);

struct Item {
  std::string name;
  double m = 0;  ///< the number of alternatives
  /// NaN in a bank: answers are ignored. NaN in a fit: to be estimated; a number is an anchor.
  double location = std::numeric_limits<double>::quiet_NaN();
  /// The code of the right choice. Without one, answers are 0 and 1.
  std::optional<double> key;
  /// With a key, the m codes of the choices. Default: 1 to m, else in a fit the m codes observed.
  std::vector<double> options;
};

/// A normal distribution of persons.
struct Group {
  std::string name;
  double mean = 0;
  double sd = 1;
};

/// EAP scoring needs at least one group.
OGIVE_API Bank make_bank(std::vector<Item> items, std::vector<Group> groups = {});
OGIVE_API const std::vector<Item>& items_of(const Bank& bank);
OGIVE_API const std::vector<Group>& groups_of(const Bank& bank);

/// As Bank::score, for numbers right out of repeated trials. `trials` has the shape of `right`.
OGIVE_API Table score_counts(const Bank& bank, const Responses& right, const Responses& trials,
                             const ScoreOptions& options = {});

enum class Method { marginal, approximate, joint };

struct FitOptions {
  Method method = Method::marginal;
  /// Makes the responses numbers right out of these, a table of the same shape.
  std::optional<Responses> trials;
  /// Each person's index into `group_names`. Empty: all persons share one distribution.
  std::vector<std::int32_t> groups;
  std::vector<std::string> group_names;
  /// The user chose the columns, so that no column of counts is refused as an identifier.
  bool columns_are_items = false;
};

/// A calibration. Immutable and cheap to copy; costly results are computed on first use.
class OGIVE_API Fit {
 public:
  /// `items` describes each column; the names are the responses'. Nothing borrowed is kept.
  Fit(const Responses& responses, std::vector<Item> items, const FitOptions& options = {});

  /// item, m, location, se, lower, upper, n, n_right, infit, outfit, extreme, anchored,
  /// below_chance
  Table items() const;
  /// location, se, extreme, status, n_answered, n_ignored, infit, outfit
  Table persons() const;
  /// group, n, mean, mean_se, sd, sd_se; without rows unless the method is marginal
  Table groups() const;
  /// The separation reliability of `persons` and of `items`.
  Statistics reliability() const;
  double loglik() const;
  int iterations() const;
  /// Sets of items that no person or anchor links.
  std::size_t components() const;
  const std::vector<Note>& notes() const;
  /// Why the fit did not converge; empty if it did.
  const std::string& failure() const;
  /// Refused if the fit did not converge.
  Bank bank() const;
  /// Item locations, in logits, from the joint method with a logistic P: the Rasch model.
  std::vector<double> rasch_locations() const;
  /// The trials and the share right (NaN without trials), with a row per item and a column per
  /// band. `band_of` has each person's band, from 0, or −1 to leave the person out.
  std::pair<Matrix, Matrix> observed(std::span<const std::int32_t> band_of,
                                     std::size_t bands) const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

/// Over the pairs in which both are finite: n; mean_diff, its se, t and df, and mean_abs_diff, of
/// y − x; the correlation r; and the slope and intercept of y on x.
OGIVE_API Statistics compare_measures(std::span<const double> x, std::span<const double> y);

}  // namespace ogive::sdt
