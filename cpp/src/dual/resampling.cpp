// Recalibration on resampled persons.

#include <algorithm>
#include <functional>

#include "dual/calibrate.hpp"
#include "dual/fit_indices.hpp"
#include "numeric/parallel.hpp"
#include "numeric/random.hpp"

namespace ogive::dual {
namespace {

/// Calls use(replicate, sample, factor) for each resample that can be calibrated.
void for_each_resample(const Responses& responses, const Options& options, std::size_t replicates,
                       std::uint64_t seed,
                       const std::function<void(std::size_t, const Sample&, Factor&)>& use) {
  const std::size_t items = responses.items();
  Matrix answers(items, responses.persons(), kNaN);
  std::vector<std::size_t> rows;
  for_each_answer(responses, [&](std::size_t row, std::size_t item, double value) {
    answers(item, row) = value;
  });
  for (std::size_t row = 0; row < answers.columns; ++row) {
    std::size_t item = 0;
    while (item < items && std::isnan(answers(item, row))) ++item;
    if (item < items) rows.push_back(row);
  }
  parallel_for(replicates, [&](std::size_t replicate) {
    Random random(seed, replicate);
    std::vector<std::size_t> drawn(rows.size());
    for (std::size_t& row : drawn) row = rows[random.below(rows.size())];
    Matrix resample(items, drawn.size());
    std::vector<Column> columns;
    for (std::size_t item = 0; item < items; ++item) {
      for (std::size_t i = 0; i < drawn.size(); ++i) resample(item, i) = answers(item, drawn[i]);
      columns.push_back({resample.row(item), sizeof(double), NumberType::float64});
    }
    try {
      const Sample sample =
          read_sample(Responses::dense(drawn.size(), std::move(columns)).copy(), options);
      std::vector<Note> notes;
      Factor factor = fit_factor(sample, options, notes);
      if (factor.loadings.converged) use(replicate, sample, factor);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): callers count what is missing
    }
  });
}

}  // namespace

Table bootstrap_fit(const Calibration& calibration, const Responses& responses,
                    const Options& options, std::size_t replicates, std::uint64_t seed) {
  std::vector<Statistics> rows(replicates);
  for_each_resample(responses, settled_options(calibration, options), replicates, seed,
                    [&](std::size_t replicate, const Sample& sample, const Factor& factor) {
                      rows[replicate] = indices_of(sample, factor.correlations,
                                                   factor.loadings.values, kMostOperations);
                      rows[replicate].emplace_back("mean_pdd", factor.parameters.mean_pdd);
                    });
  Statistics names = fit_indices(calibration, responses, 0);
  names.emplace_back("mean_pdd", 0);
  Table table;
  for (std::size_t k = 0; k < names.size(); ++k) {
    Table::Numbers values;
    for (const Statistics& row : rows) values.push_back(row.empty() ? kNaN : row[k].second);
    table.add(names[k].first, std::move(values));
  }
  return table;
}

}  // namespace ogive::dual
