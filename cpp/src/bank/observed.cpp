#include "bank/observed.hpp"

#include <algorithm>

#include "bank/model.hpp"
#include "numeric/message.hpp"

namespace ogive {
namespace {

constexpr std::size_t kBlockRows = 4096;

/// Counts and sums, laid out as ObservedScores.
struct Totals {
  Matrix counts;
  Matrix sums;
};

/// `scores` has each item's score by category; none if the item is continuous.
Totals block_totals(const AnswerBlock& block, const std::vector<std::vector<double>>& scores,
                    std::span<const std::int32_t> band_of, std::size_t bands) {
  Totals totals{{scores.size(), bands}, {scores.size(), bands}};
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    const std::int32_t item = block.items[k];
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::int32_t band = band_of[block.first + row];
      const Category category = block.categories(k)[row];
      if (band < 0 || category == kMissing) continue;
      totals.counts(item, band) += 1;
      totals.sums(item, band) +=
          scores[item].empty() ? block.values(k)[row] : scores[item][category];
    }
  }
  return totals;
}

}  // namespace

ObservedScores observed_scores(const Bank& bank, const Responses& responses,
                               std::span<const std::int32_t> items,
                               std::span<const std::int32_t> columns,
                               std::span<const std::int32_t> band_of, std::size_t bands,
                               const ScoreOptions& options) {
  const auto is_column = [&](std::size_t column) { return column < responses.items(); };
  const auto is_band = [&](std::int32_t band) { return band < static_cast<std::int64_t>(bands); };
  if (items.empty() || columns.size() != items.size() || band_of.size() != responses.persons() ||
      !std::ranges::all_of(columns, is_column) || !std::ranges::all_of(band_of, is_band)) {
    refuse("Give a column of the responses for each item, and a band for each person.");
  }
  const std::span<const Coding> all_codings = bank.model().prepare(options);
  std::vector<std::vector<double>> scores;
  std::vector<Coding> codings;
  std::vector<Column> kept;
  std::vector<std::int32_t> item_of_column(responses.is_sparse() ? responses.items() : 0, -1);
  for (std::size_t k = 0; k < items.size(); ++k) {
    scores.push_back(bank.curves(items[k], {}, options).scores);
    codings.push_back(all_codings[items[k]]);
    if (responses.is_sparse()) {
      item_of_column[columns[k]] = static_cast<std::int32_t>(k);
    } else {
      kept.push_back(responses.columns()[columns[k]]);
    }
  }
  const Responses narrowed =
      responses.is_sparse() ? responses : Responses::dense(responses.persons(), std::move(kept));
  const Reading reading{.codings = codings,
                        .item_of_column = item_of_column,
                        .missing_codes = responses.missing_codes,
                        .block_rows = kBlockRows};
  std::vector<Totals> parts(divide_up(responses.persons(), kBlockRows));
  for_each_block(narrowed, reading, [&](const AnswerBlock& block) {
    parts[block.first / kBlockRows] = block_totals(block, scores, band_of, bands);
  });

  ObservedScores observed{{items.size(), bands}, {items.size(), bands}};
  for (std::size_t cell = 0; cell < observed.counts.values.size(); ++cell) {
    double count = 0, sum = 0;
    for (const Totals& part : parts) {
      count += part.counts.values[cell];
      sum += part.sums.values[cell];
    }
    observed.counts.values[cell] = count;
    observed.means.values[cell] = count > 0 ? sum / count : kNaN;
  }
  return observed;
}

}  // namespace ogive
