#include "capi/options.hpp"

#include <algorithm>
#include <cmath>

namespace ogive::capi {
namespace {

template <class Build>
ogive_code set(ogive_options* options, const char* name, const Build& build) {
  return guarded([&] {
    required(options, "options")->values.insert_or_assign(required(name, "name"), build());
  });
}

template <class Values>
bool has_one(std::string_view name, const Values& values) {
  if (values.size() > 1) refuse("The option '", name, "' has several values. Give one.");
  return !values.empty();
}

}  // namespace

void check_name(const char* what, std::string_view name, std::span<const std::string_view> known) {
  if (std::ranges::find(known, name) != known.end()) return;
  const std::vector<std::string> names(known.begin(), known.end());
  refuse("'", name, "' is not a known ", what, " here. Use one of ",
         quoted_list(names, names.size()), ".");
}

Settings::Settings(const ogive_options* options, std::initializer_list<std::string_view> known)
    : options_(options), scope_({threads(), {}}) {
  if (options == nullptr) return;
  for (const auto& [name, value] : options->values) {
    if (name != "threads") check_name("option", name, known);
  }
}

template <class Values>
const Values& Settings::get(std::string_view name, const char* kind) const {
  static const Values none;
  if (options_ == nullptr) return none;
  const auto entry = options_->values.find(name);
  if (entry == options_->values.end()) return none;
  const auto* values = std::get_if<Values>(&entry->second);
  if (values == nullptr) refuse("Set the option '", name, "' as ", kind, ".");
  return *values;
}

const Table::Numbers& Settings::numbers(std::string_view name) const {
  return get<Table::Numbers>(name, "a number");
}

const Table::Texts& Settings::texts(std::string_view name) const {
  return get<Table::Texts>(name, "text");
}

std::optional<double> Settings::number(std::string_view name) const {
  const Table::Numbers& values = numbers(name);
  return has_one(name, values) ? std::optional(values[0]) : std::nullopt;
}

std::optional<int> Settings::whole_number(std::string_view name) const {
  const std::optional<double> value = number(name);
  if (!value) return std::nullopt;
  if (!(*value >= 0 && *value <= 1e9) || *value != std::floor(*value)) {
    refuse("The option '", name, "' is ", *value, ". Give a whole number from 0 to 1e9.");
  }
  return static_cast<int>(*value);
}

bool Settings::flag(std::string_view name) const { return whole_number(name).value_or(0) != 0; }

std::string Settings::text(std::string_view name, const char* otherwise) const {
  const Table::Texts& values = texts(name);
  return has_one(name, values) ? values[0] : otherwise;
}

int Settings::choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  const std::string chosen = text(name);
  if (chosen.empty()) return 0;
  const auto* found = std::ranges::find(choices, chosen);
  if (found == choices.end()) check_name(message("value of ", name).c_str(), chosen, choices);
  return static_cast<int>(found - choices.begin());
}

Responses Settings::with_missing_codes(const ogive_responses* responses) const {
  Responses result = required(responses, "responses")->responses;
  result.missing_codes = numbers("na_codes");
  return result;
}

}  // namespace ogive::capi

using namespace ogive::capi;

ogive_code ogive_options_new(ogive_options** options) {
  return create(options, [] { return ogive_options().values; });
}

void ogive_options_free(ogive_options* options) { delete options; }

ogive_code ogive_options_set_numbers(ogive_options* options, const char* name, const double* values,
                                     size_t count) {
  return set(options, name, [&] {
    const std::span given = array(values, count, "values");
    return ogive::Table::Numbers(given.begin(), given.end());
  });
}

ogive_code ogive_options_set_texts(ogive_options* options, const char* name,
                                   const char* const* values, size_t count) {
  return set(options, name, [&] { return copy_texts(values, count, "values"); });
}

ogive_code ogive_options_set_number(ogive_options* options, const char* name, double value) {
  return ogive_options_set_numbers(options, name, &value, 1);
}

ogive_code ogive_options_set_text(ogive_options* options, const char* name, const char* value) {
  return ogive_options_set_texts(options, name, &value, 1);
}
