#include "numeric/graph.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/message.hpp"

namespace ogive {
namespace {

Components number_in_order(std::vector<std::int32_t> representative) {
  std::vector<std::int32_t> number(representative.size(), -1);
  std::int32_t count = 0;
  for (std::int32_t& component : representative) {
    if (number[component] < 0) number[component] = count++;
    component = number[component];
  }
  return {std::move(representative), static_cast<std::size_t>(count)};
}

}  // namespace

DisjointSets::DisjointSets(std::size_t nodes) : parent_(nodes) {
  std::iota(parent_.begin(), parent_.end(), 0);
}

Components DisjointSets::components() {
  std::vector<std::int32_t> roots(parent_.size());
  for (std::size_t node = 0; node < roots.size(); ++node) roots[node] = find(node);
  return number_in_order(std::move(roots));
}

// Tarjan's algorithm, with its own stack because a chain of nodes may be very long.
Components strong_components(std::size_t nodes, std::span<const Arrow> arrows) {
  std::vector<std::size_t> next(nodes + 1, 0);
  for (const Arrow& arrow : arrows) ++next[arrow.from];
  std::partial_sum(next.begin(), next.end(), next.begin());
  const std::vector<std::size_t> end = next;
  std::vector<std::int32_t> targets(arrows.size());
  for (const Arrow& arrow : arrows) targets[--next[arrow.from]] = arrow.to;

  std::vector<std::int32_t> order(nodes, -1), low(nodes), root(nodes, -1), path, open;
  std::int32_t visited = 0;
  const auto enter = [&](std::int32_t node) {
    order[node] = low[node] = visited++;
    path.push_back(node);
    open.push_back(node);
  };
  for (std::size_t start = 0; start < nodes; ++start) {
    if (order[start] < 0) enter(start);
    while (!path.empty()) {
      const std::int32_t node = path.back();
      if (next[node] < end[node]) {
        const std::int32_t target = targets[next[node]++];
        if (order[target] < 0) {
          enter(target);
        } else if (root[target] < 0) {
          low[node] = std::min(low[node], order[target]);
        }
        continue;
      }
      path.pop_back();
      if (!path.empty()) low[path.back()] = std::min(low[path.back()], low[node]);
      if (low[node] != order[node]) continue;
      while (root[node] < 0) {
        root[open.back()] = node;
        open.pop_back();
      }
    }
  }
  return number_in_order(std::move(root));
}

std::string describe_groups(const Components& components, std::span<const std::string> names) {
  constexpr std::size_t kShown = 6;
  std::vector<std::vector<std::string>> groups(std::min(components.count, kShown));
  for (std::size_t node = 0; node < names.size(); ++node) {
    const std::size_t group = components.of_node[node];
    if (group < groups.size()) groups[group].push_back(names[node]);
  }
  std::string out;
  for (const auto& group : groups)
    out += message(out.empty() ? "{" : "; {", quoted_list(group), "}");
  if (components.count > kShown)
    out += message("; and ", components.count - kShown, " more groups");
  return out;
}

}  // namespace ogive
