// Mostly plain loops without branches, which the compiler turns into vector code.

#include "data/kernels/columns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "data/number_types.hpp"

namespace ogive::OGIVE_ISA {
namespace {

// Adding this to a small number rounds it to a whole one, held in the low bits.
constexpr double kRounder = 0x1.8p52;
constexpr std::size_t kRun = 64;
// An answer's slot is its place in the coding's shortcut, or this.
constexpr std::uint8_t kMissingSlot = 0x80;
constexpr std::uint8_t kNoSlot = Coding::kSlots;

/// Calls visit(i, element). A constant stride lets the compiler load whole vectors.
template <class Element, class Visit>
[[gnu::always_inline]] inline void for_each_element(const char* from, std::ptrdiff_t stride,
                                                    std::ptrdiff_t count, const Visit& visit) {
  if (stride == sizeof(Element)) {
    for (std::ptrdiff_t i = 0; i < count; ++i)
      visit(i, element_at<Element>(from + i * sizeof(Element)));
  } else {
    for (std::ptrdiff_t i = 0; i < count; ++i) visit(i, element_at<Element>(from + i * stride));
  }
}

template <class Element>
[[gnu::always_inline]] inline std::uint8_t slot_of(Element element, std::int32_t origin) {
  if constexpr (std::is_floating_point_v<Element>) {
    const double rounder = kRounder - origin, shifted = element + rounder;
    const std::uint64_t slot =
        std::bit_cast<std::uint64_t>(shifted) - std::bit_cast<std::uint64_t>(kRounder);
    const std::uint64_t otherwise = std::isnan(element) ? kMissingSlot : kNoSlot;
    return ((shifted - rounder == element) & (slot < kNoSlot)) ? slot : otherwise;
  } else {
    using Wide = std::conditional_t<sizeof(Element) == 8, std::uint64_t, std::uint32_t>;
    const auto code = static_cast<Wide>(static_cast<std::make_signed_t<Wide>>(element));
    const Wide slot = std::min<Wide>(code - static_cast<Wide>(origin), kNoSlot);
    const bool missing =
        std::is_same_v<Element, SmallCode> && code == static_cast<Wide>(SmallCode::missing);
    return missing ? kMissingSlot : slot;
  }
}

/// Writes the slots of `count` answers.
template <class Element>
void find_slots(const char* from, std::ptrdiff_t stride, std::size_t count, const Coding& coding,
                std::uintptr_t upcoming, std::uint8_t* __restrict slots) {
  const std::int32_t origin = coding.origin();
  const double lowest = std::max(coding.lowest(), -std::numeric_limits<double>::max());
  const double highest = std::min(coding.highest(), std::numeric_limits<double>::max());
  const bool continuous = coding.is_continuous();
  for (std::size_t first = 0; first < count; first += kRun, slots += kRun) {
    for (std::size_t line = 0; line < sizeof(Element); ++line, upcoming += 64) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<const void*>(upcoming), 0, 2);
    }
    const std::size_t run = std::min(kRun, count - first);
    const char* start = from + static_cast<std::ptrdiff_t>(first) * stride;
    if (continuous) {
      for_each_element<Element>(start, stride, run, [&](std::size_t i, Element element) {
        const double value = as_number(element);
        const std::uint64_t otherwise = std::isnan(value) ? kMissingSlot : kNoSlot;
        slots[i] = ((value >= lowest) & (value <= highest)) ? 0 : otherwise;
      });
    } else {
      for_each_element<Element>(start, stride, run, [&](std::size_t i, Element element) {
        slots[i] = slot_of(element, origin);
      });
    }
  }
}

/// Replaces slots by their categories.
void look_up(const Coding& coding, std::size_t count, std::uint8_t* slots) {
  const auto shortcut = coding.shortcut();
  std::size_t i = 0;
#ifdef __AVX2__
  // The shuffle gives 0 where a slot's top bit is set, so the complements give kMissing there.
  const __m256i table = ~_mm256_broadcastsi128_si256(std::bit_cast<__m128i>(shortcut));
  for (; i + sizeof table <= count; i += sizeof table) {
    auto* run = reinterpret_cast<__m256i*>(slots + i);
    _mm256_storeu_si256(run, ~_mm256_shuffle_epi8(table, _mm256_loadu_si256(run)));
  }
#endif
  for (; i < count; ++i)
    slots[i] = shortcut[slots[i] % shortcut.size()] | (slots[i] == kMissingSlot ? kMissing : 0);
}

/// Counts the usable answers, and says whether any other is not merely missing.
bool count_usable(const Category* __restrict categories, std::size_t count,
                  std::int32_t* __restrict answered) {
  std::uint8_t highest = 0;
  for (std::size_t i = 0; i < count; ++i)
    highest = std::max<std::uint8_t>(highest, categories[i] + 1);
  for (std::size_t i = 0; i < count; ++i) answered[i] += categories[i] < kMaxCategories;
  return highest > kMaxCategories;
}

}  // namespace

void read_column(const Column& column, std::size_t first, std::span<const double> missing_codes,
                 std::span<double> values) {
  with_element(column.type, [&]<class Element>(Element) {
    for_each_element<Element>(
        address_of(column, first), column.stride, std::ssize(values),
        [out = values.data()](std::size_t i, Element element) { out[i] = as_number(element); });
  });
  for (const double code : missing_codes) {
    for (double& value : values) value = value == code ? kNaN : value;
  }
}

bool to_small_codes(std::span<const double> values, std::int8_t* __restrict codes) {
  std::uint64_t misfits = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value =
        std::isnan(values[i]) ? static_cast<std::int8_t>(SmallCode::missing) : values[i];
    const double shifted = value + kRounder;
    misfits |= (shifted - kRounder != value) | (std::abs(values[i]) > 127);
    codes[i] = static_cast<std::int8_t>(std::bit_cast<std::uint64_t>(shifted));
  }
  return misfits == 0;
}

bool code_column(const Column& column, std::size_t first, std::size_t count, const Coding& coding,
                 const CodedColumn& out) {
  with_element(column.type, [&]<class Element>(Element) {
    find_slots<Element>(address_of(column, first), column.stride, count, coding, out.upcoming,
                        out.categories);
  });
  look_up(coding, count, out.categories);
  if (!count_usable(out.categories, count, out.answered)) return false;
  for (std::size_t i = 0; i < count; ++i) {
    if (out.categories[i] != Coding::kUnlisted) continue;
    out.categories[i] = coding.find(value_at(column, first + i));
    out.answered[i] += out.categories[i] < kMaxCategories;
  }
  return true;
}

}  // namespace ogive::OGIVE_ISA
