#pragma once

// Items with known thresholds, and the codes that they take.

#include <unordered_map>

#include "data/answers.hpp"
#include "ogive/rasch_cj.hpp"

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

Coding coding_of(std::span<const ScoredCode> codes);

}  // namespace ogive::rasch_cj
