#pragma once

#include <vector>

#include "dual/model.hpp"

namespace ogive::dual {

/// A block's posteriors, held for further work. Entries of persons without answers are harmless
/// placeholders, as are those that pad the block.
struct BlockScores {
  std::vector<double> location, se, pdd, pdd_se;
  std::vector<Status> status;

  BlockScores(const DualModel& model, const AnswerBlock& block, bool constant_pdd,
              double* trait_shares = nullptr)
      : location(block.stride),
        se(block.stride),
        pdd(block.stride, 1),
        pdd_se(block.stride),
        status(block.stride) {
    model.integrate(
        block, constant_pdd || model.parameters().scoring.constant_pdd,
        {location.data(), se.data(), pdd.data(), pdd_se.data(), status.data(), trait_shares});
  }
};

}  // namespace ogive::dual
