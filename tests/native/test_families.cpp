// The families' C++ headers, on what the C interface does not reach.

#include <ogive/dual.hpp>
#include <ogive/rasch_cj.hpp>
#include <ogive/sdt.hpp>

#include "check.h"

namespace {

using namespace ogive;

// Long enough for several tiles, and no multiple of any vector's width.
constexpr std::size_t kPersons = 403, kItems = 37;

Responses simulated(int categories) {
  std::vector<double> answers(kPersons * kItems);
  simulate(answers.data(), kPersons, kItems, categories);
  return Responses::row_major(answers.data(), kPersons, kItems).copy();
}

bool rises(const std::vector<double>& values) { return values.front() < values.back(); }

void test_dual(int categories) {
  const Responses responses = simulated(categories);
  const dual::Options options{.estimate_trait_prior = categories == 2};
  const dual::Calibration calibration = dual::calibrate(responses, options);
  const Table persons = dual::analyse_persons(calibration.bank, responses);
  CHECK(calibration.converged && rises(persons.numbers("location")));
  CHECK(!dual::reliability(calibration.bank, responses, persons).empty());
  CHECK(!dual::likelihood_ratio_test(persons).empty());
  CHECK(dual::bootstrap_q(calibration.bank, responses, 2, 1).size() == 2);
  CHECK(dual::bootstrap_fit(calibration, responses, {}, 2, 1).numbers("mean_pdd").size() == 2);
}

void test_sdt() {
  const Responses responses = simulated(2);
  const sdt::Fit fit(responses, std::vector<sdt::Item>(kItems, {.m = 10}));
  CHECK(fit.failure().empty() && rises(fit.items().numbers("location")));
  CHECK(rises(fit.rasch_locations()) && rises(fit.persons().numbers("location")));
  const std::vector<double> tens(kPersons * kItems, 10);
  const Responses trials = Responses::row_major(tens.data(), kPersons, kItems);
  CHECK(rises(sdt::score_counts(fit.bank(), simulated(6), trials).numbers("location")));
  const double p[] = {0.5}, m[] = {2};
  CHECK(std::abs(sdt::dprime(p, m)[0]) < 1e-9);
}

void test_rasch() {
  const auto fit = rasch_cj::fit({.tests = {{.responses = simulated(3)}}});
  CHECK(fit->overview().failure.empty() && rises(fit->table("items").numbers("location")));
  CHECK(fit->covariance("items").rows == kItems);
  std::vector<std::int32_t> groups(kPersons);
  for (std::size_t person = 0; person < kPersons; ++person) groups[person] = person % 2;
  CHECK(!fit->dif({{"even", "odd"}, groups}).columns.empty());
  const rasch_cj::Options anchored{.anchors = rasch_cj::anchors_from_bank(fit->bank())};
  const auto again = rasch_cj::fit({.tests = {{.responses = simulated(3)}}}, anchored);
  CHECK(rises(again->table("persons").numbers("location")));
}

}  // namespace

int main() {
  for (const int categories : {0, 2, 5}) test_dual(categories);
  test_sdt();
  test_rasch();
}
