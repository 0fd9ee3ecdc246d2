#include "rasch_cj/variances.hpp"

#include "numeric/parallel.hpp"
#include "rasch_cj/contrasts.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr double kSamplingError = 0.004;
constexpr std::size_t kBatches = 4;  ///< of kProbes draws, between checks of the error
constexpr std::size_t kMostDraws = 4096;

Numbers exact_variances(const Cholesky& factor, const Centring& centring,
                        const Information* noise) {
  if (noise == nullptr && centring.blocks.count == 0) return factor.inverse_diagonal();
  Matrix matrix = noise != nullptr ? factor.inverse() : factor.inverse_factor();
  const std::size_t size = matrix.rows;
  for (std::size_t i = 0; i < size; ++i) centring.apply({matrix.row(i), size});
  if (noise == nullptr) {
    Numbers sums(size);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) sums[j] += square(matrix(i, j));
    }
    return sums;
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = i + 1; j < size; ++j) std::swap(matrix(i, j), matrix(j, i));
    centring.to_blocks({matrix.row(i), size});
  }
  return noise->quadratic_forms(matrix);
}

template <class Change>
void change_each_side(std::span<double> draws, const Change& change) {
  Numbers column(draws.size() / kProbes);
  for (std::size_t side = 0; side < kProbes; ++side) {
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = draws[i * kProbes + side];
    change(column);
    for (std::size_t i = 0; i < column.size(); ++i) draws[i * kProbes + side] = column[i];
  }
}

}  // namespace

void report_sampling(Overview& overview) {
  overview.is_exact = false;
  overview.notes.push_back({"Standard errors are approximate: they are sampled, to about 0.4%."});
}

void Centring::to_blocks(std::span<double> values) const {
  if (blocks.count > 0) centre(values, blocks);
}

void Centring::apply(std::span<double> values) const {
  to_blocks(values);
  if (!paired.empty()) centre(values, blocks, paired);
}

Numbers Centring::sizes() const {
  Numbers all(blocks.count), own(blocks.count), sizes(blocks.of_node.size());
  const auto is_paired = [&](std::size_t i) { return paired.empty() || paired[i]; };
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    ++all[blocks.of_node[i]];
    own[blocks.of_node[i]] += is_paired(i);
  }
  for (std::size_t i = 0; i < sizes.size(); ++i)
    sizes[i] = (is_paired(i) ? own : all)[blocks.of_node[i]];
  return sizes;
}

PerSide random_signs(Random& random) {
  const std::uint64_t bits = random.bits();
  PerSide signs;
  for (std::size_t side = 0; side < kProbes; ++side)
    signs[side] = 2.0 * static_cast<int>(bits >> side & 1) - 1;
  return signs;
}

Noise noise_with(const Information& covariance, std::size_t size) {
  const auto add = [&covariance](Random& random, std::span<double> draws) {
    for (std::size_t row = 0; row < covariance.diagonal.size(); ++row) {
      add_draws(draws, row, std::sqrt(covariance.diagonal[row]), random_signs(random));
    }
    for (std::size_t k = 0; k < covariance.weights.size(); ++k) {
      const PerSide signs = random_signs(random);
      add_draws(draws, (*covariance.links)[k].from, std::sqrt(covariance.weights[k]), signs);
      add_draws(draws, (*covariance.links)[k].to, -std::sqrt(covariance.weights[k]), signs);
    }
  };
  return {add, covariance.sparse_diagonal(size)};
}

// Entry i is mostly t = C_ii b_i / A_ii, whose variance is known, so only the rest is sampled. When
// b has the covariance A the two parts are uncorrelated, and their product need not be sampled
// either.
Numbers sampled_variances(const SparseSystem& system, const Centring& centring, const Noise* noise,
                          std::span<const double> beside) {
  const std::size_t size = system.scales().size();
  const Noise own = noise != nullptr ? *noise : noise_with(system.matrix(), size);
  Numbers factors = centring.sizes(), sums(size), squares(size), variances(size);
  factors.resize(size, kInfinity);
  for (std::size_t i = 0; i < size; ++i)
    factors[i] = (1 - 1 / factors[i]) * square(system.scales()[i]);
  const bool centres = centring.blocks.count > 0;
  AlignedVector<double> terms[kBatches];
  for (std::size_t draws = kBatches * kProbes;; draws += kBatches * kProbes) {
    parallel_for(kBatches, [&](std::size_t batch) {
      Random random(batch, draws);
      AlignedVector<double> b(size * kProbes, 0.0);
      own.add(random, b);
      AlignedVector<double>& x = terms[batch] = b;
      if (centres && noise != nullptr)
        change_each_side(x, [&](Numbers& side) { centring.to_blocks(side); });
      system.solve(x, kProbes, 1e-4);
      if (centres) change_each_side(x, [&](Numbers& side) { centring.apply(side); });
      for (std::size_t at = 0; at < x.size(); ++at) {
        const double known = factors[at / kProbes] * b[at], rest = x[at] - known;
        x[at] = rest * (rest + (noise != nullptr ? 2 * known : 0));
      }
    });
    double error = 0;
    for (std::size_t i = 0; i < size; ++i) {
      for (const auto& batch : terms) {
        for (const double term : std::span(batch).subspan(i * kProbes, kProbes)) {
          sums[i] += term;
          squares[i] += square(term);
        }
      }
      variances[i] = std::max(square(factors[i]) * own.variances[i] + sums[i] / draws, 0.0);
      const double whole = variances[i] + (beside.empty() ? 0 : beside[i]);
      if (whole == 0) continue;
      error += (squares[i] - square(sums[i]) / draws) / (draws * (draws - 1)) / square(2 * whole);
    }
    if (draws >= kMostDraws || !(error > size * square(kSamplingError))) return variances;
  }
}

Numbers variances(const LocationSolver& solver, const Centring& centring, const Information* noise,
                  std::span<const double> beside) {
  if (solver.dense) return exact_variances(*solver.dense, centring, noise);
  if (!solver.sparse) return Numbers(solver.size, kNaN);
  if (solver.sparse->matrix().weights.empty()) {
    Numbers diagonal = solver.sparse->scales();
    for (double& entry : diagonal) entry *= entry;
    return diagonal;
  }
  if (noise == nullptr) return sampled_variances(*solver.sparse, centring, nullptr, beside);
  const Noise drawn = noise_with(*noise, solver.size);
  return sampled_variances(*solver.sparse, centring, &drawn, beside);
}

}  // namespace ogive::rasch_cj
