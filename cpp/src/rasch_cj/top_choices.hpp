#pragma once

// Lists of k objects may be ballots, the top choices among every object, or full rankings of k
// objects that someone else picked. On ballots the strong objects are listed more often, and come
// earlier too. In subsets they only come earlier.

#include "ogive/diagnostics.hpp"
#include "rasch_cj/orders.hpp"

namespace ogive::rasch_cj {

/// Whether lists no longer than `top_k` are ballots. A note says which they are, and lists that
/// could be either are refused. `field` has every object that they mention.
bool reads_as_ballots(const Orders& lists, const Indices& field, std::ptrdiff_t longest, int top_k,
                      std::vector<Note>& notes);

}  // namespace ogive::rasch_cj
