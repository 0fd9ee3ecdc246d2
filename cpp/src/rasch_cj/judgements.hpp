#pragma once

// Checks the judgement tables and turns them into orders.

#include "ogive/rasch_cj.hpp"
#include "rasch_cj/names.hpp"
#include "rasch_cj/orders.hpp"

namespace ogive::rasch_cj {

inline constexpr const char* kComparisons = "comparisons";
inline constexpr const char* kRankings = "rankings";

/// An item or person, or if k > 0 the k-th threshold of an item.
struct Object {
  std::int32_t name;
  std::int32_t k;
  auto operator<=>(const Object&) const = default;
};

/// "I3" or "I3:2"
std::string object_key(const std::string& name, std::int32_t k);

struct JudgementTable {
  std::string name;
  Orders orders;
};

struct Judgements {
  /// What the orders' numbers stand for: every name in turn, then the thresholds mentioned.
  std::vector<Object> objects;
  std::vector<JudgementTable> tables;
  std::vector<std::string> judges;
};

/// Adds new names to `names`, and the counts and notes to `overview`.
Judgements read_judgements(const Data& data, const Options& options, NameList& names,
                           Overview& overview);

/// Refuses an index outside the labels.
void check_labels(const LabelColumn& column, std::string_view name);

}  // namespace ogive::rasch_cj
