/* Every family calibrated from C, and the results read back. */
#include "check.h"

enum { kPersons = 301, kItems = 9, kPairs = 900, kRankings = 100, kPlaces = 3 };
static const char* const kNames[kItems] = {"A", "B", "C", "D", "E", "F", "G", "H", "I"};
static double answers[kPersons * kItems];

static ogive_responses* responses_of_answers(void) {
  ogive_responses* responses;
  OK(ogive_responses_dense(answers, kPersons, kItems, kNames, &responses));
  return responses;
}

static ogive_responses* simulated(int categories) {
  simulate(answers, kPersons, kItems, categories);
  return responses_of_answers();
}

static ogive_options* with_text(const char* name, const char* value) {
  ogive_options* options;
  OK(ogive_options_new(&options));
  OK(ogive_options_set_text(options, name, value));
  OK(ogive_options_set_number(options, "threads", 2));
  return options;
}

/* The mean of a column's last third, less that of its first. Frees the table. */
static double rise(ogive_table* table, const char* column) {
  const double* values;
  OK(ogive_table_numbers(table, column, &values));
  const size_t rows = ogive_table_row_count(table);
  double sum = 0, pairs = 0;
  for (size_t row = 0; row < rows / 3; ++row) {
    const double difference = values[rows - 1 - row] - values[row];
    if (!isfinite(difference)) continue;
    sum += difference;
    ++pairs;
  }
  ogive_table_free(table);
  return sum / pairs;
}

static void read_table(const ogive_fit* fit, const char* name) {
  ogive_table* table;
  OK(ogive_fit_table(fit, name, &table));
  CHECK(ogive_table_column_count(table) > 0);
  for (size_t k = 0; k < ogive_table_column_count(table); ++k) {
    const char* const* texts;
    const double* numbers;
    const char* column = ogive_table_column_name(table, k);
    const int is_text = ogive_table_column_is_text(table, k);
    OK(is_text ? ogive_table_texts(table, column, &texts)
               : ogive_table_numbers(table, column, &numbers));
    for (size_t row = 0; row < ogive_table_row_count(table); ++row) {
      /* Reading each cell lets the sanitizer find a column that is too short. */
      volatile double cell = is_text ? (double)strlen(texts[row]) : numbers[row];
      (void)cell;
    }
  }
  ogive_table_free(table);
}

/* Items and persons come out in their true order, and the bank outlives the fit, which this frees.
 */
static void check_fit(ogive_fit* fit, const ogive_responses* responses, const char* family) {
  ogive_table* table;
  ogive_bank* bank;
  OK(ogive_fit_bank(fit, &bank));
  CHECK(ogive_fit_converged(fit));
  read_table(fit, "notes");
  read_table(fit, "statistics");
  read_table(fit, "persons");
  OK(ogive_fit_table(fit, "items", &table));
  CHECK(ogive_table_row_count(table) == kItems && rise(table, "location") > 0.3);
  ogive_fit_free(fit);
  CHECK(strcmp(ogive_bank_family(bank), family) == 0);
  CHECK(strcmp(ogive_bank_item_name(bank, 1), "B") == 0 && !ogive_bank_item_name(bank, kItems));
  OK(ogive_bank_score_responses(bank, responses, NULL, &table));
  CHECK(ogive_table_row_count(table) == kPersons && rise(table, "location") > 0.5);
  ogive_bank_free(bank);
}

static void check_total_intervals(const ogive_fit* fit) {
  ogive_table* table;
  const double *lower, *upper, *se, *total, *statistic;
  OK(ogive_fit_table(fit, "persons", &table));
  OK(ogive_table_numbers(table, "lower", &lower));
  OK(ogive_table_numbers(table, "upper", &upper));
  OK(ogive_table_numbers(table, "se", &se));
  OK(ogive_table_numbers(table, "se_total", &total));
  CHECK(total[0] > se[0] && fabs((upper[0] - lower[0]) / total[0] - 3.919928) < 1e-6);
  ogive_table_free(table);
  OK(ogive_fit_table(fit, "statistics", &table));
  OK(ogive_table_numbers(table, "reliability_theta", &statistic));
  CHECK(*statistic > 0.5 && *statistic < 1);
  OK(ogive_table_numbers(table, "lr_df", &statistic));
  CHECK(*statistic == kPersons);
  ogive_table_free(table);
}

static void test_dual(void) {
  const char* const models[] = {"continuous", "binary", "graded"};
  for (int k = 0; k < 3; ++k) {
    ogive_responses* responses = simulated(2 * k);
    ogive_options* options = with_text("model", models[k]);
    ogive_fit* fit;
    OK(ogive_fit_dual(responses, options, &fit));
    check_total_intervals(fit);
    read_table(fit, "correlations");
    read_table(fit, "thresholds");
    check_fit(fit, responses, "dual");
    ogive_options_free(options);
    ogive_responses_free(responses);
  }
}

static void test_sdt(void) {
  const char* const methods[] = {"joint", "approximate", "marginal"};
  const double m[kItems] = {4, 4, 5, 4, 4, 5, 4, 4, 5};
  const char* groups[kPersons];
  for (int person = 0; person < kPersons; ++person) groups[person] = person % 2 ? "odd" : "even";
  for (int k = 0; k < 3; ++k) {
    simulate(answers, kPersons, kItems, 2);
    for (int cell = 0; cell < kPersons * kItems; ++cell) {
      if (answers[cell] == 0) answers[cell] = uniform() < 0.25 ? 1 : 2 + cell % 2;
    }
    ogive_responses* responses = responses_of_answers();
    ogive_options* options = with_text("method", methods[k]);
    OK(ogive_options_set_numbers(options, "m", m, kItems));
    OK(ogive_options_set_number(options, "key", 1));
    OK(ogive_options_set_number(options, "columns_are_items", k % 2));
    if (k == 2) OK(ogive_options_set_texts(options, "groups", groups, kPersons));
    ogive_fit* fit;
    OK(ogive_fit_sdt(responses, options, &fit));
    read_table(fit, "groups");
    check_fit(fit, responses, "sdt");
    ogive_options_free(options);
    ogive_responses_free(responses);
  }
}

static ogive_table* comparisons_of(const char* const* names, size_t count) {
  const char *first[kPairs], *second[kPairs], *winner[kPairs];
  double judge[kPairs];
  for (size_t row = 0; row < kPairs; ++row) {
    const size_t a = row % count, b = (a + 1 + (size_t)(uniform() * (count - 1))) % count;
    first[row] = names[a];
    second[row] = names[b];
    winner[row] = names[true_location(a, count) + logistic() > true_location(b, count) ? a : b];
    judge[row] = row % 11;
  }
  ogive_table* table;
  OK(ogive_table_new(kPairs, &table));
  OK(ogive_table_add_texts(table, "object_a", first));
  OK(ogive_table_add_texts(table, "object_b", second));
  OK(ogive_table_add_texts(table, "winner", winner));
  OK(ogive_table_add_numbers(table, "judge", judge));
  return table;
}

static ogive_table* rankings_of(const char* const* names, size_t count) {
  enum { kRows = kRankings * kPlaces };
  const char* item[kRows];
  double ranking[kRows], rank[kRows], seen[kRows];
  for (size_t row = 0; row < kRows; ++row) {
    const size_t step = (1 + row / kPlaces % 4) * (count / kItems);
    const size_t object = (row / kPlaces + row % kPlaces * step) % count;
    ranking[row] = 1000 + row / kPlaces;
    item[row] = names[object];
    seen[row] = true_location(object, count) - log(-log(uniform()));
  }
  for (size_t row = 0; row < kRows; ++row) {
    rank[row] = 1;
    for (size_t k = 0; k < kPlaces; ++k) rank[row] += seen[row - row % kPlaces + k] > seen[row];
  }
  ogive_table* table;
  OK(ogive_table_new(kRows, &table));
  OK(ogive_table_add_numbers(table, "ranking", ranking));
  OK(ogive_table_add_texts(table, "item", item));
  OK(ogive_table_add_numbers(table, "rank", rank));
  return table;
}

static void test_rasch_items(void) {
  const char* const tables[] = {"thresholds", "units",  "item_fit", "score_table",    "contrasts",
                                "objects",    "judges", "lr",       "frame_locations"};
  ogive_table *comparisons = comparisons_of(kNames, kItems),
              *rankings = rankings_of(kNames, kItems);
  ogive_fit* fit;
  for (int categories = 2; categories <= 4; categories += 2) {
    ogive_responses* responses = simulated(categories);
    const ogive_responses* tests[] = {responses};
    OK(ogive_fit_rasch_cj(tests, 1, comparisons, rankings, NULL, NULL, &fit));
    for (size_t k = 0; k < sizeof tables / sizeof *tables; ++k) read_table(fit, tables[k]);
    check_fit(fit, responses, "rasch_cj");
    ogive_responses_free(responses);
  }

  ogive_table* items;
  ogive_bank* bank;
  OK(ogive_fit_rasch_cj(NULL, 0, comparisons, NULL, NULL, NULL, &fit));
  OK(ogive_fit_table(fit, "items", &items));
  CHECK(ogive_table_row_count(items) == kItems);
  CHECK(ogive_fit_bank(fit, &bank) == OGIVE_INPUT_ERROR && bank == NULL);
  ogive_table_free(items);
  ogive_fit_free(fit);
  ogive_table_free(comparisons);
  ogive_table_free(rankings);
}

/* Every object is listed about equally often, so as ballots these rankings say less. */
static void test_ballots(void) {
  ogive_table* rankings = rankings_of(kNames, kItems);
  double spreads[2];
  for (int ballots = 0; ballots < 2; ++ballots) {
    ogive_options* options;
    ogive_fit* fit;
    ogive_table* items;
    const double* location;
    OK(ogive_options_new(&options));
    OK(ogive_options_set_number(options, "ballots", ballots));
    OK(ogive_fit_rasch_cj(NULL, 0, NULL, rankings, NULL, options, &fit));
    OK(ogive_fit_table(fit, "items", &items));
    OK(ogive_table_numbers(items, "location", &location));
    spreads[ballots] = 0;
    for (size_t k = 0; k < kItems; ++k) spreads[ballots] += fabs(location[k]);
    ogive_table_free(items);
    ogive_fit_free(fit);
    ogive_options_free(options);
  }
  CHECK(spreads[1] < spreads[0] / 2);
  ogive_table_free(rankings);
}

static void test_rasch_persons(void) {
  static char buffers[kPersons][16];
  const char* ids[kPersons];
  for (int person = 0; person < kPersons; ++person) {
    snprintf(buffers[person], sizeof buffers[person], "p%d", person);
    ids[person] = buffers[person];
  }
  ogive_table *comparisons = comparisons_of(ids, kPersons), *rankings = rankings_of(ids, kPersons);
  ogive_responses* responses = simulated(3);
  const ogive_responses* tests[] = {responses};
  ogive_options* options = with_text("objects", "persons");
  OK(ogive_options_set_texts(options, "id", ids, kPersons));
  ogive_table* anchors;
  const char* item[2 * kItems];
  double k[2 * kItems], tau[2 * kItems];
  for (int row = 0; row < 2 * kItems; ++row) {
    item[row] = kNames[row / 2];
    k[row] = 1 + row % 2;
    tau[row] = true_location(row / 2, kItems) + 2 * k[row] - 3;
  }
  OK(ogive_table_new(2 * kItems, &anchors));
  OK(ogive_table_add_texts(anchors, "item", item));
  OK(ogive_table_add_numbers(anchors, "k", k));
  OK(ogive_table_add_numbers(anchors, "tau", tau));
  for (int joint = 0; joint < 2; ++joint) {
    ogive_fit* fit;
    OK(ogive_options_set_text(options, "unit_estimator", joint ? "joint" : "corrected"));
    OK(ogive_fit_rasch_cj(tests, 1, comparisons, rankings, anchors, options, &fit));
    read_table(fit, "tests");
    read_table(fit, "contrasts");
    read_table(fit, "judges");
    check_fit(fit, responses, "rasch_cj");
  }
  ogive_table_free(anchors);
  ogive_options_free(options);
  ogive_responses_free(responses);
  ogive_table_free(comparisons);
  ogive_table_free(rankings);
}

static void test_long_numeric_labels_stay_distinct(void) {
  const double a[] = {1234567890123451, 1234567890123452}, b[] = {a[1], a[0]};
  const char* const* names;
  ogive_table *comparisons, *items;
  ogive_fit* fit;
  ogive_options* options = with_text("objects", "items");
  OK(ogive_options_set_number(options, "exact", 1));
  OK(ogive_table_new(2, &comparisons));
  OK(ogive_table_add_numbers(comparisons, "object_a", a));
  OK(ogive_table_add_numbers(comparisons, "object_b", b));
  OK(ogive_table_add_numbers(comparisons, "winner", a));
  OK(ogive_fit_rasch_cj(NULL, 0, comparisons, NULL, NULL, options, &fit));
  OK(ogive_fit_table(fit, "items", &items));
  OK(ogive_table_texts(items, "item", &names));
  CHECK(ogive_table_row_count(items) == 2 && strcmp(names[1], "1234567890123452") == 0);
  ogive_table_free(items);
  ogive_fit_free(fit);
  ogive_table_free(comparisons);
  ogive_options_free(options);
}

static void test_sparse_responses_match_dense(void) {
  ogive_responses* responses[2] = {simulated(3)};
  int64_t starts[kPersons + 1] = {0}, count = 0;
  int32_t items[kPersons * kItems];
  double values[kPersons * kItems];
  for (int cell = 0; cell < kPersons * kItems; ++cell) {
    items[count] = cell % kItems;
    values[count] = answers[cell];
    starts[cell / kItems + 1] = count += !isnan(answers[cell]);
  }
  OK(ogive_responses_sparse(starts, items, values, kPersons, kItems, kNames, &responses[1]));
  double rises[2];
  for (int k = 0; k < 2; ++k) {
    ogive_fit* fit;
    ogive_table* persons;
    OK(ogive_fit_dual(responses[k], NULL, &fit));
    ogive_responses_free(responses[k]);
    OK(ogive_fit_table(fit, "persons", &persons));
    rises[k] = rise(persons, "location");
    ogive_fit_free(fit);
  }
  CHECK(fabs(rises[0] - rises[1]) < 1e-8);
}

int main(void) {
  test_dual();
  test_sdt();
  test_rasch_items();
  test_rasch_persons();
  test_ballots();
  test_long_numeric_labels_stay_distinct();
  test_sparse_responses_match_dense();
  return 0;
}
