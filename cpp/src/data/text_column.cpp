#include "data/text_column.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

#include "numeric/constants.hpp"

namespace ogive {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);
// Up to here the digits and the power of ten are exact doubles, so their quotient rounds correctly.
constexpr std::size_t kMostDigits = 15;
constexpr std::array<double, kMostDigits + 1> kPowersOfTen = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

template <class Offset>
std::string_view cell(const TextColumn<Offset>& column, std::size_t row) {
  return {column.bytes.data() + column.offsets[row],
          static_cast<std::size_t>(column.offsets[row + 1] - column.offsets[row])};
}

/// A text's first and last eight bytes, which with its size are all of a short one. A longer text
/// has its hash as `tail`.
struct Key {
  std::uint64_t head = 0, tail = 0, size = 0;

  bool operator==(const Key&) const = default;
  [[nodiscard]] bool is_whole_text() const { return size <= 2 * kWord; }
  [[nodiscard]] std::uint64_t hash() const {
    const std::uint64_t mixed = (head + size) * 0x9E3779B97F4A7C15 + std::rotl(tail, 29);
    return (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93;
  }
};

/// Where the bytes before `end` allow, whole words are read and masked, so that no branch depends
/// on the size of a short text.
inline Key key_of(std::string_view text, const char* end) {
  static_assert(std::endian::native == std::endian::little);
  Key key{.size = text.size()};
  if (static_cast<std::size_t>(end - text.data()) < kWord) {
    for (std::size_t k = text.size(); k-- > 0;)
      key.head = key.tail = key.head << 8 | static_cast<unsigned char>(text[k]);
    return key;
  }
  const std::size_t used = std::min(text.size(), kWord);
  const std::uint64_t mask = ~(~std::uint64_t{0} << (4 * used) << (4 * used));
  std::memcpy(&key.head, text.data(), kWord);
  std::memcpy(&key.tail, text.data() + text.size() - used, kWord);
  key.head &= mask;
  key.tail = key.is_whole_text() ? key.tail & mask : std::hash<std::string_view>{}(text);
  return key;
}

/// NaN unless the text is a short decimal.
inline double decimal(std::string_view text, char mark, bool& has_mark) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative);
  std::uint64_t digits = 0;
  std::size_t at = 0;
  const auto read_digits = [&] {
    for (; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at)
      digits = 10 * digits + (text[at] - '0');
  };
  read_digits();
  const std::size_t whole = at;
  if (whole == 0 || whole > kMostDigits || (whole > 1 && text[0] == '0')) return kNaN;
  auto value = static_cast<double>(static_cast<std::int64_t>(digits));
  if (whole < text.size()) {
    if (text[at] != mark || at + 1 == text.size() || text.size() > kMostDigits + 1) return kNaN;
    ++at;
    read_digits();
    if (at < text.size()) return kNaN;
    value = static_cast<double>(static_cast<std::int64_t>(digits)) / kPowersOfTen[at - whole - 1];
    has_mark = true;
  }
  return is_negative ? -value : value;
}

}  // namespace

template <class Offset>
std::vector<std::int64_t> number_texts(const TextColumn<Offset>& column,
                                       std::span<const bool> is_null,
                                       std::span<std::int32_t> numbers) {
  std::vector<std::int64_t> first_rows;
  std::vector<Key> keys;
  // Open addressing on the hash's top bits, at most a quarter full.
  int bits = 10;
  std::vector<std::int32_t> slots(std::size_t{1} << bits, -1);
  const auto slot_of = [&](const Key& key, const auto& matches) -> std::int32_t& {
    std::size_t at = key.hash() >> (64 - bits);
    while (slots[at] >= 0 && !matches(slots[at])) at = (at + 1) & (slots.size() - 1);
    return slots[at];
  };
  const char* end = column.bytes.data() + column.bytes.size();
  const auto number_of = [&](std::string_view text, std::size_t row) {
    const Key key = key_of(text, end);
    std::int32_t& slot = slot_of(key, [&](std::int32_t known) {
      return keys[known] == key && (key.is_whole_text() || cell(column, first_rows[known]) == text);
    });
    if (slot >= 0) return slot;
    const auto number = slot = static_cast<std::int32_t>(keys.size());
    keys.push_back(key);
    first_rows.push_back(static_cast<std::int64_t>(row));
    if (4 * keys.size() > slots.size()) {
      slots.assign(std::size_t{1} << ++bits, -1);
      for (std::int32_t known = 0; known <= number; ++known)
        slot_of(keys[known], [](std::int32_t) { return false; }) = known;
    }
    return number;
  };
  // Most answers are one letter or digit, which needs no hash.
  std::array<std::int32_t, 256> of_byte{};
  of_byte.fill(-1);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const std::string_view text = cell(column, row);
    std::int32_t* known =
        text.size() == 1 ? &of_byte[static_cast<unsigned char>(text[0])] : nullptr;
    if (!is_null.empty() && is_null[row]) {
      numbers[row] = -1;
    } else if (known != nullptr && *known >= 0) {
      numbers[row] = *known;
    } else {
      numbers[row] = number_of(text, row);
      if (known != nullptr) *known = numbers[row];
    }
  }
  return first_rows;
}

template <class Offset>
bool is_trimmed_ascii(const TextColumn<Offset>& column) {
  const auto is_padding = [](char end) { return end <= ' ' || end == '\''; };
  unsigned char all_bits = 0;
  for (Offset at = column.offsets.front(); at < column.offsets.back(); ++at)
    all_bits |= static_cast<unsigned char>(column.bytes[at]);
  if (all_bits >= 0x80) return false;
  for (std::size_t row = 0; row + 1 < column.offsets.size(); ++row) {
    const std::string_view text = cell(column, row);
    if (!text.empty() && (is_padding(text.front()) || is_padding(text.back()))) return false;
  }
  return true;
}

std::optional<DecimalsFound> read_decimals(const TextColumn<std::int32_t>& column, char mark,
                                           std::span<const std::string> missing,
                                           std::span<double> values) {
  DecimalsFound found;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::string_view text = cell(column, row);
    if (text.size() == 1 && text[0] >= '0' && text[0] <= '9') {
      values[row] = text[0] - '0';
      continue;
    }
    values[row] = decimal(text, mark, found.has_mark);
    if (std::isnan(values[row])) {
      if (!text.empty() && std::ranges::find(missing, text) == missing.end()) return std::nullopt;
      found.has_missing = true;
    }
  }
  return found;
}

template std::vector<std::int64_t> number_texts(const TextColumn<std::int32_t>&,
                                                std::span<const bool>, std::span<std::int32_t>);
template std::vector<std::int64_t> number_texts(const TextColumn<std::int64_t>&,
                                                std::span<const bool>, std::span<std::int32_t>);
template bool is_trimmed_ascii(const TextColumn<std::int32_t>&);
template bool is_trimmed_ascii(const TextColumn<std::int64_t>&);

}  // namespace ogive
