// Between a bank's parameters and those that articles print.

#include <algorithm>
#include <cmath>

#include "dual/model.hpp"
#include "numeric/message.hpp"

namespace ogive::dual {
namespace {

double finite_or_nan(double value) { return std::isfinite(value) ? value : kNaN; }

double midpoint(const Scale& scale) { return (scale.lowest + scale.highest) / 2; }

/// Where the expected answer is the middle of the scale, or else the middle threshold.
double location_of(const Item& item, const Parameters& parameters) {
  if (parameters.is_continuous())
    return (midpoint(parameters.scale) - item.mean) / (item.loading * item.sd);
  const auto& cuts = item.thresholds;
  return (cuts[(cuts.size() - 1) / 2] + cuts[cuts.size() / 2]) / 2 / item.loading;
}

void set_thresholds(Parameters& parameters, const PublishedItems& published,
                    std::optional<Scale> scale) {
  std::size_t most = 1;
  for (std::size_t j = 0; j < parameters.items.size(); ++j) {
    Item& item = parameters.items[j];
    for (const double delta : published.deltas[j]) item.thresholds.push_back(delta * item.loading);
    most = std::max(most, item.thresholds.size());
  }
  parameters.scale = scale.value_or(most == 1 ? Scale{0, 1} : Scale{1, most + 1.0});
  parameters.kind = most == 1 ? Kind::binary : Kind::graded;
  if (most > 1 && parameters.code(most) != parameters.scale.highest) {
    refuse("The items have up to ", most, " thresholds, but scale runs from ",
           parameters.scale.lowest, " to ", parameters.scale.highest, ". Give a scale of ",
           most + 1, " whole numbers.");
  }
}

void set_continuous(Parameters& parameters, const PublishedItems& published,
                    std::optional<Scale> scale) {
  if (!scale) refuse("Continuous items need their scale, as in scale=(0, 100).");
  parameters.kind = Kind::continuous;
  parameters.scale = *scale;
  for (std::size_t j = 0; j < parameters.items.size(); ++j) {
    Item& item = parameters.items[j];
    const bool has_moments = !published.sds.empty();
    item.sd = has_moments ? published.sds[j]
                          : published.slopes[j] / item.loading * (scale->highest - scale->lowest);
    item.mean = has_moments ? published.means[j]
                            : midpoint(*scale) - item.loading * item.sd * published.locations[j];
  }
}

}  // namespace

Bank make_bank(const PublishedItems& published, std::optional<Scale> scale,
               std::optional<double> mean_pdd, const Scoring& scoring) {
  const std::size_t count = published.names.size();
  const auto full = [&](const auto&... columns) {
    return count > 0 && (... && (columns.size() == count));
  };
  const bool continuous = published.sds.empty() ? full(published.locations, published.slopes)
                                                : full(published.means, published.sds);
  if (!full(published.loadings) || !(published.idd.empty() || full(published.idd)) ||
      !(continuous || full(published.deltas))) {
    refuse(
        "Give each dual item a loading and either thresholds, a mean and SD, or a location and "
        "slope.");
  }
  Parameters parameters{.bounded = true, .scoring = scoring};
  for (std::size_t j = 0; j < count; ++j) {
    const double loading = published.loadings[j];
    if (!(std::abs(loading) < 1 && loading != 0)) {
      refuse("Item '", published.names[j], "' has the loading ", loading,
             ". Give a standardised loading: between -1 and 1, and not 0.");
    }
    parameters.items.push_back(
        {loading, published.idd.empty() ? 0 : square(loading) * published.idd[j]});
  }
  if (published.idd.empty()) {
    parameters.mean_pdd = identify_variances(parameters.items, mean_pdd);
  } else {
    // Every item implies a mean person variance; rounding disturbs the marker's least.
    const std::size_t marker = marker_of(parameters.items);
    parameters.mean_pdd =
        mean_pdd.value_or(1 / square(published.loadings[marker]) - 1 - published.idd[marker]);
  }
  (continuous ? set_continuous : set_thresholds)(parameters, published, scale);
  return Bank(std::make_shared<DualModel>(published.names, std::move(parameters)));
}

Description describe(const Bank& bank) {
  const Parameters& parameters = DualModel::of(bank).parameters();
  const auto column = [&](const auto& value_of) {
    Table::Numbers values;
    for (const Item& item : parameters.items) values.push_back(finite_or_nan(value_of(item)));
    return values;
  };
  Table items;
  items.add("item", bank.item_names())
      .add("loading", column([](const Item& item) { return item.loading; }))
      .add("location", column([&](const Item& item) { return location_of(item, parameters); }))
      .add("idd",
           column([](const Item& item) { return item.specific_variance / square(item.loading); }));
  if (parameters.is_continuous()) {
    items.add("mean", column([](const Item& item) { return item.mean; }))
        .add("sd", column([](const Item& item) { return item.sd; }));
  }
  Table::Texts names;
  Table::Integers numbers;
  Table::Numbers deltas;
  for (std::size_t j = 0; j < parameters.items.size(); ++j) {
    const Item& item = parameters.items[j];
    for (std::size_t k = 0; k < item.thresholds.size(); ++k) {
      names.push_back(bank.item_names()[j]);
      numbers.push_back(k + 1);
      deltas.push_back(item.thresholds[k] / item.loading);
    }
  }
  Table thresholds;
  thresholds.add("item", std::move(names))
      .add("k", std::move(numbers))
      .add("delta", std::move(deltas));
  return {parameters.kind,    parameters.scale, parameters.mean_pdd,
          parameters.scoring, std::move(items), std::move(thresholds)};
}

}  // namespace ogive::dual
