// Item mode's standard errors and covariances.

#include "numeric/message.hpp"
#include "rasch_cj/item_fit.hpp"

namespace ogive::rasch_cj {

// The covariance is A⁻¹ + driftᵀ Σ_φ drift, and A⁻¹ = L⁻ᵀL⁻¹.
void ItemFit::for_each_root(bool of_items,
                            const std::function<void(std::span<const double>)>& visit) const {
  const Curvature& curvature = joint_.curvature;
  const Matrix& own =
      inverse_factor_.get([&] { return curvature.locations->factor().inverse_factor(); });
  const auto factor = Cholesky::factor(curvature.scale_information);
  const Matrix scales = factor ? product(factor->inverse_factor(), curvature.drift) : Matrix();
  const std::size_t count = design_.locations();
  Numbers row(count), means(design_.items.size());
  for (std::size_t k = 0; k < count + scales.rows; ++k) {
    if (k < count && structure_.fixed[k]) continue;
    const double* root = k < count ? own.row(k) : scales.row(k - count);
    const double origin = origin_of(root);
    for (std::size_t j = 0; j < count; ++j) row[j] = root[j] - origin;
    const bool averages = of_items && means.size() < count;
    for (std::size_t item = 0; averages && item < means.size(); ++item) {
      means[item] = mean_over(design_.thresholds[item], row.data());
    }
    visit(averages ? means : row);
  }
}

Centring ItemFit::centring() const {
  return {{Indices(design_.extreme.begin(), design_.extreme.end()), 2}, {}};
}

Numbers ItemFit::errors(bool of_items) const {
  of_items |= design_.items.size() == design_.locations();
  return errors_[of_items].get([&] {
    Numbers sums(of_items ? design_.items.size() : design_.locations(),
                 joint_.converged ? 0 : kNaN);
    if (!joint_.converged) return sums;
    if (design_.is_sparse) {
      sums = variances(*joint_.curvature.locations, centring());
    } else {
      for_each_root(of_items, [&](std::span<const double> root) {
        for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += square(root[j]);
      });
    }
    for (double& sum : sums) sum = std::sqrt(sum);
    for (std::int32_t item = 0; item < std::ssize(design_.items); ++item) {
      const Range range = of_items ? Range{item} : design_.thresholds[item];
      if (design_.extreme[item]) std::fill_n(&sums[range.first], range.count, kNaN);
    }
    return sums;
  });
}

Matrix ItemFit::covariance(std::string_view of) const {
  if (of != "items" && of != "thresholds")
    refuse("Ask for the covariance of \"items\" or \"thresholds\".");
  if (design_.is_sparse) {
    refuse("The covariance of ", design_.items.size(),
           " objects needs a dense matrix. Use the column se, ", "or set exact, which takes up to ",
           kMaxDense, " objects.");
  }
  const Numbers known = errors(of == "items");
  if (!joint_.converged) return {known.size(), known.size(), kNaN};
  Matrix roots(0, known.size());
  for_each_root(of == "items", [&](std::span<const double> root) {
    roots.values.insert(roots.values.end(), root.begin(), root.end());
    ++roots.rows;
  });
  Matrix result = gram(roots);
  for (std::size_t i = 0; i < known.size(); ++i) {
    for (std::size_t j = 0; std::isnan(known[i]) && j < known.size(); ++j)
      result(i, j) = result(j, i) = kNaN;
  }
  return result;
}

Matrix ItemFit::by_item(const Matrix& changes) const {
  Matrix result(design_.items.size(), changes.rows);
  for (std::size_t k = 0; k < changes.rows; ++k) {
    const double origin = origin_of(changes.row(k));
    for (std::size_t item = 0; item < result.rows; ++item)
      result(item, k) = mean_over(design_.thresholds[item], changes.row(k)) - origin;
  }
  return result;
}

Table ItemFit::clustered_table() const {
  const Panel judged = panel();
  Numbers clustered(design_.items.size());
  Numbers variances(clustered.size(), kNaN);
  const LocationSolver& solver = *joint_.curvature.locations;
  if (joint_.converged && solver.sparse) {
    variances = sampled_clustered_variances(judged, structure_, joint_, *solver.sparse, centring());
  } else if (joint_.converged) {
    Matrix inverse = solver.factor().inverse();
    for (std::size_t j = 0; j < inverse.rows; ++j) inverse(j, j) *= !structure_.fixed[j];
    variances = clustered_variances(judged, structure_, joint_, by_item(inverse),
                                    by_item(joint_.curvature.drift));
  }
  for (std::size_t item = 0; item < clustered.size(); ++item) {
    clustered[item] = design_.extreme[item] ? kNaN : std::sqrt(variances[item]);
  }
  return {{{"item", design_.items}, {"se_clustered", clustered}}};
}

}  // namespace ogive::rasch_cj
