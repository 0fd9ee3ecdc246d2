#include "rasch_cj/calibration.hpp"

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"
#include "rasch_cj/names.hpp"

namespace ogive::rasch_cj {

void add_mean_squares(Table& table, std::span<const ResidualFit> fits) {
  Numbers infit(fits.size()), outfit(fits.size());
  std::ranges::transform(fits, infit.begin(), &ResidualFit::infit);
  std::ranges::transform(fits, outfit.begin(), &ResidualFit::outfit);
  table.add("infit", std::move(infit)).add("outfit", std::move(outfit));
}

bool is_disordered(std::span<const double> thresholds) {
  return !std::ranges::is_sorted(thresholds);
}

Calibration::Calibration(std::vector<std::string> names, std::vector<Numbers> thresholds,
                         std::vector<CalibratedTest> tests)
    : names_(std::move(names)), thresholds_(std::move(thresholds)), tests_(std::move(tests)) {
  for (const CalibratedTest& test : tests_) {
    scorers_.push_back(std::make_unique<const Scorer>(test.thresholds, test.scale));
  }
}

Bank Calibration::bank(const std::function<Normal(std::size_t)>& persons) const {
  NameList numbers;
  std::vector<BankItem> items;
  for (std::size_t item = 0; item < names_.size(); ++item) {
    numbers.add(names_[item]);
    items.push_back({thresholds_[item], {}});
  }
  std::vector<BankTest> tests;
  for (std::size_t t = 0; t < tests_.size(); ++t) {
    const ScoredTest& data = *tests_[t].data;
    tests.push_back({data.name, tests_[t].scale, persons(t), {}});
    for (const std::int32_t column : scorers_[t]->ruler.items()) {
      const std::int32_t item = numbers.find(data.items[column]);
      if (items[item].thresholds != tests_[t].thresholds[column]) {
        refuse("There is no bank, because item '", names_[item], "' has different anchors in ",
               "different tests. Give it a name for each.");
      }
      items[item].codes = data.codes[column];
      tests.back().items.push_back(item);
    }
  }
  return Bank(std::make_shared<const RaschModel>(names_, std::move(items), std::move(tests)));
}

Bank Calibration::bank() const {
  if (tests_.empty()) refuse("There is no bank, because the fit had no responses.");
  return bank([&](std::size_t t) {
    const Normal own = fit_persons(scorers_[t]->ruler, tests_[t].data->answers);
    const Measure common = tests_[t].scale.common({own.mean, square(own.sd)});
    return Normal{common.location, std::sqrt(common.variance)};
  });
}

Table Calibration::measure_persons() const {
  const Bank measuring = bank([&](std::size_t t) { return Normal{0, 1 / tests_[t].scale.unit}; });
  Table table;
  Table::Integers raw, maximum;
  for (std::size_t t = 0; t < tests_.size(); ++t) {
    const ScoredTest& data = *tests_[t].data;
    Responses named = data.responses;
    named.set_item_names(data.items);
    Table own = measuring.score(named, {.test = data.name});
    for (std::size_t k = 0; t > 0 && k < own.columns.size(); ++k) {
      std::visit(
          [&]<class Column>(Column& all) {
            std::ranges::move(std::get<Column>(own.columns[k].second), std::back_inserter(all));
          },
          table.columns[k].second);
    }
    if (t == 0) table = std::move(own);
    for (std::size_t row = 0; row < data.answers.persons(); ++row) {
      raw.push_back(raw_score(data.answers, row));
      maximum.push_back(scorers_[t]->ruler.maximum(items_of(data.answers, row)));
    }
  }
  Flags extreme(raw.size());
  for (std::size_t row = 0; row < raw.size(); ++row) {
    extreme[row] = maximum[row] > 0 && (raw[row] == 0 || raw[row] == maximum[row]);
  }
  table.add("raw", std::move(raw)).add("max_raw", std::move(maximum)).add("extreme", extreme);
  return table;
}

Residuals Calibration::residuals(std::span<const double> locations) const {
  Residuals residuals{std::vector<ResidualFit>(locations.size()), {}};
  for (std::size_t t = 0, offset = 0; t < tests_.size(); ++t) {
    const Answers& answers = tests_[t].data->answers;
    const Scorer& scorer = *scorers_[t];
    const auto parts =
        parallel_parts(answers.persons(), 2048, 16, [&](std::size_t row, std::size_t last) {
          std::vector<ResidualFit> by_item(scorer.ruler.size());
          for (AnsweredItems answered(scorer.ruler); row < last; ++row) {
            const auto items = items_of(answers, row);
            const int raw = raw_score(answers, row);
            if (raw == 0 || !std::isfinite(locations[offset + row])) continue;
            answered.select(items);
            if (raw == answered.maximum()) continue;
            const auto [means, variances] =
                answered.each_at(scorer.scale.own(locations[offset + row]));
            ResidualFit person;
            for (std::size_t k = 0; k < items.size(); ++k) {
              ResidualFit cell;
              cell.add(scores_of(answers, row)[k] - means[k], variances[k]);
              person += cell;
              by_item[items[k]] += cell;
            }
            residuals.persons[offset + row] = person;
          }
          return by_item;
        });
    for (std::size_t item = 0; item < scorer.ruler.size(); ++item) {
      ResidualFit& total = residuals.items.emplace_back();
      for (const auto& part : parts) total += part[item];
    }
    offset += answers.persons();
  }
  return residuals;
}

Table Calibration::item_fit(const Residuals& residuals) const {
  Table::Texts tests, items;
  Table::Integers counts;
  Flags disordered;
  for (const CalibratedTest& test : tests_) {
    for (std::size_t column = 0; column < test.thresholds.size(); ++column) {
      counts.push_back(residuals.items[items.size()].count);
      tests.push_back(test.data->name);
      items.push_back(test.data->items[column]);
      disordered.push_back(is_disordered(test.thresholds[column]));
    }
  }
  Table table{{{"test", tests}, {"item", items}, {"n", counts}}};
  add_mean_squares(table, residuals.items);
  return table.add("disordered", disordered);
}

Table Calibration::score_table() const {
  Table::Texts tests;
  Table::Integers scores;
  Numbers columns[4];
  for (std::size_t t = 0; t < tests_.size(); ++t) {
    const Scorer& scorer = *scorers_[t];
    Scorer::Workspace work = scorer.workspace();
    for (int raw = 0, maximum = scorer.ruler.maximum(scorer.ruler.items()); raw <= maximum; ++raw) {
      check_interrupt();
      tests.push_back(tests_[t].data->name);
      scores.push_back(raw);
      for (Numbers* column = columns; const Estimator estimator : {Estimator::wle, Estimator::ml}) {
        const Measure measure = scorer.measure(estimator, scorer.ruler.items(), raw, work);
        column++->push_back(measure.location);
        column++->push_back(std::sqrt(measure.variance));
      }
    }
  }
  return {{{"test", tests},
           {"raw", scores},
           {"location", columns[0]},
           {"se", columns[1]},
           {"location_ml", columns[2]},
           {"se_ml", columns[3]}}};
}

}  // namespace ogive::rasch_cj
