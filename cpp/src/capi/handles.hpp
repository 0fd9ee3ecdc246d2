#pragma once

#include <functional>
#include <list>
#include <map>

#include "capi/calls.hpp"
#include "numeric/lazy.hpp"
#include "ogive/bank.hpp"

struct ogive_options {
  std::map<std::string, ogive::Table::Column, std::less<>> values;  ///< numbers or texts
};

struct ogive_table {
  struct Column {
    std::string name;
    bool is_text = false;
    ogive::Table::Numbers numbers;
    ogive::Table::Texts texts;
    std::vector<const char*> pointers;  ///< to `texts`
  };

  explicit ogive_table(std::size_t rows) : rows(rows) {}
  explicit ogive_table(ogive::Table table);

  void add(std::string name, ogive::Table::Column values);
  /// Null if there is none.
  const Column* find(std::string_view name) const;
  /// Refuses a column that is absent or of the other kind.
  const Column& get(std::string_view name, bool is_text) const;

  std::size_t rows = 0;
  std::list<Column> columns;  ///< a list, so that adding one moves no other
};

struct ogive_responses {
  ogive::Responses responses;
};

struct ogive_bank {
  ogive::Bank bank;
  ogive::Lazy<std::string> json;
};

namespace ogive::capi {

/// A calibration of any family.
struct AnyFit {
  int threads;
  std::vector<double> missing_codes;
  std::string failure;  ///< empty if it converged
  std::vector<Note> notes;
  std::function<Bank()> bank;
  std::function<Statistics()> statistics;
  /// Refuses a name that the family does not know.
  std::function<Table(std::string_view name)> table;
};

void append_statistics(Statistics& all, const char* prefix, const Statistics& more);

/// loglik, iterations, then the reliabilities under names that start with "reliability_".
Statistics fit_statistics(double loglik, int iterations, const Statistics& reliability);

/// Distinct texts in order of appearance, and each row's index into them; −1 for a blank.
struct Numbered {
  std::vector<std::string> labels;
  std::vector<std::int32_t> rows;
};
Numbered numbered(std::span<const std::string> texts);

}  // namespace ogive::capi

struct ogive_fit {
  ogive::capi::AnyFit fit;
};
