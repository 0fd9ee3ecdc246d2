// Whether groups of persons agree about the items.

#include "numeric/message.hpp"
#include "rasch_cj/conditional.hpp"
#include "rasch_cj/contrasts.hpp"
#include "rasch_cj/item_fit.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr std::size_t kMaxGroups = 200;

}  // namespace

// The score test of a shift c in one item's thresholds for one group, whose rows have the score s
// and the information I at the test's own estimate: U = cᵀs, with variance cᵀ(I − I S I)c.
Table ItemFit::dif(const LabelColumn& groups) const {
  check_labels(groups, "groups");
  std::size_t persons = 0;
  for (const ScoredTest& test : design_.tests) persons += test.answers.persons();
  if (groups.rows.size() != persons || persons == 0) {
    refuse("groups has ", groups.rows.size(), " values for ", persons,
           " persons. Give one per row.");
  }
  if (groups.labels.size() < 2 || groups.labels.size() > kMaxGroups) {
    refuse("groups has ", groups.labels.size(), " different values. Give 2 to ", kMaxGroups, ".");
  }
  Table::Texts tests, items, labels;
  Numbers differences, errors, z, p, adjusted;
  for (std::size_t t = 0, offset = 0; t < design_.tests.size(); ++t) {
    const ScoredTest& test = design_.tests[t];
    const FrameDesign& design = design_.frames[t];
    std::vector<Indices> rows(groups.labels.size());
    Indices grouped;
    for (const std::int32_t row : test.informative) {
      if (groups.rows[offset + row] < 0) continue;
      rows[groups.rows[offset + row]].push_back(row);
      grouped.push_back(row);
    }
    offset += test.answers.persons();
    const Estimate pooled = grouped.size() == test.informative.size() || !separate_[t].converged
                                ? separate_[t]
                                : fit_alone(lone_structure(std::make_shared<ConditionalFrame>(
                                                               test.answers, grouped, test.maxima),
                                                           design.origins(), false),
                                            separate_[t].point.locations, options_);
    if (!pooled.converged || !joint_.converged) {
      refuse("The persons with a group do not calibrate '", test.name, "' alone, so its items ",
             "cannot be compared across groups. Leave out the items with rare scores.");
    }
    const Matrix root = pooled.curvature.locations->factor().inverse_factor();
    for (std::size_t group = 0; group < rows.size(); ++group) {
      if (rows[group].empty()) continue;
      ConditionalFrame frame(test.answers, rows[group], test.maxima);
      Numbers score(frame.size());
      frame.evaluate(pooled.point.locations, score);
      const Matrix information = frame.information(pooled.point.locations).dense;
      Matrix pushes(test.items.size(), frame.size());
      for (std::size_t column = 0; column < pushes.rows; ++column) {
        const Range range = design.parameters[column];
        for (std::size_t j = 0; range.count > 0 && j < pushes.columns; ++j) {
          pushes(column, j) = range.count * mean_over(range, information.row(j));
        }
      }
      const Matrix absorbed = product(pushes, root, Transpose::second);
      const std::size_t first = p.size();
      for (std::size_t column = 0; column < pushes.rows; ++column) {
        const Range range = design.parameters[column];
        if (range.count == 0) continue;
        const std::span own(absorbed.row(column), absorbed.columns);
        const double variance = range.count * mean_over(range, pushes.row(column)) - dot(own, own);
        if (variance < 1e-6) continue;  // one side never met the item
        tests.push_back(test.name);
        items.push_back(test.items[column]);
        labels.push_back(groups.labels[group]);
        differences.push_back(range.count * mean_over(range, score.data()) / variance / unit(t));
        errors.push_back(1 / std::sqrt(variance) / unit(t));
        z.push_back(differences.back() / errors.back());
        p.push_back(two_sided_p(z.back()));
      }
      std::ranges::copy(holm(std::span(p).subspan(first)), std::back_inserter(adjusted));
    }
  }
  return {{{"test", tests},
           {"group", labels},
           {"item", items},
           {"difference", differences},
           {"se", errors},
           {"z", z},
           {"p", p},
           {"p_adj", adjusted}}};
}

}  // namespace ogive::rasch_cj
