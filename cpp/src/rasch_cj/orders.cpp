#include "rasch_cj/orders.hpp"

#include "rasch_cj/comparisons.hpp"
#include "rasch_cj/rankings.hpp"

namespace ogive::rasch_cj {

Orders renumber(const Orders& orders, std::span<const std::int32_t> numbers,
                std::span<const std::uint8_t> kept_judges) {
  Orders out{orders.are_pairs, orders.sign};
  out.objects.resize(orders.objects.size());
  std::size_t end = 0;
  for (std::size_t k = 0; k < orders.size(); ++k) {
    if (!kept_judges.empty() && !kept_judges[orders.judges[k]]) continue;
    const auto list = orders[k];
    const std::size_t places = orders.choices(k);
    std::size_t length = 0, chosen = 0;
    for (std::size_t place = 0; place < list.size(); ++place) {
      const std::int32_t number = out.objects[end + length] = numbers[list[place]];
      length += number >= 0;
      chosen += number >= 0 && place < places;
    }
    if (length < 2 || chosen == 0) continue;
    end += length;
    if (!orders.are_pairs) out.ends.push_back(end);
    if (!orders.ordered.empty()) out.ordered.push_back(std::min(chosen, length - 1));
    if (!orders.counts.empty()) out.counts.push_back(orders.counts[k]);
    if (!orders.judges.empty()) out.judges.push_back(orders.judges[k]);
  }
  out.objects.resize(end);
  return out;
}

Indices number_flagged(std::span<const std::uint8_t> flags) {
  Indices numbers(flags.size());
  std::int32_t next = 0;
  for (std::size_t i = 0; i < flags.size(); ++i) numbers[i] = flags[i] ? next++ : -1;
  return numbers;
}

Indices flagged(std::span<const std::uint8_t> flags) {
  Indices positions;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i]) positions.push_back(i);
  }
  return positions;
}

Indices first_members(const Components& components) {
  Indices members;
  for (std::size_t node = 0; node < components.of_node.size(); ++node) {
    if (components.of_node[node] == std::ssize(members)) members.push_back(node);
  }
  return members;
}

Orders merge_repeats(const Orders& orders, std::size_t objects) {
  if (!orders.are_pairs || objects * objects > 4 * orders.size()) {
    return {orders.are_pairs, orders.sign,    orders.objects,
            orders.ends,      orders.ordered, orders.counts};
  }
  Matrix wins(objects, objects);
  for (std::size_t k = 0; k < orders.size(); ++k)
    wins(orders[k][0], orders[k][1]) += orders.count(k);
  Orders out{true, orders.sign};
  for (std::size_t winner = 0; winner < objects; ++winner) {
    for (std::size_t loser = 0; loser < objects; ++loser) {
      if (wins(winner, loser) == 0) continue;
      out.objects.push_back(winner);
      out.objects.push_back(loser);
      out.counts.push_back(wins(winner, loser));
    }
  }
  return out;
}

Flags mentioned(const Orders& orders, std::size_t objects) {
  Flags flags(objects);
  for (const std::int32_t object : orders.objects) flags[object] = 1;
  return flags;
}

std::vector<Arrow> arrows_of(const Orders& orders, std::size_t objects) {
  std::vector<Arrow> arrows;
  if (objects * objects > 2 * orders.objects.size()) {
    arrows.reserve(orders.objects.size() - orders.size());
    orders.for_each_arrow(
        [&](std::int32_t from, std::int32_t to) { arrows.push_back({from, to}); });
    return arrows;
  }
  Flags seen(objects * objects);
  orders.for_each_arrow([&](std::size_t from, std::size_t to) { seen[from * objects + to] = 1; });
  arrows.resize(seen.size());
  std::size_t count = 0;
  for (std::int32_t from = 0; from < static_cast<std::int32_t>(objects); ++from) {
    for (std::int32_t to = 0; to < static_cast<std::int32_t>(objects); ++to) {
      arrows[count] = {from, to};
      count += seen[from * objects + to];
    }
  }
  arrows.resize(count);
  return arrows;
}

Components weak_components(std::size_t nodes, std::span<const Arrow> arrows) {
  DisjointSets sets(nodes);
  for (const auto [from, to] : arrows) sets.link(from, to);
  return sets.components();
}

std::shared_ptr<SparseFrame> judgement_frame(Orders orders, std::size_t objects) {
  if (orders.are_pairs) return std::make_shared<ComparisonFrame>(orders, objects);
  return std::make_shared<RankingFrame>(std::move(orders), objects);
}

}  // namespace ogive::rasch_cj
