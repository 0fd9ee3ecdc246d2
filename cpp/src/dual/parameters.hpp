#pragma once

#include <vector>

#include "numeric/constants.hpp"
#include "ogive/dual.hpp"

namespace ogive::dual {

/// The latent response is N(loading · θ, variance(v)). This form stays finite as the loading tends
/// to zero, where the location and `idd` do not.
struct Item {
  double loading;
  double specific_variance;  ///< loading² · idd
  /// Categorical: cuts of the latent response. An unused category makes two equal, or one infinite.
  std::vector<double> thresholds;
  /// Continuous: the answer is mean + sd · latent response.
  double mean = 0;
  double sd = 1;

  double variance(double pdd) const { return square(loading) * pdd + specific_variance; }
  /// 1/(pdd + idd), which no answer's information about θ exceeds.
  double precision(double pdd) const { return square(loading) / variance(pdd); }

  std::size_t categories() const { return thresholds.size() + 1; }
  double lower(std::size_t category) const {
    return category > 0 ? thresholds[category - 1] : -kInfinity;
  }
  double upper(std::size_t category) const {
    return category < thresholds.size() ? thresholds[category] : kInfinity;
  }
  bool uses(std::size_t category) const { return lower(category) < upper(category); }
};

struct Parameters {
  Kind kind;
  Scale scale;
  bool bounded;  ///< whether continuous answers outside the scale are refused
  double mean_pdd;
  Scoring scoring;
  std::vector<Item> items;

  bool is_continuous() const { return kind == Kind::continuous; }
  double code(std::size_t category) const {
    return kind == Kind::binary && category == 1 ? scale.highest : scale.lowest + category;
  }
  double prior_scale() const {
    return scoring.prior_scale.value_or((scoring.prior_df - 2) * mean_pdd);
  }
  /// Of the person variance, without any truncation.
  double prior_variance() const {
    return 2 * square(prior_scale() / (scoring.prior_df - 2)) / (scoring.prior_df - 4);
  }
};

/// The first item with the largest absolute loading.
std::size_t marker_of(const std::vector<Item>& items);

/// Splits each item's error variance, 1/loading² − 1, into the mean person variance, which it
/// returns, and the item's own. By default the marker's own is 0.
double identify_variances(std::vector<Item>& items, std::optional<double> mean_pdd);

// Each refuses values that scoring cannot use, wherever they came from.
void check(const Scale& scale);
void check(const Scoring& scoring);
void check(const Parameters& parameters, const std::vector<std::string>& item_names);

}  // namespace ogive::dual
