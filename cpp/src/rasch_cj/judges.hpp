#pragma once

// How well judges fit, and what it costs that each made many judgements.

#include "rasch_cj/estimation.hpp"
#include "rasch_cj/judgements.hpp"
#include "rasch_cj/variances.hpp"

namespace ogive::rasch_cj {

/// The judgements in a joint fit, over each frame's own parameters.
struct Panel {
  struct Judged {
    std::size_t term;
    Orders orders;
  };
  /// Refuses judgements without judges.
  explicit Panel(const Judgements& judgements);

  const Judgements* judgements;
  std::vector<Judged> frames;
};

/// The columns judge, n, infit and outfit.
Table judge_fit(const Panel& panel, const Structure& structure, const Estimate& joint);

/// Sandwich variances of linear functions Cλ, with judges as clusters, given CA⁻¹ and C · driftᵀ.
/// Frames without judges, and any prior, keep their model-based part.
Numbers clustered_variances(const Panel& panel, const Structure& structure, const Estimate& joint,
                            Matrix influence, const Matrix& drifts);

/// The same for the locations themselves, by sampling, with the scales taken as known.
Numbers sampled_clustered_variances(const Panel& panel, const Structure& structure,
                                    const Estimate& joint, const SparseSystem& system,
                                    const Centring& centring);

/// Adds each frame's scale separation reliability and its split-half reliability by judge.
void add_judge_reliability(const Judgements& judgements, const Options& options,
                           Statistics& statistics);

}  // namespace ogive::rasch_cj
