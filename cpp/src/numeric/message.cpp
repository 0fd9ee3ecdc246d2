#include "numeric/message.hpp"

#include <algorithm>
#include <charconv>

namespace ogive {
namespace {

std::string to_text(double number, int digits) {
  char buffer[32];
  return {buffer,
          std::to_chars(buffer, std::end(buffer), number, std::chars_format::general, digits).ptr};
}

}  // namespace

void append(std::string& out, std::string_view text) { out += text; }

void append(std::string& out, double number) { out += to_text(number, 15); }

std::string rounded(double number) { return to_text(number, 3); }

std::string quoted_list(std::span<const std::string> names, std::size_t shown) {
  std::string out;
  for (std::size_t i = 0; i < std::min(shown, names.size()); ++i) {
    out += message(i > 0 ? ", '" : "'", names[i], "'");
  }
  if (names.size() > shown) out += message(" and ", names.size() - shown, " more");
  return out;
}

}  // namespace ogive
