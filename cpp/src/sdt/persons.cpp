#include "sdt/persons.hpp"

#include <algorithm>

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"
#include "sdt/chebyshev.hpp"
#include "sdt/model.hpp"

namespace ogive::sdt {

PersonEstimates score_persons(const Scorer& scorer, const Outcomes& outcomes,
                              const Estimation& estimation) {
  const std::vector<std::int32_t> answered = count_answers(outcomes);
  const std::size_t count = answered.size();
  PersonEstimates persons{std::vector(count, kNaN), std::vector(count, kNaN),
                          std::vector<Status>(count)};
  parallel_blocks(count, 1024, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      persons.status[i] = answered[i] > 0 ? Status::ok : Status::empty;
    }
    scorer.score(outcomes, answered.data(), first, last, estimation,
                 {persons.location.data(), persons.se.data(), persons.status.data()});
  });
  return persons;
}

Table person_table(const PersonEstimates& persons, const Outcomes& outcomes,
                   std::span<const std::int32_t> given) {
  const std::vector<std::int32_t> answered = count_answers(outcomes);
  Table::Flags extreme(given.size());
  Table::Texts status(given.size());
  Table::Integers ignored(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    extreme[i] = persons.status[i] == Status::extreme;
    status[i] = status_name(persons.status[i]);
    ignored[i] = given[i] - answered[i];
  }
  Table table;
  table.add("location", persons.location)
      .add("se", persons.se)
      .add("extreme", std::move(extreme))
      .add("status", std::move(status))
      .add("n_answered", Table::Integers(answered.begin(), answered.end()))
      .add("n_ignored", std::move(ignored));
  return table;
}

Table score_counts(const Bank& bank, const Responses& right, const Responses& trials,
                   const ScoreOptions& options) {
  const SdtModel& model = SdtModel::of(bank);
  const Estimation estimation = model.estimation(options);
  if (!right.has_item_names() && right.items() != model.items().size()) {
    refuse("The counts have ", right.items(), " columns, but the bank has ", model.items().size(),
           " items. Give one column per item, or name the columns.");
  }
  const auto matched = bank.match(right.has_item_names() ? right.item_names() : bank.item_names());
  if (std::ranges::all_of(matched, [](std::int32_t item) { return item < 0; })) {
    refuse("No column is an item of the bank, which has ", quoted_list(bank.item_names()),
           ". Name the columns after its items.");
  }
  std::vector<const Link*> links;
  std::vector<double> locations;
  for (const std::int32_t item : matched) {
    links.push_back(item < 0 ? nullptr : model.scorer().links()[item]);
    locations.push_back(item < 0 ? kNaN : model.items()[item].location);
  }
  Outcomes outcomes = read_counts(right, trials);
  const std::vector<std::int32_t> given = count_answers(outcomes);
  drop_unlocated(outcomes, locations);
  const Scorer scorer(std::move(links), std::move(locations));
  return person_table(score_persons(scorer, outcomes, estimation), outcomes, given);
}

QuartetCurves::QuartetCurves(const Scorer& scorer, double lowest, double highest)
    : scorer_(scorer),
      lowest_(lowest),
      quartets_(divide_up(scorer.links().size(), kQuartet)),
      pieces_((interval(highest) + 1) * quartets_) {}

QuartetCurves::Piece QuartetCurves::build(std::size_t interval, std::size_t quartet) const {
  const auto& chebyshev = Chebyshev<kTile>::get();
  Piece piece{};
  for (std::size_t place = 0; place < kQuartet; ++place) {
    const std::size_t item = quartet * kQuartet + place;
    if (item >= scorer_.links().size() || std::isnan(scorer_.locations()[item])) continue;
    Tile log_p{}, log_q{};
    for (std::size_t k = 0; k < kTile; ++k) {
      const double theta = middle(interval) + kWidth / 2 * chebyshev.node(k);
      const LinkValues link = scorer_.links()[item]->at(theta - scorer_.locations()[item]);
      log_p[k] = link.log_p;
      log_q[k] = link.log_q;
    }
    log_p = chebyshev.coefficients(log_p);
    log_q = chebyshev.coefficients(log_q);
    for (std::size_t power = 0; power < kTile; ++power) {
      piece.coefficients[power][place] = log_p[power];
      piece.coefficients[power][kQuartet + place] = log_q[power];
    }
  }
  return piece;
}

Residuals residuals(const Scorer& scorer, const Outcomes& outcomes,
                    const PersonEstimates& persons) {
  const std::size_t count = outcomes.persons();
  double lowest = 0, highest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (persons.status[i] != Status::ok) continue;
    lowest = std::min(lowest, persons.location[i]);
    highest = std::max(highest, persons.location[i]);
  }
  const QuartetCurves curves(scorer, std::floor(lowest), highest);
  Residuals all{std::vector<ResidualFit>(scorer.links().size()), std::vector(count, kNaN),
                std::vector(count, kNaN)};
  const auto parts = parallel_parts(count, 1024, 16, [&](std::size_t first, std::size_t last) {
    return sum_residuals(curves, outcomes, persons, first, last, all);
  });
  for (const Residuals& part : parts) {
    all.loglik += part.loglik;
    for (std::size_t item = 0; item < all.items.size(); ++item) all.items[item] += part.items[item];
  }
  return all;
}

}  // namespace ogive::sdt
