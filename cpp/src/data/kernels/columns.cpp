// Plain loops without branches, which the compiler turns into vector code.

#include "data/kernels/columns.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace ogive::OGIVE_ISA {
namespace {

constexpr std::int8_t kMissingSmallCode = -128;
// Adding this to a small number rounds it to a whole one, held in the low bits.
constexpr double kRounder = 0x1.8p52;

template <class Number>
void convert(const char* from, std::ptrdiff_t stride, std::span<double> values) {
  const auto copy = [&](std::ptrdiff_t step) {
    for (std::ptrdiff_t i = 0; i < std::ssize(values); ++i) {
      Number number;
      std::memcpy(&number, from + i * step, sizeof number);
      values[i] = static_cast<double>(number);
    }
  };
  if (stride == sizeof(Number)) {
    copy(sizeof(Number));
  } else {
    copy(stride);
  }
}

void blank_out(double code, std::span<double> values) {
  for (double& value : values) value = value == code ? kNaN : value;
}

}  // namespace

void read_column(const Column& column, std::size_t first, std::span<const double> missing_codes,
                 std::span<double> values) {
  const char* from =
      static_cast<const char*>(column.data) + static_cast<std::ptrdiff_t>(first) * column.stride;
  constexpr void (*kConverters[])(const char*, std::ptrdiff_t, std::span<double>) = {
      convert<double>,       convert<float>,       convert<std::int64_t>, convert<std::int32_t>,
      convert<std::int16_t>, convert<std::int8_t>, convert<std::uint8_t>, convert<std::int8_t>};
  kConverters[static_cast<int>(column.type)](from, column.stride, values);
  if (column.type == NumberType::small_code) blank_out(kMissingSmallCode, values);
  for (const double code : missing_codes) blank_out(code, values);
}

bool to_small_codes(std::span<const double> values, std::int8_t* __restrict codes) {
  std::uint64_t misfits = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool missing = values[i] != values[i];
    const double value = missing ? kMissingSmallCode : values[i];
    const double shifted = value + kRounder;
    misfits |= (shifted - kRounder != value) | (std::abs(values[i]) > 127);
    codes[i] = static_cast<std::int8_t>(std::bit_cast<std::uint64_t>(shifted));
  }
  return misfits == 0;
}

bool code_values(std::span<const double> values, const Coding& coding,
                 Category* __restrict categories, std::int32_t* __restrict answered) {
  const std::size_t count = values.size();
  if (coding.is_continuous()) {
    const double lowest = std::max(coding.lowest(), -std::numeric_limits<double>::max());
    const double highest = std::min(coding.highest(), std::numeric_limits<double>::max());
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t otherwise = values[i] != values[i] ? kMissing : Coding::kUnpacked;
      categories[i] = (values[i] >= lowest) & (values[i] <= highest) ? 0 : otherwise;
    }
  } else {
    const double rounder = kRounder - coding.packed_origin();
    const std::uint64_t packed = coding.packed();
    for (std::size_t i = 0; i < count; ++i) {
      const double shifted = values[i] + rounder;
      const std::uint64_t slot =
          std::bit_cast<std::uint64_t>(shifted) - std::bit_cast<std::uint64_t>(kRounder);
      const std::uint64_t listed = (packed >> (4 * (slot & 15))) & 15;
      const std::uint64_t otherwise = values[i] != values[i] ? kMissing : Coding::kUnpacked;
      categories[i] = (shifted - rounder == values[i]) & (slot < 16) ? listed : otherwise;
    }
  }
  std::uint8_t unpacked = 0;
  for (std::size_t i = 0; i < count; ++i) {
    unpacked |= categories[i] == Coding::kUnpacked;
    answered[i] += categories[i] < Coding::kUnpacked;
  }
  bool any_unusable = false;
  for (std::size_t i = 0; unpacked != 0 && i < count; ++i) {
    if (categories[i] != Coding::kUnpacked) continue;
    categories[i] = coding.find(values[i]);
    answered[i] += categories[i] < kMaxCategories;
    any_unusable = any_unusable || categories[i] >= kMaxCategories;
  }
  return any_unusable;
}

}  // namespace ogive::OGIVE_ISA
