#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ogive {

/// A partition of nodes, numbered from 0 in order of each component's first node.
struct Components {
  std::vector<std::int32_t> of_node;
  std::size_t count = 0;
};

/// Connected components of an undirected graph, built link by link.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t nodes);

  std::int32_t find(std::int32_t node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

  void link(std::int32_t a, std::int32_t b) {
    a = find(a);
    b = find(b);
    if (a < b) parent_[b] = a;
    if (b < a) parent_[a] = b;
  }

  Components components();

 private:
  std::vector<std::int32_t> parent_;
};

struct Arrow {
  std::int32_t from;
  std::int32_t to;
};

/// Strongly connected components.
Components strong_components(std::size_t nodes, std::span<const Arrow> arrows);

/// For messages: "{'a', 'b'}; {'c'}", with long lists cut short.
std::string describe_groups(const Components& components, std::span<const std::string> names);

}  // namespace ogive
