#include <algorithm>
#include <unordered_map>

#include "capi/handles.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

const ogive_table::Column* column_at(const ogive_table* table, std::size_t column) {
  if (column >= ogive_table_column_count(table)) return nullptr;
  return &*std::next(table->columns.begin(), static_cast<std::ptrdiff_t>(column));
}

}  // namespace

Numbered capi::numbered(std::span<const std::string> texts) {
  Numbered column;
  std::unordered_map<std::string_view, std::int32_t> index = {{"", -1}};
  for (const std::string& text : texts) {
    const auto [entry, is_new] = index.try_emplace(text, column.labels.size());
    if (is_new) column.labels.push_back(text);
    column.rows.push_back(entry->second);
  }
  return column;
}

ogive_table::ogive_table(Table table) {
  for (auto& [name, values] : table.columns) {
    rows = std::visit([](const auto& own) { return own.size(); }, values);
    add(std::move(name), std::move(values));
  }
}

void ogive_table::add(std::string name, Table::Column values) {
  if (find(name) != nullptr) refuse("The table already has a column '", name, "'. Add it once.");
  Column column{std::move(name)};
  std::visit(
      [&]<class Values>(Values& own) {
        if constexpr (std::is_same_v<Values, Table::Texts>) {
          column.is_text = true;
          column.texts = std::move(own);
          for (const std::string& text : column.texts) column.pointers.push_back(text.c_str());
        } else {
          column.numbers.assign(own.begin(), own.end());
        }
      },
      values);
  columns.push_back(std::move(column));
}

const ogive_table::Column* ogive_table::find(std::string_view name) const {
  const auto column = std::ranges::find(columns, name, &Column::name);
  return column == columns.end() ? nullptr : &*column;
}

const ogive_table::Column& ogive_table::get(std::string_view name, bool is_text) const {
  const Column* column = find(name);
  if (column != nullptr && column->is_text == is_text) return *column;
  Table::Texts names;
  for (const Column& other : columns) {
    if (other.is_text == is_text) names.push_back(other.name);
  }
  refuse("The table has no column '", name, "' of ", is_text ? "text" : "numbers",
         names.empty() ? "" : ", only ", quoted_list(names, names.size()), ".");
}

ogive_code ogive_table_new(size_t rows, ogive_table** table) {
  return create(table, [&] { return rows; });
}

void ogive_table_free(ogive_table* table) { delete table; }

ogive_code ogive_table_add_numbers(ogive_table* table, const char* name, const double* values) {
  return guarded([&] {
    const std::span given = array(values, required(table, "table")->rows, "values");
    table->add(required(name, "name"), Table::Numbers(given.begin(), given.end()));
  });
}

ogive_code ogive_table_add_texts(ogive_table* table, const char* name, const char* const* values) {
  return guarded([&] {
    required(table, "table");
    table->add(required(name, "name"), copy_texts(values, table->rows, "values"));
  });
}

size_t ogive_table_row_count(const ogive_table* table) { return table ? table->rows : 0; }
size_t ogive_table_column_count(const ogive_table* table) {
  return table ? table->columns.size() : 0;
}

const char* ogive_table_column_name(const ogive_table* table, size_t column) {
  const auto* found = column_at(table, column);
  return found ? found->name.c_str() : nullptr;
}

int ogive_table_column_is_text(const ogive_table* table, size_t column) {
  const auto* found = column_at(table, column);
  return found != nullptr && found->is_text;
}

ogive_code ogive_table_numbers(const ogive_table* table, const char* name, const double** values) {
  return guarded([&] {
    *required(values, "values") =
        required(table, "table")->get(required(name, "name"), false).numbers.data();
  });
}

ogive_code ogive_table_texts(const ogive_table* table, const char* name,
                             const char* const** values) {
  return guarded([&] {
    *required(values, "values") =
        required(table, "table")->get(required(name, "name"), true).pointers.data();
  });
}
