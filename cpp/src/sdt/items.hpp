#pragma once

#include <span>
#include <vector>

#include "data/coding.hpp"
#include "ogive/sdt.hpp"
#include "sdt/link.hpp"

namespace ogive::sdt {

/// Checks each item's m, location, key and options, and gives its link. A keyed item without
/// options gets 1 to m.
std::vector<const Link*> check_items(std::span<Item> items);

/// Gives keyed items without options the m codes observed, where the answers do not fit 1 to m.
void infer_options(std::span<Item> items, const Responses& responses);

/// Takes the item's choices, or 0 and 1 if it is `scored` or has no key, to 0 for wrong and 1 for
/// right; or to kIgnored unless it is `used`.
Coding item_coding(const Item& item, bool scored, bool used);

std::vector<std::string> names_of(std::span<const Item> items);
std::vector<double> locations_of(std::span<const Item> items);

}  // namespace ogive::sdt
