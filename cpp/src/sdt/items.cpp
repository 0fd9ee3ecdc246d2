#include "sdt/items.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "data/cells.hpp"
#include "data/stray.hpp"
#include "data/tally.hpp"
#include "numeric/message.hpp"

namespace ogive::sdt {
namespace {

const Link& link_of(const Item& item) {
  return Link::of(item.m, message(" of item '", item.name, "'"));
}

bool lacks_options(const Item& item) { return item.key && item.options.empty(); }

bool is_position(double code, const Item& item) {
  return code >= 1 && code <= item.m && code == std::floor(code);
}

void check_options(Item& item) {
  if (lacks_options(item)) {
    item.options.resize(static_cast<std::size_t>(item.m));
    std::iota(item.options.begin(), item.options.end(), 1.0);
  }
  std::vector<double> sorted = item.options;
  std::erase_if(sorted, [](double code) { return !std::isfinite(code); });
  std::ranges::sort(sorted);
  if (item.options.size() != item.m || sorted.size() != item.m ||
      std::ranges::adjacent_find(sorted) != sorted.end()) {
    refuse("Item '", item.name, "' has m = ", item.m, " and ", item.options.size(),
           " options. List m different options.");
  }
  if (std::ranges::find(sorted, item.key) == sorted.end()) {
    refuse("The key of item '", item.name, "' is ", item.key.value_or(kNaN),
           ", which is not among its options: ", item_coding(item, false, true).describe(),
           ". Correct the key, or declare the options.");
  }
}

}  // namespace

std::vector<const Link*> check_items(std::span<Item> items) {
  std::vector<const Link*> links;
  for (Item& item : items) {
    links.push_back(&link_of(item));
    if (std::abs(item.location) > kMaxLocation) {
      refuse("The location of item '", item.name, "' is ", item.location,
             ". Give one in d', between -", kMaxLocation, " and ", kMaxLocation, ".");
    }
    if (item.key) {
      check_options(item);
    } else if (!item.options.empty()) {
      refuse("Item '", item.name, "' has options but no key. Give the right option as its key.");
    }
  }
  return links;
}

void infer_options(std::span<Item> items, const Responses& responses) {
  if (std::ranges::none_of(items, lacks_options)) return;
  const std::vector<Tally> tallies = tally_items(responses);
  std::map<double, std::set<double>> codes_by_m;
  for (std::size_t j = 0; j < items.size(); ++j) {
    if (!lacks_options(items[j])) continue;
    link_of(items[j]);
    for (const ValueCount& code : tallies[j].values) codes_by_m[items[j].m].insert(code.value);
  }
  bool any_positions = false, any_observed = false;
  for (std::size_t j = 0; j < items.size(); ++j) {
    Item& item = items[j];
    if (!lacks_options(item)) continue;
    const auto& seen = tallies[j].values;
    const auto fits = [&](double code) { return is_position(code, item); };
    if (std::ranges::all_of(seen, fits, &ValueCount::value)) {
      any_positions = true;
      // Among items coded 0 to m − 1, one whose 0 nobody chose is no different.
      const std::set<double>& shared = codes_by_m[item.m];
      if (shared.size() == item.m && shared.contains(item.key.value_or(kNaN)))
        item.options.assign(shared.begin(), shared.end());
    } else if (seen.size() == item.m) {
      any_observed = true;
      for (const ValueCount& code : seen) item.options.push_back(code.value);
    } else {
      refuse_cells(
          responses, [&](std::size_t own, double code) { return own == j && !fits(code); },
          message(
              "is not an option from 1 to ", item.m, ", and the item has ", seen.size(),
              " different answers, not ", item.m,
              ". Correct it, list it in na_codes if it means missing, or declare the options."));
    }
  }
  // Among items coded 1 to m, the answers 1, 2, 3 and 9 are not four options.
  if (any_positions && any_observed) refuse_stray_codes(responses, tallies, "declare the options");
}

Coding item_coding(const Item& item, bool scored, bool used) {
  const auto category = [&](bool right) { return used ? Category{right} : kIgnored; };
  if (scored || !item.key) return Coding({{0, category(false)}, {1, category(true)}});
  std::vector<Coding::Entry> entries;
  entries.reserve(item.options.size());
  for (const double code : item.options) entries.push_back({code, category(code == item.key)});
  return Coding(std::move(entries));
}

std::vector<std::string> names_of(std::span<const Item> items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return names;
}

std::vector<double> locations_of(std::span<const Item> items) {
  std::vector<double> locations(items.size());
  std::ranges::transform(items, locations.begin(), &Item::location);
  return locations;
}

}  // namespace ogive::sdt
