#pragma once

#include <span>
#include <string>

namespace ogive {

/// ASCII letters only, so that no locale changes what matches.
inline std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

/// Refuses blank and repeated names.
void check_item_names(std::span<const std::string> names);

}  // namespace ogive
