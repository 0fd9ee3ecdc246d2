#pragma once

// What every function of the C interface does: check pointers, and turn exceptions into codes.

#include <string>
#include <vector>

#include "numeric/message.hpp"
#include "ogive/ogive.h"

namespace ogive::capi {

/// Records the exception being handled for ogive_last_error.
ogive_code report_exception() noexcept;

template <class Call>
ogive_code guarded(const Call& call) noexcept {
  try {
    call();
    return OGIVE_OK;
  } catch (...) {
    return report_exception();
  }
}

template <class Value>
Value* required(Value* pointer, const char* name) {
  if (pointer == nullptr) refuse("The argument '", name, "' is NULL, but it is required.");
  return pointer;
}

/// An empty array may be null.
template <class Value>
std::span<Value> array(Value* values, std::size_t count, const char* name) {
  return {count > 0 ? required(values, name) : values, count};
}

/// Sets `*handle` to a new handle made from build(), or to null on failure.
template <class Handle, class Build>
ogive_code create(Handle** handle, const Build& build) {
  return guarded([&] {
    *required(handle, "result") = nullptr;
    *handle = new Handle{build()};
  });
}

/// A null entry is blank.
std::vector<std::string> copy_texts(const char* const* texts, std::size_t count, const char* name);

}  // namespace ogive::capi
