/* Calibrates items, prints them and saves the bank:
 *   calibrate FAMILY PERSONS ITEMS bank.json < answers.txt
 * FAMILY is sdt (with four alternatives), rasch_cj or dual. */
#include <ogive/ogive.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(ogive_code code) {
  if (code == OGIVE_OK) return;
  fprintf(stderr, "%s\n", ogive_last_error());
  exit(EXIT_FAILURE);
}

static ogive_responses* read_responses(size_t persons, size_t items) {
  double* answers = malloc(persons * items * sizeof *answers);
  for (size_t cell = 0; cell < persons * items; ++cell) {
    if (scanf("%lf", &answers[cell]) != 1) exit(EXIT_FAILURE);
  }
  ogive_responses* responses;
  check(ogive_responses_dense(answers, persons, items, NULL, &responses));
  free(answers);
  return responses;
}

static ogive_fit* calibrate(const char* family, const ogive_responses* responses) {
  ogive_fit* fit;
  if (strcmp(family, "sdt") == 0) {
    ogive_options* options;
    check(ogive_options_new(&options));
    check(ogive_options_set_number(options, "m", 4));
    check(ogive_fit_sdt(responses, options, &fit));
    ogive_options_free(options);
  } else if (strcmp(family, "rasch_cj") == 0) {
    check(ogive_fit_rasch_cj(&responses, 1, NULL, NULL, NULL, NULL, &fit));
  } else {
    check(ogive_fit_dual(responses, NULL, &fit));
  }
  return fit;
}

int main(int argc, char** argv) {
  if (argc != 5) return EXIT_FAILURE;
  ogive_responses* responses = read_responses(atol(argv[2]), atol(argv[3]));
  ogive_fit* fit = calibrate(argv[1], responses);

  ogive_bank* bank;
  check(ogive_fit_bank(fit, &bank)); /* fails, with the reason, unless the fit converged */
  check(ogive_bank_save(bank, argv[4]));

  ogive_table* items;
  const char* const* names;
  const double* locations;
  check(ogive_fit_table(fit, "items", &items));
  check(ogive_table_texts(items, "item", &names));
  check(ogive_table_numbers(items, "location", &locations));
  puts("item,location");
  for (size_t row = 0; row < ogive_table_row_count(items); ++row) {
    printf("%s,%.17g\n", names[row], locations[row]);
  }
  ogive_table_free(items);
  ogive_bank_free(bank);
  ogive_fit_free(fit);
  ogive_responses_free(responses);
  return EXIT_SUCCESS;
}
