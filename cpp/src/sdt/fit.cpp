#include <algorithm>

#include "data/stray.hpp"
#include "numeric/message.hpp"
#include "numeric/statistics.hpp"
#include "sdt/calibration.hpp"
#include "sdt/items.hpp"

namespace ogive::sdt {
namespace {

void check_options(const Responses& responses, std::span<const Item> items, const Design& design,
                   const FitOptions& options) {
  if (options.method != Method::marginal && (design.has_anchors() || !options.groups.empty())) {
    refuse("anchors and groups need the method \"marginal\". Use it, or leave them out.");
  }
  if (options.trials && std::ranges::any_of(items, [](const Item& item) { return !!item.key; })) {
    refuse("With trials the responses are numbers right, not choices. Leave out key or trials.");
  }
  if (options.groups.empty()) return;
  if (options.groups.size() != responses.persons()) {
    refuse("groups has ", options.groups.size(), " values for ", responses.persons(),
           " persons. Give one per person.");
  }
  for (std::size_t row = 0; row < options.groups.size(); ++row) {
    if (options.groups[row] < 0 || options.groups[row] >= std::ssize(options.group_names)) {
      refuse("The person in ", responses.describe_row(row),
             " has no group. Give one, or leave the person out.");
    }
  }
}

/// Items without answers, or with one answer only, take no part unless they are anchored.
std::vector<double> usable_items(const Design& design) {
  std::vector<double> usable(design.items());
  for (std::size_t item = 0; item < usable.size(); ++item) {
    if (!design.is_anchor(item) && !design.totals[item].is_mixed()) usable[item] = kNaN;
  }
  if (std::ranges::count(usable, 0) == 0) {
    refuse("None of the items ", quoted_list(design.names),
           " has both right and wrong answers, so none can be calibrated. Add persons, or check "
           "the key.");
  }
  return usable;
}

}  // namespace

struct Fit::Contents {
  Contents(const Responses& responses, std::vector<Item> described, const FitOptions& options);

  bool is_located(std::size_t item) const { return !std::isnan(result.location[item]); }
  bool is_below_chance(std::size_t item) const { return result.lower[item] > result.chance[item]; }
  void note_components();
  void note_items();

  const Scorer& scorer() const {
    return lazy_scorer.get([&] { return Scorer(design.links, result.location); });
  }
  const PersonEstimates& persons() const {
    if (result.persons) return *result.persons;
    return lazy_persons.get([&] {
      return score_persons(scorer(), design.outcomes,
                           {method == Method::marginal ? Estimator::wle : Estimator::ml});
    });
  }
  const Residuals& fit() const {
    return lazy_residuals.get([&] { return residuals(scorer(), design.outcomes, persons()); });
  }

  Method method;
  std::vector<Item> items;
  Design design;
  std::vector<std::int32_t> given;  ///< each person's answers, used or not
  Calibration result{0};
  std::size_t components = 0;
  Lazy<Scorer> lazy_scorer;
  Lazy<PersonEstimates> lazy_persons;
  Lazy<Residuals> lazy_residuals;
};

Fit::Contents::Contents(const Responses& responses, std::vector<Item> described,
                        const FitOptions& options)
    : method(options.method), items(std::move(described)) {
  if (responses.persons() == 0 || responses.items() == 0 || items.size() != responses.items()) {
    refuse("The responses have ", responses.persons(), " rows and ", responses.items(),
           " item columns, and ", items.size(),
           " items are described. Give a row per person, and a column and an m per item.");
  }
  design.names = responses.item_names();
  for (std::size_t item = 0; item < items.size(); ++item) items[item].name = design.names[item];
  design.anchors = locations_of(items);
  check_options(responses, items, design, options);
  design.group_of = options.groups;
  design.group_names =
      options.groups.empty() ? std::vector<std::string>{"all"} : options.group_names;

  // Options are inferred from a tally, which is quickest on a compact copy.
  const bool keyed = std::ranges::any_of(items, [](const Item& item) { return !!item.key; });
  const Responses source = keyed && !responses.is_sparse() ? responses.copy() : responses;
  infer_options(items, source);
  design.links = check_items(items);
  if (options.trials) {
    design.outcomes = read_counts(source, *options.trials);
  } else {
    std::vector<Coding> codings;
    codings.reserve(items.size());
    for (const Item& item : items) codings.push_back(item_coding(item, false, true));
    try {
      design.outcomes = read_outcomes(source, codings);
    } catch (const InputError& error) {
      if (keyed) throw;
      refuse(error.what(),
             " Raw choices need a key, and counts need trials. If the column is no item, use id or "
             "items.");
    }
  }
  given = count_answers(design.outcomes);
  design.totals = item_totals(design.outcomes, items.size());
  // Row numbers add up to at least this, which spares most tables of counts a tally.
  const double row_sum = given.size() * (given.size() - 1.0) / 2;
  if (options.trials && !options.columns_are_items &&
      std::ranges::max(design.totals, {}, &Count::right).right >= row_sum) {
    refuse_running_numbers(source, tally_items(source));
  }
  drop_unlocated(design.outcomes, usable_items(design));

  result = method == Method::marginal ? calibrate_marginal(design)
           : method == Method::joint  ? calibrate_joint(design, false)
                                      : calibrate_approximate(design);
  if (result.persons) {
    drop_unlocated(design.outcomes, result.location);
    for (std::size_t person = 0; person < given.size(); ++person) {
      if (given[person] == 0) result.persons->status[person] = Status::empty;
    }
  }
  for (std::size_t item = 0; item < items.size(); ++item)
    items[item].location = result.location[item];
  note_components();
  note_items();
}

void Fit::Contents::note_components() {
  std::vector<std::uint8_t> skipped;
  if (result.persons) {
    for (const Status status : result.persons->status) skipped.push_back(status != Status::ok);
  }
  DisjointSets sets = link_items(design, false, skipped);
  Components found;
  std::vector<std::string> names;
  std::vector<std::int32_t> number(items.size(), -1);
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (!is_located(item)) continue;
    std::int32_t& own = number[sets.find(static_cast<std::int32_t>(item))];
    if (own < 0) own = static_cast<std::int32_t>(found.count++);
    found.of_node.push_back(own);
    names.push_back(design.names[item]);
  }
  components = found.count;
  if (components == 1) return;
  result.notes.push_back(
      {message("The design is disconnected: no person links these ", components,
               " sets of items: ", describe_groups(found, names),
               ". They share a scale only by assuming equal ability among their respondents."),
       true});
}

void Fit::Contents::note_items() {
  const auto note = [&](bool warning, std::string_view text, const auto& holds) {
    std::vector<std::string> names;
    for (std::size_t item = 0; item < items.size(); ++item) {
      if (holds(item, design.totals[item])) names.push_back(design.names[item]);
    }
    if (!names.empty()) result.notes.push_back({message(text, quoted_list(names), "."), warning});
  };
  const auto note_unlocated = [&](std::string_view reason, bool right, bool wrong) {
    note(true, message("These items have no location and are ignored, as ", reason, ": "),
         [&](std::size_t item, Count total) {
           return !is_located(item) && (total.right > 0) == right && (total.wrong > 0) == wrong;
         });
  };
  note_unlocated("every answer is right", true, false);
  note_unlocated("every answer is wrong", false, true);
  note_unlocated("nobody answered them", false, false);
  note_unlocated("they turn extreme once extreme persons are removed", true, true);
  note(false, "These items are significantly below chance, which may mean a wrong key: ",
       [&](std::size_t item, Count) { return is_below_chance(item); });
}

Fit::Fit(const Responses& responses, std::vector<Item> items, const FitOptions& options)
    : contents_(std::make_shared<const Contents>(responses, std::move(items), options)) {}

Table Fit::items() const {
  const Contents& fit = *contents_;
  Table::Integers m, n, right;
  Table::Numbers infit, outfit;
  Table::Flags extreme, anchored, below_chance;
  for (std::size_t item = 0; item < fit.items.size(); ++item) {
    const Count total = fit.design.totals[item];
    m.push_back(static_cast<std::int64_t>(fit.items[item].m));
    n.push_back(static_cast<std::int64_t>(total.trials()));
    right.push_back(static_cast<std::int64_t>(total.right));
    infit.push_back(fit.fit().items[item].infit());
    outfit.push_back(fit.fit().items[item].outfit());
    extreme.push_back(!fit.is_located(item));
    anchored.push_back(fit.design.is_anchor(item));
    below_chance.push_back(fit.is_below_chance(item));
  }
  Table table;
  table.add("item", fit.design.names).add("m", std::move(m));
  table.add("location", fit.result.location).add("se", fit.result.se);
  table.add("lower", fit.result.lower).add("upper", fit.result.upper);
  table.add("n", std::move(n)).add("n_right", std::move(right));
  table.add("infit", std::move(infit)).add("outfit", std::move(outfit));
  table.add("extreme", std::move(extreme)).add("anchored", std::move(anchored));
  table.add("below_chance", std::move(below_chance));
  return table;
}

Table Fit::persons() const {
  const Contents& fit = *contents_;
  Table table = person_table(fit.persons(), fit.design.outcomes, fit.given);
  table.add("se_total", total_errors(fit.design, fit.result, fit.persons()));
  table.add("infit", fit.fit().person_infit).add("outfit", fit.fit().person_outfit);
  return table;
}

Table Fit::groups() const {
  const std::vector<GroupEstimate>& groups = contents_->result.groups;
  const auto column = [&]<class Value>(Value GroupEstimate::* field) {
    std::vector<Value> values(groups.size());
    std::ranges::transform(groups, values.begin(), field);
    return values;
  };
  Table table;
  table.add("group", groups.empty() ? Table::Texts() : contents_->design.group_names);
  table.add("n", column(&GroupEstimate::persons));
  table.add("mean", column(&GroupEstimate::mean)).add("mean_se", column(&GroupEstimate::mean_se));
  table.add("sd", column(&GroupEstimate::sd)).add("sd_se", column(&GroupEstimate::sd_se));
  return table;
}

Statistics Fit::reliability() const {
  const Contents& fit = *contents_;
  return {{"persons", separation_reliability(fit.persons().location, fit.persons().se)},
          {"items", separation_reliability(fit.result.location, fit.result.se)}};
}

double Fit::loglik() const {
  const std::optional<double>& known = contents_->result.loglik;
  return known ? *known : contents_->fit().loglik;
}

int Fit::iterations() const { return contents_->result.iterations; }
std::size_t Fit::components() const { return contents_->components; }
const std::vector<Note>& Fit::notes() const { return contents_->result.notes; }
const std::string& Fit::failure() const { return contents_->result.failure; }

Bank Fit::bank() const {
  if (!failure().empty()) refuse("There is no bank, because the fit did not converge: ", failure());
  std::vector<Group> groups;
  for (const GroupEstimate& group : contents_->result.groups) {
    groups.push_back({contents_->design.group_names[groups.size()], group.mean, group.sd});
  }
  return make_bank(contents_->items, std::move(groups));
}

std::pair<Matrix, Matrix> Fit::observed(std::span<const std::int32_t> band_of,
                                        std::size_t bands) const {
  const Outcomes& outcomes = contents_->design.outcomes;
  if (band_of.size() != outcomes.persons() ||
      std::ranges::max(band_of) >= static_cast<std::int64_t>(bands)) {
    refuse("Give each person a band below ", bands, ".");
  }
  Matrix trials(contents_->items.size(), bands), shares = trials;
  for (std::size_t person = 0; person < band_of.size(); ++person) {
    if (band_of[person] < 0) continue;
    outcomes.for_each(person, [&](std::size_t item, Count count) {
      trials(item, band_of[person]) += count.trials();
      shares(item, band_of[person]) += count.right;
    });
  }
  std::ranges::transform(shares.values, trials.values, shares.values.begin(), std::divides());
  return {std::move(trials), std::move(shares)};
}

std::vector<double> Fit::rasch_locations() const {
  Calibration rasch = calibrate_joint(contents_->design, true);
  if (!rasch.failure.empty()) refuse("The Rasch fit did not converge. Add persons.");
  return std::move(rasch.location);
}

}  // namespace ogive::sdt
