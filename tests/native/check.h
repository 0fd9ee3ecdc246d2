/* Checks and simulated answers, for the C and C++ tests alike. */
#ifndef OGIVE_TESTS_CHECK_H
#define OGIVE_TESTS_CHECK_H

#include <math.h>
#include <ogive/ogive.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(int holds, const char* what, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s\nlast error: %s\n", file, line, what, ogive_last_error());
  abort();
}

#define CHECK(condition) check((condition) ? 1 : 0, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == OGIVE_OK)
#define REFUSED(call, words) \
  CHECK((call) == OGIVE_INPUT_ERROR && strstr(ogive_last_error(), words) != NULL)

/* On (0, 1), the same in every run. */
static inline double uniform(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return ((double)(state >> 12) + 0.5) / 4503599627370496.0;
}

static inline double logistic(void) { return log(1 / uniform() - 1); }

/* Evenly spread from -1 to 1. */
static inline double true_location(size_t index, size_t count) {
  return 2.0 * (double)index / (double)(count - 1) - 1;
}

/* Persons in rising order of location, with a tenth of the cells missing. Scores count from 0; with
 * no categories they are continuous. */
static inline void simulate(double* answers, size_t persons, size_t items, int categories) {
  for (size_t cell = 0; cell < persons * items; ++cell) {
    const double latent = 2.5 * true_location(cell / items, persons) -
                          true_location(cell % items, items) + logistic();
    const double score = fmin(fmax(floor(latent / 2 + categories / 2.0), 0), categories - 1);
    answers[cell] = uniform() < 0.1 ? NAN : categories > 0 ? score : latent;
  }
}

#endif
