#include "dual/calibrate.hpp"

#include <algorithm>
#include <cmath>

#include "data/cells.hpp"
#include "dual/correlations.hpp"
#include "dual/model.hpp"
#include "numeric/message.hpp"

namespace ogive::dual {
namespace {

/// A threshold for each step of the scale, whether or not its categories are used.
std::vector<double> thresholds_of(const Sample& sample, std::size_t item,
                                  const Parameters& parameters) {
  const auto& used = sample.tallies[item].values;
  std::vector<double> thresholds;
  for (std::size_t k = 0; parameters.code(k) < sample.scale.highest; ++k) {
    const auto above = std::ranges::upper_bound(used, parameters.code(k), {}, &ValueCount::value);
    thresholds.push_back(sample.cuts[item][above - used.begin()]);
  }
  return thresholds;
}

void add_notes(const Sample& sample, const Factor& factor, std::vector<Note>& notes) {
  const auto note_items = [&](const auto& applies, const char* before, const char* after,
                              bool warning) {
    std::vector<std::string> names;
    for (std::size_t j = 0; j < sample.items(); ++j) {
      if (applies(factor.parameters.items[j], sample.tallies[j])) names.push_back(sample.names[j]);
    }
    if (!names.empty()) notes.push_back({message(before, quoted_list(names), after), warning});
  };
  note_items(
      [](const Item& item, const Tally&) { return std::abs(item.loading) >= kLargestLoading; },
      "Heywood case: the loading of ",
      " is at its bound. The mean person variance is then near zero, and differences in "
      "consistency vanish. Look for duplicated items, or collect more answers.",
      true);
  note_items([](const Item& item, const Tally&) { return item.loading < 0; },
             "Reversed: ", ". A negative loading needs no recoding.", false);
  note_items(
      [](const Item& item, const Tally& tally) { return tally.values.size() < item.categories(); },
      "Some categories are unused in ",
      ". New answers in those categories will be treated as missing.", false);
  if (factor.loadings.smallest_eigenvalue < -1e-10) {
    notes.push_back({message("The correlation matrix is indefinite (smallest eigenvalue ",
                             rounded(factor.loadings.smallest_eigenvalue),
                             "). Least squares does not need it smoothed.")});
  }
  const auto coarse = [](const Tally& tally) {
    return tally.values.size() <= 11 && tally.answers >= 2 * tally.values.size();
  };
  if (sample.kind == Kind::continuous && std::ranges::all_of(sample.tallies, coarse)) {
    notes.push_back(
        {"The continuous model was given ratings with few different values. That alone "
         "makes persons seem to differ in variance, and inflates Q. Prefer the graded "
         "model, with categories if the codes are not consecutive.",
         true});
  }
}

/// A lone wild answer may be real, but can decide all its item's correlations.
void note_dominant_answer(const Responses& responses, const Sample& sample,
                          std::vector<Note>& notes) {
  const auto is_dominant = [&](std::size_t item, double value) {
    const double others = sample.tallies[item].answers - 1.0;
    const double share = square((value - sample.means[item]) / sample.sds[item]) / others;
    // A quarter of the sum of squares, and ten SDs of the other answers away.
    return share > 0.25 && share * others > 100 * (1 - share);
  };
  for (std::size_t item = 0; item < sample.items(); ++item) {
    const auto& values = sample.tallies[item].values;
    if (!is_dominant(item, values.front().value) && !is_dominant(item, values.back().value))
      continue;
    if (const auto cell = find_cell(responses, is_dominant)) {
      notes.push_back({message("The value ", cell->value, " in ",
                               responses.describe_cell(cell->row, cell->item),
                               " lies so far from the item's other answers that it distorts the "
                               "loading. Correct it if it is a slip, and look for others."),
                       true});
    }
    return;
  }
}

}  // namespace

Factor fit_factor(const Sample& sample, const Options& options, std::vector<Note>& notes) {
  const bool continuous = sample.kind == Kind::continuous;
  Factor factor{continuous ? pearson_matrix(sample, notes) : polychoric_matrix(sample, notes)};
  factor.loadings = least_squares_loadings(factor.correlations, options.equal_idd);
  Parameters& parameters = factor.parameters;
  parameters = {sample.kind, sample.scale, options.scale.has_value(), 0, options.scoring};
  for (std::size_t j = 0; j < sample.items(); ++j) {
    Item& item = parameters.items.emplace_back(Item{factor.loadings.values[j]});
    if (continuous) {
      item.mean = sample.means[j];
      item.sd = sample.sds[j];
    } else {
      item.thresholds = thresholds_of(sample, j, parameters);
    }
  }
  parameters.mean_pdd = identify_variances(parameters.items, options.mean_pdd);
  return factor;
}

Calibration calibrate(const Responses& responses, const Options& options) {
  if (responses.items() < 3) {
    refuse("A dual model needs at least 3 items, not ", responses.items(),
           ". Give a column per item.");
  }
  check(options.scoring);
  const Sample sample = read_sample(responses.copy(), options);
  std::vector<Note> notes;
  Factor factor = fit_factor(sample, options, notes);
  add_notes(sample, factor, notes);
  if (sample.kind == Kind::continuous) note_dominant_answer(responses, sample, notes);
  if (const std::size_t empty = responses.persons() - sample.persons; empty > 0) {
    notes.push_back({message("Rows without answers, which get no scores: ", empty, ".")});
  }
  if (options.estimate_trait_prior) estimate_trait_prior(responses, factor.parameters);
  const std::size_t marker = marker_of(factor.parameters.items);
  return {Bank(std::make_shared<DualModel>(sample.names, std::move(factor.parameters))),
          std::move(factor.correlations),
          marker,
          sample.persons,
          factor.loadings.converged,
          std::move(notes)};
}

}  // namespace ogive::dual
