#include "bank/model.hpp"
#include "capi/options.hpp"

using namespace ogive;
using namespace ogive::capi;

namespace {

const Bank& bank_of(const ogive_bank* bank) { return required(bank, "bank")->bank; }

std::filesystem::path path_of(const char* path) {
  const std::string_view text = required(path, "path");
  return std::u8string(text.begin(), text.end());
}

const char* name_at(const std::vector<std::string>& names, std::size_t index) {
  return index < names.size() ? names[index].c_str() : nullptr;
}

Settings scoring_settings(const ogive_options* options) {
  return {options, {"estimator", "test", "group", "scored", "on_invalid", "na_codes"}};
}

ScoreOptions score_options(const Settings& settings) {
  return {settings.text("estimator"), settings.text("test"), settings.text("group"),
          settings.flag("scored"), settings.choice("on_invalid", {"raise", "flag"}) == 1};
}

ogive_code curves_of(decltype(&Bank::item_curves) method, const ogive_bank* bank,
                     const double* locations, size_t count, const ogive_options* options,
                     ogive_table** curves) {
  return create(curves, [&] {
    const Settings settings(options, {"items", "test"});
    return (bank_of(bank).*method)(array(locations, count, "locations"), settings.texts("items"),
                                   score_options(settings));
  });
}

}  // namespace

ogive_code ogive_bank_load(const char* path, ogive_bank** bank) {
  return create(bank, [&] { return Bank::load(path_of(path)); });
}

ogive_code ogive_bank_from_json(const char* text, size_t length, ogive_bank** bank) {
  return create(bank, [&] { return Bank::from_json({required(text, "text"), length}); });
}

void ogive_bank_free(ogive_bank* bank) { delete bank; }

ogive_code ogive_bank_save(const ogive_bank* bank, const char* path) {
  return guarded([&] { bank_of(bank).save(path_of(path)); });
}

ogive_code ogive_bank_to_json(const ogive_bank* bank, const char** text) {
  return guarded([&] {
    *required(text, "text") =
        required(bank, "bank")->json.get([&] { return bank->bank.to_json(); }).c_str();
  });
}

const char* ogive_bank_family(const ogive_bank* bank) {
  return bank ? bank->bank.model().family() : nullptr;
}

size_t ogive_bank_item_count(const ogive_bank* bank) {
  return bank ? bank->bank.item_names().size() : 0;
}

const char* ogive_bank_item_name(const ogive_bank* bank, size_t item) {
  return bank ? name_at(bank->bank.item_names(), item) : nullptr;
}

size_t ogive_bank_estimate_count(const ogive_bank* bank) {
  return bank ? bank->bank.estimate_names().size() : 0;
}

const char* ogive_bank_estimate_name(const ogive_bank* bank, size_t estimate) {
  return bank ? name_at(bank->bank.estimate_names(), estimate) : nullptr;
}

ogive_code ogive_bank_labels(const ogive_bank* bank, ogive_table** labels) {
  return create(labels, [&] {
    const Bank& own = bank_of(bank);
    Table::Texts items, texts;
    Table::Numbers codes;
    for (std::size_t item = 0; item < own.item_names().size(); ++item) {
      if (own.has_numeric_labels(item)) continue;
      for (const auto& [text, code] : own.labels(item)) {
        items.push_back(own.item_names()[item]);
        texts.push_back(text);
        codes.push_back(code);
      }
    }
    return Table().add("item", items).add("text", texts).add("code", codes);
  });
}

ogive_code ogive_bank_score(const ogive_bank* bank, const double* answers, size_t persons,
                            size_t items, const ogive_options* options, double* estimates,
                            uint8_t* status, int32_t* n_answered, int32_t* n_ignored) {
  return guarded([&] {
    const Settings settings = scoring_settings(options);
    array(answers, persons, "answers");
    array(estimates, persons, "estimates");
    array(status, persons, "status");
    array(n_answered, persons, "n_answered");
    array(n_ignored, persons, "n_ignored");
    Responses responses = Responses::row_major(answers, persons, items);
    responses.missing_codes = settings.numbers("na_codes");
    double* columns[kMaxEstimates];
    const size_t count = bank_of(bank).estimate_names().size();
    for (size_t k = 0; k < count; ++k) columns[k] = estimates + k * persons;
    bank->bank.score(responses, score_options(settings),
                     {{columns, count}, reinterpret_cast<Status*>(status), n_answered, n_ignored});
  });
}

ogive_code ogive_bank_score_responses(const ogive_bank* bank, const ogive_responses* responses,
                                      const ogive_options* options, ogive_table** scores) {
  return create(scores, [&] {
    const Settings settings = scoring_settings(options);
    return bank_of(bank).score(settings.with_missing_codes(responses), score_options(settings));
  });
}

ogive_code ogive_bank_plausible_values(const ogive_bank* bank, const ogive_responses* responses,
                                       size_t count, uint64_t seed, const ogive_options* options,
                                       ogive_table** values) {
  return create(values, [&] {
    const Settings settings = scoring_settings(options);
    return bank_of(bank).plausible_values(settings.with_missing_codes(responses), count, seed,
                                          score_options(settings));
  });
}

ogive_code ogive_bank_item_curves(const ogive_bank* bank, const double* locations, size_t count,
                                  const ogive_options* options, ogive_table** curves) {
  return curves_of(&Bank::item_curves, bank, locations, count, options, curves);
}

ogive_code ogive_bank_test_curves(const ogive_bank* bank, const double* locations, size_t count,
                                  const ogive_options* options, ogive_table** curves) {
  return curves_of(&Bank::test_curves, bank, locations, count, options, curves);
}
