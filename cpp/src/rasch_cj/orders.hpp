#pragma once

#include "rasch_cj/frame.hpp"

namespace ogive::rasch_cj {

/// A frame's judgements, each a list of objects from first choice to last. A comparison is a list
/// of two. Vectors that would only hold their default stay empty.
struct Orders {
  bool are_pairs = false;
  double sign = 1;  ///< −1 if first choices have the lower location
  Indices objects;
  std::vector<std::size_t> ends;  ///< of each list, unless they are pairs
  Indices ordered;                ///< how many leading places are choices; default: all but one
  Numbers counts;                 ///< default: 1
  Indices judges;

  std::size_t size() const { return are_pairs ? objects.size() / 2 : ends.size(); }
  std::size_t start(std::size_t k) const { return are_pairs ? 2 * k : k > 0 ? ends[k - 1] : 0; }
  std::span<const std::int32_t> operator[](std::size_t k) const {
    return {objects.data() + start(k), objects.data() + start(k + 1)};
  }
  std::size_t choices(std::size_t k) const {
    return ordered.empty() ? start(k + 1) - start(k) - 1 : ordered[k];
  }
  double count(std::size_t k) const { return counts.empty() ? 1 : counts[k]; }

  /// Calls visit(higher, lower) on enough pairs to imply all that the judgements say.
  template <class Visit>
  void for_each_arrow(const Visit& visit) const {
    for (std::size_t k = 0; k < size(); ++k) {
      const auto list = (*this)[k];
      for (std::size_t place = 1, chosen = choices(k); place < list.size(); ++place) {
        const std::int32_t before = list[std::min(place, chosen) - 1];
        sign > 0 ? visit(before, list[place]) : visit(list[place], before);
      }
    }
  }
};

/// Renumbers objects, striking out those numbered −1 and the lists left without a choice. If
/// `kept_judges` has a flag per judge, only their judgements stay.
Orders renumber(const Orders& orders, std::span<const std::int32_t> numbers,
                std::span<const std::uint8_t> kept_judges = {});

/// Numbers the flagged entries from 0, and gives the others −1.
Indices number_flagged(std::span<const std::uint8_t> flags);

/// The positions of the flagged entries.
Indices flagged(std::span<const std::uint8_t> flags);

/// The same evidence without judges, and with repeated pairs counted where that saves work.
Orders merge_repeats(const Orders& orders, std::size_t objects);

Flags mentioned(const Orders& orders, std::size_t objects);

/// Arrows from higher to lower, without repeats where the objects are few.
std::vector<Arrow> arrows_of(const Orders& orders, std::size_t objects);

Components weak_components(std::size_t nodes, std::span<const Arrow> arrows);

Indices first_members(const Components& components);

/// Bradley-Terry for pairs, else Plackett-Luce.
std::shared_ptr<SparseFrame> judgement_frame(Orders orders, std::size_t objects);

}  // namespace ogive::rasch_cj
