#pragma once

// Tests of whether frames agree about each object.

#include "rasch_cj/estimation.hpp"

namespace ogive::rasch_cj {

/// Subtracts each group's mean, taken over the entries that `count`; others are left as they are.
/// By default all count.
void centre(std::span<double> values, const Components& groups,
            std::span<const std::uint8_t> counts = {});

/// Applies K_h S_h, the contrasts' slope in frame h's score by way of its separate estimate. It
/// gives nothing for a frame that the contrasts do not involve.
using SeparateSlope = std::function<Numbers(std::size_t frame, Numbers score)>;

/// Contrasts d have Var(d) = Σ_h D_h I_h D_hᵀ with D_h = K_h S_h + GΣJ_hᵀ. This adds every term
/// that involves G, the slope of d in each scale (a row per scale).
void add_scale_variance(const Estimate& joint, const Structure& structure, const Matrix& slopes,
                        const SeparateSlope& separate, Numbers& variances);

/// The columns from `reference` to `p_adj`, built one Holm family at a time.
class ContrastColumns {
 public:
  /// A difference that `is_tested` does not flag has no z or p.
  void add_family(const Numbers& reference, const Numbers& judgements, const Numbers& variances,
                  const Flags& is_tested);
  void append_to(Table& table) const;

 private:
  Numbers reference_, judgements_, differences_, errors_, z_, p_, adjusted_;
};

double two_sided_p(double z);

/// Holm's adjustment. NaN stays NaN but counts towards the size of the family.
Numbers holm(std::span<const double> p);

}  // namespace ogive::rasch_cj
