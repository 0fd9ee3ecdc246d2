// Whether the frames agree about the items.

#include <map>

#include "numeric/constants.hpp"
#include "rasch_cj/contrasts.hpp"
#include "rasch_cj/item_fit.hpp"

namespace ogive::rasch_cj {
namespace {

/// P(χ²(df) > statistic), as the finite sum that whole df allow.
double chi_square_tail(double statistic, std::int64_t df) {
  const double x = std::max(statistic, 1e-300) / 2;
  double tail = df % 2 == 1 ? std::erfc(std::sqrt(x)) : 0;
  for (std::int64_t twice = df - 2; twice >= 0; twice -= 2) {
    tail += std::exp(twice / 2.0 * std::log(x) - x - std::lgamma(twice / 2.0 + 1));
  }
  return std::min(tail, 1.0);
}

/// factor · C M S: a row per object, centred in its group.
Matrix separate_slopes(const Estimate& separate, std::span<const Range> parameters,
                       const Components& groups, double factor) {
  const Matrix covariance = separate.curvature.locations->factor().inverse();
  Matrix slopes(parameters.size(), covariance.rows);
  for (std::size_t j = 0; j < covariance.rows; ++j) {
    Numbers column(parameters.size());
    for (std::size_t i = 0; i < column.size(); ++i)
      column[i] = factor * mean_over(parameters[i], covariance.row(j));
    centre(column, groups);
    for (std::size_t i = 0; i < column.size(); ++i) slopes(i, j) = column[i];
  }
  return slopes;
}

}  // namespace

Table ItemFit::lr_table() const {
  std::int64_t df = origin_weights_.empty() ? 0 : 1;
  df -= joint_.point.scales.size();
  for (std::size_t item = 0; item < design_.items.size(); ++item) {
    if (design_.anchors[item] == nullptr) df -= design_.thresholds[item].count;
  }
  for (const FrameDesign& frame : design_.frames) df += frame.free_count;
  const double statistic = 2 * (overview_.loglik_separate - overview_.loglik);
  const bool is_valid = df > 0 && statistic >= -1e-7 && joint_.converged;
  return {{{"statistic", Numbers{statistic}},
           {"df", Table::Integers{df}},
           {"p", Numbers{is_valid ? chi_square_tail(statistic, df) : kNaN}}}};
}

std::vector<ItemFit::Pair> ItemFit::pairs() const {
  const std::size_t frames = design_.frames.size(), tests = design_.tests.size();
  if (frames < 2 || design_.mentioned.empty()) return {};
  std::vector<std::map<Object, std::pair<Range, std::int32_t>>> reached(frames);
  for (std::size_t h = 0; h < frames; ++h) {
    const FrameDesign& frame = design_.frames[h];
    for (std::size_t member = 0; member < frame.members.size(); ++member) {
      const Range range = frame.parameters[member];
      if (range.count > 0) reached[h][frame.members[member]] = {range, frame.block[member]};
      for (std::int32_t k = 0; h < tests && k < range.count; ++k) {
        reached[h][{frame.members[member].name, k + 1}] = {{range.first + k}, frame.block[member]};
      }
    }
  }
  const Indices listed = design_.listed_objects();
  std::vector<Pair> pairs;
  const auto add = [&](std::size_t f, std::size_t g) {
    Pair pair{{f, g}};
    std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> groups;
    for (const std::int32_t k : listed) {
      const Object object = design_.judgements.objects[k];
      const auto own = reached[f].find(object), other = reached[g].find(object);
      if (own == reached[f].end() || other == reached[g].end()) continue;
      pair.objects.push_back(object);
      pair.parameters[0].push_back(own->second.first);
      pair.parameters[1].push_back(other->second.first);
      const auto group =
          groups.try_emplace({own->second.second, other->second.second}, groups.size());
      pair.groups.of_node.push_back(group.first->second);
    }
    pair.groups.count = groups.size();
    if (pair.objects.size() > 1) pairs.push_back(std::move(pair));
  };
  for (std::size_t f = 1; f < frames; ++f) add(f, 0);
  for (std::size_t f = 1; f < tests; ++f) {
    for (std::size_t g = tests; g < frames; ++g) add(f, g);
  }
  return pairs;
}

Table ItemFit::contrasts_table() const {
  Table::Texts frames, against, items;
  Numbers thresholds;
  ContrastColumns columns;
  for (const Pair& pair : pairs()) {
    if (!joint_.converged || !stands_alone(pair.frames[0]) || !stands_alone(pair.frames[1]))
      continue;
    const std::size_t count = pair.objects.size();
    Numbers placed[2], variances(count);
    Matrix slopes[2], scale_slopes(joint_.point.scales.size(), count);
    for (const int side : {0, 1}) {
      const std::size_t h = pair.frames[side];
      const double sign = side == 0 ? 1 : -1;
      for (const Range range : pair.parameters[side]) {
        placed[side].push_back(mean_over(range, separate_[h].point.locations.data()) / unit(h));
      }
      centre(placed[side], pair.groups);
      slopes[side] =
          separate_slopes(separate_[h], pair.parameters[side], pair.groups, sign / unit(h));
      const Numbers own = joint_.curvature.frames[h]->quadratic_forms(slopes[side]);
      const int scale = structure_.terms[h].log_unit;
      for (std::size_t i = 0; i < count; ++i) {
        variances[i] += own[i];
        if (scale >= 0) scale_slopes(scale, i) = -sign * placed[side][i];
      }
    }
    const auto separate = [&](std::size_t h, const Numbers& score) {
      if (h != pair.frames[0] && h != pair.frames[1]) return Numbers();
      return product(slopes[h == pair.frames[1]], {score.data(), score.size(), 1, 1}).values;
    };
    add_scale_variance(joint_, structure_, scale_slopes, separate, variances);

    Indices sizes(pair.groups.count);
    for (const std::int32_t group : pair.groups.of_node) ++sizes[group];
    Flags is_tested;
    for (std::size_t i = 0; i < count; ++i) {
      frames.push_back(overview_.frames[pair.frames[0]]);
      against.push_back(overview_.frames[pair.frames[1]]);
      items.push_back(design_.items[pair.objects[i].name]);
      thresholds.push_back(pair.objects[i].k > 0 ? pair.objects[i].k : kNaN);
      is_tested.push_back(sizes[pair.groups.of_node[i]] > 1);
    }
    columns.add_family(placed[1], placed[0], variances, is_tested);
  }
  Table table{
      {{"frame", frames}, {"against", against}, {"item", items}, {"threshold", thresholds}}};
  columns.append_to(table);
  return table;
}

}  // namespace ogive::rasch_cj
