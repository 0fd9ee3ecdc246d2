// Person standard errors that allow for error in the item locations.

#include "numeric/propagation.hpp"
#include "sdt/calibration.hpp"

namespace ogive::sdt {
namespace {

/// Anchors and unlocated items have no error. Only the marginal method gives covariances.
Matrix item_covariance(const Calibration& result) {
  const std::size_t items = result.location.size();
  if (!result.information) {
    Matrix variances(1, items);
    for (std::size_t j = 0; j < items; ++j)
      variances.values[j] = std::isnan(result.se[j]) ? 0 : square(result.se[j]);
    return variances;
  }
  const Matrix inverse = result.information->inverse();
  Matrix covariance(items, items);
  for (std::size_t j = 0; j < items; ++j) {
    for (std::size_t k = 0; k < items && result.position[j] >= 0; ++k) {
      if (result.position[k] >= 0)
        covariance(j, k) = inverse(result.position[j], result.position[k]);
    }
  }
  return covariance;
}

}  // namespace

std::vector<double> total_errors(const Design& design, const Calibration& result,
                                 const PersonEstimates& persons) {
  if (!result.failure.empty()) return std::vector(persons.se.size(), kNaN);
  const std::vector<std::int32_t> answered = count_answers(design.outcomes);
  std::int32_t located = 0;
  for (const double location : result.location) located += !std::isnan(location);
  const auto weights = [&](double theta, double* out) {
    for (std::size_t j = 0; j < design.items(); ++j) {
      const double d = theta - result.location[j];
      out[j] = std::isnan(d) ? 0 : design.links[j]->at(d).expected_information();
    }
  };
  const auto exposures = [&](std::size_t person, std::vector<Exposure>& met) {
    if (answered[person] == located && design.outcomes.counts.empty()) return;
    design.outcomes.for_each(person, [&](std::size_t item, Count count) {
      met.emplace_back(static_cast<std::int32_t>(item), count.trials());
    });
  };
  return ogive::total_errors(
      persons.se,
      propagated_variances(persons.location, item_covariance(result), {weights, exposures}));
}

}  // namespace ogive::sdt
