#pragma once

// From a test's original codes to scores.

#include "rasch_cj/anchors.hpp"
#include "rasch_cj/patterns.hpp"

namespace ogive::rasch_cj {

/// A test's answers as scores. Items are its columns; an inert one has maximum 0 and no answers.
struct ScoredTest {
  std::string name;
  Responses responses;
  std::vector<std::string> items;
  std::vector<const Anchor*> anchors;
  std::vector<std::vector<ScoredCode>> codes;
  Indices maxima;
  Answers answers;
  Indices informative;  ///< rows, once `settle_categories` has run
};

/// Anchored items take their anchor's scores, and the others number their codes in order.
ScoredTest score_test(const Test& test, const std::string& name, const AnchorIndex& anchors,
                      const Options& options, std::vector<Note>& notes);

/// Makes the `excluded` items inert, then merges scores and drops items until every score that is
/// not anchored occurs in an informative row.
void settle_categories(ScoredTest& test, const Flags& excluded);

std::vector<Note> recoding_notes(const ScoredTest& test);

}  // namespace ogive::rasch_cj
