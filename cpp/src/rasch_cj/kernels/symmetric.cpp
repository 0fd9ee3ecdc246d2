#include "rasch_cj/kernels/symmetric.hpp"

#include "numeric/simd.hpp"
#include "rasch_cj/partial_credit.hpp"

namespace ogive::rasch_cj::OGIVE_ISA {
namespace {

using simd::kLanes;
using simd::Vector;

struct Complex {
  Vector re{}, im{};

  Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  Complex operator*(double x) const { return {re * x, im * x}; }
  Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
  Complex conjugate() const { return {re, -im}; }
  Vector norm() const { return re * re + im * im; }
  Complex inverse() const {
    const Vector scale = 1 / norm();
    return {re * scale, -im * scale};
  }
};

/// Rows of complex numbers, a node per lane.
template <class Number>
struct Rows {
  Number* data;
  std::size_t nodes;

  Complex get(std::size_t row, std::size_t node) const {
    const double* at = data + 2 * nodes * row + node;
    return {simd::load(at), simd::load(at + nodes)};
  }
  void set(std::size_t row, std::size_t node, Complex z) const {
    double* at = data + 2 * nodes * row + node;
    simd::store(at, z.re);
    simd::store(at + nodes, z.im);
  }
  void add(std::size_t row, std::size_t node, Complex z) const {
    set(row, node, get(row, node) + z);
  }
};

/// Σ Re(a_row · b_row) over the nodes.
template <class A, class B>
double real_product(Rows<A> a, std::size_t a_row, Rows<B> b, std::size_t b_row, std::size_t nodes) {
  Vector re{}, im{};
  for (std::size_t node = 0; node < nodes; node += kLanes) {
    const Complex x = a.get(a_row, node), y = b.get(b_row, node);
    re += x.re * y.re;
    im += x.im * y.im;
  }
  return simd::sum(re - im);
}

class SliceWork {
 public:
  SliceWork(const Slice& slice, std::span<const std::int32_t> first, const double* eta)
      : slice_(slice),
        first_(first),
        items_(first.size() - 1),
        nodes_(slice.nodes),
        probabilities_(first.back() + items_),
        normalisers_(items_),
        storage_(2 * nodes_ * (2 * items_ + 3)),
        phases_{slice.phases, nodes_},
        functions_{storage_.data(), nodes_},
        totals_{functions_.data + 2 * nodes_ * items_, nodes_},
        scratch_{totals_.data + 2 * nodes_ * items_, nodes_} {
    std::fill_n(totals_.data, 2 * nodes_ * items_, 0.0);
    for (std::size_t item = 0; item < items_; ++item) {
      normalisers_[item] = score_probabilities({eta + first[item], eta + first[item + 1]},
                                               slice.tilt, &probabilities_[first[item] + item]);
      for (std::size_t node = 0; node < nodes_; node += kLanes) {
        Complex function;
        for (int score = 0; score <= maximum(item); ++score) {
          function = function + term(item, score, node);
        }
        // A zero could not be divided out again.
        function.re = function.norm() < 1e-28 ? simd::broadcast(2e-14) : function.re;
        functions_.set(item, node, function);
      }
    }
  }

  /// Returns the persons' Σ (log P(R = r) − rθ), and adds their weights to their items' totals.
  double add(const Pattern& pattern, Numbers* largest) {
    multiply(pattern.items);
    double value = 0;
    std::fill_n(scratch_.data + 2 * nodes_ * kWeight, 2 * nodes_, 0.0);
    for (const auto [score, count] : pattern.scores) {
      const double sum = invert(score);
      value += count * (std::log(sum / nodes_) - score * slice_.tilt);
      for (std::size_t node = 0; node < nodes_; node += kLanes) {
        const Complex weight = scratch_.get(kTerms, node) * (count / sum);
        scratch_.add(kWeight, node, weight);
        if (largest == nullptr) continue;
        double* at = largest->data() + node;
        simd::store(at, simd::max(simd::load(at), weight.norm()));
      }
    }
    const Rows totals = totals_;
    for (std::size_t node = 0; node < nodes_; node += kLanes) {
      const Complex weight = scratch_.get(kWeight, node);
      if (pattern.items.size() > 64 && simd::largest(weight.norm()) == 0) continue;
      for (const std::int32_t item : pattern.items) totals.add(item, node, weight);
    }
    return value;
  }

  /// Returns the persons' Σ K(θ).
  double finish(double* expected) {
    double value = 0;
    for (std::size_t item = 0; item < items_; ++item) {
      Vector persons{};
      for (std::size_t node = 0; node < nodes_; node += kLanes) {
        persons += totals_.get(item, node).re;
        scratch_.set(kTerms, node, totals_.get(item, node) * functions_.get(item, node).inverse());
      }
      value += std::rint(simd::sum(persons)) * normalisers_[item];
      double above = 0;
      for (int score = maximum(item); score > 0; --score) {
        above += probability(item, score) *
                 real_product(scratch_, kTerms, phases_, phase(score), nodes_);
        expected[first_[item] + score - 1] += above;
      }
    }
    return value;
  }

  /// `largest` has each node's largest squared weight.
  void describe(const Numbers& largest, SliceMoments& moments) {
    const std::size_t kept = moments.nodes = nodes_that_matter(largest);
    moments.ratios.resize(2 * kept * first_.back());
    const Rows<double> ratios{moments.ratios.data(), kept};
    for (std::size_t item = 0; item < items_; ++item) {
      for (std::size_t node = 0; node < kept; node += kLanes) {
        const Complex inverse = functions_.get(item, node).inverse();
        Complex above;
        for (int score = maximum(item); score > 0; --score) {
          above = above + term(item, score, node);
          ratios.set(first_[item] + score - 1, node, above * inverse);
        }
      }
    }
    moments.starts.assign(1, 0);
    for (const Pattern& pattern : slice_.patterns) {
      std::size_t width = moments.is_dense ? first_.back() : 0;
      for (std::size_t k = 0; !moments.is_dense && k < pattern.items.size(); ++k) {
        width += maximum(pattern.items[k]);
      }
      moments.starts.push_back(moments.starts.back() + width * pattern.scores.size());
    }
    moments.means.assign(moments.starts.back(), 0.0);
    moments.weights.assign(2 * kept * slice_.patterns.size(), 0.0);
    for (std::size_t row = 0; row < slice_.patterns.size(); ++row) describe(row, moments);
  }

 private:
  enum ScratchRow { kProduct, kTerms, kWeight };

  int maximum(std::size_t item) const { return first_[item + 1] - first_[item]; }
  double probability(std::size_t item, int score) const {
    return probabilities_[first_[item] + item + score];
  }
  std::size_t phase(std::size_t score) const {
    return score < 4 * nodes_ ? score : score % (4 * nodes_);
  }
  Complex term(std::size_t item, int score, std::size_t node) const {
    return phases_.get(phase(score), node) * probability(item, score);
  }

  void multiply(std::span<const std::int32_t> items) {
    const Rows functions = functions_;
    for (std::size_t node = 0; node < nodes_; node += kLanes) {
      const auto factor = [&](std::size_t k) { return functions.get(items[k], node); };
      Complex product{simd::broadcast(1)};
      std::size_t k = 0;
      for (; k < items.size() % 4; ++k) product = product * factor(k);
      for (std::size_t round = 1; k < items.size(); k += 4, ++round) {
        product = product * ((factor(k) * factor(k + 1)) * (factor(k + 2) * factor(k + 3)));
        if (round % 16 != 0) continue;
        // Nodes far from 0 die out on long tests; dropping them also avoids subnormal numbers.
        const auto alive = product.norm() > 1e-100;
        product = {alive ? product.re : Vector{}, alive ? product.im : Vector{}};
        if (simd::largest(product.norm()) == 0) break;
      }
      scratch_.set(kProduct, node, product);
    }
  }

  /// Leaves the terms of the Fourier sum in kTerms, and returns that sum.
  double invert(std::size_t score) {
    const std::size_t row = phase(score);
    Vector sum{};
    for (std::size_t node = 0; node < nodes_; node += kLanes) {
      const Complex terms = scratch_.get(kProduct, node) * phases_.get(row, node).conjugate();
      scratch_.set(kTerms, node, terms);
      sum += terms.re;
    }
    return simd::sum(sum);
  }

  /// A node matters unless its weights stay negligible with any two items divided out.
  std::size_t nodes_that_matter(const Numbers& largest) const {
    for (std::size_t end = nodes_; end > kLanes; end -= kLanes) {
      Vector least = simd::broadcast(1);
      for (std::size_t item = 0; item < items_; ++item) {
        least = simd::min(least, functions_.get(item, end - kLanes).norm());
      }
      if (simd::largest(simd::load(&largest[end - kLanes]) / (least * least)) > 1e-26) return end;
    }
    return kLanes;
  }

  void describe(std::size_t row, SliceMoments& moments) {
    const Pattern& pattern = slice_.patterns[row];
    const std::size_t kept = moments.nodes;
    const Rows<double> ratios{moments.ratios.data(), kept}, weights{moments.weights.data(), kept};
    multiply(pattern.items);
    double* means = moments.means.data() + moments.starts[row];
    for (const auto [score, count] : pattern.scores) {
      const double sum = invert(score), scale = std::sqrt(count) / sum;
      for (std::size_t node = 0; node < kept; node += kLanes) {
        weights.add(row, node, scratch_.get(kTerms, node) * (count / sum));
      }
      const Rows scratch = scratch_;
      std::size_t column = 0;
      for (const std::int32_t item : pattern.items) {
        if (moments.is_dense) column = first_[item];
        for (std::int32_t k = first_[item], end = first_[item + 1]; k < end; ++k) {
          means[column++] = scale * real_product(scratch, kTerms, ratios, k, kept);
        }
      }
      means += moments.is_dense ? first_.back() : column;
    }
  }

  const Slice& slice_;
  std::span<const std::int32_t> first_;
  std::size_t items_, nodes_;
  Numbers probabilities_, normalisers_;
  AlignedVector<double> storage_;
  Rows<const double> phases_;
  Rows<double> functions_, totals_, scratch_;
};

/// Subtracts the products of a pattern's means, in the rows of its item at `place`.
void subtract_means(const Pattern& pattern, std::size_t place, const double* means,
                    std::size_t width, std::span<const std::int32_t> first, Indices& columns,
                    Matrix& information) {
  std::size_t count = 0;
  for (const std::int32_t item : pattern.items.first(place + 1)) {
    for (std::int32_t k = first[item]; k < first[item + 1]; ++k) columns[count++] = k;
  }
  const std::int32_t item = pattern.items[place];
  for (std::size_t score = 0; score < pattern.scores.size(); ++score, means += width) {
    for (std::size_t own = count - (first[item + 1] - first[item]); own < count; ++own) {
      double* row = information.row(columns[own]);
      const double mean = means[own];
      for (std::size_t other = 0; other <= own; ++other) row[columns[other]] -= mean * means[other];
    }
  }
}

}  // namespace

double expect_slice(const Slice& slice, std::span<const std::int32_t> first, const double* eta,
                    double* expected, SliceMoments* moments) {
  SliceWork work(slice, first, eta);
  Numbers largest(moments != nullptr ? slice.nodes : 0);
  double value = 0;
  for (const Pattern& pattern : slice.patterns) {
    value += work.add(pattern, moments != nullptr ? &largest : nullptr);
  }
  if (moments != nullptr) work.describe(largest, *moments);
  return value + work.finish(expected);
}

void add_joint_moments(const Slice& slice, const SliceMoments& moments,
                       std::span<const std::int32_t> first, std::int32_t top, std::int32_t bottom,
                       Matrix& information) {
  const std::size_t nodes = moments.nodes;
  const Rows<const double> ratios{moments.ratios.data(), nodes};
  const Rows<const double> weights{moments.weights.data(), nodes};
  AlignedVector<double> storage(2 * nodes * (bottom + 1), 0.0);
  const Rows<double> together{storage.data(), nodes};
  const std::size_t scratch = bottom;
  Indices places(slice.patterns.size()), columns(first[bottom]);
  for (std::size_t row = 0; row < places.size(); ++row) {
    const auto items = slice.patterns[row].items;
    places[row] = std::ranges::lower_bound(items, top) - items.begin();
  }
  for (std::int32_t item = top; item < bottom; ++item) {
    std::int32_t lowest = item;
    for (std::size_t row = 0; row < places.size(); ++row) {
      const Pattern& pattern = slice.patterns[row];
      if (places[row] == std::ssize(pattern.items) || pattern.items[places[row]] != item) continue;
      const auto earlier = pattern.items.first(places[row]++);
      lowest = std::min(lowest, pattern.items[0]);
      for (std::size_t node = 0; node < nodes; node += kLanes) {
        const Complex weight = weights.get(row, node);
        for (const std::int32_t other : earlier) together.add(other, node, weight);
      }
      if (moments.is_dense) continue;
      subtract_means(pattern, earlier.size(), &moments.means[moments.starts[row]],
                     (moments.starts[row + 1] - moments.starts[row]) / pattern.scores.size(), first,
                     columns, information);
    }
    for (std::int32_t other = lowest; other < item; ++other) {
      for (std::int32_t k = first[item]; k < first[item + 1]; ++k) {
        for (std::size_t node = 0; node < nodes; node += kLanes) {
          together.set(scratch, node, together.get(other, node) * ratios.get(k, node));
        }
        for (std::int32_t l = first[other]; l < first[other + 1]; ++l) {
          information(k, l) += real_product(together, scratch, ratios, l, nodes);
        }
      }
      for (std::size_t node = 0; node < nodes; node += kLanes) together.set(other, node, {});
    }
  }
}

}  // namespace ogive::rasch_cj::OGIVE_ISA
