#include "capi/handles.hpp"
#include "ogive/execution.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

Table notes_table(const AnyFit& fit) {
  Table::Texts texts;
  Table::Flags warnings;
  const auto add = [&](const Note& note) {
    texts.push_back(note.text);
    warnings.push_back(note.warning);
  };
  if (!fit.failure.empty()) add({fit.failure, true});
  for (const Note& note : fit.notes) add(note);
  return Table().add("text", texts).add("warning", warnings);
}

}  // namespace

void capi::append_statistics(Statistics& all, const char* prefix, const Statistics& more) {
  for (const auto& [name, value] : more) all.emplace_back(prefix + name, value);
}

Statistics capi::fit_statistics(double loglik, int iterations, const Statistics& reliability) {
  Statistics all = {{"loglik", loglik}, {"iterations", iterations}};
  append_statistics(all, "reliability_", reliability);
  return all;
}

void ogive_fit_free(ogive_fit* fit) { delete fit; }

int ogive_fit_converged(const ogive_fit* fit) { return fit != nullptr && fit->fit.failure.empty(); }

ogive_code ogive_fit_table(const ogive_fit* fit, const char* name, ogive_table** table) {
  return create(table, [&] {
    const AnyFit& own = required(fit, "fit")->fit;
    const ExecutionScope scope({own.threads, {}});
    const std::string_view wanted = required(name, "name");
    if (wanted == "notes") return notes_table(own);
    if (wanted != "statistics") return own.table(wanted);
    Table row;
    for (const auto& [statistic, value] : own.statistics())
      row.add(statistic, Table::Numbers{value});
    return row;
  });
}

ogive_code ogive_fit_bank(const ogive_fit* fit, ogive_bank** bank) {
  return create(bank, [&] {
    const AnyFit& own = required(fit, "fit")->fit;
    const ExecutionScope scope({own.threads, {}});
    if (!own.failure.empty()) refuse("The fit has no bank, as it did not converge: ", own.failure);
    return own.bank().with_input_codes(own.missing_codes, {}, {});
  });
}
