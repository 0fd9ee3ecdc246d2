#include "rasch_cj/conditional.hpp"

#include <cmath>
#include <numeric>

#include "numeric/linear_algebra.hpp"
#include "numeric/parallel.hpp"

namespace ogive::rasch_cj {
namespace {

/// Slices' moments are held until they fill about this many numbers.
constexpr std::size_t kBatch = 2'000'000;

}  // namespace

ConditionalFrame::ConditionalFrame(const Answers& answers, std::span<const std::int32_t> rows,
                                   std::span<const std::int32_t> maxima)
    : first_(maxima.size() + 1), patterns_(answers, rows) {
  std::partial_sum(maxima.begin(), maxima.end(), first_.begin() + 1);
  Indices counts(size() + maxima.size());
  for (const std::int32_t row : rows) {
    const Category* score = scores_of(answers, row).data();
    for (const std::int32_t item : items_of(answers, row)) ++counts[first_[item] + item + *score++];
  }
  counts_.assign(counts.begin(), counts.end());
  reached_.resize(size());
  for (std::size_t item = 0; item < maxima.size(); ++item) {
    double above = 0;
    for (std::int32_t k = first_[item + 1]; k-- > first_[item];) {
      reached_[k] = above += counts_[k + item + 1];
    }
  }
  std::size_t work = 16 * size();
  for (const Pattern& pattern : patterns_.list()) work += pattern.items.size();
  is_small_ = work < 16384;
}

Numbers ConditionalFrame::start() const {
  Numbers eta(size());
  for (std::size_t item = 0; item + 1 < first_.size(); ++item) {
    for (std::int32_t k = first_[item]; k < first_[item + 1]; ++k) {
      eta[k] = std::log((counts_[k + item] + 0.5) / (counts_[k + item + 1] + 0.5));
    }
  }
  return eta;
}

bool ConditionalFrame::has_unused_score() const {
  for (std::size_t item = 0; item + 1 < first_.size(); ++item) {
    for (std::int32_t k = first_[item]; k < first_[item + 1]; ++k) {
      if (counts_[k + item] == 0 || counts_[k + item + 1] == 0) return true;
    }
  }
  return false;
}

// The inverse of each item's own multinomial covariance, at the observed counts.
Frame::Preconditioner ConditionalFrame::preconditioner(std::span<const double>) {
  return [this](std::span<double> x) {
    for (std::size_t item = 0; item + 1 < first_.size(); ++item) {
      const std::int32_t begin = first_[item], end = first_[item + 1];
      if (begin == end) continue;
      double below = -x[begin] / counts_[begin + item];
      for (std::int32_t k = begin; k < end; ++k) {
        const double own = (x[k] - (k + 1 < end ? x[k + 1] : 0)) / counts_[k + item + 1];
        x[k] = own - below;
        below = own;
      }
    }
  };
}

double ConditionalFrame::expect(std::span<const Slice> slices, std::span<const double> eta,
                                std::span<double> expected, std::span<SliceMoments> moments) const {
  Matrix parts(slices.size(), size());
  Numbers values(slices.size());
  parallel_blocks(slices.size(), is_small_ ? slices.size() : 1,
                  [&](std::size_t k, std::size_t end) {
                    for (; k < end; ++k) {
                      values[k] = expect_slice(slices[k], first_, eta.data(), parts.row(k),
                                               moments.empty() ? nullptr : &moments[k]);
                    }
                  });
  for (std::size_t k = 0; k < slices.size(); ++k) {
    for (std::size_t j = 0; j < size(); ++j) expected[j] += parts(k, j);
  }
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double ConditionalFrame::evaluate(std::span<const double> eta, std::span<double> gradient) {
  std::ranges::transform(reached_, gradient.begin(), std::negate());
  if (patterns_.list().empty()) return 0;
  const auto& slices = tilts_.slices(patterns_, first_, eta);
  return slices.empty() ? kNaN : -dot(reached_, eta) - expect(slices, eta, gradient, {});
}

void ConditionalFrame::add_moments(std::span<const Slice> slices,
                                   std::span<const SliceMoments> moments,
                                   Matrix& information) const {
  // Each task owns the rows of some items. The last are the longest, so they go first.
  const std::int32_t height = is_small_ ? size() : std::max<std::size_t>(24, size() / 32);
  Indices cuts(1, first_.size() - 1);
  for (std::int32_t item = cuts[0]; item-- > 0;) {
    if (item == 0 || first_[cuts.back()] - first_[item] >= height) cuts.push_back(item);
  }
  parallel_for(cuts.size() - 1, [&](std::size_t task) {
    const std::size_t top = first_[cuts[task + 1]], bottom = first_[cuts[task]];
    for (std::size_t k = 0; k < slices.size(); ++k) {
      add_joint_moments(slices[k], moments[k], first_, cuts[task + 1], cuts[task], information);
      if (!moments[k].is_dense) continue;
      const ConstView means(moments[k].means.data(), moments[k].means.size() / size(), size(),
                            size());
      add_product(View(information).block(top, 0, bottom - top, bottom), -1,
                  means.block(0, top, means.rows, bottom - top),
                  means.block(0, 0, means.rows, bottom), Transpose::first);
    }
  });
}

// The covariance, given the raw score, of the indicators X_i ≥ k.
Information ConditionalFrame::information(std::span<const double> eta) {
  Matrix information(size(), size());
  Numbers expected(size());
  for (std::span slices(tilts_.slices(patterns_, first_, eta)); !slices.empty();) {
    std::vector<SliceMoments> moments;
    for (std::size_t held = 0;
         moments.size() < slices.size() && (held < kBatch || moments.size() < 4);) {
      const Slice& slice = slices[moments.size()];
      std::size_t scores = 0, answers = 0;
      for (const Pattern& pattern : slice.patterns) {
        scores += pattern.scores.size();
        answers += pattern.scores.size() * pattern.items.size();
      }
      // A matrix product does about 25 times the work of scattered updates in the same time.
      moments.push_back({.is_dense = 5 * answers >= scores * (first_.size() - 1)});
      held += (scores + 32) * size();
    }
    expect(slices.first(moments.size()), eta, expected, moments);
    add_moments(slices.first(moments.size()), moments, information);
    slices = slices.subspan(moments.size());
  }
  for (std::size_t item = 0; item + 1 < first_.size(); ++item) {
    for (std::int32_t k = first_[item]; k < first_[item + 1]; ++k) {
      for (std::int32_t l = first_[item]; l <= k; ++l) information(k, l) += expected[k];
    }
  }
  mirror_lower(information);
  return {.dense = std::move(information)};
}

}  // namespace ogive::rasch_cj
