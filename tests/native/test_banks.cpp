// Each saved bank, used from many threads at once, gives the bits that one thread does.

#include <latch>
#include <ogive/execution.hpp>
#include <thread>

#include "exercise.hpp"

namespace {

using ogive::Table;

bool same_bits(const Table& a, const Table& b) {
  return std::ranges::equal(a.columns, b.columns, [](const auto& x, const auto& y) {
    const auto* numbers = std::get_if<Table::Numbers>(&x.second);
    if (numbers == nullptr) return x == y;
    const auto& others = std::get<Table::Numbers>(y.second);
    return memcmp(numbers->data(), others.data(), numbers->size() * sizeof(double)) == 0;
  });
}

void test_bank(const char* path) {
  const auto bank = ogive::Bank::load(path);
  const std::size_t persons = 600, items = bank.item_names().size();
  const std::vector<double> answers = made_up_answers(persons, items);
  const auto responses = ogive::Responses::row_major(answers.data(), persons, items);
  const std::vector<Table> expected = exercise(bank, responses);
  CHECK(expected.size() >= 3 && std::ranges::all_of(expected, failures_are_flagged));

  // A fresh copy, so that the threads race to build its tables.
  const auto shared = ogive::Bank::from_json(bank.to_json());
  constexpr int kThreads = 6;
  std::latch start(kThreads);
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int k = 0; k < kThreads; ++k) {
    threads.emplace_back([&, k] {
      const ogive::ExecutionScope scope({.threads = 1 + k % 2});
      start.arrive_and_wait();
      CHECK(std::ranges::equal(exercise(shared, responses), expected, same_bits));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void test_errors_belong_to_their_thread() {
  ogive_bank* bank = nullptr;
  CHECK(ogive_bank_load("mine.json", &bank) == OGIVE_FILE_ERROR);
  std::thread([&] { CHECK(ogive_bank_load("theirs.json", &bank) == OGIVE_FILE_ERROR); }).join();
  CHECK(strstr(ogive_last_error(), "mine.json") != nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  CHECK(argc > 1);
  for (int k = 1; k < argc; ++k) test_bank(argv[k]);
  test_errors_belong_to_their_thread();
}
