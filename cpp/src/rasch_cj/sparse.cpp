#include "rasch_cj/sparse.hpp"

#include <numeric>

#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

/// Threads meet three times in each iteration, which only large systems repay.
constexpr std::size_t kRowsPerTask = 12'500;

template <class Body>
PerSide sum_over_rows(std::size_t rows, const Body& body) {
  PerSide total{};
  for (const PerSide& part : parallel_parts(rows, kRowsPerTask, 16, body)) {
    for (std::size_t side = 0; side < kProbes; ++side) total[side] += part[side];
  }
  return total;
}

}  // namespace

Adjacency::Adjacency(std::size_t nodes, Links all)
    : links(std::move(all)),
      starts(nodes + 1),
      neighbours(2 * links->size()),
      link_numbers(neighbours.size()) {
  for (const auto [a, b] : *links) {
    ++starts[a];
    ++starts[b];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t k = links->size(); k-- > 0;) {
    const auto [a, b] = (*links)[k];
    neighbours[--starts[a]] = b;
    link_numbers[starts[a]] = k;
    neighbours[--starts[b]] = a;
    link_numbers[starts[b]] = k;
  }
}

SparseSystem::SparseSystem(std::shared_ptr<const Adjacency> adjacency, Information matrix)
    : adjacency_(std::move(adjacency)),
      matrix_(std::move(matrix)),
      scales_(matrix_.diagonal),
      values_(adjacency_->neighbours.size()) {
  const Adjacency& graph = *adjacency_;
  parallel_blocks(scales_.size(), kRowsPerTask, [&](std::size_t row, std::size_t last) {
    for (; row < last; ++row) {
      double sum = scales_[row];
      for (std::size_t k = graph.starts[row]; k < graph.starts[row + 1]; ++k) {
        __builtin_prefetch(
            &matrix_.weights[graph.link_numbers[std::min(k + 64, values_.size() - 1)]]);
        sum += values_[k] = matrix_.weights[graph.link_numbers[k]];
      }
      scales_[row] = 1 / std::sqrt(sum + 1e-14);
    }
  });
  parallel_blocks(scales_.size(), kRowsPerTask, [&](std::size_t row, std::size_t last) {
    for (; row < last; ++row) {
      for (std::size_t k = graph.starts[row]; k < graph.starts[row + 1]; ++k) {
        values_[k] *= scales_[row] * scales_[graph.neighbours[k]];
      }
    }
  });
}

void SparseSystem::solve(std::span<double> x, std::size_t width, double tolerance) const {
  const std::size_t rows = scales_.size();
  const auto rescale = [&](const double* from, double* to) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t at = row * width; at < (row + 1) * width; ++at)
        to[at] = from[at] * scales_[row];
    }
  };
  AlignedVector<double> residual(x.size()), direction(x.size(), 0.0), product(x.size(), 0.0);
  rescale(x.data(), residual.data());
  std::ranges::fill(x, 0.0);
  const Iterates state{width,
                       adjacency_->starts.data(),
                       adjacency_->neighbours.data(),
                       values_.data(),
                       x.data(),
                       residual.data(),
                       direction.data(),
                       product.data()};
  PerSide lengths{}, memory{}, before{}, goal{};
  for (std::size_t iteration = 0; iteration < 1000 + std::min<std::size_t>(2 * rows, 20'000);
       ++iteration) {
    check_interrupt();
    const PerSide squares = sum_over_rows(rows, [&](std::size_t first, std::size_t last) {
      return take_step(state, lengths, first, last);
    });
    bool is_solved = true;
    for (std::size_t side = 0; side < width; ++side) {
      if (iteration == 0) goal[side] = square(tolerance) * squares[side];
      is_solved &= !(squares[side] > goal[side]);
      memory[side] = before[side] > 0 ? squares[side] / before[side] : 0;
    }
    if (!std::isfinite(std::accumulate(squares.begin(), squares.end(), 0.0))) break;
    if (is_solved) return rescale(x.data(), x.data());
    before = squares;
    parallel_blocks(rows, kProbes * kRowsPerTask / width, [&](std::size_t first, std::size_t last) {
      turn_direction(state, memory, first, last);
    });
    const PerSide curvatures = sum_over_rows(rows, [&](std::size_t first, std::size_t last) {
      return multiply_direction(state, first, last);
    });
    for (std::size_t side = 0; side < width; ++side) {
      lengths[side] = squares[side] > goal[side] ? squares[side] / curvatures[side] : 0;
    }
  }
  std::ranges::fill(x, kNaN);
}

}  // namespace ogive::rasch_cj
