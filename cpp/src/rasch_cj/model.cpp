#include "rasch_cj/model.hpp"

#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "numeric/message.hpp"
#include "rasch_cj/partial_credit.hpp"
#include "rasch_cj/recoding.hpp"

namespace ogive::rasch_cj {
namespace {

Estimator estimator_of(const ScoreOptions& options) {
  if (options.estimator.empty() || options.estimator == "wle") return Estimator::wle;
  if (options.estimator == "eap") return Estimator::eap;
  if (options.estimator == "ml") return Estimator::ml;
  refuse("estimator is '", options.estimator, "'. Use one of 'wle', 'ml', 'eap'.");
}

void check_test(const BankTest& test, const std::vector<BankItem>& items) {
  const auto is_unit = [](double x) { return x >= 1e-3 && x <= 1e3; };
  if (!is_unit(test.scale.unit) || !is_unit(test.scale.threshold_unit) ||
      !(std::abs(test.scale.shift) <= 1e3)) {
    refuse("Give the test '", test.name, "' units from 0.001 to 1000 and a shift within ±1000.");
  }
  if (!(std::abs(test.scale.own(test.persons.mean)) <= 1e3) ||
      !is_unit(test.persons.sd * test.scale.unit)) {
    refuse("Give the test '", test.name,
           "' a person_mean within ±1000 logits and a person_sd from ", "0.001 to 1000.");
  }
  const auto is_scored = [&](std::size_t item) {
    return item < items.size() && !items[item].codes.empty() &&
           std::ranges::all_of(
               items[item].thresholds,
               [&](double tau) { return std::abs(tau * test.scale.threshold_unit) <= 1e3; });
  };
  if (test.items.empty() || !std::ranges::all_of(test.items, is_scored)) {
    refuse("Give the test '", test.name,
           "' items that have codes, and thresholds within ±1000 logits.");
  }
}

}  // namespace

RaschModel::RaschModel(std::vector<std::string> names, std::vector<BankItem> items,
                       std::vector<BankTest> tests)
    : Model(std::move(names)), items_(std::move(items)), tests_(std::move(tests)) {
  if (tests_.empty() || tests_.size() > kMaxTests ||
      tests_.size() * items_.size() > 5 * kMaxItems) {
    refuse("Give a bank 1 to ", kMaxTests, " tests, and at most ", 5 * kMaxItems,
           " tests × items.");
  }
  for (std::size_t item = 0; item < items_.size(); ++item) {
    const auto& [thresholds, codes] = items_[item];
    if (!thresholds.empty() || !codes.empty())
      check_anchor({item_names()[item], thresholds, codes});
  }
  codings_.assign(tests_.size() + 1, std::vector(items_.size(), Coding::unused()));
  std::set<std::string> seen;
  for (std::size_t t = 0; t < tests_.size(); ++t) {
    const BankTest& test = tests_[t];
    if (test.name.empty() || !seen.insert(test.name).second) refuse("Give each test its own name.");
    check_test(test, items_);
    std::vector<Numbers> thresholds(items_.size());
    for (const std::int32_t item : test.items) {
      thresholds[item] = items_[item].thresholds;
      codings_.back()[item] = codings_[t][item] = coding_of(items_[item].codes);
    }
    scorers_.push_back(
        std::make_unique<const Scorer>(std::move(thresholds), test.scale, test.persons));
  }
}

int RaschModel::named_test(const ScoreOptions& options) const {
  if (options.test.empty()) return tests_.size() == 1 ? 0 : -1;
  const auto test = std::ranges::find(tests_, options.test, &BankTest::name);
  if (test == tests_.end()) refuse_unsettled(message("The bank has no test '", options.test, "'."));
  return test - tests_.begin();
}

int RaschModel::test_of(std::span<const std::int32_t> items, Estimator estimator) const {
  int found = -1;
  for (int t = 0; t < std::ssize(tests_); ++t) {
    const auto is_absent = [&](std::int32_t item) {
      return scorer(t).ruler.thresholds(item).empty();
    };
    if (std::ranges::any_of(items, is_absent)) continue;
    if (found < 0) {
      found = t;
    } else if (estimator == Estimator::eap || tests_[t].scale != tests_[found].scale) {
      return -1;
    }
  }
  return found;
}

void RaschModel::refuse_unsettled(const std::string& what) const {
  std::vector<std::string> names;
  names.reserve(tests_.size());
  for (const BankTest& test : tests_) names.push_back(test.name);
  refuse(what, " Set test to one of ", quoted_list(names), ".");
}

std::span<const Coding> RaschModel::prepare(const ScoreOptions& options) const {
  if (!options.group.empty()) refuse("A Rasch bank has no groups. Leave group out, or use test.");
  if (options.scored)
    refuse("A Rasch bank has no key, and takes original codes. Leave scored out.");
  const Estimator estimator = estimator_of(options);
  const int test = named_test(options);
  for (int t = 0; t < std::ssize(tests_); ++t) {
    if (test < 0 || t == test) scorer(t).prepare(estimator);
  }
  return test < 0 ? codings_.back() : codings_[test];
}

void RaschModel::score(const AnswerBlock& block, const ScoreOptions& options,
                       const ScoreRows& out) const {
  const Estimator estimator = estimator_of(options);
  const int named = named_test(options);
  Indices raw(block.rows + block.items.size() + 8);
  std::int32_t* const answered = raw.data() + block.rows;
  add_scores(block.categories(0), block.items.size(), block.stride, block.rows, raw.data());

  std::optional<Scorer::Workspace> work;
  AlignedVector<std::uint8_t> marks;
  const bool may_list_missing = estimator == Estimator::eap && named >= 0 &&
                                block.items.size() == item_names().size() &&
                                scorer(named).ruler.items().size() == item_names().size();
  int current = -1;
  const std::vector<Measure>* complete = nullptr;
  for (std::size_t row = 0; row < block.rows; ++row) {
    const std::size_t count = block.answered[row];
    if (count == 0) continue;
    const bool is_listed = named < 0 || count < scorer(named).ruler.items().size();
    const bool lists_missing = is_listed && may_list_missing && scorer(named).misses_few(count);
    const std::size_t listed = lists_missing ? block.items.size() - count : count;
    if (is_listed) {
      if (marks.empty()) marks = mark_missing(block);
      list_items(block, marks.data(), row, lists_missing, answered);
    }
    const int test = named >= 0 ? named : test_of({answered, count}, estimator);
    if (test < 0) {
      if (!options.flag_invalid) {
        refuse_unsettled(message("The items answered in row ", block.first + row + 1,
                                 " do not settle which test applies."));
      }
      out.status[row] = Status::invalid;
      out.estimates[0][row] = out.estimates[1][row] = kNaN;
      continue;
    }
    const Scorer& own = scorer(test);
    if (std::exchange(current, test) != test || !work) {
      work.emplace(own.workspace());
      complete = &own.complete(estimator);
    }
    const bool is_tabulated = !is_listed && !complete->empty();
    const std::span<const std::int32_t> items(is_listed ? answered : own.ruler.items().data(),
                                              listed);
    const Measure measure = is_tabulated    ? (*complete)[raw[row]]
                            : lists_missing ? own.posterior_without(items, raw[row], *work)
                                            : own.measure(estimator, items, raw[row], *work);
    const auto maximum = [&]() -> int {
      if (is_tabulated) return complete->size() - 1;
      const int sum = own.ruler.maximum(items);
      return lists_missing ? own.ruler.maximum(own.ruler.items()) - sum : sum;
    };
    // Every item is worth at least 1, so most rows need no sum of their maxima.
    const bool is_full = static_cast<std::size_t>(raw[row]) >= count && raw[row] == maximum();
    if (raw[row] == 0 || is_full) out.status[row] = Status::extreme;
    out.estimates[0][row] = std::isfinite(measure.location) ? measure.location : kNaN;
    out.estimates[1][row] = std::sqrt(measure.variance);
  }
}

LogPosterior RaschModel::log_posterior(const PersonAnswers& answers,
                                       const ScoreOptions& options) const {
  const int named = named_test(options);
  const Scorer& own = scorer(named >= 0 ? named : test_of(answers.items, Estimator::eap));
  AnsweredItems answered(own.ruler);
  answered.select(answers.items);
  const int raw = std::accumulate(answers.categories.begin(), answers.categories.end(), 0);
  return [&own, raw, answered = std::move(answered)](Points& points) {
    for (std::size_t k = 0; k < points.count; ++k) {
      const double location = points.location[k], e = own.scale.own(location);
      points.log_density[k] = raw * e - answered.at(e, true).normaliser -
                              square((location - own.persons.mean) / own.persons.sd) / 2;
    }
  };
}

ItemCurves RaschModel::curves(std::size_t item, std::span<const double> locations,
                              const ScoreOptions& options) const {
  const std::int32_t index = item;
  int test = named_test(options);
  if (test < 0) test = test_of({&index, 1}, Estimator::wle);
  // An item that the test does not score has a single score, and no information.
  const Scorer& own = scorer(std::max(test, 0));
  const Numbers& thresholds = own.ruler.thresholds(item);
  ItemCurves curves{Matrix(locations.size(), thresholds.size() + 1)};
  for (std::size_t score = 0; score <= thresholds.size(); ++score) curves.scores.push_back(score);
  if (test < 0 && !items_[item].codes.empty()) {
    refuse_unsettled(
        message("Item '", item_names()[item], "' does not settle which test applies."));
  }
  for (std::size_t row = 0; row < locations.size(); ++row) {
    double* probabilities = curves.probabilities.row(row);
    score_probabilities(thresholds, own.scale.own(std::clamp(locations[row], -1e100, 1e100)),
                        probabilities);
    double mean = 0, variance = 0;
    for (std::size_t x = 0; x <= thresholds.size(); ++x) mean += x * probabilities[x];
    for (std::size_t x = 0; x <= thresholds.size(); ++x)
      variance += square(x - mean) * probabilities[x];
    curves.expected_score.push_back(mean);
    curves.information.push_back(square(own.scale.unit) * variance);
  }
  return curves;
}

}  // namespace ogive::rasch_cj
