#include "ogive/bank.hpp"

#include "bank/model.hpp"
#include "numeric/message.hpp"
#include "ogive/ogive.h"

struct ogive_bank {
  ogive::Bank bank;
};

namespace {

thread_local char last_error[2048];

ogive_code fail(ogive_code code, std::string_view text) noexcept {
  last_error[text.copy(last_error, sizeof last_error - 1)] = '\0';
  return code;
}

template <class Call>
ogive_code guarded(const Call& call) noexcept {
  try {
    call();
    return OGIVE_OK;
  } catch (const ogive::InputError& error) {
    return fail(OGIVE_INPUT_ERROR, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(OGIVE_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(OGIVE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(OGIVE_INTERNAL_ERROR, error.what());
  }
}

template <class... Pointers>
void require(const Pointers*... pointers) {
  if ((... || (pointers == nullptr))) ogive::refuse("A required pointer is null.");
}

}  // namespace

const char* ogive_last_error() { return last_error; }

ogive_code ogive_bank_load(const char* path, ogive_bank** bank) {
  return guarded([&] {
    require(path, bank);
    *bank = new ogive_bank{ogive::Bank::load(path)};
  });
}

void ogive_bank_free(ogive_bank* bank) { delete bank; }

size_t ogive_bank_estimate_count(const ogive_bank* bank) {
  return bank == nullptr ? 0 : bank->bank.estimate_names().size();
}

ogive_code ogive_bank_score(const ogive_bank* bank, const double* answers, size_t persons,
                            size_t items, double* estimates, uint8_t* status, int32_t* n_answered,
                            int32_t* n_ignored) {
  return guarded([&] {
    require(bank, answers, estimates, status, n_answered, n_ignored);
    double* columns[ogive::kMaxEstimates];
    const size_t count = ogive_bank_estimate_count(bank);
    for (size_t k = 0; k < count; ++k) columns[k] = estimates + k * persons;
    bank->bank.score(
        ogive::Responses::row_major(answers, persons, items), {},
        {{columns, count}, reinterpret_cast<ogive::Status*>(status), n_answered, n_ignored});
  });
}
