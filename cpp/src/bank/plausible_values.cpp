#include "bank/sampler.hpp"
#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive {
namespace {

constexpr std::size_t kMostPerPerson = 100'000;
constexpr double kMostValues = 1e9;

void read_person(const AnswerBlock& block, std::size_t row, PersonAnswers& answers) {
  answers.items.clear();
  answers.categories.clear();
  answers.values.clear();
  for (std::size_t k = 0; k < block.items.size(); ++k) {
    if (block.categories(k)[row] == kMissing) continue;
    answers.items.push_back(block.items[k]);
    answers.categories.push_back(block.categories(k)[row]);
    if (!block.value_data.empty()) answers.values.push_back(block.values(k)[row]);
  }
}

/// The mode and SD of log pdd, if pdd were inverse gamma with this mean and SD.
Sampler::Point on_log_scale(double mean, double sd) {
  const double shape = 2 + std::min(square(mean / sd), 1e6);
  return {std::log(mean * (shape - 1) / shape), 1 / std::sqrt(shape - 0.5)};
}

}  // namespace

void Bank::plausible_values(const Responses& responses, std::uint64_t seed,
                            const ScoreOptions& options, const ScoreBuffers& buffers) const {
  if (!options.estimator.empty() && options.estimator != "eap") {
    refuse("Plausible values come from the posterior. Leave out estimator.");
  }
  ScoreOptions eap = options;
  eap.estimator = "eap";
  const PriorBreaks breaks = model().prior_breaks(eap);
  const std::size_t persons = responses.persons(), traits = estimate_names().size() / 2;
  const std::size_t count = buffers.estimates.size() / traits;
  if (count == 0 || buffers.estimates.size() != count * traits) {
    refuse("Give ", traits, " output arrays per plausible value.");
  }
  Matrix moments(2 * traits, persons);
  double* columns[kMaxEstimates];
  for (std::size_t k = 0; k < moments.rows; ++k) columns[k] = moments.row(k);

  const auto draw_block = [&](const AnswerBlock& block) {
    Sampler sampler(breaks);
    PersonAnswers answers;
    std::vector<Sampler::Point> draws(count);
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::size_t person = block.first + row;
      Status& status = buffers.status[person];
      bool is_drawn = status != Status::empty && status != Status::invalid;
      if (is_drawn) {
        check_interrupt();
        read_person(block, row, answers);
        const Sampler::Point pdd =
            traits > 1 ? on_log_scale(moments(2, person), moments(3, person)) : Sampler::Point{};
        Random random(seed, person);
        is_drawn = sampler.draw(model().log_posterior(answers, eap), {moments(0, person), pdd[0]},
                                {moments(1, person), pdd[1]}, random, draws);
        if (!is_drawn) status = Status::edge;
      }
      for (std::size_t k = 0; k < count; ++k) {
        buffers.estimates[k][person] = is_drawn ? draws[k][0] : kNaN;
        if (traits > 1)
          buffers.estimates[count + k][person] = is_drawn ? std::exp(draws[k][1]) : kNaN;
      }
    }
  };
  score_blocks(responses, eap,
               {{columns, moments.rows}, buffers.status, buffers.n_answered, buffers.n_ignored},
               draw_block);
}

std::vector<std::string> Bank::plausible_value_names(std::size_t count, std::size_t persons) const {
  if (count < 1 || count > kMostPerPerson || static_cast<double>(count) * persons > kMostValues) {
    refuse("count is ", count, ", for ", persons, " persons. Ask for 1 to ", kMostPerPerson,
           " plausible values each, and at most ", kMostValues, " in all.");
  }
  std::vector<std::string> names;
  for (std::size_t trait = 0; trait < estimate_names().size(); trait += 2) {
    for (std::size_t k = 1; k <= count; ++k)
      names.push_back(message(estimate_names()[trait], "_", k));
  }
  return names;
}

Table Bank::plausible_values(const Responses& responses, std::size_t count, std::uint64_t seed,
                             const ScoreOptions& options) const {
  return score_table(
      plausible_value_names(count, responses.persons()), responses.persons(),
      [&](const ScoreBuffers& buffers) { plausible_values(responses, seed, options, buffers); });
}

}  // namespace ogive
