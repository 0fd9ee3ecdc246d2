#include "sdt/kernels/posterior.hpp"

namespace ogive::sdt::OGIVE_ISA {

AlignedVector<double> sum_patterns(std::span<const Pattern> patterns, const double* by_answer,
                                   std::size_t nodes) {
  AlignedVector<double> table(patterns.size() * nodes);
  for (std::size_t row = 0; row < patterns.size(); ++row) {
    const Pattern pattern = patterns[row];
    for (std::size_t k = 0; k < nodes; k += kLanes) {
      Vector sum{};
      for (const std::uint32_t answer : pattern) sum += load(by_answer + answer * nodes + k);
      store(&table[row * nodes + k], sum);
    }
  }
  return table;
}

// Persons add their posteriors to their patterns' rows; only then are patterns split into items.
Expectations sum_expectations(const Cohort& cohort, const Grid& grid, std::size_t first,
                              std::size_t last) {
  const std::size_t nodes = grid.nodes;
  Expectations result{0, std::vector<ItemMoments>(cohort.items.size())};
  std::vector<std::uint8_t> is_used(cohort.patterns.size());
  for (std::size_t k = cohort.starts[first]; k < cohort.starts[last]; ++k) {
    is_used[cohort.entries[k]] = 1;
  }
  AlignedVector<double> expected(cohort.patterns.size() * nodes);
  for (std::size_t row = 0; row < is_used.size(); ++row) {
    if (is_used[row] != 0) std::fill_n(&expected[row * nodes], nodes, 0.0);
  }

  constexpr std::size_t kInFlight = 16;
  std::vector<Posterior> posteriors(kInFlight, Posterior(cohort, grid));
  Window reach{nodes, 0};
  for (; first < last; first += kInFlight) {
    const auto active = std::span(posteriors).first(std::min(kInFlight, last - first));
    for (std::size_t k = 0; k < active.size(); ++k) active[k].find(first + k);
    for (Posterior& posterior : active) posterior.finish();
    double peaks = 0, masses = 1;
    for (const Posterior& posterior : active) {
      posterior.add_to_rows(expected.data());
      const auto& [window, peak, mass] = posterior.density();
      peaks += peak;
      masses *= mass;
      reach = {std::min(reach.first, window.first), std::max(reach.last, window.last)};
    }
    result.loglik += peaks + std::log(masses);
  }

  AlignedVector<double> by_answer((cohort.no_answer() + 1) * nodes);
  std::vector<std::uint8_t> is_answered(cohort.no_answer() + 1);
  for (std::size_t row = 0; row < is_used.size(); ++row) {
    if (is_used[row] == 0) continue;
    for (const std::uint32_t answer : cohort.patterns[row]) {
      if (answer == cohort.no_answer()) break;
      double* sum = &by_answer[answer * nodes];
      for (std::size_t k = reach.first * kTile; k < reach.last * kTile; k += kLanes) {
        store(sum + k,
              load(&expected[row * nodes + k]) + (is_answered[answer] ? load(sum + k) : Vector{}));
      }
      is_answered[answer] = 1;
    }
  }
  for (std::size_t answer = 0; answer < cohort.no_answer(); ++answer) {
    if (is_answered[answer] == 0) continue;
    Vector s{}, su{}, h{}, hu{}, huu{};
    for (std::size_t k = reach.first * kTile; k < reach.last * kTile; k += kLanes) {
      const std::size_t place = answer * nodes + k;
      const Vector u = load(&grid.u[k]), count = load(&by_answer[place]);
      const Vector score = count * load(&grid.answer_score[place]);
      const Vector information = count * load(&grid.answer_information[place]);
      s += score;
      su += score * u;
      h += information;
      hu += information * u;
      huu += information * u * u;
    }
    result.items[answer / 2] +=
        {simd::sum(s), simd::sum(su), simd::sum(h), simd::sum(hu), simd::sum(huu)};
  }
  return result;
}

}  // namespace ogive::sdt::OGIVE_ISA
