// Joint maximum likelihood: Newton's method on all persons and items at once.

#include <algorithm>

#include "numeric/message.hpp"
#include "numeric/newton.hpp"
#include "numeric/parallel.hpp"
#include "sdt/calibration.hpp"

namespace ogive::sdt {
namespace {

/// Nodes are the items and then the persons. Those that lack a right or a wrong answer among the
/// rest are removed until none does.
std::vector<std::uint8_t> retain_nodes(const Design& design) {
  const std::size_t items = design.items(), persons = design.outcomes.persons();
  std::vector<std::uint8_t> kept(items + persons, 1);
  for (bool changed = true; changed;) {
    check_interrupt();
    std::vector<Count> totals(items);
    for (std::size_t person = 0; person < persons; ++person) {
      if (kept[items + person] == 0) continue;
      Count own;
      design.outcomes.for_each(person, [&](std::size_t item, Count count) {
        if (kept[item] != 0) own += count;
      });
      kept[items + person] = own.is_mixed();
      if (!own.is_mixed()) continue;
      design.outcomes.for_each(person,
                               [&](std::size_t item, Count count) { totals[item] += count; });
    }
    changed = false;
    for (std::size_t item = 0; item < items; ++item) {
      changed = changed || (kept[item] != 0 && !totals[item].is_mixed());
      kept[item] = kept[item] != 0 && totals[item].is_mixed();
    }
  }
  return kept;
}

/// The connected components, each of which must be strongly connected by arrows from a person to
/// the items passed and from an item to the persons who failed it.
Components checked_components(const Design& design, std::span<const std::uint8_t> kept) {
  std::vector<Arrow> arrows;
  for (std::size_t node = design.items(); node < kept.size(); ++node) {
    if (kept[node] == 0) continue;
    design.outcomes.for_each(node - design.items(), [&](std::size_t item, Count count) {
      if (kept[item] == 0) return;
      const Arrow passed{static_cast<std::int32_t>(node), static_cast<std::int32_t>(item)};
      if (count.right > 0) arrows.push_back(passed);
      if (count.wrong > 0) arrows.push_back({passed.to, passed.from});
    });
  }
  Components strong = strong_components(kept.size(), arrows);
  for (const auto [from, to] : arrows) {
    if (strong.of_node[from] == strong.of_node[to]) continue;
    const auto items_with = [&](std::int32_t node) {
      std::vector<std::string> names;
      for (std::size_t item = 0; item < design.items(); ++item) {
        if (strong.of_node[item] == strong.of_node[node]) names.push_back(design.names[item]);
      }
      return quoted_list(names);
    };
    refuse("The joint likelihood has no finite maximum: the answers put the items ",
           items_with(std::min(from, to)),
           " wholly above or below others. Use the method \"marginal\", or add persons.");
  }
  return strong;
}

class JointLikelihood final : public Objective {
 public:
  JointLikelihood(const Design& design, std::span<const std::uint8_t> kept, bool logistic)
      : design_(design), kept_(kept), logistic_(logistic), items_(design.items()), starts_{0} {
    for (std::size_t person = 0; person < design.outcomes.persons(); ++person) {
      design.outcomes.for_each(person, [&](std::size_t item, Count count) {
        if (kept[items_ + person] == 0 || kept[item] == 0) return;
        cell_items_.push_back(item);
        cell_counts_.push_back(count);
      });
      starts_.push_back(cell_items_.size());
    }
    cell_information_.resize(cell_items_.size());
    information_.resize(kept.size());
  }

  /// Of each node alone, at the point last evaluated.
  const std::vector<double>& information() const { return information_; }

  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    // Per item its slope, then its information; last, the log-likelihood.
    const auto sums = sum_over_persons(2 * items_ + 1, [&](std::size_t person, double* sum) {
      double slope = 0, information = 0, loglik = 0;
      for_each_link(person, x, [&](std::size_t cell, const LinkValues& link) {
        const auto [right, wrong] = cell_counts_[cell];
        const double score = link.score(right, wrong),
                     own = link.observed_information(right, wrong);
        cell_information_[cell] = own;
        slope += score;
        information += own;
        sum[cell_items_[cell]] -= score;
        sum[items_ + cell_items_[cell]] += own;
        loglik += link.loglik(right, wrong);
      });
      gradient[items_ + person] = slope;
      information_[items_ + person] = information;
      sum[2 * items_] += loglik;
    });
    std::copy_n(sums.begin(), items_, gradient.begin());
    std::copy_n(sums.begin() + items_, items_, information_.begin());
    return sums.back();
  }

  void update_information(std::span<const double>) override {}

  /// Eliminates the persons, and solves for the items by preconditioned conjugate gradients. The
  /// origin is free, so the system is singular; a slight ridge picks one solution.
  void solve(std::span<double> direction) override {
    constexpr double kRidge = 1 + 1e-9;
    const std::span<double> persons = direction.subspan(items_);
    std::vector<double> residual = spread([&](std::size_t person) { return persons[person]; });
    std::vector<double> solution(items_), search(items_), scaled(items_);
    for (std::size_t j = 0; j < items_; ++j) residual[j] += direction[j];
    double size = kInfinity, first_size = 0;
    for (std::size_t iteration = 0; iteration < 2 * items_ + 20; ++iteration) {
      for (std::size_t j = 0; j < items_; ++j) scaled[j] = divide(residual[j], j);
      const double next_size = dot(residual, scaled);
      if (iteration == 0) first_size = next_size;
      if (!(next_size > 1e-8 * first_size + 1e-22)) break;
      for (std::size_t j = 0; j < items_; ++j) search[j] = scaled[j] + next_size / size * search[j];
      size = next_size;
      std::vector<double> image =
          spread([&](std::size_t person) { return collect(person, search); });
      for (std::size_t j = 0; j < items_; ++j)
        image[j] = kRidge * information_[j] * search[j] - image[j];
      const double length = size / dot(search, image);
      for (std::size_t j = 0; j < items_; ++j) {
        solution[j] += length * search[j];
        residual[j] -= length * image[j];
      }
    }
    std::ranges::copy(solution, direction.begin());
    for (std::size_t person = 0; person < persons.size(); ++person) {
      persons[person] = divide(persons[person] + collect(person, solution), items_ + person);
    }
  }

 private:
  /// Calls visit(cell, link) on each of a person's cells.
  template <class Visit>
  void for_each_link(std::size_t person, std::span<const double> x, const Visit& visit) const {
    constexpr std::size_t kRun = 64;
    for (std::size_t first = starts_[person]; first < starts_[person + 1]; first += kRun) {
      const std::size_t size = std::min(kRun, starts_[person + 1] - first);
      const Link* links[kRun];
      double d[kRun];
      LinkValues values[kRun];
      for (std::size_t k = 0; k < size; ++k) {
        links[k] = design_.links[cell_items_[first + k]];
        d[k] = x[items_ + person] - x[cell_items_[first + k]];
      }
      if (logistic_) {
        std::transform(d, d + size, values, logistic_link);
      } else {
        evaluate_links({links, size}, d, values);
      }
      for (std::size_t k = 0; k < size; ++k) visit(first + k, values[k]);
    }
  }

  /// Calls add(person, sum) on every person, with `size` sums.
  template <class Add>
  std::vector<double> sum_over_persons(std::size_t size, const Add& add) const {
    const auto parts = parallel_parts(starts_.size() - 1, 256, 32, [&](auto first, auto last) {
      std::vector<double> sum(size);
      for (std::size_t person = first; person < last; ++person) add(person, sum.data());
      return sum;
    });
    std::vector<double> total(size);
    for (const auto& part : parts) std::ranges::transform(total, part, total.begin(), std::plus());
    return total;
  }

  double divide(double value, std::size_t node) const {
    return kept_[node] != 0 ? value / information_[node] : 0;
  }

  /// Σ h v over a person's items.
  double collect(std::size_t person, std::span<const double> v) const {
    double sum = 0;
    for (std::size_t k = starts_[person]; k < starts_[person + 1]; ++k) {
      sum += cell_information_[k] * v[cell_items_[k]];
    }
    return sum;
  }

  /// Shares each person's amount among the items, in proportion to h.
  template <class Amount>
  std::vector<double> spread(const Amount& amount) const {
    return sum_over_persons(items_, [&](std::size_t person, double* sum) {
      const double share = divide(amount(person), items_ + person);
      for (std::size_t k = starts_[person]; k < starts_[person + 1]; ++k) {
        sum[cell_items_[k]] += cell_information_[k] * share;
      }
    });
  }

  const Design& design_;
  std::span<const std::uint8_t> kept_;
  bool logistic_;
  std::size_t items_;
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> cell_items_;
  std::vector<Count> cell_counts_;
  AlignedVector<double> cell_information_;
  std::vector<double> information_;
};

/// Items from the approximate method, and persons by ML given those.
std::vector<double> starting_point(const Design& design, bool logistic) {
  std::vector<double> x = calibrate_approximate(design).location;
  const std::vector<double> persons =
      score_persons(Scorer(design.links, x), design.outcomes, {Estimator::ml}).location;
  for (std::size_t item = 0; logistic && item < design.items(); ++item) {
    x[item] = std::log(design.totals[item].wrong / design.totals[item].right);
  }
  x.insert(x.end(), persons.begin(), persons.end());
  std::ranges::replace_if(x, [](double value) { return !std::isfinite(value); }, 0);
  return x;
}

}  // namespace

Calibration calibrate_joint(const Design& design, bool logistic) {
  const std::size_t items = design.items(), persons = design.outcomes.persons();
  const std::vector<std::uint8_t> kept = retain_nodes(design);
  if (std::ranges::count(kept, 1) == 0) {
    refuse(
        "The joint method has nothing to estimate once persons and items without both right and "
        "wrong answers are removed. Use the method \"marginal\" or \"approximate\".");
  }
  const Components components = checked_components(design, kept);
  JointLikelihood likelihood(design, kept, logistic);
  std::vector<double> x = starting_point(design, logistic);
  const NewtonResult search = maximise(likelihood, x, {.tolerance = 1e-9, .max_step = 3});

  std::vector<double> sums(components.count), sizes(components.count);
  for (std::size_t node = items; node < kept.size(); ++node) {
    sums[components.of_node[node]] += x[node];
    ++sizes[components.of_node[node]];
  }
  Calibration result(items);
  PersonEstimates& estimates = result.persons.emplace();
  for (std::size_t node = 0; node < items + persons; ++node) {
    const std::int32_t component = components.of_node[node];
    const double location = kept[node] != 0 ? x[node] - sums[component] / sizes[component] : kNaN;
    const double se = kept[node] != 0 ? 1 / std::sqrt(likelihood.information()[node]) : kNaN;
    if (node < items) {
      result.set_item(node, location, se);
    } else {
      estimates.location.push_back(location);
      estimates.se.push_back(se);
      estimates.status.push_back(kept[node] != 0 ? Status::ok : Status::extreme);
    }
  }
  result.loglik = search.value;
  result.iterations = search.iterations;
  if (!search.converged) {
    result.failure = "The joint estimates did not settle. Use the method \"marginal\".";
  }
  return result;
}

}  // namespace ogive::sdt
