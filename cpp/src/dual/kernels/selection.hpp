#pragma once

#include <algorithm>

#include "dual/kernels/categorical.hpp"
#include "numeric/simd.hpp"

namespace ogive::dual::OGIVE_ISA {

/// The lines of a tile that each person's answers select.
class Selection {
 public:
  static constexpr std::size_t kNodes = Tiles::kNodes;
  static constexpr std::size_t kVectors = kNodes / simd::kLanes;

  Selection(const Tiles& tiles, const AnswerBlock& block, std::span<const std::uint32_t> rows)
      : tiles_(tiles) {
    const std::size_t stride = block.stride;
    std::vector<std::uint32_t> bases;
    std::vector<std::uint8_t> combinations(block.items.size() * stride);
    for (std::size_t k = 0; k < block.items.size(); ++k) {
      const auto [base, radix] = tiles.place(block.items[k]);
      if (bases.empty() || bases.back() != base) bases.push_back(base);
      std::uint8_t* __restrict combination = &combinations[(bases.size() - 1) * stride];
      const Category* categories = block.categories(k);
      // kMissing + 1 wraps to 0.
      for (std::size_t row = 0; row < stride; ++row)
        combination[row] += (categories[row] + 1) * radix;
    }
    for (const std::uint32_t row : rows)
      width_ = std::max<std::size_t>(width_, block.answered[row]);
    width_ = round_up(std::min(width_, bases.size()), 2);
    offsets_.resize(rows.size() * width_ + 1);
    for (std::size_t person = 0; person < rows.size(); ++person) {
      std::uint32_t* next = &offsets_[person * width_];
      std::uint32_t* const end = next + width_;
      const std::uint8_t* combination = &combinations[rows[person]];
      for (const std::uint32_t base : bases) {
        *next = (base + *combination) * kNodes;
        next += *combination != 0;
        combination += stride;
      }
      std::fill(next, end, Tiles::kZeros * kNodes);
    }
  }

  /// Lines per person. Shorter lists are padded with the line of zeros, which changes no sum.
  std::size_t width() const { return width_; }

  /// A tile that the bank does not keep is built here, with only the lines that these persons use.
  const double* fetch(std::size_t band, std::size_t tile, std::span<const std::uint32_t> persons) {
    if (const double* kept = tiles_.kept(band, tile)) return kept;
    const bool all = persons.size() * width_ > 16 * tiles_.lines();
    used_.assign(tiles_.lines(), all);
    for (const std::uint32_t person : all ? persons.first(0) : persons) {
      for (std::size_t k = 0; k < width_; ++k) used_[offsets_[person * width_ + k] / kNodes] = 1;
    }
    lines_.clear();
    for (std::size_t line = used_.size(); line-- > Tiles::kFirstAnswer;) {
      if (used_[line] == 0) continue;
      lines_.push_back(line);
      used_[tiles_.recipe(line).first] = used_[tiles_.recipe(line).second] = 1;
    }
    std::ranges::reverse(lines_);
    scratch_.resize(tiles_.lines() * kNodes);
    write_tile(tiles_, band, tile, lines_, scratch_.data());
    return scratch_.data();
  }

  /// Each person's log posterior on the tile. Several persons at once keep the adders busy.
  template <std::size_t kPersons = 4 / kVectors>
  [[gnu::noinline]] void add_lines(const double* tile, std::span<const std::uint32_t> persons,
                                   double (*logs)[kNodes]) const {
    using namespace simd;
    for (; persons.size() >= kPersons; persons = persons.subspan(kPersons), logs += kPersons) {
      Vector even[kPersons][kVectors], odd[kPersons][kVectors] = {};
      const std::uint32_t* offsets[kPersons];
      for (std::size_t p = 0; p < kPersons; ++p) {
        offsets[p] = &offsets_[persons[p] * width_];
        for (std::size_t v = 0; v < kVectors; ++v)
          even[p][v] = load(tile + Tiles::kLogWeights * kNodes + v * kLanes);
      }
      for (std::size_t k = 0; k < width_; k += 2) {
        for (std::size_t p = 0; p < kPersons; ++p) {
          std::uint64_t both;  // loads are the bottleneck, so two offsets share one
          std::memcpy(&both, offsets[p] + k, sizeof both);
          for (std::size_t v = 0; v < kVectors; ++v) {
            even[p][v] += load(tile + (both & 0xffffffff) + v * kLanes);
            odd[p][v] += load(tile + (both >> 32) + v * kLanes);
          }
        }
      }
      for (std::size_t p = 0; p < kPersons; ++p) {
        for (std::size_t v = 0; v < kVectors; ++v)
          store(logs[p] + v * kLanes, even[p][v] + odd[p][v]);
      }
    }
    if (!persons.empty()) add_lines<1>(tile, persons, logs);
  }

 private:
  const Tiles& tiles_;
  std::size_t width_ = 0;
  AlignedVector<std::uint32_t> offsets_;
  AlignedVector<double> scratch_;
  std::vector<std::uint8_t> used_;
  std::vector<std::uint32_t> lines_;
};

}  // namespace ogive::dual::OGIVE_ISA
