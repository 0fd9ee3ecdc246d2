#include "rasch_cj/recoding.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "data/cells.hpp"
#include "data/stray.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

void check_codes(const Responses& responses, const std::vector<Tally>& tallies,
                 const std::vector<const Anchor*>& anchors, const Options& options) {
  const auto is_own = [&](std::size_t item) { return anchors[item] == nullptr; };
  const std::set listed(options.declared_items.begin(), options.declared_items.end());
  Flags declared(tallies.size());
  bool has_fraction = false, has_negative = false;
  for (std::size_t item = 0; item < tallies.size(); ++item) {
    declared[item] = !is_own(item) || listed.contains(responses.item_name(item));
    if (!is_own(item) || tallies[item].answers == 0) continue;
    has_fraction |= !tallies[item].whole_numbers;
    has_negative |= !declared[item] && tallies[item].values.front().value < 0;
  }
  if (has_fraction) {
    refuse_cells(
        responses, [&](std::size_t item, double x) { return is_own(item) && x != std::floor(x); },
        "is not a whole number. List the scores in order in categories; if the column is no item, "
        "use id or items.");
  }
  if (std::ranges::count(declared, 0) == 0) return;
  if (has_negative) {
    refuse_cells(
        responses, [&](std::size_t item, double x) { return !declared[item] && x < 0; },
        "is negative. If it means missing, list it in na_codes; if it is a real answer, list the "
        "scores in order in categories.");
  }
  if (!options.columns_are_items) refuse_foreign_columns(responses, tallies, declared);
  refuse_stray_codes(responses, tallies, "list the scores in order in categories", declared);
}

/// The item's codes as 0, 1, ..., and as unused those that it skips: codes between its own that
/// other items use, or that lie in a short gap.
std::vector<ScoredCode> number_codes(const Tally& tally, const Tally& pooled) {
  std::map<double, int> scores;
  for (const auto& [code, count] : tally.values) scores.emplace(code, scores.size());
  if (scores.size() < 2) return {};
  const double lowest = tally.values.front().value, highest = tally.values.back().value;
  for (std::size_t k = 1; k < pooled.values.size(); ++k) {
    const double below = pooled.values[k - 1].value, code = pooled.values[k].value;
    if (code <= lowest || code > highest) continue;
    scores.emplace(code, kUnusedCode);
    if (code - below == 2) scores.emplace(code - 1, kUnusedCode);
  }
  std::vector<ScoredCode> codes;
  codes.reserve(scores.size());
  for (const auto& [code, score] : scores) codes.push_back({code, score});
  return codes;
}

void warn_of_unscored(const ScoredTest& test, const std::vector<Tally>& tallies,
                      const std::vector<Coding>& codings, std::vector<Note>& notes) {
  std::vector<std::string> items;
  std::size_t total = 0;
  for (std::size_t item = 0; item < tallies.size(); ++item) {
    if (test.anchors[item] == nullptr) continue;
    const std::size_t before = total;
    for (const auto& [code, count] : tallies[item].values) {
      if (codings[item].find(code) == kIgnored) total += count;
    }
    if (total > before) items.push_back(test.items[item]);
  }
  if (total == 0) return;
  notes.push_back({message("In '", test.name, "', answers to ", quoted_list(items),
                           " were left out, "
                           "as the anchors' calibration never saw their category: ",
                           total, ". To use them, calibrate those items afresh."),
                   true});
}

/// Applies a new score, or kMissing, to each old one; item i's are at `offsets[i]`.
void rescore(ScoredTest& test, const Indices& offsets, const std::vector<Category>& scores) {
  Answers& answers = test.answers;
  std::size_t kept = 0;
  for (std::size_t row = 0, entry = 0; row < answers.persons(); ++row) {
    for (; entry < answers.starts[row + 1]; ++entry) {
      const std::int32_t item = answers.items[kept] = answers.items[entry];
      answers.categories[kept] = scores[offsets[item] + answers.categories[entry]];
      kept += answers.categories[kept] != kMissing;
    }
    answers.starts[row + 1] = kept;
  }
  answers.items.resize(kept);
  answers.categories.resize(kept);
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    const Category top = scores[offsets[item] + test.maxima[item]];
    test.maxima[item] = top == kMissing ? 0 : top;
    if (top == kMissing) test.codes[item].clear();
    for (ScoredCode& entry : test.codes[item]) {
      if (entry.score != kUnusedCode) entry.score = scores[offsets[item] + entry.score];
    }
  }
}

/// Finds the informative rows, and flags the scores that they use.
Flags survey(ScoredTest& test, const Indices& offsets) {
  const auto parts =
      parallel_parts(test.answers.persons(), 2048, 16, [&](std::size_t row, std::size_t last) {
        Indices rows, used(offsets.back());
        for (; row < last; ++row) {
          const auto items = items_of(test.answers, row);
          const Category* score = scores_of(test.answers, row).data();
          bool can_fall = false, can_rise = false;
          for (std::size_t k = 0; k < items.size() && !(can_fall && can_rise); ++k) {
            can_fall |= score[k] > 0;
            can_rise |= score[k] < test.maxima[items[k]];
          }
          if (items.size() < 2 || !can_fall || !can_rise) continue;
          rows.push_back(row);
          for (const std::int32_t item : items) used[offsets[item] + *score++] = 1;
        }
        return std::pair(std::move(rows), std::move(used));
      });
  test.informative.clear();
  Flags used(offsets.back());
  for (const auto& [rows, own] : parts) {
    test.informative.insert(test.informative.end(), rows.begin(), rows.end());
    for (std::size_t k = 0; k < used.size(); ++k) used[k] |= own[k];
  }
  return used;
}

}  // namespace

ScoredTest score_test(const Test& test, const std::string& name, const AnchorIndex& anchors,
                      const Options& options, std::vector<Note>& notes) {
  ScoredTest scored{name, test.responses.copy(), test.responses.item_names()};
  const Responses& responses = scored.responses;
  for (const std::string& item : scored.items) scored.anchors.push_back(anchors.find(item, name));
  const std::vector<Tally> tallies = tally_items(responses);
  if (std::ranges::count(scored.anchors, nullptr) > 0) {
    check_codes(responses, tallies, scored.anchors, options);
  }
  const Tally pooled = pool(tallies);
  std::vector<Coding> codings;
  for (std::size_t item = 0; item < tallies.size(); ++item) {
    const Anchor* anchor = scored.anchors[item];
    const std::size_t distinct = tallies[item].values.size();
    if (anchor == nullptr && distinct > kMaxCategories) {
      refuse("Item '", scored.items[item], "' has more than ", kMaxCategories,
             " different scores. ", "Group them; if the column is no item, use id or items.");
    }
    scored.codes.push_back(anchor ? codes_of(*anchor) : number_codes(tallies[item], pooled));
    scored.maxima.push_back(anchor ? anchor->thresholds.size()
                                   : std::max<std::size_t>(distinct, 1) - 1);
    codings.push_back(coding_of(scored.codes.back()));
  }
  scored.answers = code_answers(responses, codings);
  warn_of_unscored(scored, tallies, codings, notes);
  scored.responses.identifier = nullptr;  // it may not outlive the call
  return scored;
}

void settle_categories(ScoredTest& test, const Flags& excluded) {
  const std::size_t items = test.items.size();
  for (bool excluding = std::ranges::count(excluded, 1) > 0;; excluding = false) {
    Indices offsets(items + 1);
    for (std::size_t i = 0; i < items; ++i) offsets[i + 1] = offsets[i] + test.maxima[i] + 1;
    const Flags used = excluding ? Flags(offsets.back(), 1) : survey(test, offsets);
    std::vector<Category> scores(offsets.back());
    bool changed = excluding;
    for (std::size_t item = 0; item < items; ++item) {
      int collected = 0;
      for (std::int32_t k = offsets[item]; k < offsets[item + 1]; ++k) {
        collected += used[k] || test.anchors[item] != nullptr;
        scores[k] = std::max(collected - 1, 0);
      }
      if (collected < 2 || (excluding && excluded[item])) {
        std::fill_n(&scores[offsets[item]], test.maxima[item] + 1, kMissing);
      }
      changed |= test.maxima[item] > 0 && collected <= test.maxima[item];
    }
    if (!changed) return;
    rescore(test, offsets, scores);
  }
}

std::vector<Note> recoding_notes(const ScoredTest& test) {
  std::vector<std::string> inert;
  std::map<std::pair<bool, std::string>, std::vector<std::string>> by_map;
  for (std::size_t item = 0; item < test.items.size(); ++item) {
    if (test.maxima[item] == 0) inert.push_back(test.items[item]);
    if (test.anchors[item] != nullptr) continue;
    const auto& codes = test.codes[item];
    const auto is_plain = [](const ScoredCode& entry) { return entry.code == entry.score; };
    if (std::ranges::all_of(codes, is_plain)) continue;
    std::string from, to;
    for (const auto [code, score] : codes) {
      if (score == kUnusedCode) continue;
      from += message(from.empty() ? "" : ", ", code);
      to += message(to.empty() ? "" : ", ", score);
    }
    const bool is_altered = std::ssize(codes) != test.maxima[item] + 1;
    by_map[{is_altered, message("codes ", from, " are scored ", to)}].push_back(test.items[item]);
  }
  std::vector<Note> notes;
  notes.reserve(by_map.size() + 1);
  for (const auto& [map, items] : by_map) {
    notes.push_back({message("In '", test.name, "', ", map.second, " for ", quoted_list(items),
                             map.first ? ", as no informative row uses some categories." : ".")});
  }
  if (!inert.empty()) {
    notes.push_back({message("In '", test.name, "', the answers to ", quoted_list(inert),
                             " do not vary among informative rows, and were not used.")});
  }
  return notes;
}

}  // namespace ogive::rasch_cj
