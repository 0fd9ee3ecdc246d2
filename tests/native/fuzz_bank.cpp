// libFuzzer's target: any text is refused, or is a bank that saves exactly and scores soundly.

#include <optional>
#include <random>

#include "exercise.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// Changed bytes seldom leave valid JSON, so half the mutations swap one number for an awkward one.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  constexpr const char* kValues[] = {
      "0",      "1",   "-1",   "2",    "0.999999", "1e-300", "1e-9",   "1e-4", "0.001",
      "4.0001", "40",  "-99",  "100",  "250",      "400",    "-999",   "1000", "1e6",
      "1e9",    "3e9", "1e15", "1e99", "-1e99",    "1e308",  "-1e308", "null", "[]"};
  constexpr const char* kNumeric = "0123456789.e+-";
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  const std::size_t digit = text.find_first_of("0123456789", random() % (size + 1));
  if (random() % 2 == 0 || digit == std::string::npos) return LLVMFuzzerMutate(data, size, most);
  const std::size_t first = text.find_last_not_of(kNumeric, digit) + 1;
  text.replace(first, text.find_first_not_of(kNumeric, digit) - first,
               kValues[random() % std::size(kValues)]);
  return text.copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<ogive::Bank> bank;
  try {
    bank = ogive::Bank::from_json({reinterpret_cast<const char*>(data), size});
  } catch (const ogive::InputError&) {
    return 0;
  }
  const std::string saved = bank->to_json();
  CHECK(ogive::Bank::from_json(saved).to_json() == saved);
  const std::size_t persons = 10, items = bank->item_names().size();
  const std::vector<double> answers = made_up_answers(persons, items);
  CHECK(std::ranges::all_of(
      exercise(*bank, ogive::Responses::row_major(answers.data(), persons, items)),
      failures_are_flagged));
  return 0;
}
