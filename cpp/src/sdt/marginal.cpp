#include <algorithm>

#include "numeric/message.hpp"
#include "numeric/statistics.hpp"
#include "sdt/likelihood.hpp"

namespace ogive::sdt {
namespace {

constexpr double kStartingSd = 0.8;
constexpr double kVanishedSd = 1e-4;

/// "the persons", or "the persons of group 'a'".
std::string describe_persons(const Design& design, std::size_t group) {
  return design.group_of.empty()
             ? "the persons"
             : message("the persons of group '", design.group_names[group], "'");
}

/// Each group's persons who have an answer, or about one in `thinning` of them.
std::vector<std::vector<std::uint32_t>> members(const Design& design, double thinning = 1) {
  std::vector<std::vector<std::uint32_t>> groups(design.group_names.size());
  for (std::uint32_t person = 0; person < design.outcomes.persons(); ++person) {
    // Multiples of the golden ratio fall evenly, and in step with no cycle of booklets.
    if (design.outcomes.of(person).empty() || person * 2654435769U * thinning >= 0x1p32) continue;
    groups[design.group(person)].push_back(person);
  }
  return groups;
}

std::vector<Cohort> make_cohorts(const Design& design) {
  std::vector<Cohort> cohorts;
  for (auto& persons : members(design)) {
    const std::string who = describe_persons(design, cohorts.size());
    if (persons.empty()) {
      refuse("None of ", who, " answered an item that can be calibrated. Leave them out.");
    }
    Count total;
    for (const Count& count : cohorts.emplace_back(design, std::move(persons)).totals)
      total += count;
    if (!total.is_mixed()) {
      refuse("Every answer of ", who, " is ", total.right > 0 ? "right" : "wrong",
             ", so their mean has no finite estimate. Score them from a bank instead.");
    }
  }
  return cohorts;
}

void refuse_unlinked_groups(const Design& design) {
  if (design.group_names.size() == 1 && !design.has_anchors()) return;
  DisjointSets sets = link_items(design, true);
  std::size_t origin = 0;
  while (origin < design.items() && !design.is_anchor(origin)) ++origin;
  for (std::size_t group = 0; group < design.group_names.size(); ++group) {
    if (sets.find(design.items() + group) == sets.find(origin)) continue;
    refuse("No item links ", describe_persons(design, group), " to ",
           design.has_anchors() ? "the anchors" : describe_persons(design, 0),
           ", so their mean cannot be estimated. Add common items, or leave out ",
           design.has_anchors() ? "anchors." : "groups to assume equal ability.");
  }
}

Parameters starting_point(const Design& design, const std::vector<Cohort>& cohorts) {
  // Averaging over persons flattens an item's curve about its centre by this factor.
  const double flattening = std::sqrt(1 + square(kStartingSd) / 1.6);
  Parameters start{design.items()};
  std::vector<double> offsets;
  for (std::size_t item = 0; item < design.items(); ++item) {
    const Link& link = *design.links[item];
    const Count total = design.totals[item];
    const double d = total.is_mixed() ? link.inverse(total.right / total.trials()) : kNaN;
    start.values.push_back(flattening * (link.centre() - d) - link.centre());
    offsets.push_back(design.anchors[item] - start.values.back());
  }
  double shift = mean(offsets);
  if (std::isnan(shift)) shift = design.has_anchors() ? mean(design.anchors) : 0;

  std::int32_t free = 0;
  for (std::size_t item = 0; item < design.items(); ++item) {
    const bool is_free = !design.is_anchor(item) && design.totals[item].is_mixed();
    start.values[item] = is_free ? start.values[item] + shift : design.anchors[item];
    start.position.push_back(is_free ? free++ : -1);
  }
  for (std::size_t group = 0; group < cohorts.size(); ++group) {
    // One answer a person says nothing about how persons differ.
    const bool has_sd = cohorts[group].most_trials > 1;
    start.values.insert(start.values.end(), {shift, has_sd ? kStartingSd : 0});
    start.position.push_back(group > 0 || design.has_anchors() ? free++ : -1);
    start.position.push_back(has_sd ? free++ : -1);
  }
  return start;
}

/// With many persons, a fit to some of them gives a start and an information matrix that make each
/// pass over all of them gain about two digits. Returns whether there was such a pilot.
bool run_pilot(const Design& design, const Parameters& start, MarginalLikelihood& likelihood,
               std::vector<double>& x) {
  double thinning = kInfinity;
  for (const Cohort& cohort : likelihood.cohorts()) {
    thinning = std::min(thinning, cohort.persons() / 3000.0);
  }
  for (std::size_t item = 0; item < design.items(); ++item) {
    if (start.position[item] < 0) continue;
    thinning = std::min({thinning, design.totals[item].right / 25, design.totals[item].wrong / 25});
  }
  if (thinning < 3) return false;
  std::vector<Cohort> cohorts;
  for (auto& persons : members(design, thinning)) {
    if (persons.empty()) return false;
    cohorts.emplace_back(design, std::move(persons));
  }
  MarginalLikelihood pilot(design, std::move(cohorts), start);
  std::vector<double> estimate = x;
  if (!maximise(pilot, estimate,
                {.max_iterations = 15, .tolerance = 5e-3, .max_step = 1, .reuse = 4})
           .converged) {
    return false;
  }
  for (std::size_t group = 0; group < design.group_names.size(); ++group) {
    // An SD of 0 is a stationary point, which the full fit might never leave.
    const std::int32_t sd = start.position[start.sd_of(group)];
    if (sd >= 0 && std::abs(estimate[sd]) < 0.2) return false;
  }
  Matrix information = pilot.information();
  for (double& value : information.values) value *= thinning;
  likelihood.suggest_information(information);
  x = std::move(estimate);
  return true;
}

std::string explain_failure(const Design& design, const Parameters& parameters) {
  for (std::size_t group = 0; group < design.group_names.size(); ++group) {
    if (std::abs(parameters.values[parameters.sd_of(group)]) < kLargestSd / 2) continue;
    return message("The SD of ", describe_persons(design, group),
                   " grows without limit, as when the answers fall in a perfect order. Check for "
                   "duplicated items, add persons or items, or use the method \"approximate\".");
  }
  return "The marginal likelihood has no clear maximum. Add persons, items or common items, or use "
         "the method \"approximate\".";
}

void report_groups(const Design& design, const std::vector<Cohort>& cohorts,
                   const Parameters& parameters, std::span<const double> se, Calibration& result) {
  std::vector<double> trials(design.items());
  for (std::size_t group = 0; group < cohorts.size(); ++group) {
    const std::size_t mean = parameters.mean_of(group), sd = parameters.sd_of(group);
    GroupEstimate estimate{static_cast<std::int64_t>(cohorts[group].persons()),
                           parameters.values[mean], se[mean], std::abs(parameters.values[sd]),
                           se[sd]};
    if (estimate.sd < kVanishedSd) {
      estimate.sd = 0;
      estimate.sd_se = kNaN;
      result.notes.push_back(
          {message("The SD of ", describe_persons(design, group), " is 0: ",
                   parameters.position[sd] < 0 ? "with one answer each it cannot be estimated"
                                               : "they differ no more than chance would make them",
                   ". It has no standard error, and every EAP estimate equals their mean."),
           true});
    }
    result.groups.push_back(estimate);
    for (std::size_t j = 0; j < cohorts[group].items.size(); ++j) {
      const std::size_t item = cohorts[group].items[j];
      trials[item] += cohorts[group].totals[j].trials();
      result.chance[item] +=
          (estimate.mean - result.chance[item]) * cohorts[group].totals[j].trials() / trials[item];
    }
  }
}

}  // namespace

Calibration calibrate_marginal(const Design& design) {
  if (design.items() + 2 * design.group_names.size() > kMaxParameters) {
    refuse("There are ", design.items(), " items and ", design.group_names.size(),
           " groups; for the marginal method, items plus twice the groups may be ", kMaxParameters,
           ". Calibrate in parts linked by anchors, or use the method \"joint\".");
  }
  std::vector<Cohort> cohorts = make_cohorts(design);
  refuse_unlinked_groups(design);
  Parameters parameters = starting_point(design, cohorts);
  MarginalLikelihood likelihood(design, std::move(cohorts), parameters);
  std::vector<double> x = parameters.free_values();
  // The exact Newton step below squares the error. Standard errors are taken before it, and with
  // enough persons for a pilot they are too small for the looser tolerance to show.
  const bool piloted = run_pilot(design, parameters, likelihood, x);
  const NewtonResult search =
      maximise(likelihood, x,
               {.tolerance = piloted ? 2e-6 : 1e-9, .max_step = 1, .reuse = piloted ? 10 : 5});

  Calibration result(design.items());
  result.iterations = search.iterations;
  result.loglik = search.value;
  std::vector<double> se(parameters.values.size(), kNaN);
  std::optional<Cholesky> cholesky;
  if (search.converged && std::isfinite(search.value)) {
    Matrix information = likelihood.information();
    for (std::size_t group = 0; group < design.group_names.size(); ++group) {
      // At 0 an SD is uncoupled from the rest, and may have no information.
      const std::int32_t sd = parameters.position[parameters.sd_of(group)];
      if (sd >= 0 && std::abs(x[sd]) < kVanishedSd) information(sd, sd) = 1e100;
    }
    cholesky = Cholesky::factor(std::move(information));
  }
  if (cholesky) {
    std::vector<double> step = likelihood.gradient();
    cholesky->solve(step);
    for (std::size_t k = 0; k < x.size(); ++k) x[k] += step[k];
    result.loglik = search.value + dot(step, likelihood.gradient()) / 2;
    const std::vector<double> variances = cholesky->inverse_diagonal();
    for (std::size_t k = 0; k < se.size(); ++k) {
      if (parameters.position[k] >= 0) se[k] = std::sqrt(variances[parameters.position[k]]);
    }
  }
  parameters.set_free_values(x);
  if (!cholesky || std::ranges::any_of(se, [](double error) { return error > kMaxLocation; })) {
    result.failure = explain_failure(design, parameters);
  }
  for (std::size_t item = 0; item < design.items(); ++item) {
    result.set_item(item, parameters.values[item], se[item]);
  }
  report_groups(design, likelihood.cohorts(), parameters, se, result);
  result.information = std::move(cholesky);
  result.position = parameters.position;
  return result;
}

}  // namespace ogive::sdt
