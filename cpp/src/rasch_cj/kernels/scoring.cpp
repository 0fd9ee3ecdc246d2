#include "rasch_cj/kernels/scoring.hpp"

#include <array>
#include <cmath>

#include "data/coding.hpp"
#include "numeric/simd.hpp"

namespace ogive::rasch_cj::OGIVE_ISA {
namespace {

using simd::kLanes;
using simd::load;
using simd::Vector;

struct SetBits {
  std::array<std::int32_t, 8> places;
  std::int32_t count;
};

constexpr auto kSetBits = [] {
  std::array<SetBits, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::int32_t place = 0; place < 8; ++place) {
      if ((byte >> place & 1) != 0) table[byte].places[table[byte].count++] = place;
    }
  }
  return table;
}();

struct Lanes {
  Vector normaliser{}, mean{}, variance{}, third{}, fourth{};
};

Lanes binary(Vector odds, bool with_normaliser) {
  const Vector wrong = 1 / (1 + odds), right = odds * wrong, variance = right * wrong;
  return {with_normaliser ? simd::log(1 + odds) : Vector{}, right, variance,
          variance * (wrong - right), variance * (1 - 6 * variance)};
}

/// `terms` are proportional to the probabilities of scores 0 to `highest`.
Lanes polytomous(const Vector* terms, int highest, bool with_normaliser) {
  Vector total = terms[0], sum{};
  for (int score = 1; score <= highest; ++score) {
    total += terms[score];
    sum += static_cast<double>(score) * terms[score];
  }
  const Vector scale = 1 / total, mean = sum * scale;
  Vector second{}, third{}, fourth{}, deviation = -mean;
  for (int score = 0; score <= highest; ++score, deviation += 1) {
    const Vector squared = deviation * deviation, weighted = terms[score] * squared;
    second += weighted;
    third += weighted * deviation;
    fourth += weighted * squared;
  }
  second *= scale;
  return {with_normaliser ? simd::log(total) : Vector{}, mean, second, third * scale,
          fourth * scale - 3 * second * second};
}

template <class Evaluate>
Cumulants add_up(std::size_t width, double* each, const Evaluate& evaluate) {
  Lanes sums;
  for (std::size_t first = 0; first < width; first += kLanes) {
    const Lanes own = evaluate(first);
    sums = {sums.normaliser + own.normaliser, sums.mean + own.mean, sums.variance + own.variance,
            sums.third + own.third, sums.fourth + own.fourth};
    if (each == nullptr) continue;
    simd::store(each + first, own.mean);
    simd::store(each + width + first, own.variance);
  }
  return {simd::sum(sums.normaliser), simd::sum(sums.mean), simd::sum(sums.variance),
          simd::sum(sums.third), simd::sum(sums.fourth)};
}

}  // namespace

Cumulants sum_cumulants(const ItemWeights& items, double e, bool with_normaliser, double* each) {
  const auto [rows, width, highest, in_logs] = items;
  Vector terms[kMaxCategories];
  if (in_logs) {
    return add_up(width, each,
                  [&, rows = rows, width = width, highest = highest](std::size_t first) {
                    Vector largest = terms[0] = Vector{};
                    for (int score = 1; score <= highest; ++score) {
                      terms[score] = load(rows + (score - 1) * width + first) + score * e;
                      largest = simd::max(largest, terms[score]);
                    }
                    for (int score = 0; score <= highest; ++score)
                      terms[score] = simd::exp(terms[score] - largest);
                    Lanes own = polytomous(terms, highest, with_normaliser);
                    own.normaliser += largest;
                    return own;
                  });
  }
  const double odds = std::exp(e);
  if (highest == 1) {
    return add_up(width, each, [&, rows = rows](std::size_t first) {
      return binary(load(rows + first) * odds, with_normaliser);
    });
  }
  return add_up(width, each, [&, rows = rows, width = width, highest = highest](std::size_t first) {
    terms[0] = simd::broadcast(1);
    double power = 1;
    for (int score = 1; score <= highest; ++score) {
      terms[score] = load(rows + (score - 1) * width + first) * (power *= odds);
    }
    return polytomous(terms, highest, with_normaliser);
  });
}

void add_scores(const std::uint8_t* categories, std::size_t items, std::size_t stride,
                std::size_t rows, std::int32_t* __restrict raw) {
  const auto score = [](Category category) { return category == kMissing ? 0 : category; };
  const std::size_t whole = rows / 64 * 64;
  for (std::size_t item = 0; item < items && whole > 0; ++item) {
    for (std::size_t row = 0; row < whole; ++row)
      raw[row] += score(categories[item * stride + row]);
  }
  for (std::size_t row = whole; row < rows; ++row) {
    for (std::size_t item = 0; item < items; ++item)
      raw[row] += score(categories[item * stride + row]);
  }
}

AlignedVector<std::uint8_t> mark_missing(const AnswerBlock& block) {
  const std::size_t stride = block.stride;
  AlignedVector<std::uint8_t> marks(divide_up(block.items.size(), 8) * stride, 0);
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    std::uint8_t* __restrict own = &marks[k / 8 * stride];
    const Category* categories = block.categories(k);
    const auto bit = static_cast<std::uint8_t>(1 << k % 8);
    for (std::size_t row = 0; row < stride; ++row)
      own[row] |= categories[row] == kMissing ? bit : 0;
  }
  return marks;
}

// Eight places are written at a time, of which the next eight overwrite the unused: no branch.
void list_items(const AnswerBlock& block, const std::uint8_t* marks, std::size_t row, bool missing,
                std::int32_t* out) {
  const auto items = static_cast<std::int32_t>(block.items.size());
  const std::size_t stride = block.stride;
  std::int32_t* next = out;
  for (std::int32_t first = 0; first < items; first += 8, row += stride) {
    const auto& [places, count] = kSetBits[marks[row] ^ (missing ? 0 : 255)];
    for (std::size_t k = 0; k < 8; ++k) next[k] = first + places[k];
    next += count;
  }
  if (block.items.back() == items - 1) return;
  for (; out < next && *out < items; ++out) *out = block.items[*out];
}

Moments node_moments(const double* nodes, const double* log_weights, std::size_t count,
                     double raw) {
  const auto exponent = [&](std::size_t at) {
    return load(log_weights + at) + raw * load(nodes + at);
  };
  Vector peaks = exponent(0);
  for (std::size_t at = kLanes; at < count; at += kLanes) peaks = simd::max(peaks, exponent(at));
  const double peak = simd::largest(peaks);
  Vector total{}, first{}, second{};
  for (std::size_t at = 0; at < count; at += kLanes) {
    const Vector weight = simd::quick_exp(exponent(at) - peak), node = load(nodes + at);
    total += weight;
    first += weight * node;
    second += weight * node * node;
  }
  const double mass = simd::sum(total), mean = simd::sum(first) / mass;
  return {mean, simd::sum(second) / mass - mean * mean, peak, mass};
}

}  // namespace ogive::rasch_cj::OGIVE_ISA
