#include "ogive/dual.hpp"

#include <algorithm>

#include "capi/options.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

dual::Options dual_options(const Settings& settings) {
  dual::Options options{.kind = dual::kind_named(settings.text("model", "auto")),
                        .mean_pdd = settings.number("mean_pdd"),
                        .equal_idd = settings.flag("equal_idd"),
                        .estimate_trait_prior = settings.flag("estimate_trait_prior"),
                        .columns_are_items = settings.flag("columns_are_items")};
  if (const Table::Numbers& scale = settings.numbers("scale"); !scale.empty()) {
    if (scale.size() != 2) refuse("Give scale two numbers: the lowest and the highest answer.");
    options.scale = {scale[0], scale[1]};
  }
  options.scoring = {.prior_df = settings.number("prior_df").value_or(options.scoring.prior_df),
                     .prior_scale = settings.number("prior_scale"),
                     .pdd_max = settings.number("pdd_max"),
                     .quadrature = settings.whole_number("quadrature").value_or(0),
                     .constant_pdd = settings.flag("constant_pdd"),
                     .trait_nodes = settings.numbers("trait_nodes"),
                     .trait_weights = settings.numbers("trait_weights")};
  return options;
}

/// `status` as names, like other families' tables.
Table with_status_names(Table persons) {
  for (auto& [name, values] : persons.columns) {
    if (name != "status") continue;
    Table::Texts names;
    for (const auto status : std::get<Table::Integers>(values)) {
      names.emplace_back(status_name(static_cast<Status>(status)));
    }
    values = std::move(names);
  }
  return persons;
}

struct DualFit {
  dual::Calibration calibration;
  Responses responses;
  Lazy<Table> analysed;

  const Table& analysis() const {
    return analysed.get([&] { return dual::analyse_persons(calibration.bank, responses); });
  }

  /// The intervals allow for error in the item parameters, in place of those for known items.
  Table persons() const {
    Table table = analysis();
    for (auto& [name, values] : dual::total_errors(calibration, responses, table).columns) {
      const auto same = std::ranges::find(table.columns, name, [](auto& own) { return own.first; });
      if (same != table.columns.end()) {
        same->second = std::move(values);
      } else {
        table.add(name, std::move(values));
      }
    }
    return with_status_names(std::move(table));
  }

  Statistics statistics() const {
    Statistics all = dual::fit_indices(calibration, responses);
    all.emplace_back("mean_pdd", dual::describe(calibration.bank).mean_pdd);
    all.emplace_back("marker", calibration.marker);
    append_statistics(all, "reliability_",
                      dual::reliability(calibration.bank, responses, analysis()));
    append_statistics(all, "lr_", dual::likelihood_ratio_test(analysis()));
    return all;
  }

  Table table(std::string_view name) const {
    constexpr std::string_view kNames[] = {"items", "thresholds", "persons", "correlations"};
    check_name("table", name, kNames);
    const Bank& bank = calibration.bank;
    if (name == "items") return dual::describe(bank).items;
    if (name == "thresholds") return dual::describe(bank).thresholds;
    if (name == "persons") return persons();
    Table correlations;
    const Matrix& matrix = calibration.correlations;
    for (std::size_t item = 0; item < matrix.rows; ++item) {
      correlations.add(bank.item_names()[item],
                       Table::Numbers(matrix.row(item), matrix.row(item) + matrix.columns));
    }
    return correlations;
  }
};

}  // namespace

ogive_code ogive_fit_dual(const ogive_responses* responses, const ogive_options* options,
                          ogive_fit** fit) {
  return create(fit, [&] {
    const Settings settings(
        options, {"model", "scale", "prior_df", "prior_scale", "pdd_max", "quadrature", "equal_idd",
                  "constant_pdd", "mean_pdd", "estimate_trait_prior", "trait_nodes",
                  "trait_weights", "columns_are_items", "na_codes"});
    const Responses answers = settings.with_missing_codes(responses);
    const std::shared_ptr<const DualFit> own(
        new DualFit{dual::calibrate(answers, dual_options(settings)), answers});
    return AnyFit{settings.threads(),
                  answers.missing_codes,
                  own->calibration.converged ? "" : "The loadings did not converge.",
                  own->calibration.notes,
                  [own] { return own->calibration.bank; },
                  [own] { return own->statistics(); },
                  [own](std::string_view name) { return own->table(name); }};
  });
}
