#pragma once

#include <stdexcept>
#include <string>

#include "ogive/export.h"

namespace ogive {

/// Input that cannot be used. The message names the row, column or item, and the remedy.
class OGIVE_API InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Thrown when Execution::interrupted returns true.
class OGIVE_API Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// Something that a fit did or found. A warning is a note that needs the user's attention.
struct Note {
  std::string text;
  bool warning = false;
};

}  // namespace ogive
