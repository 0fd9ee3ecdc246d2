#pragma once

#include <map>

#include "rasch_cj/kernels/symmetric.hpp"

namespace ogive::rasch_cj {

/// Gives each person a tilt at which their raw score is typical, and each tilt enough nodes.
class Tilts {
 public:
  /// Slices that are accurate at η: the last ones, while η has moved little. Gives none if η is
  /// too spread out to be a solution.
  const std::vector<Slice>& slices(const Patterns& patterns, std::span<const std::int32_t> first,
                                   std::span<const double> eta);

 private:
  void plan(const Patterns& patterns, std::span<const std::int32_t> first);
  const double* phases(std::size_t nodes);

  Numbers planned_at_;
  double reach_ = 0;
  std::vector<Slice> slices_;
  std::map<std::size_t, AlignedVector<double>> phases_;
};

}  // namespace ogive::rasch_cj
