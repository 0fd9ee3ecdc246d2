// The family's fields of the bank file.

#include "rasch_cj/judgements.hpp"
#include "rasch_cj/model.hpp"
#include "rasch_cj/recoding.hpp"

namespace ogive::rasch_cj {

void RaschModel::write(JsonWriter model) const {
  for (const BankTest& test : tests_) {
    const JsonWriter entry = model.append("tests");
    entry.text("name", test.name);
    entry.number("unit", test.scale.unit);
    entry.number("shift", test.scale.shift);
    entry.number("threshold_unit", test.scale.threshold_unit);
    entry.number("person_mean", test.persons.mean);
    entry.number("person_sd", test.persons.sd);
    std::vector<std::string> names;
    names.reserve(test.items.size());
    for (const std::int32_t item : test.items) names.push_back(item_names()[item]);
    entry.texts("items", names);
  }
}

void RaschModel::write_item(std::size_t item, JsonWriter entry) const {
  Numbers codes, scores;
  for (const auto [code, score] : items_[item].codes) {
    codes.push_back(code);
    scores.push_back(score == kUnusedCode ? kNaN : score);
  }
  entry.numbers("thresholds", items_[item].thresholds);
  entry.numbers("codes", codes);
  entry.numbers("scores", scores);
}

std::shared_ptr<const Model> read_model(const SavedModel& saved) {
  std::vector<BankItem> items;
  for (const JsonReader& entry : saved.items) {
    BankItem& item = items.emplace_back(BankItem{entry["thresholds"].numbers(), {}});
    const Numbers codes = entry["codes"].numbers();
    const std::vector<JsonReader> scores = entry["scores"].list();
    if (scores.size() != codes.size()) entry["scores"].fail("as long as the codes");
    for (std::size_t k = 0; k < codes.size(); ++k) {
      const double score = scores[k].number_or(kUnusedCode);
      if (score < kUnusedCode || score >= kMaxCategories || score != static_cast<int>(score)) {
        scores[k].fail("a score or null");
      }
      item.codes.push_back({codes[k], static_cast<int>(score)});
    }
  }
  NameList names;
  for (const std::string& name : saved.item_names) names.add(name);
  std::vector<BankTest> tests;
  for (const JsonReader& entry : saved.model["tests"].list()) {
    BankTest& test = tests.emplace_back(BankTest{
        entry["name"].text(),
        {entry["unit"].number(), entry["shift"].number(), entry["threshold_unit"].number()},
        {entry["person_mean"].number(), entry["person_sd"].number()}});
    for (const JsonReader& item : entry["items"].list()) {
      test.items.push_back(names.find(item.text()));
      if (test.items.back() < 0) item.fail("the name of an item");
    }
  }
  return std::make_shared<const RaschModel>(saved.item_names, std::move(items), std::move(tests));
}

}  // namespace ogive::rasch_cj
