// The part of the bank file that all families share.

#include <nlohmann/json.hpp>

#include "bank/model.hpp"
#include "numeric/message.hpp"

namespace ogive {
namespace {

constexpr const char* kFormat = "ogive-bank";
constexpr std::int64_t kFormatVersion = 1;

Bank read_contents(const JsonReader& root) {
  SavedModel saved{{}, root["model"], root["items"].list()};
  std::vector<std::vector<Label>> labels;
  for (const JsonReader& item : saved.items) {
    saved.item_names.push_back(item["name"].text());
    labels.emplace_back();
    if (!item.has("labels")) continue;
    for (const JsonReader& label : item["labels"].list()) {
      labels.back().push_back({label["text"].text(), label["code"].number()});
    }
  }
  return Bank(read_model(root["family"].text(), saved))
      .with_input_codes(root["missing_codes"].numbers(), root["missing_texts"].texts(),
                        std::move(labels));
}

[[noreturn]] void refuse_damaged(std::string reason) {
  if (reason.ends_with('.')) reason.pop_back();
  refuse("The bank cannot be read: ", reason, ". Save it again from the fit, or restore a copy.");
}

}  // namespace

Bank Bank::from_json(std::string_view text) {
  nlohmann::json document;
  try {
    document = nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    refuse_damaged(message("it is not valid JSON at byte ", error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    refuse_damaged("it holds a number too large for double precision");
  }
  const JsonReader root(document, "");
  if (!root.has("format") || document["format"] != kFormat) {
    refuse("This is not an ogive bank: its \"format\" is not \"", kFormat,
           "\". Give a file written by bank.save, or the bank.json of a fit.");
  }
  std::int64_t version = 0;
  try {
    version = root["version"].integer(1, 1'000'000);
    if (version <= kFormatVersion) return read_contents(root);
  } catch (const InputError& error) {
    refuse_damaged(error.what());
  }
  refuse("The bank has format version ", version, ", but this ogive reads versions up to ",
         kFormatVersion, ". Upgrade ogive.");
}

std::string Bank::to_json() const {
  nlohmann::ordered_json document;
  const JsonWriter root(document);
  root.text("format", kFormat);
  root.integer("version", kFormatVersion);
  root.text("family", family());
  root.numbers("missing_codes", missing_codes());
  root.texts("missing_texts", missing_texts());
  model().write(root.object("model"));
  for (std::size_t item = 0; item < item_names().size(); ++item) {
    const JsonWriter entry = root.append("items");
    entry.text("name", item_names()[item]);
    model().write_item(item, entry);
    for (const Label& label : labels(item)) {
      const JsonWriter written = entry.append("labels");
      written.text("text", label.text);
      written.number("code", label.code);
    }
  }
  try {
    return document.dump(1) + "\n";
  } catch (const nlohmann::json::type_error&) {
    refuse("A name or label in the bank is not valid UTF-8. Give names in UTF-8.");
  }
}

}  // namespace ogive
