#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "data/tally.hpp"

namespace ogive {

/// Refuses a column of whole numbers that evidently identify the rows.
void refuse_running_numbers(const Responses& responses, const std::vector<Tally>& tallies);

/// Refuses a column that cannot be an item: an identifier, or one such as age that has many
/// or high values among ratings. Items flagged in `declared`, here and below, are never refused.
void refuse_foreign_columns(const Responses& responses, const std::vector<Tally>& tallies,
                            std::span<const std::uint8_t> declared = {});

/// Refuses a value that looks like an undeclared missing code: a category beyond two or more codes
/// used nowhere in the table (one, for repeated codes that count down from 9 or −1), or a repeated
/// value or customary code far outside continuous data.
/// `if_real` tells the user how to keep such a value, as in "declare the categories".
void refuse_stray_codes(const Responses& responses, const std::vector<Tally>& tallies,
                        std::string_view if_real, std::span<const std::uint8_t> declared = {});

}  // namespace ogive
