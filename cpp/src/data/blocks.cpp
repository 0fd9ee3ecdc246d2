#include "data/blocks.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "numeric/message.hpp"
#include "numeric/parallel.hpp"

namespace ogive {
namespace {

/// Carries a bad cell out of the parallel loop; its message is written on the calling thread.
struct InvalidAnswer : std::exception {
  explicit InvalidAnswer(Cell cell) : cell(cell) {}
  Cell cell;
};

class BlockReader {
 public:
  BlockReader(const Responses& responses, const Reading& reading)
      : responses_(responses),
        reading_(reading),
        missing_codes_(responses.missing_codes),
        continuous_(std::ranges::any_of(reading.codings, &Coding::is_continuous)) {
    missing_codes_.insert(missing_codes_.end(), reading.missing_codes.begin(),
                          reading.missing_codes.end());
    if (responses.is_sparse()) return;
    columns_.resize(responses.items());
    std::iota(columns_.begin(), columns_.end(), 0);
    if (reading.item_of_column.empty()) return;
    std::ranges::sort(columns_, {}, [&](std::int32_t column) { return item_of(column); });
  }

  AnswerBlock read(std::size_t first, std::size_t last) const {
    AnswerBlock block;
    block.first = first;
    block.rows = last - first;
    block.stride = round_up(block.rows, AnswerBlock::kPadding);
    block.answered.assign(block.rows, 0);
    block.ignored.assign(block.rows, 0);
    std::vector<Cell> invalid;
    if (responses_.is_sparse()) {
      read_sparse(block, invalid);
    } else {
      read_dense(block, invalid);
    }
    if (!invalid.empty()) fail_rows(block, invalid);
    return block;
  }

  [[noreturn]] void refuse_answer(const Cell& cell) const {
    const std::int32_t item = item_of(cell.item);
    std::string allowed;
    for (const Recode& recode : recodes(item)) {
      allowed += message(allowed.empty() ? "" : ", ", recode.written);
    }
    refuse(
        "The value ", cell.value, " in ", responses_.describe_row(cell.row), ", item '",
        reading_.item_names.empty() ? responses_.item_name(cell.item) : reading_.item_names[item],
        "' is not an answer to that item, which takes ",
        allowed.empty() ? reading_.codings[item].describe() : allowed,
        ". Correct it, or list it in na_codes if it means missing.",
        reading_.item_names.empty() ? "" : " To fail only its row, set on_invalid to \"flag\".");
  }

 private:
  std::int32_t item_of(std::int32_t column) const {
    return reading_.item_of_column.empty() ? column : reading_.item_of_column[column];
  }

  std::span<const Recode> recodes(std::int32_t item) const {
    return reading_.recodes.empty() ? std::span<const Recode>() : reading_.recodes[item];
  }

  /// A number that is not listed becomes infinite, which no coding accepts.
  static double recoded(double value, std::span<const Recode> recodes) {
    if (recodes.empty() || std::isnan(value)) return value;
    const auto recode = std::ranges::find(recodes, value, &Recode::written);
    return recode == recodes.end() ? kInfinity : recode->code;
  }

  void allocate(AnswerBlock& block) const {
    block.category_data.assign(block.items.size() * block.stride, kMissing);
    if (continuous_) block.value_data.resize(block.category_data.size());
  }

  /// Books an answer that was coded kIgnored or kInvalid.
  static void set_aside(AnswerBlock& block, Category& category, const Cell& cell,
                        std::vector<Cell>& invalid) {
    ++block.ignored[cell.row - block.first];
    if (category == kInvalid) invalid.push_back(cell);
    category = kMissing;
  }

  void read_dense(AnswerBlock& block, std::vector<Cell>& invalid) const {
    block.items.reserve(columns_.size());
    for (const std::int32_t column : columns_) {
      if (item_of(column) >= 0) block.items.push_back(item_of(column));
    }
    allocate(block);
    AlignedVector<double> scratch(block.rows);
    std::size_t offset = 0;
    for (const std::int32_t column : columns_) {
      const std::int32_t item = item_of(column);
      const std::span values(continuous_ && item >= 0 ? &block.value_data[offset] : scratch.data(),
                             block.rows);
      read_column(responses_.columns()[column], block.first, missing_codes_, values);
      if (item < 0) {
        for (std::size_t i = 0; i < block.rows; ++i) block.ignored[i] += !std::isnan(values[i]);
        continue;
      }
      if (const auto listed = recodes(item); !listed.empty()) {
        for (double& value : values) value = recoded(value, listed);
      }
      Category* categories = &block.category_data[offset];
      offset += block.stride;
      if (!code_values(values, reading_.codings[item], categories, block.answered.data())) continue;
      read_column(responses_.columns()[column], block.first, {}, scratch);
      for (std::size_t i = 0; i < block.rows; ++i) {
        if (categories[i] != kInvalid && categories[i] != kIgnored) continue;
        set_aside(block, categories[i],
                  {block.first + i, static_cast<std::size_t>(column), scratch[i]}, invalid);
      }
    }
  }

  void read_sparse(AnswerBlock& block, std::vector<Cell>& invalid) const {
    const SparseRows& rows = responses_.rows();
    const auto starts = rows.starts.subspan(block.first, block.rows + 1);
    std::vector<std::int32_t> position(reading_.codings.size(), -1);
    for (std::int64_t entry = starts.front(); entry < starts.back(); ++entry) {
      if (const std::int32_t item = item_of(rows.items[entry]); item >= 0) position[item] = 0;
    }
    for (std::size_t item = 0; item < position.size(); ++item) {
      if (position[item] < 0) continue;
      position[item] = block.items.size();
      block.items.push_back(item);
    }
    allocate(block);
    for (std::size_t i = 0; i < block.rows; ++i) {
      for (std::int64_t entry = starts[i]; entry < starts[i + 1]; ++entry) {
        const Cell cell{block.first + i, static_cast<std::size_t>(rows.items[entry]),
                        rows.values[entry]};
        if (is_missing(cell.value, missing_codes_)) continue;
        const std::int32_t item = item_of(rows.items[entry]);
        if (item < 0) {
          ++block.ignored[i];
          continue;
        }
        const std::size_t place = position[item] * block.stride + i;
        const double value = recoded(cell.value, recodes(item));
        if (continuous_) block.value_data[place] = value;
        Category& category = block.category_data[place] = reading_.codings[item].find(value);
        if (category < kMaxCategories) {
          ++block.answered[i];
        } else {
          set_aside(block, category, cell, invalid);
        }
      }
    }
  }

  void fail_rows(AnswerBlock& block, std::vector<Cell>& invalid) const {
    std::ranges::sort(invalid, {}, [](const Cell& cell) { return std::pair(cell.row, cell.item); });
    if (!reading_.flag_invalid) throw InvalidAnswer(invalid.front());
    for (const Cell& cell : invalid) {
      const std::size_t i = cell.row - block.first;
      if (!block.invalid_rows.empty() && block.invalid_rows.back() == i) continue;
      block.invalid_rows.push_back(i);
      block.ignored[i] += std::exchange(block.answered[i], 0);
      for (std::size_t k = 0; k < block.items.size(); ++k) {
        block.category_data[k * block.stride + i] = kMissing;
      }
    }
  }

  const Responses& responses_;
  const Reading& reading_;
  std::vector<double> missing_codes_;
  bool continuous_;
  std::vector<std::int32_t> columns_;  ///< in order of their items, unknown ones first
};

}  // namespace

void for_each_block(const Responses& responses, const Reading& reading,
                    const std::function<void(const AnswerBlock&)>& visit) {
  const BlockReader reader(responses, reading);
  try {
    parallel_blocks(responses.persons(), reading.block_rows,
                    [&](std::size_t first, std::size_t last) { visit(reader.read(first, last)); });
  } catch (const InvalidAnswer& invalid) {
    reader.refuse_answer(invalid.cell);
  }
}

}  // namespace ogive
