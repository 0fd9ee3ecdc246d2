#pragma once

// How well judges fit, and what it costs that each made many judgements.

#include "rasch_cj/estimation.hpp"
#include "rasch_cj/judgements.hpp"

namespace ogive::rasch_cj {

/// The judgements in a joint fit, over each frame's own parameters.
struct Panel {
  struct Judged {
    std::size_t term;
    Orders orders;
  };
  const Judgements* judgements;
  std::vector<Judged> frames;
};

/// The columns judge, n, infit and outfit.
Table judge_fit(const Panel& panel, const Structure& structure, const Estimate& joint);

/// One judge's part of the score, by location and then by scale, with zeros left out.
using JudgeScore = std::vector<std::pair<std::int32_t, double>>;
std::vector<JudgeScore> judge_scores(const Panel& panel, const Structure& structure,
                                     const Point& point);

/// Sandwich variances of linear functions Cλ, with judges as clusters, given CA⁻¹ and C · driftᵀ.
/// Frames without judges keep their model-based part.
Numbers clustered_variances(const Panel& panel, const Structure& structure, const Estimate& joint,
                            Matrix influence, const Matrix& drifts);

/// Adds each frame's scale separation reliability and its split-half reliability by judge.
void add_judge_reliability(const Judgements& judgements, const Options& options,
                           Statistics& statistics);

}  // namespace ogive::rasch_cj
