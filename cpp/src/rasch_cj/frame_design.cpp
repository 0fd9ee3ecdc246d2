// Each frame's members, blocks and arrows, in item mode.

#include <utility>

#include "rasch_cj/item_design.hpp"

namespace ogive::rasch_cj {
namespace {

/// Enough arrows between a test's columns to say which can be how much harder than which. A row
/// leads from each item on which it could have scored more to each on which it could have scored
/// less. Most often a sample of rows already shows that every block is strongly connected.
std::vector<Arrow> response_arrows(const ScoredTest& test, const Components& blocks) {
  const auto items = static_cast<std::int32_t>(test.items.size());
  const Indices& rows = test.informative;
  for (std::size_t stride = 1 + rows.size() / (2 * items + 64);; stride = divide_up(stride, 4)) {
    std::vector<Arrow> arrows;
    std::int32_t nodes = items;
    for (std::size_t k = 0; k < rows.size(); k += stride, ++nodes) {
      const Category* score = scores_of(test.answers, rows[k]).data();
      for (const std::int32_t item : items_of(test.answers, rows[k])) {
        if (*score < test.maxima[item]) arrows.push_back({item, nodes});
        if (*score++ > 0) arrows.push_back({nodes, item});
      }
    }
    const Components strong = strong_components(nodes, arrows);
    if (stride > 1 && strong.count > blocks.count) continue;
    // Items come first, so each component is numbered by, and can be stood for by, an item.
    Indices leader(strong.count, -1);
    std::vector<Arrow> between;
    for (std::int32_t item = 0; item < items; ++item) {
      std::int32_t& first = leader[strong.of_node[item]];
      if (first < 0) first = item;
      between.insert(between.end(), {{first, item}, {item, first}});
    }
    for (std::size_t start = 0, end = 0; strong.count > blocks.count && start < arrows.size();
         start = end) {
      const auto row_of = [&](std::size_t k) { return std::max(arrows[k].from, arrows[k].to); };
      while (end < arrows.size() && row_of(end) == row_of(start)) ++end;
      const std::span own(arrows.begin() + start, arrows.begin() + end);
      const std::int32_t hub = leader[strong.of_node[row_of(start)]];
      for (const auto [from, to] : own) {
        if (hub >= 0) {
          const Arrow arrow{from < items ? from : hub, to < items ? to : hub};
          if (strong.of_node[arrow.from] != strong.of_node[arrow.to]) between.push_back(arrow);
          continue;
        }
        for (const Arrow& next : own) {
          if (to >= items && next.to < items) between.push_back({from, next.to});
        }
      }
    }
    return between;
  }
}

}  // namespace

std::vector<Arrow> design_test(const ScoredTest& test, const NameList& names, FrameDesign& frame) {
  DisjointSets sets(test.items.size());
  std::span<const std::int32_t> previous;
  for (const std::int32_t row : test.informative) {
    const auto items = items_of(test.answers, row);
    if (std::ranges::equal(items, std::exchange(previous, items))) continue;
    const std::int32_t root = sets.find(items[0]);
    for (const std::int32_t item : items) {
      if (sets.find(item) != root) sets.link(root, item);
    }
  }
  const Components linked = sets.components();
  Indices numbers(linked.count, -1);
  std::int32_t size = 0;
  for (std::size_t column = 0; column < test.items.size(); ++column) {
    frame.members.push_back({names.find(test.items[column]), 0});
    frame.parameters.push_back({size, test.maxima[column]});
    size += test.maxima[column];
    std::int32_t& block = numbers[linked.of_node[column]];
    if (block < 0 && test.maxima[column] > 0) block = frame.blocks++;
    frame.block.push_back(block);
  }
  frame.free_count = size - frame.blocks;
  std::vector<Arrow> arrows = response_arrows(test, linked);
  frame.has_maximum = strong_components(test.items.size(), arrows).count == linked.count;
  return arrows;
}

std::vector<Arrow> design_judgements(const ItemDesign& design, std::size_t table,
                                     FrameDesign& frame) {
  const auto& objects = design.judgements.objects;
  const Orders& all = design.judgements.tables[table].orders;
  Flags kept = design.mentioned[table];
  for (std::size_t k = 0; k < kept.size(); ++k) kept[k] &= !design.extreme[objects[k].name];
  const bool strikes = kept != design.mentioned[table];
  frame.orders = merge_repeats(all, objects.size());
  if (strikes) {
    Indices same(kept.size());
    for (std::size_t k = 0; k < kept.size(); ++k) same[k] = kept[k] ? k : -1;
    frame.orders = renumber(frame.orders, same);
    kept = mentioned(frame.orders, kept.size());
  }
  const Indices numbers = number_flagged(kept);
  if (numbers.back() + 1 != std::ssize(numbers)) {
    for (std::int32_t& object : frame.orders.objects) object = numbers[object];
  }
  for (std::size_t k = 0; k < kept.size(); ++k) {
    if (!kept[k]) continue;
    frame.members.push_back(objects[k]);
    frame.parameters.push_back({numbers[k]});
  }
  std::vector<Arrow> arrows = arrows_of(frame.orders, frame.members.size());
  const Components strong = strong_components(frame.members.size(), arrows);
  const Components linked =
      strong.count == 1 ? strong : weak_components(frame.members.size(), arrows);
  frame.block = linked.of_node;
  frame.blocks = linked.count;
  frame.free_count = frame.members.size() - frame.blocks;
  frame.has_maximum = strong.count == linked.count;
  if (!frame.has_maximum) return arrows;
  arrows.clear();
  Indices leader(linked.count, -1);
  for (std::int32_t member = 0; member < std::ssize(frame.members); ++member) {
    std::int32_t& first = leader[frame.block[member]];
    if (first < 0) first = member;
    arrows.insert(arrows.end(), {{first, member}, {member, first}});
  }
  return arrows;
}

Indices FrameDesign::origins() const {
  Indices origins;
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (block[member] == std::ssize(origins)) origins.push_back(parameters[member].first);
  }
  return origins;
}

}  // namespace ogive::rasch_cj
