#include "dual/precisions.hpp"

#include <algorithm>
#include <cmath>

namespace ogive::dual {

Precisions::Precisions(const Parameters& parameters, bool constant_pdd)
    : items(&parameters.items),
      grid(make_grid(parameters, items->size(), constant_pdd)),
      segments(divide_up(grid.variances.size(), kSegment)),
      first_scout(segments * kSegment),
      columns(first_scout + round_up(segments + 1, kSegment)),
      precision(items->size() * columns),
      log_precision(items->size() * columns) {
  const std::size_t last = grid.variances.size() - 1;
  for (std::size_t column = 0; column < columns; ++column) {
    const bool is_scout = column >= first_scout;
    const std::size_t node = std::min(is_scout ? (column - first_scout) * kSegment : column, last);
    const bool is_padding = column > (is_scout ? first_scout + segments : last);
    const double v = grid.variances.values[node];
    double information = 0, logs = 0;
    for (std::size_t item = 0; item < items->size(); ++item) {
      const double own = precision[item * columns + column] = 1 / (*items)[item].variance(v);
      information += square((*items)[item].loading) * own;
      logs += log_precision[item * columns + column] = std::log(own);
    }
    variance.push_back(v);
    log_variance.push_back(std::log(v));
    log_weight.push_back(is_padding ? kNoWeight : grid.variances.log_weights[node]);
    total_information.push_back(information);
    total_log_precision.push_back(logs);
    complete_spread.push_back(1 / (1 + information));
    complete_constant.push_back(log_weight.back() + (logs - std::log1p(information)) / 2);
  }
}

}  // namespace ogive::dual
