#pragma once

#include "sdt/cohort.hpp"
#include "sdt/kernels/tiles.hpp"

namespace ogive::sdt::OGIVE_ISA {

/// As many tiles as fit in the registers.
inline constexpr std::size_t kTilesAtOnce = kLanes == 8 ? 5 : kLanes == 4 ? 4 : 2;

/// The posterior of one person after another. Each search starts from the last person's window.
class Posterior {
 public:
  Posterior(const Cohort& cohort, const Grid& grid)
      : cohort_(cohort),
        grid_(grid),
        values_(grid.nodes),
        density_{{grid.nodes / kTile / 2, grid.nodes / kTile / 2 + 1}, 0, 0} {}

  [[gnu::always_inline]] void find(std::size_t person) {
    person_ = person;
    density_ = find_density(density_.window, grid_.nodes / kTile, values_.data(),
                            [&](std::size_t first, std::size_t last) {
                              add_rows(grid_.pattern_loglik.data(), grid_.log_weight.data(),
                                       {first, last}, values_.data());
                            });
  }

  /// Completes `find`. Apart, the steps of several persons can overlap in the processor.
  [[gnu::always_inline]] void finish() { exponentiate(density_, values_.data()); }

  const Density& density() const { return density_; }
  /// By node, within the window. They sum to density().mass.
  const double* values() const { return values_.data(); }

  /// Calls visit(pattern, weight) on the person's entries.
  template <class Visit>
  [[gnu::always_inline]] void for_each_entry(const Visit& visit) const {
    const std::size_t first = cohort_.starts[person_], last = cohort_.starts[person_ + 1];
    const std::uint32_t* entries = cohort_.entries.data();
    if (cohort_.weights.empty()) {
      for (std::size_t k = first; k < last; ++k) visit(entries[k], 1.0);
    } else {
      for (std::size_t k = first; k < last; ++k) visit(entries[k], cohort_.weights[k]);
    }
  }

  /// Writes the sum of `base`, if any, and the person's rows of `table`.
  [[gnu::always_inline]] void add_rows(const double* table, const double* base, Window window,
                                       double* to) const {
    const std::size_t nodes = grid_.nodes;
    in_runs<kTilesAtOnce>(window.first, window.last, [&](std::size_t tile, auto size) {
      Tiles<size> sum;
      if (base != nullptr) sum.add(base + tile * kTile);
      const double* rows = table + tile * kTile;
      for_each_entry([&](std::size_t row, double weight) { sum.add(rows + row * nodes, weight); });
      sum.write(to + tile * kTile);
    });
  }

  /// Adds the posterior probabilities to the person's rows of `table`.
  [[gnu::always_inline]] void add_to_rows(double* table) const {
    const std::size_t nodes = grid_.nodes;
    const Window window = density_.window;
    in_runs<kTilesAtOnce>(window.first, window.last, [&](std::size_t tile, auto size) {
      Tiles<size> probabilities;
      probabilities.add(values() + tile * kTile, 1 / density_.mass);
      double* rows = table + tile * kTile;
      for_each_entry([&](std::size_t row, double weight) {
        probabilities.add_to(rows + row * nodes, weight);
      });
    });
  }

 private:
  const Cohort& cohort_;
  const Grid& grid_;
  AlignedVector<double> values_;
  Density density_;
  std::size_t person_ = 0;
};

}  // namespace ogive::sdt::OGIVE_ISA
