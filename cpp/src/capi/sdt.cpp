#include "ogive/sdt.hpp"

#include "capi/options.hpp"
#include "numeric/constants.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

/// An option with one number for all items, or one each; NaN where it is not set.
Table::Numbers per_item(const Settings& settings, const char* name, std::size_t items) {
  Table::Numbers values = settings.numbers(name);
  if (values.size() > 1 && values.size() != items) {
    refuse("The option '", name, "' has ", values.size(), " numbers for ", items,
           " items. Give one, or one per item.");
  }
  values.resize(items, values.empty() ? kNaN : double{values[0]});
  return values;
}

std::vector<sdt::Item> sdt_items(const Settings& settings, std::size_t count) {
  if (settings.numbers("m").empty()) refuse("Set the option 'm', the number of alternatives.");
  const Table::Numbers m = per_item(settings, "m", count), keys = per_item(settings, "key", count),
                       anchors = per_item(settings, "anchors", count);
  std::vector<sdt::Item> items(count);
  for (std::size_t item = 0; item < count; ++item) {
    items[item] = {.m = m[item], .location = anchors[item], .options = settings.numbers("options")};
    if (!settings.numbers("key").empty()) items[item].key = keys[item];
  }
  return items;
}

Table sdt_table(const sdt::Fit& fit, std::string_view name) {
  constexpr std::string_view kNames[] = {"items", "persons", "groups"};
  check_name("table", name, kNames);
  return name == "items" ? fit.items() : name == "persons" ? fit.persons() : fit.groups();
}

}  // namespace

ogive_code ogive_fit_sdt(const ogive_responses* responses, const ogive_options* options,
                         ogive_fit** fit) {
  return create(fit, [&] {
    const Settings settings(options, {"m", "key", "options", "trials", "method", "anchors",
                                      "groups", "columns_are_items", "na_codes"});
    const Responses answers = settings.with_missing_codes(responses);
    Numbered groups = numbered(settings.texts("groups"));
    sdt::FitOptions chosen{.method = static_cast<sdt::Method>(
                               settings.choice("method", {"marginal", "approximate", "joint"})),
                           .groups = std::move(groups.rows),
                           .group_names = std::move(groups.labels),
                           .columns_are_items = settings.flag("columns_are_items")};
    if (const Table::Numbers& trials = settings.numbers("trials"); !trials.empty()) {
      if (trials.size() != answers.persons() * answers.items()) {
        refuse("Give the option 'trials' a number for every cell of the responses, row by row.");
      }
      chosen.trials = Responses::row_major(trials.data(), answers.persons(), answers.items());
    }
    const sdt::Fit own(answers, sdt_items(settings, answers.items()), chosen);
    return AnyFit{
        settings.threads(),
        answers.missing_codes,
        own.failure(),
        own.notes(),
        [own] { return own.bank(); },
        [own] { return fit_statistics(own.loglik(), own.iterations(), own.reliability()); },
        [own](std::string_view name) { return sdt_table(own, name); }};
  });
}
