#pragma once

// From a test's original codes to scores.

#include <unordered_map>

#include "ogive/rasch_cj.hpp"
#include "rasch_cj/patterns.hpp"

namespace ogive::rasch_cj {

inline constexpr int kUnusedCode = -1;

void check_anchor(const Anchor& anchor);

/// The anchor that applies to an item in a test.
class AnchorIndex {
 public:
  explicit AnchorIndex(std::span<const Anchor> anchors);
  /// Null if there is none. Refuses one that cannot be used.
  const Anchor* find(const std::string& item, const std::string& test = {}) const;

 private:
  std::unordered_multimap<std::string, const Anchor*> by_item_;
};

/// An anchor's own codes, or else 0, 1, ... as its scores.
std::vector<ScoredCode> codes_of(const Anchor& anchor);
Coding coding_of(std::span<const ScoredCode> codes);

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
