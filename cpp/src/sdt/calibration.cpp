#include "sdt/calibration.hpp"

#include <algorithm>

#include "numeric/normal.hpp"

namespace ogive::sdt {

bool Design::has_anchors() const {
  return std::ranges::any_of(anchors, [](double location) { return !std::isnan(location); });
}

void Calibration::set_item(std::size_t item, double estimate, double error) {
  location[item] = estimate;
  se[item] = error;
  lower[item] = estimate - kZ95 * error;
  upper[item] = estimate + kZ95 * error;
}

Calibration calibrate_approximate(const Design& design) {
  Calibration result(design.items());
  for (std::size_t item = 0; item < design.items(); ++item) {
    const Link& link = *design.links[item];
    const auto [right, wrong] = design.totals[item];
    const double n = right + wrong;
    if (n == 0) continue;
    // Wilson's interval for the proportion right.
    const double middle = (right + square(kZ95) / 2) / (n + square(kZ95));
    const double margin =
        kZ95 * std::sqrt(right * wrong / n + square(kZ95) / 4) / (n + square(kZ95));
    if (wrong > 0) result.lower[item] = -link.inverse(middle + margin);
    if (right > 0) result.upper[item] = -link.inverse(middle - margin);
    if (!design.totals[item].is_mixed()) continue;
    const double d = link.inverse(right / n);
    result.location[item] = -d;
    result.se[item] = 1 / std::sqrt(n * link.at(d).expected_information());
  }
  return result;
}

DisjointSets link_items(const Design& design, bool through_groups,
                        std::span<const std::uint8_t> skipped) {
  const std::size_t items = design.items(), groups = through_groups ? design.group_names.size() : 0;
  DisjointSets sets(items + groups);
  std::size_t apart = groups;
  std::int32_t previous = -1;
  const auto chain = [&](std::size_t node) {
    const std::int32_t root = sets.find(static_cast<std::int32_t>(node));
    if (previous >= 0 && sets.find(previous) != root) {
      sets.link(previous, root);
      --apart;
    }
    previous = root;
  };
  for (std::size_t item = 0; item < items; ++item) {
    apart += design.is_anchor(item) || design.totals[item].is_mixed();
    if (design.is_anchor(item)) chain(item);
  }
  for (std::size_t person = 0; person < design.outcomes.persons() && apart > 1; ++person) {
    if (!skipped.empty() && skipped[person] != 0) continue;
    previous = through_groups ? static_cast<std::int32_t>(items + design.group(person)) : -1;
    design.outcomes.for_each(person, [&](std::size_t item, Count) { chain(item); });
  }
  return sets;
}

}  // namespace ogive::sdt
