#include "sdt/outcomes.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"
#include "ogive/sdt.hpp"

namespace ogive::sdt {
namespace {

double value_at(const Responses& table, std::size_t row, std::size_t item) {
  double value = kNaN;
  if (!table.is_sparse()) {
    read_column(table.columns()[item], row, table.missing_codes, {&value, 1});
    return value;
  }
  const SparseRows& rows = table.rows();
  const auto items = rows.items.subspan(rows.starts[row], rows.starts[row + 1] - rows.starts[row]);
  const auto found = std::ranges::lower_bound(items, static_cast<std::int32_t>(item));
  if (found == items.end() || *found != static_cast<std::int32_t>(item)) return value;
  value = rows.values[rows.starts[row] + (found - items.begin())];
  return is_missing(value, table.missing_codes) ? kNaN : value;
}

bool is_count(double value) {
  return value >= 0 && value <= kMaxTrials && value == std::floor(value);
}

Count checked_count(const Responses& responses, const Responses& trials, std::size_t row,
                    std::size_t item) {
  const double right = value_at(responses, row, item), total = value_at(trials, row, item);
  if (!std::isnan(total) && !is_count(total)) {
    refuse("The number of trials in ", responses.describe_cell(row, item), " is ", total,
           ". Give a whole number from 0 to ", kMaxTrials, ".");
  }
  if (std::isnan(right) || (right == 0 && std::isnan(total))) return {};
  if (!is_count(right)) {
    refuse("The number right in ", responses.describe_cell(row, item), " is ", right,
           ". Give a whole number of at least 0, or list it in na_codes if it means missing.");
  }
  if (!(right <= total)) {
    refuse("There are ", right, " right answers in ", responses.describe_cell(row, item), ", but ",
           std::isnan(total) ? "no" : message("only ", total),
           " trials. Correct the count or the trials.");
  }
  return {right, total - right};
}

}  // namespace

Outcomes read_outcomes(const Responses& responses, std::span<const Coding> codings) {
  const Reading reading{.codings = codings};
  std::vector<Outcomes> parts(divide_up(responses.persons(), reading.block_rows));
  for_each_block(responses, reading, [&](const AnswerBlock& block) {
    parts[block.first / reading.block_rows] = pack(block);
  });
  std::vector<std::size_t> offsets = {0};
  for (const Outcomes& part : parts) offsets.push_back(offsets.back() + part.bundles.size());

  Outcomes all;
  all.starts.resize(responses.persons() + 1);
  all.starts.back() = offsets.back();
  all.bundles.resize(offsets.back());
  parallel_blocks(parts.size(), 16, [&](std::size_t first, std::size_t last) {
    for (std::size_t k = first; k < last; ++k) {
      std::ranges::copy(parts[k].bundles, all.bundles.begin() + offsets[k]);
      for (std::size_t i = 0; i < parts[k].persons(); ++i) {
        all.starts[k * reading.block_rows + i] = offsets[k] + parts[k].starts[i];
      }
    }
  });
  return all;
}

Outcomes read_counts(const Responses& right, const Responses& trials) {
  if (trials.persons() != right.persons() || trials.items() != right.items()) {
    refuse("trials has ", trials.persons(), " rows and ", trials.items(),
           " columns, but the responses have ", right.persons(), " and ", right.items(),
           ". Give a number of trials for each cell.");
  }
  Outcomes outcomes{.starts = {0}};
  for (std::size_t row = 0; row < right.persons(); ++row) {
    if (row % 256 == 0) check_interrupt();
    const auto add = [&](std::size_t item) {
      const Count count = checked_count(right, trials, row, item);
      if (count.trials() == 0) return;
      outcomes.bundles.push_back(Bundle::single(item, false));
      outcomes.counts.push_back(count);
    };
    if (right.is_sparse()) {
      const SparseRows& rows = right.rows();
      for (auto entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
        add(rows.items[entry]);
      }
    } else {
      for (std::size_t item = 0; item < right.items(); ++item) add(item);
    }
    outcomes.starts.push_back(outcomes.bundles.size());
  }
  return outcomes;
}

std::vector<Count> item_totals(const Outcomes& outcomes, std::size_t items) {
  std::vector<Count> totals(items);
  const std::size_t kinds = divide_up(items, kQuartet) << 8;
  if (!outcomes.counts.empty() || kinds > outcomes.bundles.size()) {
    for (std::size_t person = 0; person < outcomes.persons(); ++person) {
      outcomes.for_each(person, [&](std::size_t item, Count count) { totals[item] += count; });
    }
    return totals;
  }
  std::vector<std::uint32_t> frequency(kinds);
  for (const Bundle bundle : outcomes.bundles) ++frequency[bundle.bits];
  for (std::uint32_t bits = 0; bits < kinds; ++bits) {
    if (frequency[bits] == 0) continue;
    Bundle{bits}.for_each([&](std::size_t item, bool right) {
      (right ? totals[item].right : totals[item].wrong) += frequency[bits];
    });
  }
  return totals;
}

void drop_unlocated(Outcomes& outcomes, std::span<const double> locations) {
  if (std::ranges::none_of(locations, [](double b) { return std::isnan(b); })) return;
  std::vector<std::uint32_t> dropped(divide_up(locations.size(), kQuartet));
  for (std::size_t item = 0; item < locations.size(); ++item) {
    if (std::isnan(locations[item]))
      dropped[item / kQuartet] |= Bundle::single(item, true).bits & 255;
  }
  std::size_t kept = 0;
  for (std::size_t person = 0, k = 0; person < outcomes.persons(); ++person) {
    for (; k < outcomes.starts[person + 1]; ++k) {
      const Bundle bundle{outcomes.bundles[k].bits & ~dropped[outcomes.bundles[k].quartet()]};
      if (bundle.answered() == 0) continue;
      if (!outcomes.counts.empty()) outcomes.counts[kept] = outcomes.counts[k];
      outcomes.bundles[kept++] = bundle;
    }
    outcomes.starts[person + 1] = kept;
  }
  outcomes.bundles.resize(kept);
  if (!outcomes.counts.empty()) outcomes.counts.resize(kept);
}

}  // namespace ogive::sdt
