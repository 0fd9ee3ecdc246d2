#include "rasch_cj/frame.hpp"

#include "numeric/linear_algebra.hpp"
#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {

Numbers Information::times(std::span<const double> x) const {
  Numbers out(x.size());
  for (std::size_t i = 0; i < dense.rows; ++i) out[i] = dot({dense.row(i), x.size()}, x);
  for (std::size_t i = 0; i < diagonal.size(); ++i) out[i] += diagonal[i] * x[i];
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const auto [a, b] = (*links)[k];
    const double flow = weights[k] * (x[a] - x[b]);
    out[a] += flow;
    out[b] -= flow;
  }
  return out;
}

Numbers Information::quadratic_forms(const Matrix& rows) const {
  Numbers forms(rows.rows);
  const Matrix products = dense.rows > 0 ? product(rows, dense) : Matrix();
  parallel_blocks(rows.rows, 64, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const std::span row(rows.row(i), rows.columns);
      double sum = dense.rows > 0 ? dot(row, {products.row(i), row.size()}) : 0;
      for (std::size_t k = 0; k < diagonal.size(); ++k) sum += diagonal[k] * square(row[k]);
      for (std::size_t k = 0; k < weights.size(); ++k) {
        sum += weights[k] * square(row[(*links)[k].from] - row[(*links)[k].to]);
      }
      forms[i] = sum;
    }
  });
  return forms;
}

Numbers Information::sparse_diagonal(std::size_t size) const {
  Numbers sums = diagonal;
  sums.resize(size);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    sums[(*links)[k].from] += weights[k];
    sums[(*links)[k].to] += weights[k];
  }
  return sums;
}

Frame::Preconditioner SparseFrame::preconditioner(std::span<const double> eta) {
  return [own = diagonal(eta)](std::span<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] /= own[i] + 1e-12;
  };
}

}  // namespace ogive::rasch_cj
