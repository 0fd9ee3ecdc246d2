// A person's scores are smooth in u, so their posterior covariance is Σ c cᵀ over their projections
// c on the first few orthonormal polynomials of the posterior. On a long test three of those do the
// work of some twenty nodes.

#include <utility>

#include "sdt/kernels/posterior.hpp"

namespace ogive::sdt::OGIVE_ISA {
namespace {

constexpr std::size_t kDegreesAtOnce = 3;
constexpr std::size_t kHighestDegree = 15;
constexpr std::size_t kBufferedRows = 48;

/// Adds rowsᵀ rows to the lower triangle of `sum`, a block of registers at a time.
void add_gram(const double* rows, std::size_t count, std::size_t width, double* sum) {
  for (std::size_t top = 0; top < width; top += kLanes) {
    in_runs<3>(0, top / kLanes + 1, [&](std::size_t first, auto size) {
      Vector block[kLanes][size] = {};
      for (const double* row = rows; row < rows + count * width; row += width) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kLanes; ++i) {
#pragma GCC unroll 3
          for (std::size_t v = 0; v < size.value; ++v) {
            block[i][v] += row[top + i] * load(row + (first + v) * kLanes);
          }
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kLanes; ++i) {
#pragma GCC unroll 3
        for (std::size_t v = 0; v < size.value; ++v) {
          double* to = sum + (top + i) * width + (first + v) * kLanes;
          store(to, load(to) + block[i][v]);
        }
      }
    });
  }
}

class BatchCovariance {
 public:
  BatchCovariance(const Cohort& cohort, const Grid& grid, const Batch& batch)
      : cohort_(cohort),
        grid_(grid),
        batch_(batch),
        items_(batch.items.size()),
        width_(round_up(items_ + 2, kTile)),
        posterior_(cohort, grid),
        place_of_answer_(cohort.no_answer() + 1),
        counts_(2 * width_ + 1),
        scores_(grid.nodes * 2 * width_),
        has_scores_(grid.nodes / kTile),
        total_score_(grid.nodes),
        polynomials_(2 * grid.nodes),
        projectors_(kDegreesAtOnce * grid.nodes),
        rows_(kBufferedRows * width_),
        sum_(width_ * width_, 0.0) {
    for (std::size_t j = 0; j < items_; ++j) {
      place_of_answer_[2 * batch.items[j]] = j;
      place_of_answer_[2 * batch.items[j] + 1] = width_ + j;
    }
    place_of_answer_.back() = 2 * width_;
  }

  Matrix run() {
    for (std::size_t person = batch_.first; person < batch_.last; ++person) add(person);
    add_gram(rows_.data(), buffered_, width_, sum_.data());
    Matrix result(width_, width_);
    std::ranges::copy(sum_, result.values.begin());
    // Multiplying by u raises the degree, so these are summed over the nodes themselves.
    result(items_, items_) = totals_[0];
    result(items_ + 1, items_) = totals_[1];
    result(items_ + 1, items_ + 1) = totals_[2];
    return result;
  }

 private:
  template <class Visit>
  [[gnu::always_inline]] void for_each_vector(const Visit& visit) const {
    const Window window = posterior_.density().window;
    for (std::size_t k = window.first * kTile; k < window.last * kTile; k += kLanes) {
      visit(k, load(&grid_.u[k]), load(posterior_.values() + k) * scale_);
    }
  }

  void add(std::size_t person) {
    posterior_.find(person);
    posterior_.finish();
    const Window window = posterior_.density().window;
    scale_ = 1 / posterior_.density().mass;
    std::ranges::fill(counts_, 0.0);
    double* counts = counts_.data();
    posterior_.for_each_entry([&](std::size_t row, double weight) {
      for (const std::uint32_t answer : cohort_.patterns[row])
        counts[place_of_answer_[answer]] = weight;
    });
    posterior_.add_rows(grid_.pattern_score.data(), nullptr, window, total_score_.data());
    for (std::size_t tile = window.first; tile < window.last; ++tile) gather_scores(tile);

    Vector mean{}, t{}, ut{}, tt{}, utt{}, uutt{};
    double* current = polynomials_.data();
    double* previous = current + grid_.nodes;
    for_each_vector([&](std::size_t k, Vector u, Vector weight) {
      const Vector total = load(&total_score_[k]), weighted = weight * total;
      mean += weight * u;
      t += weighted;
      ut += weighted * u;
      tt += weighted * total;
      utt += weighted * total * u;
      uutt += weighted * total * u * u;
      store(current + k, simd::broadcast(1));
      store(previous + k, Vector{});
    });
    const double mean_t = simd::sum(t), mean_ut = simd::sum(ut);
    totals_[0] += simd::sum(tt) - mean_t * mean_t;
    totals_[1] += simd::sum(utt) - mean_t * mean_ut;
    totals_[2] += simd::sum(uutt) - mean_ut * mean_ut;

    // Stieltjes' recurrence for monic polynomials: p' = (u − α) p − β p₋.
    double alpha = simd::sum(mean), beta = 0, norm = 1, variance = 0, left_out = 0;
    for (std::size_t degree = 0; degree < kHighestDegree; degree += kDegreesAtOnce) {
      if (buffered_ == kBufferedRows) {
        add_gram(rows_.data(), std::exchange(buffered_, 0), width_, sum_.data());
      }
      double scales[kDegreesAtOnce], on_t[kDegreesAtOnce], on_ut[kDegreesAtOnce];
      for (std::size_t p = 0; p < kDegreesAtOnce; ++p) {
        Vector squares{}, moment{}, with_t{}, with_ut{};
        for_each_vector([&](std::size_t k, Vector u, Vector weight) {
          const Vector next = (u - alpha) * load(current + k) - beta * load(previous + k);
          const Vector projector = weight * next, total = load(&total_score_[k]);
          store(previous + k, next);
          store(&projectors_[p * grid_.nodes + k], projector);
          squares += projector * next;
          moment += projector * next * u;
          with_t += projector * total;
          with_ut += projector * total * u;
        });
        std::swap(current, previous);
        const double next_norm = simd::sum(squares) + 1e-300;
        alpha = simd::sum(moment) / next_norm;
        beta = next_norm / std::exchange(norm, next_norm);
        scales[p] = 1 / std::sqrt(norm);
        on_t[p] = simd::sum(with_t) * scales[p];
        on_ut[p] = simd::sum(with_ut) * scales[p];
        if (degree + p == 0) variance = norm * square(grid_.sd);
      }
      project(scales);
      for (std::size_t p = 0; p < kDegreesAtOnce; ++p, ++buffered_) {
        rows_[buffered_ * width_ + items_] = on_t[p];
        rows_[buffered_ * width_ + items_ + 1] = on_ut[p];
      }
      // With a posterior variance v in θ, the term of degree p is about 0.001 (0.6 v)^p per pair of
      // trials, a person has about 1/v trials' worth, and the least information is about 1/sd².
      left_out = (degree == 0 ? 1e-3 * square(grid_.sd) : left_out) * (0.6 * variance) *
                 square(0.6 * variance);
      if (left_out <= 1e-6 * variance) break;
    }
  }

  /// The scores at a tile of nodes, with the batch's items in the lanes: wrong answers, then right.
  void gather_scores(std::size_t tile) {
    if (std::exchange(has_scores_[tile], 1) != 0) return;
    double* to = &scores_[tile * kTile * 2 * width_];
    std::fill_n(to, kTile * 2 * width_, 0.0);
    for (std::size_t j = 0; j < items_; ++j) {
      const double* wrong = &grid_.answer_score[2 * batch_.items[j] * grid_.nodes + tile * kTile];
      for (std::size_t k = 0; k < kTile; ++k) {
        to[2 * k * width_ + j] = wrong[k];
        to[(2 * k + 1) * width_ + j] = wrong[grid_.nodes + k];
      }
    }
  }

  /// Writes the next kDegreesAtOnce rows.
  void project(const double* scales) {
    constexpr double kNegligible = 1e-11;
    std::size_t first = posterior_.density().window.first * kTile;
    std::size_t last = posterior_.density().window.last * kTile;
    while (posterior_.values()[first] < kNegligible) ++first;
    while (posterior_.values()[last - 1] < kNegligible) --last;
    const std::size_t width = width_, nodes = grid_.nodes;
    const double* projectors = projectors_.data();
    in_runs<kLanes == 8 ? 4 : 2>(0, width / kLanes, [&](std::size_t start, auto size) {
      Vector sums[kDegreesAtOnce][size] = {};
      const double* counts = counts_.data() + start * kLanes;
      for (std::size_t k = first; k < last; ++k) {
        const double* scores = scores_.data() + 2 * k * width + start * kLanes;
#pragma GCC unroll 4
        for (std::size_t v = 0; v < size.value; ++v) {
          const std::size_t wrong = v * kLanes, right = width + wrong;
          const Vector score = load(counts + wrong) * load(scores + wrong) +
                               load(counts + right) * load(scores + right);
#pragma GCC unroll 3
          for (std::size_t p = 0; p < kDegreesAtOnce; ++p) {
            sums[p][v] += projectors[p * nodes + k] * score;
          }
        }
      }
#pragma GCC unroll 3
      for (std::size_t p = 0; p < kDegreesAtOnce; ++p) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < size.value; ++v) {
          store(&rows_[(buffered_ + p) * width + (start + v) * kLanes], sums[p][v] * scales[p]);
        }
      }
    });
  }

  const Cohort& cohort_;
  const Grid& grid_;
  const Batch& batch_;
  std::size_t items_;
  std::size_t width_;
  Posterior posterior_;
  double scale_ = 0;  ///< makes the posterior's values probabilities
  AlignedVector<std::uint32_t> place_of_answer_;
  AlignedVector<double> counts_;  ///< the person's wrong answers by item, then the right ones
  AlignedVector<double> scores_;
  std::vector<std::uint8_t> has_scores_;
  AlignedVector<double> total_score_;
  AlignedVector<double> polynomials_;
  AlignedVector<double> projectors_;
  AlignedVector<double> rows_;
  std::size_t buffered_ = 0;
  AlignedVector<double> sum_;
  double totals_[3] = {};
};

}  // namespace

Matrix sum_covariances(const Cohort& cohort, const Grid& grid, const Batch& batch) {
  return BatchCovariance(cohort, grid, batch).run();
}

}  // namespace ogive::sdt::OGIVE_ISA
