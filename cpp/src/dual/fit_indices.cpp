#include "dual/fit_indices.hpp"

#include <algorithm>
#include <cmath>

#include "dual/adjustment.hpp"
#include "dual/model.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/noncentral.hpp"

namespace ogive::dual {
namespace {

/// Degrees of freedom, and the indices that follow from a chi-square. NaN passes through.
struct Design {
  double persons, pairs, df;

  Design(double persons, double items)
      : persons(persons), pairs(items * (items - 1) / 2), df(pairs - items) {}

  double rmsea(double noncentrality) const {
    return df > 0 ? std::sqrt(std::max(noncentrality, 0.0) / (df * (persons - 1))) : kNaN;
  }

  static double cfi(double noncentrality, double baseline) {
    if (std::isnan(noncentrality + baseline)) return kNaN;
    return noncentrality <= 0 ? 1 : 1 - noncentrality / std::max(noncentrality, baseline);
  }

  // T-size indices (Yuan, Chan, Marcoulides & Bentler, 2016): the worst fit that is not rejected.
  double rmsea_t(double statistic) const {
    return df > 0 ? rmsea(chi_square_noncentrality(statistic, df, 0.05)) : kNaN;
  }
  double cfi_t(double statistic, double baseline) const {
    return df > 0 ? cfi(chi_square_noncentrality(statistic, df, 0.025),
                        chi_square_noncentrality(baseline, pairs, 0.975))
                  : kNaN;
  }
};

/// The first factor's share of the two largest eigenvalues, with communalities on the diagonal.
double explained_common_variance(Matrix reduced, std::span<const double> loadings) {
  for (std::size_t j = 0; j < loadings.size(); ++j) reduced(j, j) = square(loadings[j]);
  const std::vector<double> values = spectrum(reduced, false).values;
  return values.back() / (values.back() + std::max(values[values.size() - 2], 0.0));
}

// Σ = ααᵀ + Ψ, so with b = Ψ⁻¹α and G = αᵀb, |Σ| = |Ψ|(1 + G) and Σ⁻¹ = Ψ⁻¹ − bbᵀ/(1 + G).
double likelihood_discrepancy(const Matrix& correlations, std::span<const double> loadings,
                              double g) {
  const std::size_t n = loadings.size();
  std::vector<double> b(n);
  double sum = std::log1p(g) - n;
  for (std::size_t j = 0; j < n; ++j) {
    const double uniqueness = 1 - square(loadings[j]);
    b[j] = loadings[j] / uniqueness;
    sum += std::log(uniqueness) + 1 / uniqueness;
  }
  for (std::size_t j = 0; j < n; ++j) sum -= b[j] * dot({correlations.row(j), n}, b) / (1 + g);
  return sum;
}

}  // namespace

Statistics indices_of(const Sample& sample, const Matrix& correlations,
                      std::span<const double> loadings, double most_operations) {
  const std::size_t n = loadings.size();
  const Design design(sample.persons, n);
  double residuals = 0, squares = 0, g = 0;
  for (std::size_t j = 0; j < n; ++j) {
    g += square(loadings[j]) / (1 - square(loadings[j]));
    for (std::size_t k = 0; k < j; ++k) {
      residuals += square(correlations(j, k) - loadings[j] * loadings[k]);
      squares += square(correlations(j, k));
    }
  }
  const double uls = (design.persons - 1) * residuals,
               baseline_uls = (design.persons - 1) * squares;
  const Adjustment adjustment =
      design.df > 0 ? chi_square_adjustment(sample, correlations, loadings, most_operations)
                    : Adjustment();
  const double chisq = adjustment.model.adjust(uls, design.df);
  const double baseline = adjustment.baseline.adjust(baseline_uls, design.pairs);
  Statistics indices = {
      {"n", design.persons},
      {"df", design.df},
      {"rmsr", std::sqrt(residuals / design.pairs)},
      {"gfi", 1 - 2 * residuals / (n + 2 * squares)},
      {"ecv", explained_common_variance(correlations, loadings)},
      {"h", g / (1 + g)},
      {"chisq_uls", uls},
      {"baseline_chisq_uls", baseline_uls},
      {"chisq", chisq},
      {"baseline_chisq", baseline},
      {"rmsea", design.rmsea(chisq - design.df)},
      {"cfi", Design::cfi(chisq - design.df, baseline - design.pairs)},
      {"cfi_uls_baseline", Design::cfi(chisq - design.df, baseline_uls - design.pairs)}};
  if (sample.kind != Kind::continuous) return indices;

  const auto factor = sample.persons > n ? Cholesky::factor(correlations) : std::nullopt;
  const double baseline_ml = factor ? -(design.persons - 1) * factor->log_determinant() : kNaN;
  const double ml =
      baseline_ml + (design.persons - 1) * likelihood_discrepancy(correlations, loadings, g);
  indices.insert(indices.end(), {{"chisq_ml", ml},
                                 {"baseline_chisq_ml", baseline_ml},
                                 {"rmsea_t", design.rmsea_t(ml)},
                                 {"cfi_t", design.cfi_t(ml, baseline_ml)},
                                 {"cfi_t_uls_baseline", design.cfi_t(ml, baseline_uls)}});
  return indices;
}

Options settled_options(const Calibration& calibration, Options options) {
  const Parameters& parameters = DualModel::of(calibration.bank).parameters();
  options.kind = parameters.kind;
  options.scale = parameters.scale;
  options.columns_are_items = true;
  return options;
}

Statistics fit_indices(const Calibration& calibration, const Responses& responses,
                       double most_operations) {
  const DualModel& model = DualModel::of(calibration.bank);
  model.reading(responses);
  std::vector<double> loadings;
  for (const Item& item : model.parameters().items) loadings.push_back(item.loading);
  return indices_of(read_sample(responses, settled_options(calibration)), calibration.correlations,
                    loadings, most_operations);
}

// Each cut-off is the T-size value at the statistic whose ordinary index has the usual cut-off.
Table t_size_table(const Statistics& indices, std::size_t items) {
  const auto value_of = [&](std::string_view name) {
    const auto found = std::ranges::find(indices, name, &Statistics::value_type::first);
    return found == indices.end() ? kNaN : found->second;
  };
  const Design design(value_of("n"), items);
  const Table::Texts names = {"rmsea_t", "cfi_t", "cfi_t_uls_baseline"};
  const double baselines[] = {kNaN, value_of("baseline_chisq_ml"), value_of("baseline_chisq_uls")};
  constexpr struct {
    const char* label;
    double rmsea, cfi;
  } kGrades[] = {{"mediocre", 0.10, 0.90},
                 {"fair", 0.08, 0.92},
                 {"close", 0.05, 0.95},
                 {"excellent", 0.01, 0.99}};
  Table::Numbers values;
  Table::Texts labels;
  for (const std::string& name : names)
    labels.emplace_back(std::isnan(values.emplace_back(value_of(name))) ? "" : "poor");
  Table table;
  for (const auto& grade : kGrades) {
    Table::Numbers cutoffs = {
        design.rmsea_t(design.df * (1 + square(grade.rmsea) * (design.persons - 1)))};
    for (const std::size_t k : {1, 2}) {
      cutoffs.push_back(
          design.cfi_t(design.df + (1 - grade.cfi) * (baselines[k] - design.pairs), baselines[k]));
    }
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (k == 0 ? values[k] <= cutoffs[k] : values[k] >= cutoffs[k]) labels[k] = grade.label;
    }
    table.add(grade.label, std::move(cutoffs));
  }
  table.add("label", std::move(labels)).add("value", std::move(values)).add("index", names);
  std::ranges::reverse(table.columns);
  return table;
}

}  // namespace ogive::dual
