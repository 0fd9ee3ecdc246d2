/* Bad input from C gets a code and a reason. */
#include "check.h"

static void test_files(void) {
  ogive_bank* bank = (ogive_bank*)&bank;
  CHECK(ogive_bank_load("no/such/bank.json", &bank) == OGIVE_FILE_ERROR && bank == NULL);
  CHECK(strstr(ogive_last_error(), "no/such/bank.json") != NULL);
  REFUSED(ogive_bank_load(NULL, &bank), "'path' is NULL");
  REFUSED(ogive_bank_load("bank.json", NULL), "NULL");
  REFUSED(ogive_bank_from_json("{\"format\"", 9, &bank), "not valid JSON");
  REFUSED(ogive_bank_from_json("[]", 2, &bank), "not an ogive bank");
}

static void test_null_handles(void) {
  ogive_table* table;
  ogive_fit* fit;
  REFUSED(ogive_bank_score(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL), "'bank' is NULL");
  REFUSED(ogive_fit_table(NULL, "items", &table), "'fit' is NULL");
  REFUSED(ogive_fit_dual(NULL, NULL, &fit), "'responses' is NULL");
  REFUSED(ogive_options_set_number(NULL, "m", 4), "'options' is NULL");
  CHECK(ogive_fit_rasch_cj(NULL, 0, NULL, NULL, NULL, NULL, &fit) == OGIVE_INPUT_ERROR);
  CHECK(ogive_bank_item_count(NULL) == 0 && !ogive_bank_family(NULL) && !ogive_fit_converged(NULL));
  CHECK(!ogive_table_column_name(NULL, 0) && !ogive_status_name(-1) && !ogive_status_name(6));
  CHECK(strcmp(ogive_status_name(OGIVE_STATUS_INVALID), "invalid") == 0);
  ogive_bank_free(NULL);
  ogive_fit_free(NULL);
  ogive_options_free(NULL);
  ogive_responses_free(NULL);
  ogive_table_free(NULL);
}

static void test_scoring(const char* path) {
  ogive_bank* bank;
  ogive_options* options;
  ogive_table* table;
  double answers[100], estimates[4];
  uint8_t status;
  int32_t answered, ignored;
  OK(ogive_bank_load(path, &bank));
  OK(ogive_options_new(&options));
  const size_t items = ogive_bank_item_count(bank);
  for (size_t item = 0; item < items; ++item) answers[item] = INFINITY;
#define SCORE(items) \
  ogive_bank_score(bank, answers, 1, items, options, estimates, &status, &answered, &ignored)
  REFUSED(SCORE(items - 1), "columns");
  REFUSED(SCORE(items), "row 1");
  OK(ogive_options_set_text(options, "on_invalid", "flag"));
  OK(SCORE(items));
  CHECK(status == OGIVE_STATUS_INVALID && isnan(estimates[0]) && ignored == (int32_t)items);
  OK(ogive_bank_score(bank, NULL, 0, items, NULL, NULL, NULL, NULL, NULL));
  OK(ogive_options_set_number(options, "estimator", 1));
  REFUSED(SCORE(items), "as text");
  OK(ogive_options_set_text(options, "estimator", "best"));
  REFUSED(SCORE(items), "best");
  OK(ogive_options_set_number(options, "estimater", 1));
  REFUSED(SCORE(items), "'estimater' is not a known option");
  OK(ogive_options_set_number(options, "threads", -1));
  REFUSED(SCORE(items), "threads");
  REFUSED(ogive_bank_test_curves(bank, answers, 1, NULL, &table), "not finite");
  CHECK(ogive_bank_save(bank, "no/such/folder/bank.json") == OGIVE_FILE_ERROR);
  ogive_options_free(options);
  ogive_bank_free(bank);
}

static void test_tables_and_responses(void) {
  const double numbers[] = {1, 0};
  const double* column;
  const char* const twice[] = {"A", "A"};
  const int64_t starts[] = {0, 2};
  const int32_t items[] = {1, 0};
  ogive_table* table;
  ogive_responses* responses;
  ogive_fit* fit;
  REFUSED(ogive_responses_dense(numbers, 1, 2, twice, &responses), "repeated");
  REFUSED(ogive_responses_dense(numbers, (size_t)-1, 2, NULL, &responses), "limit");
  REFUSED(ogive_responses_sparse(starts, items, numbers, 1, 2, NULL, &responses), "order");
  OK(ogive_table_new(2, &table));
  OK(ogive_table_add_texts(table, "object_a", twice));
  REFUSED(ogive_table_add_numbers(table, "object_a", numbers), "already");
  REFUSED(ogive_table_numbers(table, "object_a", &column), "of numbers");
  REFUSED(ogive_fit_rasch_cj(NULL, 0, table, NULL, NULL, NULL, &fit), "object_b");
  OK(ogive_table_add_numbers(table, "counts", numbers));
  REFUSED(ogive_fit_rasch_cj(NULL, 0, table, NULL, NULL, NULL, &fit), "'counts'");
  ogive_table_free(table);
}

static void test_limits(const char* path) {
  enum { kItems = 2001 };
  static double answers[4 * kItems];
  ogive_responses* responses;
  ogive_options* options;
  ogive_table* table;
  ogive_bank* bank;
  ogive_fit* fit;
  for (int cell = 0; cell < 4 * kItems; ++cell) answers[cell] = cell % 2;
  REFUSED(ogive_responses_dense(answers, 1, 1000001, NULL, &responses), "limit");
  OK(ogive_responses_dense(answers, 4, kItems, NULL, &responses));
  REFUSED(ogive_fit_dual(responses, NULL, &fit), "2000 items");
  OK(ogive_bank_load(path, &bank));
  REFUSED(ogive_bank_plausible_values(bank, responses, (size_t)-1, 1, NULL, &table), "100000");
  ogive_bank_free(bank);
  ogive_responses_free(responses);

  simulate(answers, 200, 6, 2);
  OK(ogive_responses_dense(answers, 200, 6, NULL, &responses));
  OK(ogive_options_new(&options));
  OK(ogive_options_set_number(options, "quadrature", 401));
  REFUSED(ogive_fit_dual(responses, options, &fit), "400");
  OK(ogive_options_set_number(options, "threads", 1e10));
  REFUSED(ogive_fit_dual(responses, options, &fit), "threads");
  ogive_options_free(options);
  ogive_responses_free(responses);
}

/* Tiny tables of awkward values give a fit or a refusal, and nothing else. */
static void test_degenerate_data(void) {
  const double values[] = {0, 1, NAN, 2, 1e300, -1, INFINITY, 0.5};
  ogive_options* options;
  OK(ogive_options_new(&options));
  OK(ogive_options_set_number(options, "m", 3));
  for (int trial = 0; trial < 900; ++trial) {
    const size_t persons = (size_t)(uniform() * 13), items = (size_t)(uniform() * 6);
    const double kinds = 1 + 8 * uniform() * uniform();
    double answers[12 * 5];
    for (size_t cell = 0; cell < persons * items; ++cell) {
      answers[cell] = values[(int)(uniform() * kinds) % 8];
    }
    ogive_responses* responses;
    OK(ogive_responses_dense(answers, persons, items, NULL, &responses));
    const ogive_responses* tests[] = {responses};
    ogive_fit* fit;
    ogive_table* table;
    ogive_bank* bank;
    const ogive_code code = trial % 3 == 0   ? ogive_fit_dual(responses, NULL, &fit)
                            : trial % 3 == 1 ? ogive_fit_sdt(responses, options, &fit)
                                             : ogive_fit_rasch_cj(tests, 1, 0, 0, 0, 0, &fit);
    CHECK(code == (fit == NULL ? OGIVE_INPUT_ERROR : OGIVE_OK));
    const char* const names[] = {"items", "persons", "statistics"};
    for (int k = 0; k < 3; ++k) {
      CHECK(ogive_fit_table(fit, names[k], &table) <= OGIVE_INPUT_ERROR);
      ogive_table_free(table);
    }
    CHECK(ogive_fit_bank(fit, &bank) <= OGIVE_INPUT_ERROR);
    CHECK(bank == NULL || ogive_fit_converged(fit));
    ogive_bank_free(bank);
    ogive_fit_free(fit);
    ogive_responses_free(responses);
  }
  ogive_options_free(options);
}

int main(int argc, char** argv) {
  CHECK(argc > 1 && strlen(ogive_version()) >= 5 && strlen(ogive_instruction_set()) >= 4);
  test_files();
  test_null_handles();
  for (int k = 1; k < argc; ++k) test_scoring(argv[k]);
  test_tables_and_responses();
  test_limits(argv[1]);
  test_degenerate_data();
  return 0;
}
