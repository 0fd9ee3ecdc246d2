#include "sdt/cohort.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "numeric/counting_sort.hpp"
#include "numeric/parallel.hpp"

namespace ogive::sdt {
namespace {

constexpr std::size_t kShareLevels = 64;
constexpr std::size_t kLongestBatch = 1024;
constexpr std::size_t kPersonsPerTask = 4096;

/// Calls visit(bundle, weight); with repeated trials, for right and wrong answers apart.
template <class Visit>
void for_each_entry(const Outcomes& outcomes, std::size_t person, const Visit& visit) {
  if (outcomes.counts.empty()) {
    for (const Bundle bundle : outcomes.of(person)) visit(bundle, 1.0);
    return;
  }
  outcomes.for_each(person, [&](std::size_t item, Count count) {
    if (count.right > 0) visit(Bundle::single(item, true), count.right);
    if (count.wrong > 0) visit(Bundle::single(item, false), count.wrong);
  });
}

/// What a bundle adds to its person's Profile.
struct Kind {
  float information = 0;
  std::uint16_t right = 0;
  std::uint16_t answered = 0;
};

struct Profile {
  std::uint32_t entries;
  std::uint32_t share;  ///< right, in kShareLevels steps
};

/// A batch ends when its items would far outnumber those of its average person.
std::vector<Batch> split_batches(const Cohort& cohort, bool dense) {
  std::vector<Batch> batches;
  if (dense) {
    std::vector<std::uint32_t> all(cohort.items.size());
    std::iota(all.begin(), all.end(), 0);
    for (std::size_t first = 0; first < cohort.persons(); first += kLongestBatch) {
      batches.push_back({first, std::min(cohort.persons(), first + kLongestBatch), all});
    }
    return batches;
  }
  std::vector<std::size_t> batch_of(cohort.items.size() + 1);
  std::vector<std::uint32_t> own;
  for (std::size_t person = 0; person < cohort.persons(); ++person) {
    own.clear();
    std::size_t unseen = 0;
    for (std::size_t k = cohort.starts[person]; k < cohort.starts[person + 1]; ++k) {
      for (const std::uint32_t answer : cohort.patterns[cohort.entries[k]]) {
        if (answer == cohort.no_answer()) break;
        own.push_back(answer / 2);
        unseen += batch_of[answer / 2] != batches.size();
      }
    }
    if (batches.empty() || person - batches.back().first == kLongestBatch ||
        batches.back().items.size() + unseen > own.size() * 3 / 2 + kTile) {
      batches.push_back({person, person, {}});
    }
    ++batches.back().last;
    for (const std::uint32_t item : own) {
      if (std::exchange(batch_of[item], batches.size()) == batches.size()) continue;
      batches.back().items.push_back(item);
    }
  }
  for (Batch& batch : batches) std::ranges::sort(batch.items);
  return batches;
}

}  // namespace

Cohort::Cohort(const Design& design, std::vector<std::uint32_t> persons) {
  const Outcomes& outcomes = design.outcomes;
  const std::size_t quartets = divide_up(design.items(), kQuartet);
  std::vector<double> peak(design.items());
  std::ranges::transform(design.links, peak.begin(), &Link::peak_information);
  std::vector<Kind> kinds(quartets << 8);
  for (std::uint32_t bits = 0; bits < kinds.size(); ++bits) {
    Bundle{bits}.for_each([&](std::size_t item, bool right) {
      kinds[bits].information += item < peak.size() ? static_cast<float>(peak[item]) : 0;
      kinds[bits].right += right;
      ++kinds[bits].answered;
    });
  }

  // First pass: how often each bundle occurs, and what sorts each person.
  struct Survey {
    std::vector<double> frequency;
    double most_information = 0, most_trials = 0;
  };
  AlignedVector<Profile> profiles(outcomes.persons());
  const auto survey = [&](std::size_t first, std::size_t last) {
    Survey part{std::vector<double>(kinds.size())};
    for (std::size_t i = first; i < last; ++i) {
      double information = 0, right = 0, trials = 0;
      std::uint32_t count = 0;
      for_each_entry(outcomes, persons[i], [&](Bundle bundle, double weight) {
        const Kind kind = kinds[bundle.bits];
        part.frequency[bundle.bits] += weight;
        information += weight * kind.information;
        right += weight * kind.right;
        trials += weight * kind.answered;
        ++count;
      });
      profiles[persons[i]] = {count,
                              static_cast<std::uint32_t>(right / trials * (kShareLevels - 1))};
      part.most_information = std::max(part.most_information, information);
      part.most_trials = std::max(part.most_trials, trials);
    }
    return part;
  };
  std::vector<double> frequency(kinds.size());
  for (const Survey& part : parallel_parts(persons.size(), kPersonsPerTask, 8, survey)) {
    std::ranges::transform(frequency, part.frequency, frequency.begin(), std::plus());
    most_information = std::max(most_information, part.most_information);
    most_trials = std::max(most_trials, part.most_trials);
  }

  std::vector<Count> by_item(design.items());
  for (std::uint32_t bits = 0; bits < kinds.size(); ++bits) {
    if (frequency[bits] == 0) continue;
    Bundle{bits}.for_each([&](std::size_t item, bool right) {
      (right ? by_item[item].right : by_item[item].wrong) += frequency[bits];
    });
  }
  std::vector<std::uint32_t> own_number(design.items());
  for (std::size_t item = 0; item < design.items(); ++item) {
    if (by_item[item].trials() == 0) continue;
    own_number[item] = items.size();
    items.push_back(item);
    totals.push_back(by_item[item]);
  }
  std::vector<std::uint32_t> pattern_of(kinds.size());
  double answers = 0;
  for (std::uint32_t bits = 0; bits < kinds.size(); ++bits) {
    if (frequency[bits] == 0) continue;
    answers += frequency[bits] * kinds[bits].answered;
    pattern_of[bits] = patterns.size();
    patterns.emplace_back().fill(no_answer());
    std::uint32_t* place = patterns.back().data();
    Bundle{bits}.for_each(
        [&](std::size_t item, bool right) { *place++ = 2 * own_number[item] + right; });
  }

  if (!outcomes.counts.empty()) {
    answers = 0;
    for (const std::uint32_t person : persons) answers += outcomes.of(person).size();
  }
  const bool dense = items.size() <= 2 * answers / persons.size() + kTile;
  counting_sort(persons, kShareLevels,
                [&](std::uint32_t person) { return profiles[person].share; });
  if (!dense) {
    counting_sort(persons, quartets,
                  [&](auto person) { return outcomes.of(person).back().quartet(); });
    counting_sort(persons, quartets,
                  [&](auto person) { return outcomes.of(person).front().quartet(); });
  }

  // Second pass: the patterns, in sorted order.
  starts.assign(persons.size() + 1, 0);
  for (std::size_t i = 0; i < persons.size(); ++i) {
    starts[i + 1] = starts[i] + profiles[persons[i]].entries;
  }
  entries.resize(starts.back());
  if (!outcomes.counts.empty()) weights.resize(starts.back());
  parallel_blocks(persons.size(), kPersonsPerTask, [&](std::size_t first, std::size_t last) {
    std::size_t k = starts[first];
    for (std::size_t i = first; i < last; ++i) {
      // Sorted persons lie all over memory.
      __builtin_prefetch(&outcomes.starts[persons[std::min(i + 16, last - 1)]]);
      const auto ahead = outcomes.of(persons[std::min(i + 8, last - 1)]);
      __builtin_prefetch(&ahead.front());
      __builtin_prefetch(&ahead.back());
      for_each_entry(outcomes, persons[i], [&](Bundle bundle, double weight) {
        if (!weights.empty()) weights[k] = weight;
        entries[k++] = pattern_of[bundle.bits];
      });
    }
  });
  batches = split_batches(*this, dense);
}

}  // namespace ogive::sdt
