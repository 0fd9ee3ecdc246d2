#include "rasch_cj/tilts.hpp"

#include <numbers>

#include "numeric/parallel.hpp"
#include "rasch_cj/kernels/rows.hpp"
#include "rasch_cj/partial_credit.hpp"

namespace ogive::rasch_cj {
namespace {

/// Raw scores that the Fourier sum confuses with r have a log-probability below minus this.
constexpr double kAliasBound = 34;
/// Bounds Δθ · ΔE(R) between tilts; the nearer tilt loses at most a quarter of it in log P(R = r).
constexpr double kLargestStride = 14;
constexpr double kWidestSpread = 500;

/// The candidate tilts, and each item's log normaliser at them, in rows of `width`.
struct Grid {
  Numbers tilts;
  std::size_t width;
  Numbers normalisers;
};

Grid make_grid(std::span<const std::int32_t> first, std::span<const double> eta,
               std::size_t longest) {
  const std::size_t items = first.size() - 1;
  const auto [lowest, highest] = std::ranges::minmax(eta);
  const double margin = std::log(longest) + 3;
  Numbers tilts, by_tilt, means(items), next_means(items), normalisers(items);
  for (double step = 1.5; tilts.empty() || tilts.back() < highest + margin;) {
    const double tilt = tilts.empty() ? lowest - margin : tilts.back() + step;
    double total = 0, largest = 0, probabilities[kMaxCategories];
    for (std::size_t item = 0; item < items; ++item) {
      const auto thresholds = eta.subspan(first[item], first[item + 1] - first[item]);
      normalisers[item] = score_probabilities(thresholds, tilt, probabilities);
      next_means[item] = 0;
      for (std::size_t x = 1; x <= thresholds.size(); ++x) next_means[item] += x * probabilities[x];
      total += next_means[item] - means[item];
      largest = std::max(largest, next_means[item] - means[item]);
    }
    const double stride = step * std::min(total, longest * largest);
    step = std::min(1.5, 0.9 * step * std::sqrt(kLargestStride / std::max(stride, 1.0)));
    if (stride > kLargestStride && !tilts.empty()) continue;
    tilts.push_back(tilt);
    means.swap(next_means);
    by_tilt.insert(by_tilt.end(), normalisers.begin(), normalisers.end());
  }
  Grid grid{tilts, round_up(tilts.size(), kWidestVector), {}};
  grid.normalisers.resize(items * grid.width);
  for (std::size_t at = 0; at < tilts.size(); ++at) {
    for (std::size_t item = 0; item < items; ++item) {
      grid.normalisers[item * grid.width + at] = by_tilt[at * items + item];
    }
  }
  return grid;
}

/// How far from `score`, in one direction, Chernoff's bound makes raw scores negligible.
double negligible_beyond(const Numbers& tilts, const Numbers& normaliser, std::ptrdiff_t own,
                         int direction, int score) {
  double best = kInfinity;
  for (std::ptrdiff_t at = own + direction; at >= 0 && at < std::ssize(tilts); at += direction) {
    const double bound =
        (normaliser[at] - normaliser[own] + kAliasBound) / (tilts[at] - tilts[own]);
    if (direction * (bound - score) > best) break;
    best = direction * (bound - score);
  }
  return best;
}

struct Assignment {
  Pattern pattern;
  std::size_t tilt;
  double period;  ///< the least that serves
};

void assign(const Pattern& pattern, const Grid& grid, const Numbers& normaliser, int maximum,
            std::vector<Assignment>& out) {
  const Numbers& tilts = grid.tilts;
  std::size_t at = 0;
  for (std::size_t k = 0; k < pattern.scores.size(); ++k) {
    const int score = pattern.scores[k].score;
    while (at + 1 < tilts.size() &&
           normaliser[at + 1] - normaliser[at] < score * (tilts[at + 1] - tilts[at])) {
      ++at;
    }
    if (k == 0 || out.back().tilt != at)
      out.push_back({{pattern.items, pattern.scores.subspan(k, 0)}, at, 0});
    Assignment& last = out.back();
    last.pattern.scores = {last.pattern.scores.data(), last.pattern.scores.size() + 1};
    last.period = std::max(
        {last.period, std::min(score + 1.0, negligible_beyond(tilts, normaliser, at, -1, score)),
         std::min(maximum - score + 1.0, negligible_beyond(tilts, normaliser, at, 1, score))});
  }
}

}  // namespace

const std::vector<Slice>& Tilts::slices(const Patterns& patterns,
                                        std::span<const std::int32_t> first,
                                        std::span<const double> eta) {
  const auto is_near = [&](double a, double b) { return std::abs(a - b) <= reach_; };
  if (std::ranges::equal(eta, planned_at_, is_near)) return slices_;
  slices_.clear();
  planned_at_.clear();
  const auto is_tame = [&](double x) { return std::abs(x - eta[0]) < kWidestSpread; };
  if (patterns.list().empty() || !std::ranges::all_of(eta, is_tame)) return slices_;
  planned_at_.assign(eta.begin(), eta.end());
  plan(patterns, first);
  return slices_;
}

void Tilts::plan(const Patterns& patterns, std::span<const std::int32_t> first) {
  const std::vector<Pattern>& list = patterns.list();
  std::size_t longest = 1;
  for (const Pattern& pattern : list) longest = std::max(longest, pattern.items.size());
  const Grid grid = make_grid(first, planned_at_, longest);
  const auto parts = parallel_parts(list.size(), 512, 64, [&](std::size_t k, std::size_t last) {
    std::vector<Assignment> assignments;
    assignments.reserve(last - k);
    const Numbers zeros(grid.width);
    Numbers normaliser(grid.width);
    for (; k < last; ++k) {
      sum_rows(grid.normalisers.data(), grid.width, list[k].items, zeros.data(), 1,
               normaliser.data());
      int maximum = 0;
      for (const std::int32_t item : list[k].items) maximum += first[item + 1] - first[item];
      assign(list[k], grid, normaliser, maximum, assignments);
    }
    return assignments;
  });

  // A slice builds its own tables, so it must hold many more answers than there are items.
  const std::size_t enough = std::max<std::size_t>(16384, 64 * first.size());
  Indices open(grid.tilts.size(), -1);
  std::vector<std::size_t> answers;
  for (const auto& part : parts) {
    for (const auto& [pattern, tilt, period] : part) {
      if (open[tilt] < 0 || answers[open[tilt]] > enough) {
        open[tilt] = slices_.size();
        slices_.push_back({grid.tilts[tilt], 0, nullptr, {}});
        answers.push_back(0);
      }
      Slice& slice = slices_[open[tilt]];
      slice.patterns.push_back(pattern);
      slice.nodes = std::max(slice.nodes, static_cast<std::size_t>(std::ceil(period / 2)));
      answers[open[tilt]] += pattern.items.size();
    }
  }
  reach_ = 1;
  for (Slice& slice : slices_) {
    slice.nodes = round_up(slice.nodes, kWidestVector);
    slice.phases = phases(slice.nodes);
    // Moving η by δ changes the log-odds of raw scores a period apart by about period · δ.
    reach_ = std::min(reach_, 2.0 / slice.nodes);
  }
}

const double* Tilts::phases(std::size_t nodes) {
  AlignedVector<double>& table = phases_[nodes];
  if (!table.empty()) return table.data();
  const std::size_t period = 4 * nodes;
  Numbers cosines(period);
  for (std::size_t j = 0; j < period; ++j) cosines[j] = std::cos(2 * std::numbers::pi * j / period);
  table.resize(period * 2 * nodes);
  for (std::size_t r = 0; r < period; ++r) {
    for (std::size_t k = 0, angle = r; k < nodes; ++k) {
      table[2 * nodes * r + k] = cosines[angle];
      table[2 * nodes * r + nodes + k] = cosines[angle < nodes ? nodes - angle : angle - nodes];
      for (angle += 2 * r; angle >= period;) angle -= period;
    }
  }
  return table.data();
}

}  // namespace ogive::rasch_cj
