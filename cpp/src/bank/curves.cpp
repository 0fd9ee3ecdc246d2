// Expected scores and information, of items and of sets of them.

#include <numeric>

#include "bank/model.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive {
namespace {

constexpr double kMostRows = 1e8;

/// Calls visit(item, curves) for the named items, or for all.
template <class Visit>
void for_each_item(const Bank& bank, std::span<const double> locations,
                   std::span<const std::string> names, const ScoreOptions& options,
                   const Visit& visit) {
  std::vector<std::int32_t> items = bank.match(names);
  if (const auto unknown = std::ranges::find(items, -1); unknown != items.end()) {
    refuse("The bank has no item '", names[unknown - items.begin()], "'. Choose among ",
           quoted_list(bank.item_names()), ".");
  }
  if (names.empty()) {
    items.resize(bank.item_names().size());
    std::iota(items.begin(), items.end(), 0);
  }
  if (static_cast<double>(items.size()) * locations.size() > kMostRows) {
    refuse(items.size(), " items at ", locations.size(), " locations are past the limit of ",
           kMostRows, " pairs. Give fewer locations.");
  }
  for (const std::int32_t item : items) {
    check_interrupt();
    visit(item, bank.curves(item, locations, options));
  }
}

}  // namespace

ItemCurves Bank::curves(std::size_t item, std::span<const double> locations,
                        const ScoreOptions& options) const {
  if (item >= item_names().size()) {
    refuse("There is no item ", item, ". Give an index below ", item_names().size(), ".");
  }
  for (const double location : locations) {
    if (!std::isfinite(location))
      refuse("The location ", location, " is not finite. Leave it out.");
  }
  return model().curves(item, locations, options);
}

Table Bank::item_curves(std::span<const double> locations, std::span<const std::string> items,
                        const ScoreOptions& options) const {
  Table::Texts names;
  Table::Numbers places, expected, information;
  const auto extend = [](Table::Numbers& column, std::span<const double> values) {
    column.insert(column.end(), values.begin(), values.end());
  };
  for_each_item(*this, locations, items, options, [&](std::size_t item, const ItemCurves& own) {
    names.insert(names.end(), locations.size(), item_names()[item]);
    extend(places, locations);
    extend(expected, own.expected_score);
    extend(information, own.information);
  });
  Table table;
  table.add("item", std::move(names))
      .add("location", std::move(places))
      .add("expected_score", std::move(expected))
      .add("information", std::move(information));
  return table;
}

Table Bank::test_curves(std::span<const double> locations, std::span<const std::string> items,
                        const ScoreOptions& options) const {
  Table::Numbers expected(locations.size()), information(locations.size()), se(locations.size());
  for_each_item(*this, locations, items, options, [&](std::size_t, const ItemCurves& own) {
    for (std::size_t k = 0; k < locations.size(); ++k) {
      // An item without an estimate is never scored.
      if (std::isnan(own.information[k])) continue;
      expected[k] += own.expected_score[k];
      information[k] += own.information[k];
    }
  });
  for (std::size_t k = 0; k < se.size(); ++k) se[k] = 1 / std::sqrt(information[k]);
  Table table;
  table.add("location", Table::Numbers(locations.begin(), locations.end()))
      .add("expected_score", std::move(expected))
      .add("information", std::move(information))
      .add("se", std::move(se));
  return table;
}

}  // namespace ogive
