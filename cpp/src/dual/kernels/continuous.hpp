#pragma once

#include "data/blocks.hpp"
#include "dual/precisions.hpp"
#include "numeric/dispatch.hpp"

namespace ogive::dual {

OGIVE_KERNEL(void, integrate_continuous,
             (const Precisions& tables, const AnswerBlock& block, const Posteriors& out));

}  // namespace ogive::dual
