/* Scores one person at a time:  score bank.json < answers.txt
 * Each line holds a person's answers in the bank's item order, with nan where missing. */
#include <ogive/ogive.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ogive_code code) {
  if (code == OGIVE_OK) return;
  fprintf(stderr, "%s\n", ogive_last_error());
  exit(EXIT_FAILURE);
}

static int read_person(double* answers, size_t items) {
  for (size_t item = 0; item < items; ++item) {
    const int read = scanf("%lf", &answers[item]);
    if (read == EOF && item == 0) return 0;
    if (read != 1) {
      fprintf(stderr, "Give each person %zu numbers.\n", items);
      exit(EXIT_FAILURE);
    }
  }
  return 1;
}

int main(int argc, char** argv) {
  ogive_bank* bank;
  check(ogive_bank_load(argc > 1 ? argv[1] : "bank.json", &bank));
  const size_t items = ogive_bank_item_count(bank), count = ogive_bank_estimate_count(bank);
  double* answers = malloc(items * sizeof *answers);
  double* estimates = malloc(count * sizeof *estimates);

  for (size_t k = 0; k < count; ++k) printf("%s,", ogive_bank_estimate_name(bank, k));
  puts("status,n_answered,n_ignored");
  while (read_person(answers, items)) {
    uint8_t status;
    int32_t answered, ignored;
    check(ogive_bank_score(bank, answers, 1, items, NULL, estimates, &status, &answered, &ignored));
    for (size_t k = 0; k < count; ++k) printf("%.17g,", estimates[k]);
    printf("%s,%d,%d\n", ogive_status_name(status), (int)answered, (int)ignored);
  }
  free(estimates);
  free(answers);
  ogive_bank_free(bank);
  return EXIT_SUCCESS;
}
