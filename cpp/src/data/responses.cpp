#include "ogive/responses.hpp"

#include <unordered_set>

#include "data/cells.hpp"
#include "data/names.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive {
namespace {

struct Storage {
  std::vector<std::vector<std::int8_t>> small_codes;
  std::vector<std::vector<double>> numbers;
  std::vector<std::int64_t> starts;
  std::vector<std::int32_t> items;
};

Column copy_column(const Responses& responses, std::size_t item, Storage& storage) {
  auto& codes = storage.small_codes[item];
  codes.resize(responses.persons());
  bool fits = true;
  for_each_chunk(responses, item, [&](std::size_t first, std::span<const double> values) {
    fits = fits && to_small_codes(values, codes.data() + first);
  });
  if (fits) return {codes.data(), 1, NumberType::small_code};
  codes = std::vector<std::int8_t>();
  auto& numbers = storage.numbers[item];
  numbers.reserve(responses.persons());
  for_each_chunk(responses, item, [&](std::size_t, std::span<const double> values) {
    numbers.insert(numbers.end(), values.begin(), values.end());
  });
  return {numbers.data(), sizeof(double), NumberType::float64};
}

}  // namespace

void check_item_names(std::span<const std::string> names) {
  std::unordered_set<std::string_view> seen;
  for (std::size_t item = 0; item < names.size(); ++item) {
    if (names[item].empty()) refuse("Item ", item + 1, " has no name. Name it, or leave it out.");
    if (!seen.insert(names[item]).second) {
      refuse("The item name '", names[item], "' is repeated. Give each item its own name.");
    }
  }
}

void Responses::check_size(std::size_t persons, std::size_t items) {
  if (persons > kMaxPersons || items > kMaxItems) {
    refuse("The responses have ", persons, " persons and ", items, " items; the limits are ",
           kMaxPersons, " and ", kMaxItems, ". Check that rows are persons, or split the table.");
  }
}

Responses::Responses(std::size_t persons, std::size_t items) : persons_(persons), items_(items) {
  check_size(persons, items);
}

Responses Responses::dense(std::size_t persons, std::vector<Column> columns) {
  Responses responses(persons, columns.size());
  responses.columns_ = std::move(columns);
  return responses;
}

Responses Responses::row_major(const double* values, std::size_t persons, std::size_t items) {
  Responses responses(persons, items);
  responses.columns_.resize(items);
  const auto stride = static_cast<std::ptrdiff_t>(items * sizeof(double));
  for (std::size_t item = 0; item < items; ++item) {
    responses.columns_[item] = {persons > 0 ? values + item : values, stride, NumberType::float64};
  }
  return responses;
}

Responses Responses::sparse(std::size_t items, SparseRows rows) {
  if (rows.starts.empty() || rows.starts.front() != 0 || !std::ranges::is_sorted(rows.starts) ||
      rows.starts.back() != std::ssize(rows.items) || rows.items.size() != rows.values.size()) {
    refuse("The row starts of sparse responses must rise from 0 to the number of answers.");
  }
  Responses responses(rows.starts.size() - 1, items);
  for (std::size_t row = 0; row < responses.persons(); ++row) {
    std::int32_t previous = -1;
    for (std::int64_t entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
      if (rows.items[entry] <= previous || rows.items[entry] >= static_cast<std::int64_t>(items)) {
        refuse("In row ", row + 1, ", the item index ", rows.items[entry],
               " is repeated, out of order or out of range. List each row's items once, in "
               "ascending order, from 0 to below ",
               items, ".");
      }
      previous = rows.items[entry];
    }
  }
  responses.rows_ = rows;
  return responses;
}

Responses Responses::copy() const {
  if (storage_ && missing_codes.empty()) return *this;
  Responses result = *this;
  const auto storage = std::make_shared<Storage>();
  if (is_sparse()) {
    std::vector<double>& values = storage->numbers.emplace_back();
    values.reserve(rows_.values.size());
    storage->items.reserve(rows_.items.size());
    storage->starts.assign(persons_ + 1, 0);
    for_each_answer(*this, [&](std::size_t row, std::size_t item, double value) {
      ++storage->starts[row + 1];
      storage->items.push_back(item);
      values.push_back(value);
    });
    for (std::size_t row = 0; row < persons_; ++row)
      storage->starts[row + 1] += storage->starts[row];
    result.rows_ = {storage->starts, storage->items, values};
  } else {
    storage->small_codes.resize(items_);
    storage->numbers.resize(items_);
    parallel_blocks(items_, items_per_task(*this), [&](std::size_t first, std::size_t last) {
      for (std::size_t item = first; item < last; ++item) {
        result.columns_[item] = copy_column(*this, item, *storage);
      }
    });
  }
  result.storage_ = storage;
  result.missing_codes.clear();
  return result;
}

void Responses::set_item_names(std::vector<std::string> names) {
  if (names.size() != items_) {
    refuse("There are ", names.size(), " names for ", items_, " items. Give one name per item.");
  }
  check_item_names(names);
  item_names_ = std::move(names);
}

std::string Responses::item_name(std::size_t item) const {
  return has_item_names() ? item_names_[item] : message("I", item + 1);
}

std::vector<std::string> Responses::item_names() const {
  std::vector<std::string> names(items_);
  for (std::size_t item = 0; item < items_; ++item) names[item] = item_name(item);
  return names;
}

std::string Responses::describe_row(std::size_t row) const {
  return message("row ", row + 1, identifier ? message(" (", identifier(row), ")") : "");
}

std::string Responses::describe_cell(std::size_t row, std::size_t item) const {
  return message(describe_row(row), ", item '", item_name(item), "'");
}

}  // namespace ogive
