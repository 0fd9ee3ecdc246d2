#include "ogive/table.hpp"

#include "numeric/message.hpp"

namespace ogive {

Table& Table::add(std::string name, Column column) {
  columns.emplace_back(std::move(name), std::move(column));
  return *this;
}

const Table::Column& Table::column(std::string_view name) const {
  Texts names;
  for (const auto& [own_name, values] : columns) {
    if (own_name == name) return values;
    names.push_back(own_name);
  }
  refuse("There is no column '", name, "'. Use one of ", quoted_list(names, names.size()), ".");
}

}  // namespace ogive
