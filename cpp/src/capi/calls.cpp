#include "capi/calls.hpp"

#include "ogive/bank.hpp"
#include "ogive/execution.hpp"

namespace ogive::capi {
namespace {

// A fixed buffer, so that reporting a lack of memory needs none.
thread_local char last_error[2048];

ogive_code fail(ogive_code code, std::string_view text) noexcept {
  last_error[text.copy(last_error, sizeof last_error - 1)] = '\0';
  return code;
}

}  // namespace

ogive_code report_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return fail(OGIVE_INPUT_ERROR, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(OGIVE_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(OGIVE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(OGIVE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(OGIVE_INTERNAL_ERROR, "unknown exception");
  }
}

std::vector<std::string> copy_texts(const char* const* texts, std::size_t count, const char* name) {
  std::vector<std::string> copies;
  copies.reserve(count);
  for (const char* text : array(texts, count, name)) copies.emplace_back(text ? text : "");
  return copies;
}

}  // namespace ogive::capi

const char* ogive_last_error() { return ogive::capi::last_error; }
const char* ogive_version() { return ogive::version(); }
const char* ogive_instruction_set() { return ogive::instruction_set(); }

const char* ogive_status_name(int status) {
  static_assert(OGIVE_STATUS_INVALID + 1 == ogive::kStatusCount);
  if (status < 0 || status >= ogive::kStatusCount) return nullptr;
  return ogive::status_name(static_cast<ogive::Status>(status));
}
