#include <cstring>
#include <numeric>

#include "numeric/simd.hpp"
#include "sdt/outcomes.hpp"

namespace ogive::sdt::OGIVE_ISA {

Outcomes pack(const AnswerBlock& block) {
  constexpr std::size_t kPersons = sizeof(simd::Bits);
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  static_assert(AnswerBlock::kPadding % kPersons == 0 && kMissing == 255);

  // The low byte of a quartet's bundle for each of kPersons persons.
  struct Slice {
    std::uint8_t low[kPersons];
    std::uint32_t high;
  };
  constexpr std::size_t kOnStack = 64;
  Slice on_stack[kOnStack];
  AlignedVector<Slice> on_heap(block.items.size() > kOnStack ? block.items.size() : 0);
  Slice* const slices = on_heap.empty() ? on_stack : on_heap.data();

  const std::size_t items = block.items.size();
  std::size_t quartets = 0;
  for (std::size_t k = 0; k < items; ++k) {
    quartets += k == 0 || block.items[k] / kQuartet != block.items[k - 1] / kQuartet;
  }
  std::size_t most = 1;
  for (const std::size_t answered : block.answered) most += std::min(answered, quartets);
  Outcomes outcomes;
  outcomes.starts.resize(block.rows + 1);
  outcomes.bundles.resize(most);
  Bundle* const bundles = outcomes.bundles.data();

  std::size_t count = 0;
  for (std::size_t first = 0; first < block.rows; first += kPersons) {
    for (std::size_t k = 0, slice = 0; k < items; ++slice) {
      const std::uint32_t quartet = block.items[k] / kQuartet;
      simd::Bits low{};
      for (; k < items && block.items[k] / kQuartet == quartet; ++k) {
        simd::Bits categories;
        std::memcpy(&categories, block.categories(k) + first, sizeof categories);
        const simd::Bits answered = ~categories >> 1 & kEachByte;
        low |= (answered << 4 | (answered & categories)) << block.items[k] % kQuartet;
      }
      std::memcpy(slices[slice].low, &low, sizeof low);
      slices[slice].high = quartet << 8;
    }
    for (std::size_t i = 0; i < std::min(kPersons, block.rows - first); ++i) {
      outcomes.starts[first + i] = count;
      // An empty bundle is written too, and overwritten by the next: no branch to mispredict.
      for (std::size_t slice = 0; slice < quartets; ++slice) {
        const std::uint32_t low = slices[slice].low[i];
        bundles[count] = {slices[slice].high | low};
        count += low != 0;
      }
    }
  }
  outcomes.starts.back() = count;
  outcomes.bundles.resize(count);
  return outcomes;
}

std::vector<std::int32_t> count_answers(const Outcomes& outcomes) {
  std::vector<std::int32_t> counts(outcomes.persons());
  for (std::size_t person = 0; person < counts.size(); ++person) {
    std::int32_t count = 0;
    for (const Bundle bundle : outcomes.of(person)) count += std::popcount(bundle.answered());
    counts[person] = count;
  }
  return counts;
}

}  // namespace ogive::sdt::OGIVE_ISA
