#include "rasch_cj/judgements.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "data/coding.hpp"
#include "data/names.hpp"
#include "numeric/message.hpp"
#include "rasch_cj/top_choices.hpp"

namespace ogive::rasch_cj {
namespace {

constexpr std::size_t kMaxEntries = 200'000'000;
constexpr double kMaxCount = 1e12;

template <class... Parts>
[[noreturn]] void refuse_row(const char* table, std::size_t row, const Parts&... parts) {
  refuse("Row ", row + 1, " of the ", table, " ", parts...);
}

[[noreturn]] void refuse_blank(const char* table, std::size_t row, const char* column) {
  refuse_row(table, row, "has no ", column, ". Fill it in, or remove the row.");
}

void check_lengths(const char* table, std::size_t rows, std::initializer_list<std::size_t> required,
                   std::initializer_list<std::size_t> optional) {
  if (std::ranges::any_of(required, [&](std::size_t size) { return size != rows; }) ||
      std::ranges::any_of(optional, [&](std::size_t size) { return size != rows && size > 0; })) {
    refuse("The columns of the ", table, " differ in length. Give each one entry per row.");
  }
  if (rows > kMaxEntries) refuse("The ", table, " have over ", kMaxEntries, " rows. Use counts.");
}

/// The number in `names` of each label that some row uses.
Indices enrol(const LabelColumn& column, const char* table, const char* role, NameList& names) {
  check_labels(column, role);
  Indices numbers(column.labels.size(), -1);
  for (std::size_t row = 0; row < column.rows.size(); ++row) {
    const std::int32_t label = column.rows[row];
    if (label >= 0 && numbers[label] >= 0) continue;
    if (label < 0 || column.labels[label].empty()) refuse_blank(table, row, role);
    numbers[label] = names.add(column.labels[label]);
  }
  return numbers;
}

double count_in(std::span<const double> counts, const char* table, std::size_t row) {
  if (counts.empty()) return 1;
  const double count = counts[row];
  if (std::isnan(count)) refuse_blank(table, row, "count");
  if (count < 0 || count > kMaxCount || count != std::floor(count)) {
    refuse_row(table, row, "has the count ", count, ". Give a whole number from 0 to 10^12.");
  }
  return count;
}

bool means_tie(const std::string& label) {
  const std::string text = lower_case(label);
  return text == "tie" || text == "draw" || text == "tie (bothbad)";
}

/// Lists of row numbers by rank, blank ranks last.
Orders rows_by_ranking(const Rankings& table) {
  const std::size_t rows = table.ranking.size();
  Indices ends(rows + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto ranking = static_cast<std::size_t>(table.ranking[row]);
    if (ranking >= rows) refuse_blank(kRankings, row, "ranking");
    ++ends[ranking + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Orders lists{.objects = Indices(rows)};
  for (std::size_t row = 0; row < rows; ++row) lists.objects[ends[table.ranking[row]]++] = row;
  const auto rank = [&](std::int32_t row) {
    return std::isnan(table.rank[row]) ? kInfinity : table.rank[row];
  };
  for (std::size_t start = 0, ranking = 0; start < rows; start = ends[ranking++]) {
    const auto list = std::span(lists.objects).subspan(start, ends[ranking] - start);
    if (list.empty()) continue;
    if (!std::ranges::is_sorted(list, {}, rank)) std::ranges::sort(list, {}, rank);
    lists.ends.push_back(ends[ranking]);
    if (!table.count.empty()) lists.counts.push_back(count_in(table.count, kRankings, list[0]));
  }
  return lists;
}

class Reader {
 public:
  Reader(const NameList& names, const Options& options, Overview& overview)
      : names_(names), options_(options), overview_(overview) {
    objects.resize(names.size());
    for (std::size_t name = 0; name < names.size(); ++name) objects[name].name = name;
  }

  Orders read(const Comparisons& table, const Indices& a_names, const Indices& b_names) {
    const std::size_t rows = table.winner.rows.size();
    const Indices judge_numbers = enrol(table.judge, kComparisons, "judge", judges);
    check_labels(table.winner, "winner");
    Indices winner_names;
    Flags is_tie;
    for (const std::string& label : table.winner.labels) {
      winner_names.push_back(names_.find(label));
      is_tie.push_back(means_tie(label));
    }
    Orders orders{true, sign()};
    orders.objects.resize(2 * rows);
    std::size_t kept = 0;
    double ties = 0, total = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::int32_t name_a = a_names[table.object_a.rows[row]];
      const std::int32_t name_b = b_names[table.object_b.rows[row]];
      const std::int32_t a = object(name_a, table.threshold_a, kComparisons, row);
      const std::int32_t b = object(name_b, table.threshold_b, kComparisons, row);
      if (a == b) refuse_row(kComparisons, row, "compares '", key(a), "' with itself. Remove it.");
      const std::int32_t label = table.winner.rows[row];
      if (label < 0) refuse_blank(kComparisons, row, "winner");
      const double count = count_in(table.count, kComparisons, row);
      bool a_won = winner_names[label] == name_a;
      if (a_won == (winner_names[label] == name_b)) {
        const std::string& winner = table.winner.labels[label];
        if (is_tie[label] && winner != key(a) && winner != key(b)) {
          ties += count;
          continue;
        }
        a_won = winner == key(a);
        if (!a_won && winner != key(b)) {
          refuse_row(kComparisons, row, "has the winner '", winner, "'. Write '", key(a), "', '",
                     key(b), "' or 'tie'.");
        }
      }
      if (count == 0) continue;
      total += count;
      orders.objects[kept + !a_won] = a;
      orders.objects[kept + a_won] = b;
      kept += 2;
      if (!table.count.empty()) orders.counts.push_back(count);
      if (!table.judge.rows.empty()) orders.judges.push_back(judge_numbers[table.judge.rows[row]]);
    }
    orders.objects.resize(kept);
    if (kept == 0) refuse("No comparison has a winner. Give some that do, or leave the table out.");
    if (ties > 0) overview_.notes.push_back({message("Tied comparisons left out: ", ties, ".")});
    overview_.comparisons = std::llround(total);
    return orders;
  }

  Orders read(const Rankings& table, const Indices& item_names) {
    const Indices judge_numbers = enrol(table.judge, kRankings, "judge", judges);
    Indices object_of_row(table.ranking.size());
    for (std::size_t row = 0; row < object_of_row.size(); ++row) {
      if (std::isnan(table.rank[row]) && options_.top_k == 0) refuse_blank(kRankings, row, "rank");
      object_of_row[row] =
          object(item_names[table.item.rows[row]], table.threshold, kRankings, row);
    }
    const Orders rankings = rows_by_ranking(table);
    const Indices field = ballot_field(table, rankings, object_of_row);
    const std::size_t top_k = options_.top_k > 0 ? options_.top_k : kEveryPlace;
    Orders orders{false, sign()};
    orders.objects.reserve(object_of_row.size());
    Indices last_seen(objects.size(), -1);
    double unusable = 0, total = 0;
    for (std::int32_t ranking = 0; ranking < std::ssize(rankings); ++ranking) {
      const auto list = rankings[ranking];
      const double count = rankings.count(ranking);
      bool usable = list.size() > 1 || field.size() > 1;
      std::size_t chosen = 0;
      for (std::size_t place = 0; place < list.size(); ++place) {
        const std::int32_t row = list[place];
        if (count_in(table.count, kRankings, row) != count ||
            (!table.judge.rows.empty() && table.judge.rows[row] != table.judge.rows[list[0]])) {
          refuse_row(kRankings, row, "differs in its judge or count from row ", list[0] + 1,
                     ", of the same ranking. Give every ranking its own identifier.");
        }
        usable &= std::exchange(last_seen[object_of_row[row]], ranking) != ranking;
        if (place >= top_k || std::isnan(table.rank[row])) continue;
        usable &= place + 1 == list.size() || table.rank[row] != table.rank[list[place + 1]];
        ++chosen;
      }
      if (!usable || chosen == 0 || count == 0) {
        unusable += count;
        continue;
      }
      const std::size_t first = orders.objects.size();
      for (const std::int32_t row : list) orders.objects.push_back(object_of_row[row]);
      for (const std::int32_t other : field) {
        if (last_seen[other] != ranking) orders.objects.push_back(other);
      }
      orders.ends.push_back(orders.objects.size());
      if (options_.top_k > 0) {
        orders.ordered.push_back(std::min(chosen, orders.objects.size() - first - 1));
      }
      if (!table.count.empty()) orders.counts.push_back(count);
      if (!table.judge.rows.empty())
        orders.judges.push_back(judge_numbers[table.judge.rows[list[0]]]);
      total += count;
    }
    constexpr const char* kFaults = "a single row, a repeated object or equal ranks";
    if (total == 0) {
      refuse("Every ranking has ", kFaults, ". Correct them, give top_k, or leave the table out.");
    }
    if (unusable > 0) {
      overview_.notes.push_back(
          {message("Rankings left out for ", kFaults, ": ", unusable, "."), unusable > total / 10});
    }
    overview_.rankings = std::llround(total);
    return orders;
  }

  std::vector<Object> objects;
  NameList judges;

 private:
  double sign() const { return options_.winner_is == "lower" ? -1 : 1; }

  std::string key(std::int32_t object) const {
    return object_key(names_.names()[objects[object].name], objects[object].k);
  }

  std::int32_t object(std::int32_t name, std::span<const double> thresholds, const char* table,
                      std::size_t row) {
    return thresholds.empty() || std::isnan(thresholds[row])
               ? name
               : threshold_object(name, thresholds[row], table, row);
  }

  std::int32_t threshold_object(std::int32_t name, double k, const char* table, std::size_t row) {
    if (k < 1 || k >= kMaxCategories || k != std::floor(k)) {
      refuse_row(table, row, "has the threshold ", k, ". Number thresholds from 1, or leave the ",
                 "cell empty for the item itself.");
    }
    const Object threshold{name, static_cast<std::int32_t>(k)};
    const auto [entry, is_new] = thresholds_.try_emplace(threshold, objects.size());
    if (is_new) objects.push_back(threshold);
    return entry->second;
  }

  /// Every ranked object if the rankings are ballots, which list only their choices; else none.
  Indices ballot_field(const Rankings& table, const Orders& rankings,
                       const Indices& object_of_row) {
    if (options_.top_k == 0 || rankings.size() == 0) return {};
    std::ptrdiff_t longest = 0;
    for (std::size_t k = 0; k < rankings.size(); ++k)
      longest = std::max(longest, std::ssize(rankings[k]));
    if (longest > options_.top_k ||
        std::ranges::any_of(table.rank, [](double x) { return std::isnan(x); })) {
      overview_.notes.push_back({"Rankings were read as top choices among the objects they list."});
      return {};
    }
    Orders lists = rankings;
    for (std::int32_t& entry : lists.objects) entry = object_of_row[entry];
    Indices field = flagged(mentioned(lists, objects.size()));
    if (!reads_as_ballots(lists, field, longest, options_.top_k, overview_.notes)) return {};
    if (lists.size() * field.size() > kMaxEntries) {
      refuse("top_k would set ", lists.size(), " rankings against ", field.size(),
             " objects each, over ", kMaxEntries,
             " in all. List the objects that each judge saw, with blank ranks.");
    }
    return field;
  }

  const NameList& names_;
  const Options& options_;
  Overview& overview_;
  std::map<Object, std::int32_t> thresholds_;
};

}  // namespace

std::string object_key(const std::string& name, std::int32_t k) {
  return k > 0 ? message(name, ":", k) : name;
}

void check_labels(const LabelColumn& column, std::string_view name) {
  const auto count = static_cast<std::int32_t>(column.labels.size());
  int outside = 0;
  for (const std::int32_t label : column.rows) outside |= (label < -1) | (label >= count);
  if (outside) refuse("Give ", name, " as indices from 0 to ", count - 1, ", or -1 for a blank.");
}

Judgements read_judgements(const Data& data, const Options& options, NameList& names,
                           Overview& overview) {
  Indices a_names, b_names, item_names;
  if (const auto& table = data.comparisons) {
    check_lengths(kComparisons, table->winner.rows.size(),
                  {table->object_a.rows.size(), table->object_b.rows.size()},
                  {table->threshold_a.size(), table->threshold_b.size(), table->count.size(),
                   table->judge.rows.size()});
    a_names = enrol(table->object_a, kComparisons, "object_a", names);
    b_names = enrol(table->object_b, kComparisons, "object_b", names);
  }
  if (const auto& table = data.rankings) {
    check_lengths(kRankings, table->ranking.size(), {table->item.rows.size(), table->rank.size()},
                  {table->threshold.size(), table->count.size(), table->judge.rows.size()});
    item_names = enrol(table->item, kRankings, "item", names);
  }
  Reader reader(names, options, overview);
  std::vector<JudgementTable> tables;
  if (data.comparisons) {
    tables.push_back({kComparisons, reader.read(*data.comparisons, a_names, b_names)});
  }
  if (data.rankings) tables.push_back({kRankings, reader.read(*data.rankings, item_names)});
  overview.has_judges = reader.judges.size() > 0;
  if (reader.judges.size() == 1) {
    overview.notes.push_back({"With one judge there are no clustered errors or split halves."});
  }
  return {std::move(reader.objects), std::move(tables), reader.judges.names()};
}

}  // namespace ogive::rasch_cj
