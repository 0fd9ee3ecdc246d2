// Person standard errors that allow for error in the item parameters.
//
// An EAP is a precision-weighted mean of the items' latent responses, shrunk by r = 1 − se². With
// weights w that sum to 1 over a person's items, large-sample theory for normal latent responses
// gives two further variances:
//
// - Each item takes its origin and unit from the traits of its own N_j respondents, N_jk of whom it
//   shares with item k. That adds r²(1 + θ²/2) Σ w_j w_k N_jk/(N_j N_k).
// - Given those traits, its level, slope and precision have independent errors, which add
//   r se² (1 + θ² + (κ − 1)) Σ w_j/N_j, where κ is the residuals' kurtosis.

#include <algorithm>
#include <bit>
#include <utility>

#include "dual/model.hpp"
#include "numeric/message.hpp"
#include "numeric/normal.hpp"
#include "numeric/parallel.hpp"
#include "numeric/propagation.hpp"

namespace ogive::dual {
namespace {

/// A bit per item and person.
class Respondents {
 public:
  Respondents(const DualModel& model, const Responses& responses)
      : items_(responses.items()),
        words_(divide_up(responses.persons(), 64)),
        bits_(items_ * words_) {
    for_each_block(responses, model.reading(responses), [&](const AnswerBlock& block) {
      for (std::size_t k = 0; k < block.items.size(); ++k) {
        std::uint64_t* words = &bits_[block.items[k] * words_ + block.first / 64];
        for (std::size_t row = 0; row < block.rows; ++row)
          words[row / 64] |= std::uint64_t{block.categories(k)[row] != kMissing} << row % 64;
      }
    });
  }

  bool answered(std::size_t person, std::size_t item) const {
    return (bits_[item * words_ + person / 64] >> person % 64 & 1) != 0;
  }

  /// N_jk/(N_j N_k), whose diagonal is 1/N_j.
  Matrix overlap() const {
    Matrix counts(items_, items_);
    parallel_for(items_, [&](std::size_t j) {
      for (std::size_t k = 0; k <= j; ++k) {
        std::size_t count = 0;
        for (std::size_t word = 0; word < words_; ++word)
          count += std::popcount(bits_[j * words_ + word] & bits_[k * words_ + word]);
        counts(j, k) = counts(k, j) = static_cast<double>(count);
      }
    });
    Matrix result = counts;
    for (std::size_t j = 0; j < items_; ++j) {
      for (std::size_t k = 0; k < items_; ++k) result(j, k) /= counts(j, j) * counts(k, k);
    }
    return result;
  }

 private:
  std::size_t items_, words_;
  std::vector<std::uint64_t> bits_;
};

/// Residuals are normal with variance v + idd, and v varies. Var v is held to that of the default
/// prior, 2E², because it grows without limit as prior_df nears 4, which samples do not follow.
double residual_kurtosis(const Parameters& parameters) {
  if (parameters.scoring.constant_pdd) return 3;
  const double spread = std::min(parameters.prior_variance(), 2 * square(parameters.mean_pdd));
  double sum = 0, weight = 0;
  for (const Item& item : parameters.items) {
    const double precision = item.precision(parameters.mean_pdd);
    sum += precision * 3 * (1 + spread * square(precision));
    weight += precision;
  }
  return sum / weight;
}

/// Each person's two sums.
struct Sampling {
  std::vector<double> shared, own;
};

Sampling with_missing_answers(const DualModel& model, const Responses& responses) {
  const Parameters& parameters = model.parameters();
  const Respondents respondents(model, responses);
  const Matrix overlap = respondents.overlap();
  std::vector<double> precisions, own(responses.persons());
  for (const Item& item : parameters.items)
    precisions.push_back(item.precision(parameters.mean_pdd));
  const auto weights = [&](double, double* out) { std::ranges::copy(precisions, out); };
  const auto exposures = [&](std::size_t person, std::vector<Exposure>& met) {
    double sum = 1e-300;
    for (std::int32_t j = 0; j < std::ssize(precisions); ++j) {
      if (!respondents.answered(person, j)) continue;
      met.emplace_back(j);
      sum += precisions[j];
      own[person] += precisions[j] * overlap(j, j);
    }
    own[person] /= sum;
  };
  std::vector<double> shared =
      propagated_variances(std::vector<double>(own.size()), overlap, {weights, exposures});
  return {std::move(shared), std::move(own)};
}

}  // namespace

Table total_errors(const Calibration& calibration, const Responses& responses,
                   const Table& persons) {
  const DualModel& model = DualModel::of(calibration.bank);
  model.reading(responses);
  const auto &location = persons.numbers("location"), &se = persons.numbers("se");
  if (se.size() != responses.persons()) refuse("Give the table of these responses' persons.");
  const auto is_whole = [&](std::int64_t count) {
    return count == 0 || std::cmp_equal(count, responses.items());
  };
  std::vector<double> added(se.size(), 1 / static_cast<double>(calibration.persons));
  const Sampling sums =
      std::ranges::all_of(std::get<Table::Integers>(persons.column("n_answered")), is_whole)
          ? Sampling{added, added}
          : with_missing_answers(model, responses);
  const double kurtosis = residual_kurtosis(model.parameters());
  for (std::size_t i = 0; i < added.size(); ++i) {
    const double r = std::max(1 - square(se[i]), 0.0), theta_squared = square(location[i]);
    added[i] = square(r) * (1 + theta_squared / 2) * sums.shared[i] +
               r * square(se[i]) * (kurtosis + theta_squared) * sums.own[i];
  }
  const std::vector<double> total = ogive::total_errors(se, std::move(added));
  std::vector<double> lower = location, upper = location;
  for (std::size_t i = 0; i < total.size(); ++i) {
    lower[i] -= kZ95 * total[i];
    upper[i] += kZ95 * total[i];
  }
  return {{{"se_total", total}, {"lower", std::move(lower)}, {"upper", std::move(upper)}}};
}

}  // namespace ogive::dual
