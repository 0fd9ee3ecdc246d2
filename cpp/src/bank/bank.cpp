#include "ogive/bank.hpp"

#include <locale>
#include <sstream>
#include <unordered_map>

#include "bank/model.hpp"
#include "data/names.hpp"
#include "numeric/message.hpp"

namespace ogive {
namespace {

/// Nothing unless every label is a number.
std::vector<Recode> numeric_labels(const std::vector<Label>& labels) {
  std::vector<Recode> recodes;
  for (const auto& [text, code] : labels) {
    double written = kNaN;
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    if (!(stream >> written) || !stream.eof()) return {};
    recodes.push_back({written, code});
  }
  return recodes;
}

void finish_rows(const AnswerBlock& block, const ScoreRows& rows, const ScoreBuffers& buffers) {
  std::ranges::copy(block.answered, buffers.n_answered + block.first);
  std::ranges::copy(block.ignored, buffers.n_ignored + block.first);
  for (std::size_t i = 0; i < block.rows; ++i) {
    if (block.answered[i] > 0) continue;
    rows.status[i] = Status::empty;
    for (std::size_t k = 0; k < buffers.estimates.size(); ++k) rows.estimates[k][i] = kNaN;
  }
  for (const std::size_t i : block.invalid_rows) rows.status[i] = Status::invalid;
}

}  // namespace

const char* status_name(Status status) {
  constexpr const char* kNames[kStatusCount] = {"ok",   "extreme", "uniform",
                                                "edge", "empty",   "invalid"};
  return kNames[static_cast<int>(status)];
}

Model::Model(std::vector<std::string> item_names) : item_names_(std::move(item_names)) {
  if (item_names_.empty() || item_names_.size() > kMaxItems) {
    refuse("A bank needs 1 to ", kMaxItems, " items, not ", item_names_.size(), ".");
  }
  check_item_names(item_names_);
}

const std::vector<std::string>& Model::estimate_names() const {
  static const std::vector<std::string> names = {"location", "se"};
  return names;
}

struct Bank::Contents {
  std::shared_ptr<const Model> model;
  std::vector<double> missing_codes;
  std::vector<std::string> missing_texts;
  std::vector<std::vector<Label>> labels;
  std::vector<std::vector<Recode>> recodes;
  std::unordered_map<std::string, std::int32_t> by_name;
  std::unordered_map<std::string, std::int32_t> by_lower_case;  ///< −1 where items share a name
};

Bank::Bank(std::shared_ptr<const Model> model) {
  Contents contents{std::move(model)};
  const auto& names = contents.model->item_names();
  contents.labels.resize(names.size());
  contents.recodes.resize(names.size());
  for (std::size_t item = 0; item < names.size(); ++item) {
    contents.by_name.emplace(names[item], item);
    const auto [entry, is_new] = contents.by_lower_case.emplace(lower_case(names[item]), item);
    if (!is_new) entry->second = -1;
  }
  contents_ = std::make_shared<const Contents>(std::move(contents));
}

Bank Bank::with_input_codes(std::vector<double> missing_codes,
                            std::vector<std::string> missing_texts,
                            std::vector<std::vector<Label>> labels) const {
  if (labels.empty()) labels.resize(item_names().size());
  if (labels.size() != item_names().size()) refuse("Give one list of labels per item, or none.");
  Contents contents = *contents_;
  for (std::size_t item = 0; item < labels.size(); ++item) {
    for (const Label& label : labels[item]) {
      if (!std::isfinite(label.code)) refuse("Give the label '", label.text, "' a finite code.");
    }
    contents.recodes[item] = numeric_labels(labels[item]);
  }
  std::erase_if(missing_codes, [](double code) { return !std::isfinite(code); });
  contents.missing_codes = std::move(missing_codes);
  contents.missing_texts = std::move(missing_texts);
  contents.labels = std::move(labels);
  Bank bank = *this;
  bank.contents_ = std::make_shared<const Contents>(std::move(contents));
  return bank;
}

const Model& Bank::model() const { return *contents_->model; }
std::string Bank::family() const { return model().family(); }
const std::vector<std::string>& Bank::item_names() const { return model().item_names(); }
const std::vector<std::string>& Bank::estimate_names() const { return model().estimate_names(); }
const std::vector<double>& Bank::missing_codes() const { return contents_->missing_codes; }
const std::vector<std::string>& Bank::missing_texts() const { return contents_->missing_texts; }
const std::vector<Label>& Bank::labels(std::size_t item) const {
  return contents_->labels.at(item);
}
bool Bank::has_numeric_labels(std::size_t item) const {
  return !contents_->recodes.at(item).empty();
}

std::vector<std::int32_t> Bank::match(std::span<const std::string> names) const {
  std::vector<std::int32_t> items(names.size(), -1);
  std::vector<const std::string*> matched_by(item_names().size(), nullptr);
  for (std::size_t column = 0; column < names.size(); ++column) {
    std::int32_t& item = items[column];
    if (const auto exact = contents_->by_name.find(names[column]);
        exact != contents_->by_name.end()) {
      item = exact->second;
    } else if (const auto loose = contents_->by_lower_case.find(lower_case(names[column]));
               loose != contents_->by_lower_case.end()) {
      item = loose->second;
    }
    if (item < 0) continue;
    if (matched_by[item] != nullptr) {
      refuse("Columns '", *matched_by[item], "' and '", names[column], "' both name the item '",
             item_names()[item], "'. Keep one of them.");
    }
    matched_by[item] = &names[column];
  }
  return items;
}

void Bank::score(const Responses& responses, const ScoreOptions& options,
                 const ScoreBuffers& buffers) const {
  score_blocks(responses, options, buffers, {});
}

void Bank::score_blocks(const Responses& responses, const ScoreOptions& options,
                        const ScoreBuffers& buffers,
                        const std::function<void(const AnswerBlock&)>& then) const {
  if (buffers.estimates.size() != estimate_names().size()) {
    refuse("Give one output array for each of ", quoted_list(estimate_names()), ".");
  }
  std::vector<std::int32_t> item_of_column;
  if (responses.has_item_names()) {
    const std::vector<std::string> names = responses.item_names();
    item_of_column = match(names);
    if (std::ranges::max(item_of_column) < 0) {
      refuse("None of the columns ", quoted_list(names), " is an item of the bank, which has ",
             quoted_list(item_names()), ". Name the columns after its items.");
    }
  } else if (responses.items() != item_names().size()) {
    refuse("The answers have ", responses.items(), " columns, but the bank has ",
           item_names().size(),
           " items. Give one column per item, in the bank's order, with NaN where missing.");
  }
  // Scored answers are not the raw choices that the stored codes describe: there, 0 is wrong.
  std::vector<double> missing = missing_codes();
  if (options.scored) std::erase_if(missing, [](double code) { return code == 0 || code == 1; });
  const Reading reading{
      .codings = model().prepare(options),
      .item_of_column = item_of_column,
      .item_names = item_names(),
      .missing_codes = missing,
      .recodes = options.scored ? std::span<const std::vector<Recode>>() : contents_->recodes,
      .flag_invalid = options.flag_invalid,
      .block_rows = model().block_rows()};
  const auto score_block = [&](const AnswerBlock& block) {
    ScoreRows rows{{}, buffers.status + block.first};
    for (std::size_t k = 0; k < buffers.estimates.size(); ++k) {
      rows.estimates[k] = buffers.estimates[k] + block.first;
    }
    std::fill_n(rows.status, block.rows, Status::ok);
    model().score(block, options, rows);
    finish_rows(block, rows, buffers);
    if (then) then(block);
  };
  for_each_block(responses, reading, std::cref(score_block));
}

Table Bank::score(const Responses& responses, const ScoreOptions& options) const {
  return score_table(estimate_names(), responses.persons(),
                     [&](const ScoreBuffers& buffers) { score(responses, options, buffers); });
}

Table score_table(const std::vector<std::string>& names, std::size_t persons,
                  const std::function<void(const ScoreBuffers&)>& fill) {
  std::vector<Table::Numbers> estimates(names.size(), Table::Numbers(persons));
  std::vector<double*> pointers;
  pointers.reserve(estimates.size());
  for (Table::Numbers& column : estimates) pointers.push_back(column.data());
  std::vector<Status> status(persons);
  std::vector<std::int32_t> answered(persons), ignored(persons);
  fill({pointers, status.data(), answered.data(), ignored.data()});

  Table table;
  for (std::size_t k = 0; k < estimates.size(); ++k) {
    table.add(names[k], std::move(estimates[k]));
  }
  Table::Texts status_names(persons);
  std::ranges::transform(status, status_names.begin(), status_name);
  table.add("status", std::move(status_names));
  table.add("n_answered", Table::Integers(answered.begin(), answered.end()));
  table.add("n_ignored", Table::Integers(ignored.begin(), ignored.end()));
  return table;
}

}  // namespace ogive
