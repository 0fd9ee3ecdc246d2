#pragma once

// Checked access to JSON. The library's own header is slow to compile, so families see only this.

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ogive {

/// Sets fields of an object. Finish with a nested object before adding to its parent.
class JsonWriter {
 public:
  explicit JsonWriter(nlohmann::ordered_json& object) : object_(&object) {}

  /// A number that is not finite is written as null.
  void number(const char* key, double value) const;
  void numbers(const char* key, std::span<const double> values) const;
  void integer(const char* key, std::int64_t value) const;
  void flag(const char* key, bool value) const;
  void text(const char* key, std::string_view value) const;
  void texts(const char* key, std::span<const std::string> values) const;
  JsonWriter object(const char* key) const;
  /// Adds an object to the list at `key`.
  JsonWriter append(const char* key) const;

 private:
  nlohmann::ordered_json* object_;
};

/// A value and its path, such as items[3].loading. Anything unexpected is an InputError naming it.
class JsonReader {
 public:
  JsonReader(const nlohmann::json& value, std::string path)
      : value_(&value), path_(std::move(path)) {}

  /// Whether the field is there and not null.
  bool has(const char* key) const;
  JsonReader operator[](const char* key) const;
  std::vector<JsonReader> list() const;

  double number() const;
  double number_or(double if_null) const;
  std::vector<double> numbers() const;
  std::int64_t integer(std::int64_t lowest, std::int64_t highest) const;
  bool flag() const;
  std::string text() const;
  std::vector<std::string> texts() const;

  /// Throws "<path> must be <expected>".
  [[noreturn]] void fail(std::string_view expected) const;

 private:
  const nlohmann::json* value_;
  std::string path_;
};

}  // namespace ogive
