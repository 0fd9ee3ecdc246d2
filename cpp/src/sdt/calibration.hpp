#pragma once

// The three methods of calibration: what they take and what they give.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "numeric/graph.hpp"
#include "numeric/linear_algebra.hpp"
#include "ogive/sdt.hpp"
#include "sdt/persons.hpp"

namespace ogive::sdt {

struct Design {
  std::vector<std::string> names;
  std::vector<const Link*> links;
  std::vector<double> anchors;  ///< NaN for a free item
  std::vector<Count> totals;    ///< per item, over all answers
  /// Without the answers to items that are neither anchored nor both passed and failed.
  Outcomes outcomes;
  std::vector<std::int32_t> group_of;  ///< per person; empty if there is one group
  std::vector<std::string> group_names;

  std::size_t items() const { return links.size(); }
  bool is_anchor(std::size_t item) const { return !std::isnan(anchors[item]); }
  bool has_anchors() const;
  std::size_t group(std::size_t person) const { return group_of.empty() ? 0 : group_of[person]; }
};

struct GroupEstimate {
  std::int64_t persons = 0;
  double mean = 0, mean_se = kNaN, sd = 0, sd_se = kNaN;
};

struct Calibration {
  explicit Calibration(std::size_t items)
      : location(items, kNaN), se(location), lower(location), upper(location), chance(items) {}
  /// With the interval location ± z · se.
  void set_item(std::size_t item, double estimate, double error);

  std::vector<double> location, se, lower, upper;
  /// The location at which an item's average respondent is at chance.
  std::vector<double> chance;
  std::vector<GroupEstimate> groups;
  std::optional<PersonEstimates> persons;  ///< if the method estimates them
  std::optional<double> loglik;            ///< if it needs no person estimates
  /// Of the marginal method's free parameters, and each item's place among them, or −1.
  std::optional<Cholesky> information;
  std::vector<std::int32_t> position;
  int iterations = 0;
  std::vector<Note> notes;
  std::string failure;
};

/// Every respondent is taken to be at θ = 0.
Calibration calibrate_approximate(const Design& design);
/// Persons are integrated out, over a normal distribution per group.
Calibration calibrate_marginal(const Design& design);
/// Persons and items are estimated together; with `logistic`, under the Rasch model.
Calibration calibrate_joint(const Design& design, bool logistic);

/// The persons' standard errors, with the error that they inherit from the item locations.
std::vector<double> total_errors(const Design& design, const Calibration& result,
                                 const PersonEstimates& persons);

/// Links the items that one person answered, and all anchors. With `through_groups`, also links
/// node items + g to the items that group g answered. `skipped` is empty or has a flag per person.
DisjointSets link_items(const Design& design, bool through_groups,
                        std::span<const std::uint8_t> skipped = {});

}  // namespace ogive::sdt
