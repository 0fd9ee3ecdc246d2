#include "rasch_cj/anchors.hpp"

#include <cmath>
#include <map>

#include "numeric/message.hpp"
#include "rasch_cj/model.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr double kFarthestThreshold = 200;

}  // namespace

void check_anchor(const Anchor& anchor) {
  const int maximum = anchor.thresholds.size();
  const auto is_tame = [](double tau) { return std::abs(tau) <= kFarthestThreshold; };
  if (maximum < 1 || anchor.thresholds.size() >= kMaxCategories ||
      !std::ranges::all_of(anchor.thresholds, is_tame)) {
    refuse("The thresholds of item '", anchor.item, "' cannot be used. Number them k = 1, 2, ... ",
           "without gaps or repeats, up to ", kMaxCategories - 1, ", and give each a finite tau ",
           "within ±", kFarthestThreshold, " logits.");
  }
  for (std::size_t k = 0; k < anchor.codes.size(); ++k) {
    const auto [code, score] = anchor.codes[k];
    if (!std::isfinite(code) || (k > 0 && code <= anchor.codes[k - 1].code) ||
        score < kUnusedCode || score > maximum) {
      refuse("Give item '", anchor.item, "' ascending codes, with scores up to ", maximum, ".");
    }
  }
}

AnchorIndex::AnchorIndex(std::span<const Anchor> anchors) {
  for (const Anchor& anchor : anchors) {
    by_item_.emplace(anchor.item, &anchor);
  }
}

const Anchor* AnchorIndex::find(const std::string& item, const std::string& test) const {
  const auto [begin, end] = by_item_.equal_range(item);
  // The anchor meant for this test, else one for all tests, else one from any other test.
  for (int round = 0; round < 3; ++round) {
    const Anchor* found = nullptr;
    for (auto entry = begin; entry != end; ++entry) {
      const Anchor& anchor = *entry->second;
      if (round < 2 && anchor.test != (round == 0 ? test : "")) continue;
      check_anchor(anchor);
      if (found != nullptr && found->thresholds != anchor.thresholds) {
        refuse("Item '", item, "' has two different sets of anchors. Keep one of them.");
      }
      found = &anchor;
    }
    if (found != nullptr) return found;
  }
  return nullptr;
}

std::vector<ScoredCode> codes_of(const Anchor& anchor) {
  std::vector<ScoredCode> codes = anchor.codes;
  for (int score = 0; anchor.codes.empty() && score <= std::ssize(anchor.thresholds); ++score) {
    codes.push_back({static_cast<double>(score), score});
  }
  return codes;
}

Coding coding_of(std::span<const ScoredCode> codes) {
  if (codes.empty()) return Coding::unused();
  std::vector<Coding::Entry> entries;
  for (const auto [code, score] : codes) {
    entries.push_back({code, score == kUnusedCode ? kIgnored : static_cast<Category>(score)});
  }
  return Coding(std::move(entries));
}

std::vector<Anchor> anchors_from_table(std::span<const std::string> items,
                                       std::span<const double> k, std::span<const double> tau,
                                       std::span<const std::string> tests) {
  if (k.size() != items.size() || tau.size() != items.size() ||
      (!tests.empty() && tests.size() != items.size())) {
    refuse("The columns of the thresholds differ in length. Give each one entry per row.");
  }
  std::vector<Anchor> anchors;
  std::vector<std::vector<std::size_t>> rows_of;
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  for (std::size_t row = 0; row < items.size(); ++row) {
    if (items[row].empty()) refuse("Row ", row + 1, " of the thresholds has no item. Fill it in.");
    const std::string test = tests.empty() ? "" : tests[row];
    const auto [entry, is_new] = numbers.try_emplace({items[row], test}, anchors.size());
    if (is_new) {
      anchors.push_back({items[row], {}, {}, test});
      rows_of.emplace_back();
    }
    rows_of[entry->second].push_back(row);
  }
  for (std::size_t number = 0; number < anchors.size(); ++number) {
    // Faulty anchors are refused only where they are used.
    Numbers& thresholds = anchors[number].thresholds;
    thresholds.assign(rows_of[number].size(), kNaN);
    for (const std::size_t row : rows_of[number]) {
      if (k[row] >= 1 && k[row] <= thresholds.size() && k[row] == std::floor(k[row])) {
        thresholds[static_cast<std::size_t>(k[row]) - 1] = tau[row];
      }
    }
  }
  return anchors;
}

std::vector<Anchor> anchors_from_bank(const Bank& bank, const std::string& test) {
  const auto* model = dynamic_cast<const RaschModel*>(&bank.model());
  if (model == nullptr) {
    refuse("The anchors come from a bank of the family '", bank.family(), "'. Give a Rasch bank.");
  }
  // An item that only judgements placed has no codes. They start where the other items' do.
  double lowest = kInfinity;
  for (const BankItem& item : model->items()) {
    if (!item.codes.empty()) lowest = std::min(lowest, item.codes.front().code);
  }
  std::vector<Anchor> anchors;
  for (std::size_t item = 0; item < model->items().size(); ++item) {
    const auto& [thresholds, codes] = model->items()[item];
    if (thresholds.empty()) continue;
    Anchor& anchor = anchors.emplace_back(Anchor{bank.item_names()[item], thresholds, codes, test});
    if (!codes.empty()) continue;
    anchor.codes = codes_of(anchor);
    for (ScoredCode& entry : anchor.codes) entry.code += lowest;
  }
  return anchors;
}

Bank make_bank(std::span<const Anchor> items, double person_mean, double person_sd) {
  std::vector<std::string> names;
  std::vector<BankItem> entries;
  BankTest test{kLoneTest, {}, {person_mean, person_sd}, {}};
  for (const Anchor& item : items) {
    test.items.push_back(names.size());
    names.push_back(item.item);
    entries.push_back({item.thresholds, codes_of(item)});
  }
  return Bank(std::make_shared<const RaschModel>(std::move(names), std::move(entries),
                                                 std::vector{std::move(test)}));
}

}  // namespace ogive::rasch_cj
