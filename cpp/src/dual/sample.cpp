#include "dual/sample.hpp"

#include <algorithm>
#include <cmath>

#include "data/stray.hpp"
#include "numeric/graph.hpp"
#include "numeric/message.hpp"
#include "numeric/normal.hpp"
#include "numeric/statistics.hpp"

namespace ogive::dual {
namespace {

constexpr double kMostAutomaticCategories = 11;
constexpr std::size_t kMostUsedCategories = 101;
constexpr double kMostCells = 1e9;

void refuse_constant_items(const Sample& sample) {
  std::vector<std::string> constant;
  for (std::size_t item = 0; item < sample.items(); ++item) {
    if (sample.tallies[item].values.size() < 2) constant.push_back(sample.names[item]);
  }
  if (constant.empty()) return;
  refuse(constant.size() > 1 ? "Items " : "Item ", quoted_list(constant),
         " cannot be correlated with others, having fewer than two different answers. List the "
         "other columns with items.");
}

Kind automatic_kind(const Tally& pooled, const Scale& scale) {
  const auto& values = pooled.values;
  if (values.size() == 2 && values[0].value == scale.lowest && values[1].value == scale.highest)
    return Kind::binary;
  const bool whole = pooled.whole_numbers && scale.lowest == std::floor(scale.lowest) &&
                     scale.highest == std::floor(scale.highest);
  return whole && scale.highest - scale.lowest < kMostAutomaticCategories ? Kind::graded
                                                                          : Kind::continuous;
}

void check_answers(const Responses& responses, const Sample& sample, const Tally& pooled) {
  const double lowest = sample.scale.lowest, highest = sample.scale.highest;
  if (pooled.values.front().value < lowest || pooled.values.back().value > highest) {
    refuse_cells(
        responses, [&](std::size_t, double value) { return value < lowest || value > highest; },
        message("is outside the scale, ", lowest, " to ", highest,
                ". Correct it, list it in na_codes if it means missing, or widen scale."));
  }
  if (sample.kind == Kind::binary && automatic_kind(pooled, sample.scale) != Kind::binary) {
    refuse_cells(
        responses, [&](std::size_t, double value) { return value != lowest && value != highest; },
        message("is neither ", lowest, " nor ", highest,
                ", the two answers of the binary model. Use the graded model, or na_codes."));
  }
  if (sample.kind != Kind::graded) return;
  if (!pooled.whole_numbers) {
    refuse_cells(
        responses, [](std::size_t, double value) { return value != std::floor(value); },
        "is not a whole number. List the answers in order in categories, or use the continuous "
        "model.");
  }
  if (lowest != std::floor(lowest) || highest != std::floor(highest) || std::abs(lowest) >= 1e15) {
    refuse("A graded scale cannot run from ", lowest, " to ", highest,
           ". Give whole numbers of moderate size.");
  }
  if (highest - lowest >= kMaxCategories || pooled.values.size() > kMostUsedCategories) {
    refuse("The answers run from ", lowest, " to ", highest, ", but a graded scale has at most ",
           kMaxCategories, " categories, ", kMostUsedCategories,
           " of them in use. List the answers in categories, or use the continuous model.");
  }
}

/// Calls copy(block, k, rows, first) for each item of each block: `rows` are the block's persons
/// with an answer, and the first of them is number `first` in the sample.
template <class Allocate, class Copy>
void gather(const Responses& responses, const std::vector<Coding>& codings, Sample& sample,
            const Allocate& allocate, const Copy& copy) {
  const Reading reading{.codings = codings};
  std::vector<std::vector<std::uint32_t>> rows(divide_up(responses.persons(), reading.block_rows));
  for_each_block(responses, reading, [&](const AnswerBlock& block) {
    auto& kept = rows[block.first / reading.block_rows];
    for (std::size_t row = 0; row < block.rows; ++row) {
      if (block.answered[row] > 0) kept.push_back(row);
    }
  });
  std::vector<std::size_t> firsts;
  for (const auto& kept : rows) {
    firsts.push_back(sample.persons);
    sample.persons += kept.size();
  }
  allocate();
  for_each_block(responses, reading, [&](const AnswerBlock& block) {
    const std::size_t index = block.first / reading.block_rows;
    for (std::size_t k = 0; k < block.items.size(); ++k) copy(block, k, rows[index], firsts[index]);
  });
}

void read_ranks(const Responses& responses, Sample& sample) {
  std::vector<Coding> codings;
  for (const Tally& tally : sample.tallies) {
    std::vector<Coding::Entry> entries;
    std::vector<double>& cuts = sample.cuts.emplace_back(1, -kInfinity);
    double at_most = 0;
    for (const auto& [value, count] : tally.values) {
      entries.push_back({value, static_cast<Category>(entries.size())});
      cuts.push_back(normal_quantile((at_most += count) / tally.answers));
    }
    codings.emplace_back(std::move(entries));
  }
  gather(
      responses, codings, sample,
      [&] {
        for (const Tally& tally : sample.tallies)
          sample.ranks.emplace_back(sample.persons, tally.values.size());
      },
      [&](const AnswerBlock& block, std::size_t k, std::span<const std::uint32_t> rows,
          std::size_t first) {
        Category* __restrict ranks = sample.ranks[block.items[k]].data() + first;
        const Category* categories = block.categories(k);
        if (rows.size() == block.rows) {
          for (std::size_t i = 0; i < rows.size(); ++i)
            ranks[i] = std::min(ranks[i], categories[i]);
        } else {
          for (std::size_t i = 0; i < rows.size(); ++i)
            ranks[i] = std::min(ranks[i], categories[rows[i]]);
        }
      });
}

void read_standardised(const Responses& responses, Sample& sample) {
  gather(
      responses, std::vector(sample.items(), Coding::continuous()), sample,
      [&] { sample.standardised = Matrix(sample.items(), sample.persons, kNaN); },
      [&](const AnswerBlock& block, std::size_t k, std::span<const std::uint32_t> rows,
          std::size_t first) {
        double* out = sample.standardised.row(block.items[k]) + first;
        for (const std::uint32_t row : rows)
          *out++ = block.categories(k)[row] == kMissing ? kNaN : block.values(k)[row];
      });
  for (std::size_t item = 0; item < sample.items(); ++item) {
    const std::span values(sample.standardised.row(item), sample.persons);
    const double centre = sample.means.emplace_back(mean(values));
    const double sd = sample.sds.emplace_back(std::sqrt(variance(values)));
    for (double& value : values) value = (value - centre) / sd;
  }
}

bool answered(const Sample& sample, std::size_t item, std::size_t person) {
  return sample.kind == Kind::continuous
             ? !std::isnan(sample.standardised(item, person))
             : sample.ranks[item][person] < sample.tallies[item].values.size();
}

}  // namespace

bool Sample::is_complete() const {
  return std::ranges::all_of(tallies, [&](const Tally& tally) { return tally.answers == persons; });
}

Sample read_sample(const Responses& responses, const Options& options) {
  if (responses.items() > kMaxCalibratedItems ||
      1.0 * responses.items() * responses.persons() > kMostCells) {
    refuse("The responses have ", responses.persons(), " persons and ", responses.items(),
           " items; a dual calibration takes at most ", kMaxCalibratedItems,
           " items and 1e9 cells. Check that rows are persons, or calibrate on a sample and score "
           "the rest from the bank.");
  }
  if (options.scale) check(*options.scale);
  Sample sample{.names = responses.item_names(), .tallies = tally_items(responses)};
  if (!options.columns_are_items) refuse_foreign_columns(responses, sample.tallies);
  if (!options.scale) refuse_stray_codes(responses, sample.tallies, "declare the range with scale");
  refuse_constant_items(sample);
  const Tally pooled = pool(sample.tallies);
  sample.scale =
      options.scale.value_or(Scale{pooled.values.front().value, pooled.values.back().value});
  check(sample.scale);
  sample.kind =
      options.kind == Kind::automatic ? automatic_kind(pooled, sample.scale) : options.kind;
  check_answers(responses, sample, pooled);
  (sample.kind == Kind::continuous ? read_standardised : read_ranks)(responses, sample);
  return sample;
}

void refuse_pair(const Sample& sample, std::size_t first, std::size_t second) {
  DisjointSets sets(sample.items());
  std::vector<std::int32_t> earlier(sample.persons, -1);
  for (std::size_t item = 0; item < sample.items(); ++item) {
    for (std::size_t person = 0; person < sample.persons; ++person) {
      if (!answered(sample, item, person)) continue;
      if (earlier[person] >= 0) sets.link(earlier[person], item);
      earlier[person] = item;
    }
  }
  if (const Components groups = sets.components(); groups.count > 1) {
    refuse("Nobody answered items from more than one of these groups: ",
           describe_groups(groups, sample.names),
           ". Fit each group on its own with items, or collect answers that link them.");
  }
  std::size_t both = 0;
  for (std::size_t person = 0; person < sample.persons; ++person) {
    both += answered(sample, first, person) && answered(sample, second, person);
  }
  refuse("The correlation of items '", sample.names[first], "' and '", sample.names[second],
         "' cannot be computed: ",
         both == 0 ? "nobody answered both"
                   : message("one is constant among the ", both, " who answered both"),
         ". Leave one of them out with items, or collect more answers.");
}

void note_thin_pairs(const Sample& sample, const Matrix& together, std::vector<Note>& notes) {
  constexpr double kFewPersons = 50;  // a correlation's standard error is then over 0.1
  std::size_t thin = 0, first = 0, second = 0;
  for (std::size_t j = 0; j < sample.items(); ++j) {
    for (std::size_t k = j + 1; k < sample.items(); ++k) {
      const double fewer = std::min(sample.tallies[j].answers, sample.tallies[k].answers);
      if (together(j, k) >= std::min(kFewPersons, fewer / 4)) continue;
      if (thin++ > 0 && together(j, k) >= together(first, second)) continue;
      first = j;
      second = k;
    }
  }
  if (thin == 0) return;
  notes.push_back(
      {message(
           "Pairs of items that few persons answered together: ", thin, ". The thinnest, '",
           sample.names[first], "' with '", sample.names[second], "', has ",
           together(first, second),
           " persons. Least squares weighs all correlations alike, so the loadings and the mean "
           "person variance are unreliable. Fit items that were answered together, with items."),
       true});
}

}  // namespace ogive::dual
