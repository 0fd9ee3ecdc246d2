#include "ogive/rasch_cj.hpp"

#include <charconv>
#include <list>
#include <utility>

#include "capi/options.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

/// With every digit, so that long identifiers stay distinct. NaN is blank.
std::string number_label(double number) {
  if (number != number) return "";
  char text[400];
  return {text, std::to_chars(text, std::end(text), number + 0.0, std::chars_format::fixed).ptr};
}

/// Reads the columns of an input table, and keeps what the core borrows.
class Columns {
 public:
  /// Refuses other names, since a misspelt optional column would be left out unseen.
  Columns(const ogive_table& table, std::initializer_list<std::string_view> known) : table_(table) {
    for (const auto& column : table.columns) check_name("column", column.name, known);
  }

  bool has(const char* name) const { return table_.find(name) != nullptr; }
  std::span<const double> numbers(const char* name) const {
    return table_.get(name, false).numbers;
  }
  std::span<const double> optional_numbers(const char* name) const {
    return has(name) ? numbers(name) : std::span<const double>();
  }

  /// Numbers serve as labels too.
  Table::Texts texts(const char* name) const {
    if (!has(name) || table_.find(name)->is_text) return table_.get(name, true).texts;
    Table::Texts written;
    for (const double x : numbers(name)) written.push_back(number_label(x));
    return written;
  }

  rasch_cj::LabelColumn labels(const char* name) {
    const Numbered& column = kept_.emplace_back(numbered(texts(name)));
    return {column.labels, column.rows};
  }
  rasch_cj::LabelColumn judges() {
    return has("judge") ? labels("judge") : rasch_cj::LabelColumn();
  }

 private:
  const ogive_table& table_;
  std::list<Numbered> kept_;
};

std::vector<rasch_cj::Test> tests_of(std::span<const ogive_responses* const> responses,
                                     const Settings& settings) {
  const Table::Texts &names = settings.texts("tests"), &persons = settings.texts("id");
  if (names.size() != responses.size() && (responses.size() > 1 || !names.empty())) {
    refuse("Give the option 'tests' a name for each of the ", responses.size(), " tests.");
  }
  std::vector<rasch_cj::Test> tests;
  std::size_t rows = 0;
  for (const ogive_responses* own : responses) {
    rasch_cj::Test test{names.empty() ? "" : names[tests.size()], settings.with_missing_codes(own)};
    const std::size_t first = std::exchange(rows, rows + test.responses.persons());
    if (rows <= persons.size()) test.persons.assign(persons.data() + first, persons.data() + rows);
    tests.push_back(std::move(test));
  }
  if (!persons.empty() && persons.size() != rows) {
    refuse("Give the option 'id' a name for each of the ", rows, " rows, test after test.");
  }
  return tests;
}

rasch_cj::Options rasch_options(const Settings& settings, const rasch_cj::Data& data,
                                const ogive_table* anchors) {
  rasch_cj::Options options;
  options.objects = settings.text("objects", options.objects.c_str());
  options.unit_estimator = settings.text("unit_estimator", options.unit_estimator.c_str());
  options.winner_is = settings.text("winner_is", options.winner_is.c_str());
  options.fixed_units = settings.texts("fixed_units");
  options.top_k = settings.whole_number("top_k").value_or(options.top_k);
  if (settings.flag("ballots")) {
    if (options.top_k > 0) refuse("Give the option 'top_k' or the flag 'ballots', not both.");
    options.top_k = rasch_cj::kEveryPlace;
  }
  options.prior_sd = settings.number("prior_sd").value_or(options.prior_sd);
  options.columns_are_items = settings.flag("columns_are_items");
  if (settings.flag("declared_categories")) {
    for (const rasch_cj::Test& test : data.tests) {
      const auto items = test.responses.item_names();
      options.declared_items.insert(options.declared_items.end(), items.begin(), items.end());
    }
  }
  options.max_iterations = settings.whole_number("maxit").value_or(options.max_iterations);
  options.tolerance = settings.number("tol").value_or(options.tolerance);
  if (settings.number("exact")) options.exact = settings.flag("exact");
  if (anchors != nullptr) {
    const Columns columns(*anchors, {"item", "k", "tau", "test"});
    options.anchors = rasch_cj::anchors_from_table(
        columns.texts("item"), columns.numbers("k"), columns.numbers("tau"),
        columns.has("test") ? columns.texts("test") : Table::Texts());
  }
  return options;
}

}  // namespace

ogive_code ogive_fit_rasch_cj(const ogive_responses* const* tests, size_t test_count,
                              const ogive_table* comparisons, const ogive_table* rankings,
                              const ogive_table* anchors, const ogive_options* options,
                              ogive_fit** fit) {
  return create(fit, [&] {
    const Settings settings(
        options, {"objects", "unit_estimator", "winner_is", "fixed_units", "top_k", "ballots",
                  "prior_sd", "declared_categories", "columns_are_items", "maxit", "tol", "exact",
                  "tests", "id", "na_codes"});
    rasch_cj::Data data{tests_of(array(tests, test_count, "tests"), settings)};
    std::optional<Columns> pairs, ranks;
    if (comparisons != nullptr) {
      pairs.emplace(Columns(*comparisons, {"object_a", "object_b", "winner", "threshold_a",
                                           "threshold_b", "count", "judge"}));
      data.comparisons = {pairs->labels("object_a"),
                          pairs->labels("object_b"),
                          pairs->labels("winner"),
                          pairs->optional_numbers("threshold_a"),
                          pairs->optional_numbers("threshold_b"),
                          pairs->optional_numbers("count"),
                          pairs->judges()};
    }
    if (rankings != nullptr) {
      ranks.emplace(Columns(*rankings, {"ranking", "item", "rank", "threshold", "count", "judge"}));
      data.rankings = {ranks->labels("ranking").rows,    ranks->labels("item"),
                       ranks->numbers("rank"),           ranks->optional_numbers("threshold"),
                       ranks->optional_numbers("count"), ranks->judges()};
    }
    const auto own = rasch_cj::fit(data, rasch_options(settings, data, anchors));
    return AnyFit{settings.threads(),
                  settings.numbers("na_codes"),
                  own->overview().failure,
                  own->overview().notes,
                  [own] { return own->bank(); },
                  [own] {
                    return fit_statistics(own->overview().loglik, own->overview().iterations,
                                          own->reliability());
                  },
                  [own](std::string_view name) { return own->table(name); }};
  });
}
