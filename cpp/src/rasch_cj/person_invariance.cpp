// Whether responses and judgements agree about each person.
//
// The published contrast compares each frame's own maximum. From a dozen judgements that estimate
// is skewed and its sandwich variance too large, so 5% tests reject about 1%. The corrected
// contrast compares each frame's first Newton step from the joint estimate. That is linear in the
// scores, so the same variance formula holds closely, and it exists for persons who never won or
// never lost.

#include <utility>

#include "rasch_cj/contrasts.hpp"
#include "rasch_cj/person_fit.hpp"

namespace ogive::rasch_cj {
namespace {

/// The rows and columns of a Laplacian that belong to `members`.
Information part_of(const Information& whole, const Indices& members, std::size_t size) {
  Indices numbers(size, -1);
  for (std::size_t i = 0; i < members.size(); ++i) numbers[members[i]] = i;
  Information part{.diagonal = Numbers(members.size())};
  std::vector<Arrow> links;
  for (std::size_t k = 0; k < whole.weights.size(); ++k) {
    const std::int32_t a = numbers[(*whole.links)[k].from], b = numbers[(*whole.links)[k].to];
    if (a >= 0 && b >= 0) {
      links.push_back({a, b});
      part.weights.push_back(whole.weights[k]);
    } else if (a >= 0 || b >= 0) {
      part.diagonal[std::max(a, b)] += whole.weights[k];
    }
  }
  part.links = std::make_shared<const std::vector<Arrow>>(std::move(links));
  return part;
}

}  // namespace

PersonFit::Placement PersonFit::place_alone(std::size_t table) const {
  const Orders all = fitted_orders(table);
  const Flags survivors = two_sided(persons_.size(), arrows_of(all, persons_.size()));
  Placement placement{flagged(survivors)};
  const std::size_t count = placement.members.size();
  Orders orders = merge_repeats(renumber(all, number_flagged(survivors)), count);
  const std::vector<Arrow> arrows = arrows_of(orders, count);
  placement.blocks = weak_components(count, arrows);
  if (count == 0 || strong_components(count, arrows).count > placement.blocks.count)
    return placement;
  placement.structure = lone_structure(judgement_frame(std::move(orders), count),
                                       first_members(placement.blocks), true);
  Estimate alone = fit_alone(placement.structure, Numbers(count), options_);
  if (!alone.converged) return placement;
  placement.eta = std::move(alone.point.locations);
  placement.information = alone.curvature.frames[0];
  centre(placement.eta, placement.blocks);
  return placement;
}

PersonFit::Placement PersonFit::place_by_one_step(std::size_t table) const {
  const Orders all = fitted_orders(table);
  const Flags judged = mentioned(all, persons_.size());
  Placement placement{flagged(judged)};
  const std::size_t count = placement.members.size();
  if (count == 0) return placement;
  Orders orders = merge_repeats(renumber(all, number_flagged(judged)), count);
  placement.blocks = weak_components(count, arrows_of(orders, count));
  const auto frame = judgement_frame(std::move(orders), count);
  placement.structure = lone_structure(frame, first_members(placement.blocks), true);
  const Numbers joint = joint_.point.natural(structure_.terms[design_.tests.size() + table]);
  for (const std::int32_t member : placement.members) placement.eta.push_back(joint[member]);
  Numbers step(count);
  frame->evaluate(placement.eta, step);
  placement.information = std::make_shared<const Information>(frame->information(placement.eta));
  solver_for(placement.structure, {}, {&placement.information, 1}, false).solve(step);
  for (std::size_t i = 0; i < count; ++i) placement.eta[i] += step[i];
  return placement;
}

const std::vector<PersonFit::Placement>& PersonFit::placements() const {
  return placements_.get([&] {
    std::vector<Placement> all;
    all.reserve(design_.judgements.tables.size());
    for (std::size_t k = 0; k < design_.judgements.tables.size(); ++k)
      all.push_back(place_alone(k));
    return all;
  });
}

void PersonFit::add_contrasts(std::size_t table, const Placement& placement,
                              ContrastColumns& columns) const {
  const std::size_t count = placement.members.size(), frame = design_.tests.size() + table;
  const double unit = joint_.point.unit(structure_.terms[frame]);

  // Each member's place in their test's term, their location by it, and its slope in their score.
  Indices places(persons_.size());
  for (std::size_t t = 0; t < design_.tests.size(); ++t) {
    for (std::int32_t place = 0; const Range source : structure_.terms[t].sources)
      places[source.first] = place++;
  }
  Centring centring{placement.blocks, Flags(count)};
  Numbers reference(count), slopes(count), noise(count), block_noise(placement.blocks.count);
  const auto test_of = [&](std::size_t i) { return design_.test[persons_[placement.members[i]]]; };
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t member = placement.members[i], person = persons_[member], t = test_of(i);
    centring.paired[i] = asks_for_correction() ? t >= 0 : design_.is_interior(person);
    if (!centring.paired[i]) continue;
    Measure own = response_measures()[person];
    if (asks_for_correction()) {
      AnsweredItems answered(scorers_[t]->ruler);
      answered.select(items_of(design_.tests[t].answers, design_.row(person)));
      const double e = scale(t).own(joint_.point.locations[member]);
      const Cumulants c = answered.at(e);
      own = {e + (design_.raw[person] - c.mean) / c.variance, 1 / c.variance};
    }
    reference[i] = scale(t).common(own).location;
    slopes[i] = own.variance / scale(t).unit;
    noise[i] = square(slopes[i]) * joint_.curvature.frames[t]->diagonal[places[member]];
    block_noise[placement.blocks.of_node[i]] += noise[i];
  }
  const auto centred_in_test = [&](std::size_t t, const auto& value) {
    Numbers values(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (centring.paired[i] && std::cmp_equal(test_of(i), t)) values[i] = value(i);
    }
    centre(values, centring.blocks, centring.paired);
    return values;
  };
  const auto as_judged = [&](Numbers values) {
    centring.apply(values);
    for (double& value : values) value /= unit;
    return values;
  };
  const Numbers judgements = as_judged(placement.eta), sizes = centring.sizes();

  Numbers total(count), beside(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!centring.paired[i]) continue;
    total[i] =
        noise[i] * (1 - 2 / sizes[i]) + block_noise[placement.blocks.of_node[i]] / square(sizes[i]);
    beside[i] = total[i] * square(unit);
  }
  const LocationSolver solver =
      solver_for(placement.structure, {}, {&placement.information, 1}, is_exact());
  const Information at_joint = asks_for_correction() ? Information()
                                                     : part_of(*joint_.curvature.frames[frame],
                                                               placement.members, persons_.size());
  const Numbers judged =
      variances(solver, centring, asks_for_correction() ? nullptr : &at_joint, beside);
  for (std::size_t i = 0; i < count; ++i) total[i] += judged[i] / square(unit);

  Matrix scale_slopes(joint_.point.scales.size(), count);
  if (const int k = structure_.terms[frame].log_unit; k >= 0) {
    std::ranges::transform(judgements, scale_slopes.row(k), std::negate());
  }
  for (std::size_t t = 1; t < design_.tests.size(); ++t) {
    const Term& term = structure_.terms[t];
    std::ranges::copy(centred_in_test(t, [&](std::size_t) { return -1 / scale(t).unit; }),
                      scale_slopes.row(term.shift));
    if (term.log_unit < 0) continue;
    std::ranges::copy(centred_in_test(t, [&](std::size_t i) { return reference[i]; }),
                      scale_slopes.row(term.log_unit));
  }
  const auto separate = [&](std::size_t h, const Numbers& score) {
    if (h < design_.tests.size()) {
      return centred_in_test(
          h, [&](std::size_t i) { return -slopes[i] * score[places[placement.members[i]]]; });
    }
    if (h != frame) return Numbers();
    Numbers own(count);
    for (std::size_t i = 0; i < count; ++i) own[i] = score[placement.members[i]];
    centring.to_blocks(own);
    solver.solve(own);
    return as_judged(std::move(own));
  };
  add_scale_variance(joint_, structure_, scale_slopes, separate, total);

  centre(reference, centring.blocks, centring.paired);
  Flags is_tested(count);
  for (std::size_t i = 0; i < count; ++i) {
    is_tested[i] = centring.paired[i] && sizes[i] > 1;
    if (!is_tested[i]) reference[i] = kNaN;
  }
  columns.add_family(reference, judgements, total, is_tested);
}

Table PersonFit::contrasts_table() const {
  Table::Texts frames, persons;
  ContrastColumns columns;
  for (std::size_t k = 0; joint_.converged && k < design_.judgements.tables.size(); ++k) {
    Indices members;
    if (overview_.is_adaptive) {
      members = add_adaptive_contrasts(k, columns);
    } else if (const Placement own = asks_for_correction() ? place_by_one_step(k) : placements()[k];
               !own.eta.empty()) {
      add_contrasts(k, own, columns);
      members = own.members;
    }
    for (const std::int32_t member : members) {
      frames.push_back(design_.judgements.tables[k].name);
      persons.push_back(design_.persons[persons_[member]]);
    }
  }
  Table table{{{"frame", frames}, {"person", persons}}};
  columns.append_to(table);
  return table;
}

}  // namespace ogive::rasch_cj
