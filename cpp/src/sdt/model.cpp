#include "sdt/model.hpp"

#include <algorithm>
#include <unordered_set>

#include "numeric/message.hpp"
#include "sdt/items.hpp"

namespace ogive::sdt {
namespace {

std::string list_groups(std::span<const Group> groups) {
  std::vector<std::string> names(groups.size());
  std::ranges::transform(groups, names.begin(), &Group::name);
  return quoted_list(names);
}

}  // namespace

SdtModel::SdtModel(std::vector<Item> items, std::vector<Group> groups)
    : Model(names_of(items)),
      items_(std::move(items)),
      groups_(std::move(groups)),
      scorer_(check_items(items_), locations_of(items_)) {
  if (scorer_.located_items() == 0) refuse("No item has a location. Give at least one.");
  std::unordered_set<std::string_view> seen;
  for (const Group& group : groups_) {
    if (group.name.empty() || !seen.insert(group.name).second) {
      refuse("The group name '", group.name, "' is blank or repeated. Give each its own name.");
    }
    if (!(std::abs(group.mean) <= kMaxLocation && group.sd >= 0 && group.sd <= kMaxLocation)) {
      refuse("The persons of group '", group.name, "' have mean ", group.mean, " and SD ", group.sd,
             ". Give a mean within ", kMaxLocation, " of 0, and an SD from 0 to ", kMaxLocation,
             ".");
    }
  }
}

const SdtModel& SdtModel::of(const Bank& bank) {
  const auto* model = dynamic_cast<const SdtModel*>(&bank.model());
  if (model == nullptr) {
    refuse("The bank is of the family '", bank.family(), "'. Give a signal detection bank.");
  }
  return *model;
}

const Group& SdtModel::group(const ScoreOptions& options) const {
  if (groups_.empty()) {
    refuse(
        "The bank has no person distribution, which EAP and group need. Use the estimator \"wle\", "
        "calibrate with the method \"marginal\", or give person_sd with published items.");
  }
  if (options.group.empty()) {
    if (groups_.size() == 1) return groups_.front();
    refuse("The bank has a person distribution for each of ", list_groups(groups_),
           ". Choose one with group.");
  }
  const auto found = std::ranges::find(groups_, options.group, &Group::name);
  if (found == groups_.end()) {
    refuse("The bank has no group '", options.group, "'. Use one of ", list_groups(groups_), ".");
  }
  return *found;
}

Estimation SdtModel::estimation(const ScoreOptions& options) const {
  if (!options.test.empty()) refuse("A signal detection bank has no tests. Leave out test.");
  if (options.estimator == "eap") {
    const Group& prior = group(options);
    return {Estimator::eap, prior.mean, prior.sd};
  }
  if (!options.group.empty()) group(options);
  if (options.estimator.empty() || options.estimator == "wle") return {Estimator::wle};
  if (options.estimator == "ml") return {Estimator::ml};
  refuse("estimator is '", options.estimator, "'. Use one of 'wle', 'ml', 'eap'.");
}

std::span<const Coding> SdtModel::prepare(const ScoreOptions& options) const {
  estimation(options);
  return codings_[options.scored].get([&] {
    std::vector<Coding> codings;
    codings.reserve(items_.size());
    for (const Item& item : items_) {
      codings.push_back(item_coding(item, options.scored, !std::isnan(item.location)));
    }
    return codings;
  });
}

void SdtModel::score(const AnswerBlock& block, const ScoreOptions& options,
                     const ScoreRows& out) const {
  scorer_.score(pack(block), block.answered.data(), 0, block.rows, estimation(options),
                {out.estimates[0], out.estimates[1], out.status});
}

ItemCurves SdtModel::curves(std::size_t item, std::span<const double> locations,
                            const ScoreOptions&) const {
  const std::vector<double> undefined(locations.size(), kNaN);
  ItemCurves curves{Matrix(locations.size(), 2, kNaN), {0, 1}, undefined, undefined};
  if (std::isnan(items_[item].location)) return curves;
  for (std::size_t k = 0; k < locations.size(); ++k) {
    // Nothing differs in double precision beyond this distance.
    const double d = std::clamp(locations[k] - items_[item].location, -100.0, 100.0);
    const LinkValues link = scorer_.links()[item]->at(d);
    curves.probabilities(k, 0) = std::min(1.0, std::exp(link.log_q));
    curves.probabilities(k, 1) = curves.expected_score[k] = std::min(1.0, std::exp(link.log_p));
    curves.information[k] = link.expected_information();
  }
  return curves;
}

PriorBreaks SdtModel::prior_breaks(const ScoreOptions& options) const {
  const Group& prior = group(options);
  return prior.sd > 0 ? PriorBreaks() : PriorBreaks{{prior.mean}};
}

LogPosterior SdtModel::log_posterior(const PersonAnswers& answers,
                                     const ScoreOptions& options) const {
  return [this, &answers, &prior = group(options)](Points& points) {
    for (std::size_t k = 0; k < points.count && prior.sd > 0; ++k) {
      points.log_density[k] = -square((points.location[k] - prior.mean) / prior.sd) / 2;
    }
    for (std::size_t answer = 0; answer < answers.items.size(); ++answer) {
      const std::int32_t item = answers.items[answer];
      for (std::size_t k = 0; k < points.count; ++k) {
        points.log_density[k] += scorer_.links()[item]->log_probability(
            points.location[k] - items_[item].location, answers.categories[answer] == 1);
      }
    }
  };
}

void SdtModel::write(JsonWriter model) const {
  model.text("link", "normal");
  for (const Group& group : groups_) {
    const JsonWriter entry = model.append("groups");
    entry.text("name", group.name);
    entry.number("mean", group.mean);
    entry.number("sd", group.sd);
  }
}

void SdtModel::write_item(std::size_t item, JsonWriter entry) const {
  const Item& own = items_[item];
  entry.integer("m", static_cast<std::int64_t>(own.m));
  entry.number("location", own.location);
  if (!own.key) return;
  entry.number("key", *own.key);
  entry.numbers("options", own.options);
}

std::shared_ptr<const Model> read_model(const SavedModel& saved) {
  if (saved.model["link"].text() != "normal") saved.model["link"].fail("\"normal\"");
  std::vector<Item> items;
  for (const JsonReader& entry : saved.items) {
    Item item{saved.item_names[items.size()],
              static_cast<double>(entry["m"].integer(2, kMaxAlternatives)),
              entry["location"].number_or(kNaN)};
    if (entry.has("key") || entry.has("options")) {
      item.key = entry["key"].number();
      item.options = entry["options"].numbers();
      if (item.options.empty()) entry["options"].fail("a list of m codes");
    }
    items.push_back(std::move(item));
  }
  std::vector<Group> groups;
  if (saved.model.has("groups")) {
    for (const JsonReader& entry : saved.model["groups"].list()) {
      groups.push_back({entry["name"].text(), entry["mean"].number(), entry["sd"].number()});
    }
  }
  return std::make_shared<const SdtModel>(std::move(items), std::move(groups));
}

Bank make_bank(std::vector<Item> items, std::vector<Group> groups) {
  return Bank(std::make_shared<const SdtModel>(std::move(items), std::move(groups)));
}

const std::vector<Item>& items_of(const Bank& bank) { return SdtModel::of(bank).items(); }
const std::vector<Group>& groups_of(const Bank& bank) { return SdtModel::of(bank).groups(); }

}  // namespace ogive::sdt
