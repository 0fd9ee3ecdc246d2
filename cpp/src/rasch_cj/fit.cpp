#include <set>

#include "numeric/message.hpp"
#include "rasch_cj/item_fit.hpp"
#include "rasch_cj/person_fit.hpp"

namespace ogive::rasch_cj {
namespace {

void check_choice(const char* name, const std::string& value, const char* first,
                  const char* second) {
  if (value != first && value != second) {
    refuse(name, " is '", value, "'. Use '", first, "' or '", second, "'.");
  }
}

void check_options(const Options& options) {
  check_choice("objects", options.objects, "items", "persons");
  check_choice("unit_estimator", options.unit_estimator, "corrected", "joint");
  check_choice("winner_is", options.winner_is, "higher", "lower");
  if (options.max_iterations < 1) refuse("maxit is ", options.max_iterations, ". Give at least 1.");
  if (!(options.tolerance > 0 && options.tolerance < 1)) {
    refuse("tol is ", options.tolerance, ". Give a number between 0 and 1, such as 1e-8.");
  }
  if (options.top_k < 0)
    refuse("top_k is ", options.top_k, ". Give a positive number, or leave it out.");
  if (!(options.prior_sd >= 1e-3) || (options.prior_sd > 1e3 && std::isfinite(options.prior_sd))) {
    refuse("prior_sd is ", options.prior_sd,
           ". Give 0.001 to 1000 logits, such as 3, or leave it out.");
  }
}

Overview name_frames(const Data& data) {
  if (data.tests.size() > kMaxTests) {
    refuse("There are ", data.tests.size(), " tests. Give at most ", kMaxTests, ": booklets that ",
           "share a unit go in one table.");
  }
  Overview overview;
  std::set<std::string> taken{"", kComparisons, kRankings};
  for (const Test& test : data.tests) {
    const std::string name = test.name.empty() && data.tests.size() == 1 ? kLoneTest : test.name;
    if (!taken.insert(name).second) {
      refuse("A test cannot be named '", name, "'. Give each its own name, other than '",
             kComparisons, "' and '", kRankings, "'.");
    }
    if (test.responses.persons() == 0 || test.responses.items() == 0) {
      refuse("The test '", name, "' is empty. Give a row per person and a column per item.");
    }
    overview.tests.push_back(name);
  }
  overview.frames = overview.tests;
  if (data.comparisons) overview.frames.emplace_back(kComparisons);
  if (data.rankings) overview.frames.emplace_back(kRankings);
  if (overview.frames.empty())
    refuse("There are no data. Give responses, comparisons or rankings.");
  return overview;
}

}  // namespace

std::shared_ptr<const Fit> fit(const Data& data, const Options& options) {
  check_options(options);
  Overview overview = name_frames(data);
  if (std::isfinite(options.prior_sd)) {
    overview.notes.push_back({message("Locations have a normal prior with SD ", options.prior_sd,
                                      ", which the log-likelihood leaves out.")});
  }
  if (options.objects == "persons") {
    return std::make_shared<const PersonFit>(data, options, std::move(overview));
  }
  return std::make_shared<const ItemFit>(data, options, std::move(overview));
}

}  // namespace ogive::rasch_cj
