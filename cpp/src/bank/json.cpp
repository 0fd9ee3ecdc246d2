#include "bank/json.hpp"

#include <nlohmann/json.hpp>

#include "numeric/message.hpp"

namespace ogive {

using Written = nlohmann::ordered_json;

void JsonWriter::number(const char* key, double value) const { (*object_)[key] = value; }

void JsonWriter::numbers(const char* key, std::span<const double> values) const {
  (*object_)[key] = Written::array_t(values.begin(), values.end());
}

void JsonWriter::integer(const char* key, std::int64_t value) const { (*object_)[key] = value; }

void JsonWriter::flag(const char* key, bool value) const { (*object_)[key] = value; }

void JsonWriter::text(const char* key, std::string_view value) const { (*object_)[key] = value; }

void JsonWriter::texts(const char* key, std::span<const std::string> values) const {
  (*object_)[key] = Written::array_t(values.begin(), values.end());
}

JsonWriter JsonWriter::object(const char* key) const {
  return JsonWriter((*object_)[key] = Written::object());
}

JsonWriter JsonWriter::append(const char* key) const {
  return JsonWriter((*object_)[key].emplace_back(Written::object()));
}

bool JsonReader::has(const char* key) const {
  return value_->contains(key) && !value_->at(key).is_null();
}

JsonReader JsonReader::operator[](const char* key) const {
  if (!value_->is_object()) fail("an object");
  std::string path = path_.empty() ? key : message(path_, ".", key);
  if (!value_->contains(key)) refuse(path, " is missing");
  return {value_->at(key), std::move(path)};
}

std::vector<JsonReader> JsonReader::list() const {
  if (!value_->is_array()) fail("a list");
  std::vector<JsonReader> entries;
  for (const auto& entry : *value_) {
    entries.emplace_back(entry, message(path_, "[", entries.size(), "]"));
  }
  return entries;
}

double JsonReader::number() const {
  if (!value_->is_number()) fail("a number");
  return value_->get<double>();
}

double JsonReader::number_or(double if_null) const {
  return value_->is_null() ? if_null : number();
}

std::vector<double> JsonReader::numbers() const {
  std::vector<double> values;
  for (const JsonReader& entry : list()) values.push_back(entry.number());
  return values;
}

std::int64_t JsonReader::integer(std::int64_t lowest, std::int64_t highest) const {
  const double value = number();
  if (value != std::floor(value) || value < lowest || value > highest) {
    fail(message("a whole number from ", lowest, " to ", highest));
  }
  return static_cast<std::int64_t>(value);
}

bool JsonReader::flag() const {
  if (!value_->is_boolean()) fail("true or false");
  return value_->get<bool>();
}

std::string JsonReader::text() const {
  if (!value_->is_string()) fail("text");
  return value_->get<std::string>();
}

std::vector<std::string> JsonReader::texts() const {
  std::vector<std::string> values;
  for (const JsonReader& entry : list()) values.push_back(entry.text());
  return values;
}

void JsonReader::fail(std::string_view expected) const {
  refuse(path_.empty() ? "the document" : path_, " must be ", expected);
}

}  // namespace ogive
