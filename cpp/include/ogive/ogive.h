/* The C interface to ogive. No exception crosses it, and a bank may be used from many threads. */
#ifndef OGIVE_H
#define OGIVE_H

#include <stddef.h>
#include <stdint.h>

#include "ogive/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ogive_code {
  OGIVE_OK = 0,
  OGIVE_INPUT_ERROR = 1,
  OGIVE_FILE_ERROR = 2,
  OGIVE_OUT_OF_MEMORY = 3,
  OGIVE_INTERNAL_ERROR = 4
} ogive_code;

typedef struct ogive_bank ogive_bank;

/* Why this thread's last call failed. The library owns the text, until the thread's next call. */
OGIVE_API const char* ogive_last_error(void);

/* The caller frees `*bank` with ogive_bank_free. */
OGIVE_API ogive_code ogive_bank_load(const char* path, ogive_bank** bank);
OGIVE_API void ogive_bank_free(ogive_bank* bank);

/* The number of estimates per person: location and se, then any that the family adds. */
OGIVE_API size_t ogive_bank_estimate_count(const ogive_bank* bank);

/* Scores `answers`: persons x items, row by row, in the bank's item order, NaN where missing.
 * The caller owns the outputs. Estimate k of person i is estimates[k * persons + i]. */
OGIVE_API ogive_code ogive_bank_score(const ogive_bank* bank, const double* answers, size_t persons,
                                      size_t items, double* estimates, uint8_t* status,
                                      int32_t* n_answered, int32_t* n_ignored);

#ifdef __cplusplus
}
#endif

#endif
