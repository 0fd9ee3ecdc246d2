#include "data/blocks.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/number_types.hpp"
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
    if (responses.is_sparse() || reading.item_of_column.empty()) return;
    order_.resize(responses.items());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](std::int32_t column) { return item_of(column); });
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
  static constexpr std::size_t kFewestVectorRows = 8;

  std::size_t column_at(std::size_t k) const { return order_.empty() ? k : order_[k]; }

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

  /// Codes one answer. `position` is its item's place in the block's list.
  [[gnu::always_inline]] void read_cell(AnswerBlock& block, const Cell& cell, std::int32_t item,
                                        std::size_t position, std::vector<Cell>& invalid) const {
    const std::size_t i = cell.row - block.first;
    if (is_missing(cell.value, missing_codes_)) return;
    if (item < 0) {
      ++block.ignored[i];
      return;
    }
    const std::size_t place = position * block.stride + i;
    const double value = recoded(cell.value, recodes(item));
    if (continuous_) block.value_data[place] = value;
    const Category category = block.category_data[place] = reading_.codings[item].find(value);
    if (category < kMaxCategories) {
      ++block.answered[i];
    } else {
      set_aside(block, block.category_data[place], cell, invalid);
    }
  }

  /// What will be read after the k-th column of this block: the next column's rows or, if the
  /// answers are stored row by row, a share of the next block.
  std::uintptr_t upcoming(const AnswerBlock& block, std::size_t k) const {
    const auto& columns = responses_.columns();
    const auto address = [&](std::size_t index, std::size_t row) {
      return reinterpret_cast<std::uintptr_t>(columns[index].data) + row * columns[index].stride;
    };
    const std::size_t next_block = block.first + block.rows;
    if (columns[0].stride > 8)
      return address(0, next_block) + k * block.rows * columns[0].stride / columns.size();
    return k + 1 < columns.size() ? address(column_at(k + 1), block.first)
                                  : address(column_at(0), next_block);
  }

  void read_dense(AnswerBlock& block, std::vector<Cell>& invalid) const {
    const std::size_t columns = responses_.items();
    std::size_t unknown = 0;
    while (unknown < columns && item_of(column_at(unknown)) < 0) ++unknown;
    block.items.resize(columns - unknown);
    for (std::size_t k = unknown; k < columns; ++k)
      block.items[k - unknown] = item_of(column_at(k));
    allocate(block);
    AlignedVector<double> scratch;
    for (std::size_t k = 0; k < columns; ++k) {
      const std::size_t column = column_at(k);
      if (k >= unknown && block.rows >= kFewestVectorRows) {
        read_whole_column(block, k, k - unknown, scratch, invalid);
        continue;
      }
      for (std::size_t row = block.first; row < block.first + block.rows; ++row) {
        read_cell(block, {row, column, value_at(responses_.columns()[column], row)},
                  item_of(column), k - unknown, invalid);
      }
    }
  }

  void read_whole_column(AnswerBlock& block, std::size_t k, std::size_t position,
                         AlignedVector<double>& scratch, std::vector<Cell>& invalid) const {
    const std::size_t column = column_at(k), offset = position * block.stride;
    const Column& written = responses_.columns()[column];
    const std::int32_t item = block.items[position];
    Column codes = written;
    std::size_t first = block.first;
    if (const auto listed = recodes(item);
        continuous_ || !missing_codes_.empty() || !listed.empty()) {
      scratch.resize(block.rows);
      const std::span values(continuous_ ? &block.value_data[offset] : scratch.data(), block.rows);
      read_column(written, block.first, missing_codes_, values);
      for (double& value : listed.empty() ? values.first(0) : values)
        value = recoded(value, listed);
      codes = {values.data(), sizeof(double), NumberType::float64};
      first = 0;
    }
    Category* categories = &block.category_data[offset];
    if (!code_column(codes, first, block.rows, reading_.codings[item],
                     {categories, block.answered.data(), upcoming(block, k)}))
      return;
    for (std::size_t i = 0, row = block.first; i < block.rows; ++i, ++row) {
      if (categories[i] != kInvalid && categories[i] != kIgnored) continue;
      set_aside(block, categories[i], {row, column, value_at(written, row)}, invalid);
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
        const std::int32_t item = item_of(rows.items[entry]);
        const Cell cell{block.first + i, static_cast<std::size_t>(rows.items[entry]),
                        rows.values[entry]};
        read_cell(block, cell, item, item < 0 ? 0 : position[item], invalid);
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
  std::vector<std::int32_t> order_;  ///< of the columns: by item, unknown ones first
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
