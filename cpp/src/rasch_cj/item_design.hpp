#pragma once

// Item mode before any estimation: the items, the frames, and what the graph says about them.

#include "rasch_cj/joint.hpp"
#include "rasch_cj/judgements.hpp"
#include "rasch_cj/recoding.hpp"

namespace ogive::rasch_cj {

/// A test's members are its columns, and a judgement frame's are the objects that it mentions.
struct FrameDesign {
  std::vector<Object> members;
  std::vector<Range> parameters;  ///< of each member, in η; none for an inert item
  Indices block;                  ///< of each member; −1 for an inert item
  std::size_t blocks = 0;
  Orders orders;  ///< over the members; judgement frames only

  /// These two describe the whole frame, extreme items included.
  bool has_maximum = true;
  std::int64_t free_count = 0;

  /// The first parameter of each block.
  Indices origins() const;
};

struct ItemDesign {
  std::vector<std::string> items;
  std::vector<Range> thresholds;  ///< of each item, among the locations
  std::vector<const Anchor*> anchors;
  Flags extreme;
  bool is_sparse = false;  ///< a lone table of judgements, with too many objects for exact errors
  std::vector<ScoredTest> tests;
  std::vector<FrameDesign> frames;  ///< the tests first
  Judgements judgements;
  std::vector<Flags> mentioned;  ///< per judgement table and object

  std::size_t locations() const { return thresholds.back().first + thresholds.back().count; }
  Range range(Object object) const {
    const Range item = thresholds[object.name];
    return object.k == 0 ? item : Range{item.first + object.k - 1};
  }
  /// The judged objects, by item, each item before its thresholds, as indices into the judgements'.
  Indices listed_objects() const;
};

/// These fill `frame`, and return arrows from higher members to lower.
std::vector<Arrow> design_test(const ScoredTest& test, const NameList& names, FrameDesign& frame);
std::vector<Arrow> design_judgements(const ItemDesign& design, std::size_t table,
                                     FrameDesign& frame);

/// Borrows the options' anchors.
ItemDesign design_items(const Data& data, const Options& options, Overview& overview);

}  // namespace ogive::rasch_cj
