#pragma once

// Person mode before any estimation: who there is, and whom the evidence can place.

#include "rasch_cj/judgements.hpp"
#include "rasch_cj/recoding.hpp"

namespace ogive::rasch_cj {

/// Persons are the tests' rows in turn, then those who were only judged.
struct PersonDesign {
  std::vector<std::string> persons;
  std::vector<ScoredTest> tests;
  std::vector<std::size_t> starts;  ///< each test's first person, then the first only judged
  Indices test;                     ///< of each person; −1 without answers
  Indices raw, maximum;
  Judgements judgements;
  Flags fitted;  ///< the others are extreme

  std::size_t row(std::size_t person) const { return person - starts[test[person]]; }
  bool is_interior(std::size_t person) const {
    return raw[person] > 0 && raw[person] < maximum[person];
  }
};

/// Borrows the options' anchors.
PersonDesign design_persons(const Data& data, const Options& options, Overview& overview);

/// Removes every node that lacks an arrow in or an arrow out, until none does. Flags the others.
Flags two_sided(std::size_t nodes, std::vector<Arrow> arrows);

}  // namespace ogive::rasch_cj
