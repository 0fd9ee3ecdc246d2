#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>

#include "ogive/diagnostics.hpp"

namespace ogive {

void append(std::string& out, std::string_view text);
void append(std::string& out, double number);
template <std::integral Integer>
void append(std::string& out, Integer number) {
  out += std::to_string(number);
}

/// Joins text and numbers.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) {
  throw InputError(message(parts...));
}

/// 'a', 'b', 'c' and 7 more
std::string quoted_list(std::span<const std::string> names, std::size_t shown = 8);

/// To three significant digits, for estimates quoted in notes.
std::string rounded(double number);

}  // namespace ogive
