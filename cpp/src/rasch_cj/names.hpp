#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace ogive::rasch_cj {

/// Names, numbered in order of first appearance.
class NameList {
 public:
  std::int32_t add(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  /// −1 if it is not listed.
  std::int32_t find(const std::string& name) const {
    const auto entry = numbers_.find(name);
    return entry == numbers_.end() ? -1 : entry->second;
  }
  const std::vector<std::string>& names() const { return names_; }
  std::size_t size() const { return names_.size(); }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::int32_t> numbers_;
};

}  // namespace ogive::rasch_cj
