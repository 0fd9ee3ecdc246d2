#include "dual/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/coding.hpp"
#include "numeric/message.hpp"

namespace ogive::dual {
namespace {

constexpr const char* kKindNames[] = {"auto", "binary", "graded", "continuous"};
constexpr std::size_t kMaxTraitNodes = 1'000;
// Beyond these the grids would have no end.
constexpr double kLeastVariance = 1e-4;
constexpr double kMostVariance = 1e9;
constexpr double kLargestNumber = 1e100;

void check_range(const char* name, double value, double lowest, double highest) {
  if (value >= lowest && value <= highest) return;
  refuse(name, " is ", value, ". Give a number from ", lowest, " to ", highest, ".");
}

void check_trait_prior(const std::vector<double>& nodes, const std::vector<double>& weights) {
  if (nodes.empty() && weights.empty()) return;
  if (nodes.size() != weights.size() || nodes.size() < 2 || nodes.size() > kMaxTraitNodes) {
    refuse("trait_prior has ", nodes.size(), " nodes and ", weights.size(), " weights. Give 2 to ",
           kMaxTraitNodes, " nodes, with a weight each.");
  }
  for (const double node : nodes) check_range("A node of trait_prior", node, -100, 100);
  for (const double weight : weights)
    check_range("A weight of trait_prior", weight, 0, kLargestNumber);
  if (std::ranges::max(weights) == 0)
    refuse("The weights of trait_prior are all 0. Make one positive.");
}

void check_item(const Item& item, const Parameters& parameters, const std::string& name) {
  const auto require = [&](bool holds, const char* what) {
    if (!holds) refuse("Item '", name, "' needs ", what, ". Correct its parameters.");
  };
  require(std::abs(item.loading) < 1, "a loading between -1 and 1");
  require(item.specific_variance >= 0 && item.specific_variance <= kMostVariance,
          "a variance (idd) that is finite and at least 0");
  require(item.variance(1) > 1e-12, "a loading or a variance (idd) that is not 0");
  if (parameters.is_continuous()) {
    require(std::abs(item.mean) <= kLargestNumber, "a finite mean or location");
    require(item.sd >= 1 / kLargestNumber && item.sd <= kLargestNumber,
            "a positive SD, or a slope with the sign of its loading");
    return;
  }
  const auto& cuts = item.thresholds;
  require(
      std::ranges::all_of(cuts, [](double cut) { return std::isinf(cut) || std::abs(cut) <= 100; }),
      "thresholds that are numbers of moderate size");
  require(std::ranges::any_of(cuts, [](double cut) { return std::isfinite(cut); }),
          "a finite threshold");
  require(std::ranges::is_sorted(cuts),
          "thresholds in order: rising, or falling if its loading is negative");
  const bool fits = parameters.kind == Kind::binary
                        ? cuts.size() == 1
                        : cuts.size() < kMaxCategories &&
                              parameters.code(cuts.size()) <= parameters.scale.highest;
  require(fits, "one threshold fewer than the scale has categories, at most");
}

}  // namespace

const char* kind_name(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

Kind kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == std::end(kKindNames)) {
    refuse("model is '", name, "'. Use one of 'auto', 'binary', 'graded', 'continuous'.");
  }
  return static_cast<Kind>(found - kKindNames);
}

std::size_t marker_of(const std::vector<Item>& items) {
  const auto size = [](const Item& item) { return std::abs(item.loading); };
  return std::ranges::max_element(items, {}, size) - items.begin();
}

double identify_variances(std::vector<Item>& items, std::optional<double> mean_pdd) {
  const double marker_loading = items[marker_of(items)].loading;
  const double largest = 1 / square(marker_loading) - 1;
  if (mean_pdd && !(*mean_pdd <= largest * (1 + 1e-9))) {
    refuse("mean_pdd is ", *mean_pdd, ", but the loadings allow at most ", largest,
           ". Give a smaller value, or leave it out.");
  }
  for (Item& item : items) {
    // 1 − α²(1 + E), in a form that is exactly 0 for the marker.
    item.specific_variance =
        1 - square(item.loading / marker_loading) +
        square(item.loading) * std::max(largest - mean_pdd.value_or(largest), 0.0);
  }
  return mean_pdd.value_or(largest);
}

void check(const Scale& scale) {
  if (scale.lowest < scale.highest && scale.lowest >= -kLargestNumber &&
      scale.highest <= kLargestNumber)
    return;
  refuse("The scale runs from ", scale.lowest, " to ", scale.highest,
         ". Give the lowest answer, then the highest, both below 1e100 in size.");
}

void check(const Scoring& scoring) {
  if (!(scoring.prior_df > 4 && scoring.prior_df <= 1000)) {
    refuse("prior_df is ", scoring.prior_df,
           ". Give a number above 4, so that the prior has a variance, and at most 1000.");
  }
  if (scoring.prior_scale)
    check_range("prior_scale", *scoring.prior_scale, kLeastVariance, 1000 * kMostVariance);
  if (scoring.pdd_max)
    check_range("pdd_max", *scoring.pdd_max, scoring.quadrature > 0 ? 0.03 : kLeastVariance,
                kMostVariance);
  if (scoring.quadrature != 0) check_range("quadrature", scoring.quadrature, 3, 400);
  check_trait_prior(scoring.trait_nodes, scoring.trait_weights);
}

void check(const Parameters& parameters, const std::vector<std::string>& item_names) {
  if (parameters.items.size() > kMaxBankItems) {
    refuse("A dual bank holds at most ", kMaxBankItems, " items, not ", parameters.items.size(),
           ". Split it.");
  }
  if (parameters.kind == Kind::automatic) refuse("A bank's model cannot be 'auto'.");
  check(parameters.scale);
  if (parameters.kind == Kind::graded && !(std::abs(parameters.scale.lowest) < 1e15)) {
    refuse("The graded scale starts at ", parameters.scale.lowest, ". Use smaller codes.");
  }
  for (std::size_t item = 0; item < item_names.size(); ++item) {
    check_item(parameters.items[item], parameters, item_names[item]);
  }
  check_range("mean_pdd", parameters.mean_pdd, kLeastVariance, kMostVariance);
  check(parameters.scoring);
  const double least_cap = parameters.prior_scale() / (2 * parameters.scoring.prior_df + 200);
  if (const double cap = parameters.scoring.pdd_max.value_or(kInfinity); cap < least_cap) {
    refuse("pdd_max is ", cap, ", which cuts off the whole prior. Give more than ",
           rounded(least_cap), ", or a smaller prior_scale.");
  }
}

}  // namespace ogive::dual
