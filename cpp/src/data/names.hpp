#pragma once

#include <span>
#include <string>

namespace ogive {

/// Refuses blank and repeated names.
void check_item_names(std::span<const std::string> names);

}  // namespace ogive
