// A person's scores are smooth in u, so their posterior covariance is Σ c cᵀ over their projections
// c on the first few orthonormal polynomials of the posterior. On a long test three of those do the
// work of some twenty nodes. The polynomials are found with persons in the lanes, and the
// projections with items in the lanes.

#include <utility>

#include "sdt/kernels/posterior.hpp"

namespace ogive::sdt::OGIVE_ISA {
namespace {

constexpr std::size_t kDegreesAtOnce = 4;
constexpr std::size_t kHighestDegree = 16;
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
        posteriors_(kLanes, Posterior(cohort, grid)),
        place_of_answer_(cohort.no_answer() + 1),
        counts_(kLanes * counts_width()),
        scores_(grid.nodes * 2 * width_),
        has_scores_(grid.nodes / kTile),
        total_scores_(kLanes * grid.nodes),
        nodes_(grid.nodes),
        rows_(kBufferedRows * width_),
        sum_(width_ * width_, 0.0) {
    for (std::size_t j = 0; j < items_; ++j) {
      place_of_answer_[2 * batch.items[j]] = j;
      place_of_answer_[2 * batch.items[j] + 1] = width_ + j;
    }
    place_of_answer_.back() = 2 * width_;
  }

  Matrix run() {
    for (std::size_t first = batch_.first; first < batch_.last; first += kLanes) {
      const std::size_t persons = std::min(kLanes, batch_.last - first);
      read_persons(first, persons);
      add_projections(persons);
    }
    add_gram(rows_.data(), buffered_, width_, sum_.data());
    Matrix result(width_, width_);
    std::ranges::copy(sum_, result.values.begin());
    // Multiplying by u raises the degree, so these are summed over the nodes themselves.
    result(items_, items_) = simd::sum(totals_[0]);
    result(items_ + 1, items_) = simd::sum(totals_[1]);
    result(items_ + 1, items_ + 1) = simd::sum(totals_[2]);
    return result;
  }

 private:
  /// The same place in each person's own window. Beyond a window the weight is 0.
  struct Node {
    Vector u, weight, total_score;
    Vector polynomial, earlier_polynomial;
    Vector projectors[kDegreesAtOnce];
  };

  /// A person's wrong answers by item, the right ones, and a place for "no answer".
  std::size_t counts_width() const { return 2 * width_ + kTile; }

  void read_persons(std::size_t first, std::size_t persons) {
    for (std::size_t lane = 0; lane < persons; ++lane) posteriors_[lane].find(first + lane);
    for (std::size_t lane = 0; lane < persons; ++lane) posteriors_[lane].finish();
    std::ranges::fill(counts_, 0.0);
    std::size_t starts[kLanes] = {}, sizes[kLanes] = {};
    Vector first_u{}, scale{};
    for (std::size_t lane = 0; lane < persons; ++lane) {
      const Posterior& posterior = posteriors_[lane];
      const Window window = posterior.density().window;
      double* counts = &counts_[lane * counts_width()];
      posterior.for_each_entry([&](std::size_t row, double weight) {
        for (const std::uint32_t answer : cohort_.patterns[row])
          counts[place_of_answer_[answer]] = weight;
      });
      posterior.add_rows(grid_.pattern_score.data(), nullptr, window,
                         &total_scores_[lane * grid_.nodes]);
      for (std::size_t tile = window.first; tile < window.last; ++tile) gather_scores(tile);
      starts[lane] = window.first * kTile;
      sizes[lane] = window.last * kTile - starts[lane];
      first_u[lane] = grid_.u[starts[lane]];
      scale[lane] = 1 / posterior.density().mass;
    }
    window_ = std::span(nodes_).first(std::ranges::max(sizes));
    for (std::size_t k = 0; k < window_.size(); k += kLanes) {
      Vector values[kLanes], scores[kLanes];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::size_t node = starts[lane] + k;
        const bool is_inside = k < sizes[lane];
        values[lane] = is_inside ? load(posteriors_[lane].values() + node) : Vector{};
        scores[lane] = is_inside ? load(&total_scores_[lane * grid_.nodes + node]) : Vector{};
      }
      simd::transpose(values);
      simd::transpose(scores);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kLanes; ++i) {
        Node& node = window_[k + i];
        node.u = first_u + (grid_.u[k + i] - grid_.u[0]);
        node.weight = values[i] * scale;
        node.total_score = scores[i];
      }
    }
  }

  /// Adds the covariances of Σs and uΣs, starts the polynomials, and returns the mean of u.
  Vector add_totals() {
    Vector mean{}, t{}, ut{}, tt{}, utt{}, uutt{};
    for (Node& node : window_) {
      const Vector weighted = node.weight * node.total_score;
      mean += node.weight * node.u;
      t += weighted;
      ut += weighted * node.u;
      tt += weighted * node.total_score;
      utt += weighted * node.total_score * node.u;
      uutt += weighted * node.total_score * node.u * node.u;
      node.polynomial = simd::broadcast(1);
      node.earlier_polynomial = Vector{};
    }
    totals_[0] += tt - t * t;
    totals_[1] += utt - t * ut;
    totals_[2] += uutt - ut * ut;
    return mean;
  }

  void add_projections(std::size_t persons) {
    // Stieltjes' recurrence for monic polynomials: p' = (u − α) p − β p₋.
    Vector alpha = add_totals(), beta{}, norm = simd::broadcast(1), variance{}, left_out{};
    unsigned unfinished = (1U << persons) - 1;
    for (std::size_t degree = 0; degree < kHighestDegree && unfinished != 0;
         degree += kDegreesAtOnce) {
      Vector scales[kDegreesAtOnce], on_t[kDegreesAtOnce], on_ut[kDegreesAtOnce];
      for (std::size_t p = 0; p < kDegreesAtOnce; ++p) {
        Vector squares = simd::broadcast(1e-300), moment{}, with_t{}, with_ut{};
        for (Node& node : window_) {
          const Vector next = (node.u - alpha) * node.polynomial - beta * node.earlier_polynomial;
          const Vector projector = node.projectors[p] = node.weight * next;
          node.earlier_polynomial = std::exchange(node.polynomial, next);
          squares += projector * next;
          moment += projector * node.u * next;
          with_t += projector * node.total_score;
          with_ut += projector * node.u * node.total_score;
        }
        alpha = moment / squares;
        beta = squares / std::exchange(norm, squares);
        scales[p] = 1 / simd::sqrt(norm);
        on_t[p] = with_t * scales[p];
        on_ut[p] = with_ut * scales[p];
        if (degree + p == 0) variance = norm * square(grid_.sd);
      }
      // With a posterior variance v in θ, the term of degree p is about 0.001 (0.6 v)^p per pair of
      // trials, a person has about 1/v trials' worth, and the least information is about 1/sd².
      if (degree == 0) left_out = simd::broadcast(1e-3 * square(grid_.sd));
      for (std::size_t lane = 0; lane < persons; ++lane) {
        if ((unfinished >> lane & 1) == 0) continue;
        if (buffered_ + kDegreesAtOnce > kBufferedRows) {
          add_gram(rows_.data(), std::exchange(buffered_, 0), width_, sum_.data());
        }
        cohort_.weights.empty() ? project<false>(lane, scales) : project<true>(lane, scales);
        for (std::size_t p = 0; p < kDegreesAtOnce && (unfinished >> lane & 1) != 0; ++p) {
          rows_[buffered_ * width_ + items_] = on_t[p][lane];
          rows_[buffered_++ * width_ + items_ + 1] = on_ut[p][lane];
          left_out[lane] *= 0.6 * variance[lane];
          if (degree + p >= 2 && left_out[lane] <= 1e-6 * variance[lane]) unfinished ^= 1U << lane;
        }
      }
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

  /// Writes a person's next kDegreesAtOnce rows. A single trial only selects one of two scores.
  template <bool kRepeated>
  void project(std::size_t lane, const Vector* scales) {
    constexpr double kNegligible = 1e-11;
    const Posterior& posterior = posteriors_[lane];
    const std::size_t origin = posterior.density().window.first * kTile;
    std::size_t first = origin, last = posterior.density().window.last * kTile;
    while (posterior.values()[first] < kNegligible) ++first;
    while (posterior.values()[last - 1] < kNegligible) --last;
    const std::size_t width = width_;
    const Node* nodes = window_.data();
    in_runs<kLanes == 8 ? 7 : 3>(0, width / kLanes, [&](std::size_t start, auto size) {
      Vector sums[kDegreesAtOnce][size] = {};
      const double* counts = &counts_[lane * counts_width() + start * kLanes];
      for (std::size_t k = first; k < last; ++k) {
        const double* scores = scores_.data() + 2 * k * width + start * kLanes;
#pragma GCC unroll 7
        for (std::size_t v = 0; v < size.value; ++v) {
          const std::size_t wrong = v * kLanes, right = width + wrong;
          const Vector if_wrong = load(scores + wrong), if_right = load(scores + right);
          const Vector score =
              kRepeated ? load(counts + wrong) * if_wrong + load(counts + right) * if_right
              : load(counts + right) > 0 ? if_right
                                         : if_wrong;
#pragma GCC unroll 4
          for (std::size_t p = 0; p < kDegreesAtOnce; ++p) {
            sums[p][v] += nodes[k - origin].projectors[p][lane] * score;
          }
        }
      }
#pragma GCC unroll 7
      for (std::size_t v = 0; v < size.value; ++v) {
        const Vector answered = kRepeated
                                    ? simd::broadcast(1)
                                    : load(counts + v * kLanes) + load(counts + width + v * kLanes);
#pragma GCC unroll 4
        for (std::size_t p = 0; p < kDegreesAtOnce; ++p) {
          store(&rows_[(buffered_ + p) * width + (start + v) * kLanes],
                sums[p][v] * (answered * scales[p][lane]));
        }
      }
    });
  }

  Vector totals_[3] = {};
  const Cohort& cohort_;
  const Grid& grid_;
  const Batch& batch_;
  std::size_t items_;
  std::size_t width_;
  std::vector<Posterior> posteriors_;
  AlignedVector<std::uint32_t> place_of_answer_;
  AlignedVector<double> counts_;
  AlignedVector<double> scores_;
  std::vector<std::uint8_t> has_scores_;
  AlignedVector<double> total_scores_;
  AlignedVector<Node> nodes_;
  std::span<Node> window_;
  AlignedVector<double> rows_;
  std::size_t buffered_ = 0;
  AlignedVector<double> sum_;
};

}  // namespace

Matrix sum_covariances(const Cohort& cohort, const Grid& grid, const Batch& batch) {
  return BatchCovariance(cohort, grid, batch).run();
}

}  // namespace ogive::sdt::OGIVE_ISA
