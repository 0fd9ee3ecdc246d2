#pragma once

// Everything that a bank can do, on answers made up for it.

#include <algorithm>
#include <ogive/bank.hpp>
#include <ogive/diagnostics.hpp>

#include "check.h"

/// Small whole numbers, which most banks accept, each person with their own range and share
/// missing.
inline std::vector<double> made_up_answers(std::size_t persons, std::size_t items) {
  std::vector<double> answers;
  for (std::size_t person = 0; person < persons; ++person) {
    for (std::size_t item = 0; item < items; ++item) {
      const std::size_t mixed = (person * 31 + item * 17 + person * item) % 23;
      const bool is_missing = mixed < person % 4 * 7;
      answers.push_back(is_missing ? NAN : (person + 1) % 2 + mixed % (1 + person % 5));
    }
  }
  return answers;
}

/// The results under each set of options that the bank accepts.
inline std::vector<ogive::Table> exercise(const ogive::Bank& bank,
                                          const ogive::Responses& responses) {
  std::vector<ogive::Table> tables;
  const auto attempt = [&](const auto& call) {
    try {
      tables.push_back(call());
    } catch (const ogive::InputError&) {  // NOLINT(bugprone-empty-catch)
    }
  };
  const double locations[] = {-1e300, -3, 0, 0.7, 50};
  // The names of a test and of a group in the saved banks.
  for (ogive::ScoreOptions options :
       {ogive::ScoreOptions{}, {.test = "first"}, {.group = "first"}, {.scored = true}}) {
    options.flag_invalid = true;
    attempt([&] { return bank.test_curves(locations, {}, options); });
    attempt([&] { return bank.plausible_values(responses, 2, 1, options); });
    for (const char* estimator : {"wle", "ml", "eap"}) {
      options.estimator = estimator;
      attempt([&] { return bank.score(responses, options); });
    }
  }
  return tables;
}

/// Whether every row of scores that claims to be in order has a finite estimate.
inline bool failures_are_flagged(const ogive::Table& table) {
  if (table.columns.back().first != "n_ignored") return true;
  const auto& status = std::get<ogive::Table::Texts>(table.column("status"));
  const auto& locations = std::get<ogive::Table::Numbers>(table.columns.front().second);
  for (std::size_t row = 0; row < status.size(); ++row) {
    if (status[row] == "ok" && !std::isfinite(locations[row])) return false;
  }
  return true;
}
