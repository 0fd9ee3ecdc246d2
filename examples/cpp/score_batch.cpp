// Scores everyone in one call, on all processors:  score_batch bank.json < answers.txt
// Each line holds a person's answers in the bank's item order, with nan where missing.

#include <iostream>
#include <ogive/bank.hpp>

int main(int argc, char** argv) try {
  const auto bank = ogive::Bank::load(argc > 1 ? argv[1] : "bank.json");
  std::vector<double> answers;
  for (std::string word; std::cin >> word;) answers.push_back(std::stod(word));
  const std::size_t items = bank.item_names().size(), persons = answers.size() / items;

  const ogive::Table scores =
      bank.score(ogive::Responses::row_major(answers.data(), persons, items));

  const auto separator = [&](const auto& column) {
    return &column == &scores.columns.back() ? '\n' : ',';
  };
  std::cout.precision(17);
  for (const auto& column : scores.columns) std::cout << column.first << separator(column);
  for (std::size_t row = 0; row < persons; ++row) {
    for (const auto& column : scores.columns) {
      std::visit([&](const auto& values) { std::cout << values[row]; }, column.second);
      std::cout << separator(column);
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
