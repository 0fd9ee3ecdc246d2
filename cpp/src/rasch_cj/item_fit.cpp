// Item mode's estimation.

#include "rasch_cj/item_fit.hpp"

#include <numeric>

#include "numeric/message.hpp"
#include "numeric/statistics.hpp"
#include "rasch_cj/conditional.hpp"
#include "rasch_cj/laplace.hpp"
#include "rasch_cj/pairing.hpp"

namespace ogive::rasch_cj {
namespace {

/// With fewer objects, or more judgements of each, a unit's bias is small beside its standard
/// error.
constexpr std::size_t kManyObjects = 15;
constexpr double kFewJudgements = 20;

/// Makes the members' locations sum to zero in each block.
void centre_blocks(const FrameDesign& frame, Numbers& eta) {
  Numbers sums(frame.blocks), sizes(frame.blocks);
  for (std::size_t member = 0; member < frame.members.size(); ++member) {
    if (frame.block[member] < 0) continue;
    sums[frame.block[member]] += mean_over(frame.parameters[member], eta.data());
    ++sizes[frame.block[member]];
  }
  for (std::size_t member = 0; member < frame.members.size(); ++member) {
    const auto [first, count] = frame.parameters[member];
    for (std::int32_t k = first; k < first + count; ++k) {
      eta[k] -= sums[frame.block[member]] / sizes[frame.block[member]];
    }
  }
}

}  // namespace

ItemFit::ItemFit(const Data& data, Options options, Overview overview)
    : options_(std::move(options)), overview_(std::move(overview)) {
  design_ = design_items(data, options_, overview_);
  warn_of_bias();
  fit_frames();
  fit_together();
  set_origin();
  const auto describe = [&](std::int32_t place) {
    const auto item = std::ranges::upper_bound(design_.thresholds, place, {}, &Range::first) - 1;
    return message("item '", design_.items[item - design_.thresholds.begin()],
                   "', or a group of thresholds that ends with it,");
  };
  report(joint_, structure_, options_, describe, overview_);

  std::vector<std::string> failed, disordered;
  overview_.loglik_separate = 0;
  for (std::size_t h = 0; h < separate_.size(); ++h) {
    overview_.loglik_separate += stands_alone(h) ? separate_[h].loglik : kNaN;
    if (!stands_alone(h)) failed.push_back(overview_.frames[h]);
  }
  for (const Pair& pair : pairs()) overview_.contrasts += pair.objects.size();
  if (!joint_.converged) return;
  if (!failed.empty() && separate_.size() > 1) {
    overview_.notes.push_back(
        {message("Alone, ", quoted_list(failed), " cannot place every object, ",
                 "so the tests of agreement that need it are withheld.")});
  }
  for (std::size_t item = 0; item < design_.items.size(); ++item) {
    const auto [first, count] = design_.thresholds[item];
    if (is_disordered(std::span(joint_.point.locations).subspan(first, count))) {
      disordered.push_back(design_.items[item]);
    }
  }
  if (!disordered.empty()) {
    overview_.notes.push_back({message("The thresholds of ", quoted_list(disordered), " are ",
                                       "disordered: some score is nowhere the most likely.")});
  }
}

void ItemFit::warn_of_bias() {
  if (design_.items.size() < kManyObjects) return;
  const auto warn = [&](std::string text) { overview_.notes.push_back({std::move(text), true}); };
  if (design_.tests.empty()) {
    const FrameDesign& frame = design_.frames[0];
    if (frame.orders.are_pairs && std::isinf(options_.prior_sd) &&
        Pairing({&frame.orders}, frame.members.size()).is_adaptive()) {
      warn(
          "The pairing looks adaptive, which spreads maximum likelihood estimates too far and "
          "inflates their separation reliability. prior_sd, at about the locations' true SD, "
          "undoes that.");
    }
  } else if (const ScoredTest& test = design_.tests[0];
             test.answers.items.size() < kFewJudgements * test.items.size() &&
             std::ranges::max(number_units(overview_, options_)) >= 0) {
    warn(message("The items of '", test.name, "' have fewer than ", kFewJudgements,
                 " answers each, ",
                 "which biases the other frames' units upward. Add persons, or fix the units."));
  }
}

bool ItemFit::stands_alone(std::size_t frame) const {
  return design_.frames[frame].has_maximum && separate_[frame].converged;
}

void ItemFit::fit_frames() {
  const Indices units = number_units(overview_, options_);
  const bool has_extremes = std::ranges::count(design_.extreme, 1) > 0;
  for (std::size_t h = 0; h < design_.frames.size(); ++h) {
    FrameDesign& frame = design_.frames[h];
    Term& term = structure_.terms.emplace_back();
    term.log_unit = units[h];
    // What is left once extreme items are gone is worth fitting, as a start for the joint fit.
    bool is_worth_fitting = frame.has_maximum || (has_extremes && design_.frames.size() == 1);
    Numbers start(frame.members.size());
    if (h < design_.tests.size()) {
      const ScoredTest& test = design_.tests[h];
      const auto own =
          std::make_shared<ConditionalFrame>(test.answers, test.informative, test.maxima);
      for (std::size_t column = 0; column < test.items.size(); ++column) {
        for (std::int32_t k = 1; k <= test.maxima[column]; ++k) {
          term.sources.push_back(design_.range({frame.members[column].name, k}));
        }
      }
      is_worth_fitting &= !own->has_unused_score();
      start = own->start();
      term.frame = own;
    } else {
      for (const Object member : frame.members) term.sources.push_back(design_.range(member));
      term.frame = judgement_frame(std::move(frame.orders), frame.members.size());
    }
    separate_.push_back(
        is_worth_fitting ? fit_alone(lone_structure(term.frame, frame.origins(), design_.is_sparse),
                                     start, options_)
                         : Estimate());
    if (!separate_[h].converged) separate_[h].point.locations = start;
    centre_blocks(frame, separate_[h].point.locations);
  }
}

Numbers ItemFit::starting_locations() const {
  Numbers locations(design_.locations());
  for (std::size_t h = separate_.size(); h-- > 0;) {
    const auto& sources = structure_.terms[h].sources;
    for (std::size_t k = 0; k < sources.size(); ++k) {
      std::fill_n(&locations[sources[k].first], sources[k].count, separate_[h].point.locations[k]);
    }
  }
  Numbers gaps;
  for (std::size_t item = 0; item < design_.items.size(); ++item) {
    if (const Anchor* anchor = design_.anchors[item]) {
      gaps.push_back(mean(anchor->thresholds) -
                     mean_over(design_.thresholds[item], locations.data()));
    }
  }
  const double gap = gaps.empty() ? 0 : mean(gaps);
  for (std::size_t item = 0; item < design_.items.size(); ++item) {
    const auto [first, count] = design_.thresholds[item];
    const Anchor* anchor = design_.anchors[item];
    for (std::int32_t k = 0; k < count; ++k) {
      double& own = locations[first + k];
      own = !anchor                 ? own + gap
            : design_.tests.empty() ? mean(anchor->thresholds)
                                    : anchor->thresholds[k];
    }
  }
  return locations;
}

// Extreme objects take part. Many objects that one table alone has get their own distribution, so
// that only the shared ones set the unit. Anchors would bring a unit of their own, and play no
// part.
std::optional<MarginalScales> ItemFit::marginal_unit() const {
  const std::size_t count = design_.items.size();
  const std::size_t free = std::ranges::count(design_.anchors, nullptr);
  if (options_.unit_estimator != "corrected" || !design_.tests.empty() ||
      structure_.terms.back().log_unit < 0 || 2 * free < count) {
    return {};
  }
  Population population{Indices(count), {Normal()}, design_.items, {}, false};
  std::size_t shared = count;
  for (const Flags& mentioned : design_.mentioned) {
    const std::size_t absent = std::ranges::count(mentioned, 0);
    shared -= absent;
    if (absent < kSmallGroup) continue;
    for (std::size_t i = 0; i < count; ++i) {
      if (!mentioned[i]) population.group[i] = population.starts.size();
    }
    population.starts.emplace_back();
  }
  if (shared < kManyObjects) return {};
  Structure everything{.fixed = Flags(count), .is_sparse = true};
  double fewest = kInfinity;
  for (const JudgementTable& table : design_.judgements.tables) {
    Orders orders = merge_repeats(table.orders, count);
    fewest = std::min(fewest, Pairing({&orders}, count).typical_judgements());
    everything.terms.push_back(whole_term(judgement_frame(std::move(orders), count)));
  }
  if (fewest >= kFewJudgements) return {};
  everything.terms.back().log_unit = 0;
  return integrate_locations(std::move(everything), {Numbers(count), {0}}, population, options_);
}

// The published estimate stands if it is within a standard error of the corrected one.
void ItemFit::correct_unit(Point start) {
  std::optional<MarginalScales> marginal = marginal_unit();
  if (!marginal) return;
  const double information = marginal->information ? (*marginal->information)(0, 0) : 0;
  const double gap = joint_.point.scales[0] - marginal->scales[0];
  if (joint_.converged && information > 0 && square(gap) * std::max(information, 1.0) < 1) return;
  // Within one standard error of 0 or infinity, only the term that keeps σ from 0 holds the unit.
  if (information < 1) marginal->information.reset();
  start.scales = marginal->scales;
  Joint joint(structure_, start.scales.size());
  joint_ = fit_locations(joint, std::move(start), options_, marginal->information);
  joint_.iterations = std::max(joint_.iterations, marginal->iterations);
  overview_.is_corrected = true;
  overview_.notes.push_back(
      {"The objects have few judgements each, so the unit was estimated with their locations "
       "integrated out."});
}

void ItemFit::fit_together() {
  structure_.is_sparse = design_.is_sparse;
  Point start{starting_locations(), {}};
  Numbers anchored;
  for (std::size_t item = 0; item < design_.items.size(); ++item) {
    const bool is_anchored = design_.anchors[item] != nullptr;
    structure_.fixed.insert(structure_.fixed.end(), design_.thresholds[item].count,
                            is_anchored || design_.extreme[item]);
    if (is_anchored) anchored.push_back(mean(design_.anchors[item]->thresholds));
  }
  if (std::isfinite(options_.prior_sd)) {
    structure_.prior_mean.assign(design_.locations(), anchored.empty() ? 0 : mean(anchored));
    structure_.prior_precision.assign(design_.locations(), 1 / square(options_.prior_sd));
  } else if (anchored.empty()) {
    structure_.origins = {static_cast<std::int32_t>(std::ranges::find(structure_.fixed, 0) -
                                                    structure_.fixed.begin())};
  }

  const auto& sources = structure_.terms[0].sources;
  bool is_lone = separate_.size() == 1 && separate_[0].converged && !structure_.origins.empty() &&
                 sources.size() == design_.locations() && design_.frames[0].blocks == 1;
  for (std::int32_t k = 0; is_lone && k < std::ssize(sources); ++k) is_lone = sources[k].first == k;
  if (is_lone) {
    joint_ = separate_[0];
    return;
  }
  double separate_loglik = 0;
  for (std::size_t h = 0; h < separate_.size(); ++h) {
    if (structure_.terms[h].log_unit >= 0) start.scales.push_back(0);
    separate_loglik += stands_alone(h) ? separate_[h].loglik : kInfinity;
  }
  warn_of_opposition(structure_, start, options_, overview_);
  Joint joint(structure_, start.scales.size());
  for (std::size_t h = 0; h < design_.tests.size(); ++h) {
    if (!separate_[h].converged) continue;
    joint.remember(h, separate_[h].point.locations, separate_[h].curvature.frames[0]);
  }
  joint_ = fit_jointly(joint, start, options_, separate_loglik);
  correct_unit(std::move(start));
}

void ItemFit::set_origin() {
  if (std::ranges::count(design_.anchors, nullptr) < std::ssize(design_.items)) return;
  const double items = std::ranges::count(design_.extreme, 0);
  for (std::size_t item = 0; item < design_.items.size(); ++item) {
    const std::int32_t count = design_.thresholds[item].count;
    origin_weights_.insert(origin_weights_.end(), count,
                           design_.extreme[item] ? 0 : 1 / (items * count));
  }
  const double origin = origin_of(joint_.point.locations.data());
  for (double& location : joint_.point.locations) location -= origin;
}

}  // namespace ogive::rasch_cj
