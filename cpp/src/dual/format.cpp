// The dual family's fields of the bank file.

#include "dual/model.hpp"

namespace ogive::dual {
namespace {

Scoring read_scoring(const JsonReader& model) {
  Scoring scoring{.prior_df = model["prior_df"].number(),
                  .prior_scale = model["prior_scale"].number(),
                  .quadrature = static_cast<int>(model["quadrature"].integer(0, 1'000'000)),
                  .constant_pdd = model["constant_pdd"].flag(),
                  .trait_nodes = model["trait_nodes"].numbers(),
                  .trait_weights = model["trait_weights"].numbers()};
  if (const double cap = model["pdd_max"].number_or(kInfinity); cap < kInfinity)
    scoring.pdd_max = cap;
  return scoring;
}

Item read_item(const JsonReader& entry, Kind kind) {
  Item item{entry["loading"].number(), entry["specific_variance"].number()};
  if (kind == Kind::continuous) {
    item.mean = entry["mean"].number();
    item.sd = entry["sd"].number();
    return item;
  }
  // Null is −∞ before the first number and +∞ after it.
  for (const JsonReader& threshold : entry["thresholds"].list()) {
    const bool leading = item.thresholds.empty() || item.thresholds.back() == -kInfinity;
    item.thresholds.push_back(threshold.number_or(leading ? -kInfinity : kInfinity));
  }
  return item;
}

}  // namespace

void DualModel::write(JsonWriter model) const {
  const Scoring& scoring = parameters_.scoring;
  model.text("kind", kind_name(parameters_.kind));
  model.number("lowest", parameters_.scale.lowest);
  model.number("highest", parameters_.scale.highest);
  model.flag("bounded", parameters_.bounded);
  model.number("mean_pdd", parameters_.mean_pdd);
  model.number("prior_df", scoring.prior_df);
  model.number("prior_scale", parameters_.prior_scale());
  model.number("pdd_max", scoring.pdd_max.value_or(kInfinity));
  model.integer("quadrature", scoring.quadrature);
  model.flag("constant_pdd", scoring.constant_pdd);
  model.numbers("trait_nodes", scoring.trait_nodes);
  model.numbers("trait_weights", scoring.trait_weights);
}

void DualModel::write_item(std::size_t index, JsonWriter entry) const {
  const Item& item = parameters_.items[index];
  entry.number("loading", item.loading);
  entry.number("specific_variance", item.specific_variance);
  if (parameters_.is_continuous()) {
    entry.number("mean", item.mean);
    entry.number("sd", item.sd);
  } else {
    entry.numbers("thresholds", item.thresholds);
  }
}

std::shared_ptr<const Model> read_model(const SavedModel& saved) {
  const JsonReader& model = saved.model;
  Parameters parameters{kind_named(model["kind"].text()),
                        {model["lowest"].number(), model["highest"].number()},
                        model["bounded"].flag(),
                        model["mean_pdd"].number(),
                        read_scoring(model)};
  for (const JsonReader& entry : saved.items)
    parameters.items.push_back(read_item(entry, parameters.kind));
  return std::make_shared<DualModel>(saved.item_names, std::move(parameters));
}

}  // namespace ogive::dual
