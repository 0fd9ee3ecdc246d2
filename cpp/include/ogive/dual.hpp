#pragma once

// Dual Thurstonian models (Ferrando, 2019): each person has a trait and a variance (`pdd`), and
// each item a loading, a location and a variance (`idd`).

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ogive/bank.hpp"
#include "ogive/diagnostics.hpp"

namespace ogive::dual {

inline constexpr std::size_t kMaxCalibratedItems = 2'000;
inline constexpr std::size_t kMaxBankItems = 10'000;
/// For the adjusted chi-squares: some minutes of work.
inline constexpr double kMostOperations = 2e13;

enum class Kind { automatic, binary, graded, continuous };
OGIVE_API const char* kind_name(Kind kind);
/// From "auto", "binary", "graded" or "continuous".
OGIVE_API Kind kind_named(std::string_view name);

struct Scale {
  double lowest;
  double highest;
};

/// The priors and the grid. A bank keeps them.
struct Scoring {
  /// The person variance has the prior prior_scale / χ²(prior_df).
  double prior_df = 5;
  std::optional<double> prior_scale;  ///< default: (prior_df − 2) · mean_pdd
  std::optional<double> pdd_max;      ///< truncates that prior
  /// 0 sizes the grid from the test; else this many equally spaced nodes in each direction.
  int quadrature = 0;
  /// Gives everyone the variance mean_pdd: the ordinary factor or normal-ogive model.
  bool constant_pdd = false;
  /// A discrete trait prior, in place of the standard normal.
  std::vector<double> trait_nodes;
  std::vector<double> trait_weights;
};

struct Options {
  Kind kind = Kind::automatic;
  std::optional<Scale> scale;      ///< default: the smallest and largest answer
  std::optional<double> mean_pdd;  ///< default: the largest that the loadings allow
  bool equal_idd = false;          ///< loadings of one size
  bool estimate_trait_prior = false;
  bool columns_are_items = false;  ///< skips the search for columns such as age
  Scoring scoring;
};

/// Published parameters, with an entry per item.
struct PublishedItems {
  std::vector<std::string> names;
  std::vector<double> loadings;
  std::vector<double> idd;  ///< may be empty, to derive them from the loadings
  /// Binary and graded items: thresholds in trait units, from the lowest category up.
  std::vector<std::vector<double>> deltas;
  /// Continuous items: the answers' means and SDs, or else locations and slopes on the unit scale.
  std::vector<double> means, sds, locations, slopes;
};

OGIVE_API Bank make_bank(const PublishedItems& items, std::optional<Scale> scale,
                         std::optional<double> mean_pdd, const Scoring& scoring);

/// What a dual bank holds.
struct Description {
  Kind kind;
  Scale scale;
  double mean_pdd;
  Scoring scoring;   ///< with prior_scale filled in
  Table items;       ///< item, loading, location, idd; mean and sd if continuous
  Table thresholds;  ///< item, k, delta
};
OGIVE_API Description describe(const Bank& bank);

struct Calibration {
  Bank bank;
  Matrix correlations;
  std::size_t marker;
  std::size_t persons;  ///< with at least one answer
  bool converged;
  std::vector<Note> notes;
};

OGIVE_API Calibration calibrate(const Responses& responses, const Options& options = {});

/// Two-step polychoric correlations; tetrachoric for two categories. Arguments are as in Options.
OGIVE_API Matrix polychoric(const Responses& responses, bool columns_are_items = false,
                            const std::optional<Scale>& scale = {});

// The functions below take responses with a column per item of the bank, in its order.

/// Scores with their intervals, reliabilities, analytical SDs, constant-variance scores and Λ.
/// `status` holds the numbers of Status.
OGIVE_API Table analyse_persons(const Bank& bank, const Responses& responses);

/// `se_total`, which also allows for error in the item parameters, and its 95% interval `lower` and
/// `upper`; for the calibration's own responses and their analyse_persons table.
OGIVE_API Table total_errors(const Calibration& calibration, const Responses& responses,
                             const Table& persons);

/// `persons` is the result of analyse_persons.
OGIVE_API Statistics reliability(const Bank& bank, const Responses& responses,
                                 const Table& persons);

/// The test of whether a person variance is needed.
OGIVE_API Statistics likelihood_ratio_test(const Table& persons);

/// Q in data simulated from the bank with constant variance and the same missing cells.
OGIVE_API std::vector<double> bootstrap_q(const Bank& bank, const Responses& responses,
                                          std::size_t replicates, std::uint64_t seed);

/// Fit of the one-factor model. The adjusted chi-squares, and the indices made from them, are NaN
/// if they would take more than `most_operations` or 2 GB.
OGIVE_API Statistics fit_indices(const Calibration& calibration, const Responses& responses,
                                 double most_operations = kMostOperations);

/// The T-size indices of a continuous model's fit_indices, each with its cut-offs and label.
OGIVE_API Table t_size_table(const Statistics& indices, std::size_t items);

/// A row of fit indices and mean_pdd per resample of the persons; NaN where a resample fails.
OGIVE_API Table bootstrap_fit(const Calibration& calibration, const Responses& responses,
                              const Options& options, std::size_t replicates, std::uint64_t seed);

/// Whether pdd moderates the regression of the criterion on the predictor. Rows with a missing
/// value are left out. Empty if fewer than 20 remain.
OGIVE_API Statistics moderation(std::span<const double> predictor,
                                std::span<const double> criterion, std::span<const double> pdd);

/// Sums of the odd and of the even items, after reflecting reversed ones; NaN in incomplete rows.
OGIVE_API Table half_sums(const Bank& bank, const Responses& responses);

}  // namespace ogive::dual
