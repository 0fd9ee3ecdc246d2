/* Prints the best seconds per call, and the sum of the locations, over one person per call:
 *   embedding bank.json PERSONS < answers.txt */
#include <ogive/ogive.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  timespec_get(&time, TIME_UTC);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  ogive_bank* bank;
  if (argc != 3 || ogive_bank_load(argv[1], &bank)) return EXIT_FAILURE;
  const size_t persons = atol(argv[2]), items = ogive_bank_item_count(bank);
  double* answers = malloc(persons * items * sizeof *answers);
  for (size_t cell = 0; cell < persons * items; ++cell) {
    if (scanf("%lf", &answers[cell]) != 1) return EXIT_FAILURE;
  }
  double best = 1e300, sum = 0, estimates[4];
  for (const double deadline = now() + 1; now() < deadline;) {
    const double start = now();
    sum = 0;
    for (size_t person = 0; person < persons; ++person) {
      uint8_t status;
      int32_t answered, ignored;
      if (ogive_bank_score(bank, answers + person * items, 1, items, NULL, estimates, &status,
                           &answered, &ignored)) {
        return EXIT_FAILURE;
      }
      sum += estimates[0];
    }
    const double seconds = now() - start;
    if (seconds < best) best = seconds;
  }
  printf("%.17g %.17g\n", best / (double)persons, sum);
  free(answers);
  ogive_bank_free(bank);
  return EXIT_SUCCESS;
}
