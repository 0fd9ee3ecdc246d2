#pragma once

#include <initializer_list>
#include <optional>

#include "capi/handles.hpp"
#include "ogive/execution.hpp"

namespace ogive::capi {

/// One call's checked view of its options, which may be null. While it lives, the call runs on the
/// number of threads that they ask for.
class Settings {
 public:
  /// Refuses any name but these and "threads".
  Settings(const ogive_options* options, std::initializer_list<std::string_view> known);

  // Each is empty, or false, if the option is not set.
  const Table::Numbers& numbers(std::string_view name) const;
  const Table::Texts& texts(std::string_view name) const;
  std::optional<double> number(std::string_view name) const;
  std::optional<int> whole_number(std::string_view name) const;
  bool flag(std::string_view name) const;

  std::string text(std::string_view name, const char* otherwise = "") const;
  /// The position of the option's text among the choices; the first is the default.
  int choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  int threads() const { return whole_number("threads").value_or(0); }

  /// The responses, with the option "na_codes" as their missing codes.
  Responses with_missing_codes(const ogive_responses* responses) const;

 private:
  template <class Values>
  const Values& get(std::string_view name, const char* kind) const;

  const ogive_options* options_;
  ExecutionScope scope_;
};

/// Refuses a name that is not among the known ones, and lists them. `what` is as in "option".
void check_name(const char* what, std::string_view name, std::span<const std::string_view> known);

}  // namespace ogive::capi
