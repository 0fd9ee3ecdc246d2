/* The C interface to ogive (C99). docs/embedding.md lists the options and tables.
 *
 * Errors.    A call that can fail returns a code, and ogive_last_error says why. A handle that it
 *            would have made is set to NULL. No exception crosses this interface.
 * Ownership. The caller frees each handle with its own _free function, in any order; NULL is
 *            allowed. No call keeps a pointer that it was given. Text and arrays that come from a
 *            handle belong to it, and last until it is freed.
 * Threads.   A handle may be used from many threads at once wherever it is passed as const.
 * Text is UTF-8, NaN is a missing number, and indices count from 0. */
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

/* What became of a scored row. */
typedef enum ogive_status {
  OGIVE_STATUS_OK = 0,
  OGIVE_STATUS_EXTREME = 1,
  OGIVE_STATUS_UNIFORM = 2,
  OGIVE_STATUS_EDGE = 3,
  OGIVE_STATUS_EMPTY = 4,
  OGIVE_STATUS_INVALID = 5
} ogive_status;

typedef struct ogive_options ogive_options;
typedef struct ogive_table ogive_table;
typedef struct ogive_responses ogive_responses;
typedef struct ogive_bank ogive_bank;
typedef struct ogive_fit ogive_fit;

/* The library owns these texts. */
OGIVE_API const char* ogive_version(void);
OGIVE_API const char* ogive_instruction_set(void);
/* NULL for a number that is no status. */
OGIVE_API const char* ogive_status_name(int status);
/* Why this thread's latest failed call failed. Its next failure replaces the text. */
OGIVE_API const char* ogive_last_error(void);

/* Options: named values, as in Python. Setting a name again replaces its value, and flags are 0 or
 * 1. A call takes NULL for the defaults, and refuses a name that it does not know. Every call that
 * takes options takes "threads". */

OGIVE_API ogive_code ogive_options_new(ogive_options** options);
OGIVE_API void ogive_options_free(ogive_options* options);
OGIVE_API ogive_code ogive_options_set_number(ogive_options* options, const char* name,
                                              double value);
OGIVE_API ogive_code ogive_options_set_text(ogive_options* options, const char* name,
                                            const char* value);
OGIVE_API ogive_code ogive_options_set_numbers(ogive_options* options, const char* name,
                                               const double* values, size_t count);
OGIVE_API ogive_code ogive_options_set_texts(ogive_options* options, const char* name,
                                             const char* const* values, size_t count);

/* Tables: named columns of numbers or of text. Results come in them, and judgements go in. */

OGIVE_API ogive_code ogive_table_new(size_t rows, ogive_table** table);
OGIVE_API void ogive_table_free(ogive_table* table);
OGIVE_API ogive_code ogive_table_add_numbers(ogive_table* table, const char* name,
                                             const double* values);
/* NULL and "" are blank cells. */
OGIVE_API ogive_code ogive_table_add_texts(ogive_table* table, const char* name,
                                           const char* const* values);
OGIVE_API size_t ogive_table_row_count(const ogive_table* table);
OGIVE_API size_t ogive_table_column_count(const ogive_table* table);
/* NULL past the last column. */
OGIVE_API const char* ogive_table_column_name(const ogive_table* table, size_t column);
OGIVE_API int ogive_table_column_is_text(const ogive_table* table, size_t column);
/* Each points `*values` at a column. Counts and flags are numbers. */
OGIVE_API ogive_code ogive_table_numbers(const ogive_table* table, const char* name,
                                         const double** values);
OGIVE_API ogive_code ogive_table_texts(const ogive_table* table, const char* name,
                                       const char* const** values);

/* Responses: a copy of answers in their original numeric codes. With NULL for `item_names`, items
 * are I1, I2, ... in a calibration, and match a bank's by position. */

/* `answers` is persons x items, row by row. */
OGIVE_API ogive_code ogive_responses_dense(const double* answers, size_t persons, size_t items,
                                           const char* const* item_names,
                                           ogive_responses** responses);
/* Person i's answers are entries starts[i] to starts[i + 1] - 1, in ascending order of item. */
OGIVE_API ogive_code ogive_responses_sparse(const int64_t* starts, const int32_t* item_indices,
                                            const double* answers, size_t persons, size_t items,
                                            const char* const* item_names,
                                            ogive_responses** responses);
OGIVE_API void ogive_responses_free(ogive_responses* responses);

/* Banks: all that scoring needs. They never change. */

OGIVE_API ogive_code ogive_bank_load(const char* path, ogive_bank** bank);
OGIVE_API ogive_code ogive_bank_from_json(const char* text, size_t length, ogive_bank** bank);
OGIVE_API void ogive_bank_free(ogive_bank* bank);
/* Replaces the file in one step, so a failure leaves any earlier file whole. */
OGIVE_API ogive_code ogive_bank_save(const ogive_bank* bank, const char* path);
OGIVE_API ogive_code ogive_bank_to_json(const ogive_bank* bank, const char** text);

/* "sdt", "rasch_cj" or "dual". Names are NULL past the last one. */
OGIVE_API const char* ogive_bank_family(const ogive_bank* bank);
OGIVE_API size_t ogive_bank_item_count(const ogive_bank* bank);
OGIVE_API const char* ogive_bank_item_name(const ogive_bank* bank, size_t item);
/* A person's estimates are "location" and "se", then any that the family adds. */
OGIVE_API size_t ogive_bank_estimate_count(const ogive_bank* bank);
OGIVE_API const char* ogive_bank_estimate_name(const ogive_bank* bank, size_t estimate);
/* For answers calibrated as words or letters: the columns item, text and code. Score the codes. */
OGIVE_API ogive_code ogive_bank_labels(const ogive_bank* bank, ogive_table** labels);

/* The fastest way to score. `answers` is persons x items, row by row, in the bank's item order.
 * The caller owns the outputs, which have an entry per person; estimate k of person i is
 * estimates[k * persons + i]. After a failure their contents are undefined. */
OGIVE_API ogive_code ogive_bank_score(const ogive_bank* bank, const double* answers, size_t persons,
                                      size_t items, const ogive_options* options, double* estimates,
                                      uint8_t* status, int32_t* n_answered, int32_t* n_ignored);
/* Matches named items by name. */
OGIVE_API ogive_code ogive_bank_score_responses(const ogive_bank* bank,
                                                const ogive_responses* responses,
                                                const ogive_options* options, ogive_table** scores);
OGIVE_API ogive_code ogive_bank_plausible_values(const ogive_bank* bank,
                                                 const ogive_responses* responses, size_t count,
                                                 uint64_t seed, const ogive_options* options,
                                                 ogive_table** values);
/* Expected scores and information at `count` locations: of each item, and of all together. */
OGIVE_API ogive_code ogive_bank_item_curves(const ogive_bank* bank, const double* locations,
                                            size_t count, const ogive_options* options,
                                            ogive_table** curves);
OGIVE_API ogive_code ogive_bank_test_curves(const ogive_bank* bank, const double* locations,
                                            size_t count, const ogive_options* options,
                                            ogive_table** curves);

/* Calibration. A fit that did not converge is still a fit, but it has no bank. */

/* The option "m" is required. */
OGIVE_API ogive_code ogive_fit_sdt(const ogive_responses* responses, const ogive_options* options,
                                   ogive_fit** fit);
/* Takes `test_count` sets of responses. Any source of evidence, and `anchors`, may be NULL. */
OGIVE_API ogive_code ogive_fit_rasch_cj(const ogive_responses* const* tests, size_t test_count,
                                        const ogive_table* comparisons, const ogive_table* rankings,
                                        const ogive_table* anchors, const ogive_options* options,
                                        ogive_fit** fit);
OGIVE_API ogive_code ogive_fit_dual(const ogive_responses* responses, const ogive_options* options,
                                    ogive_fit** fit);
OGIVE_API void ogive_fit_free(ogive_fit* fit);

OGIVE_API int ogive_fit_converged(const ogive_fit* fit);
/* Every fit has "items", "persons", "statistics" (one row) and "notes" (text and warning). Tables
 * are computed when asked for, on the fit's number of threads. */
OGIVE_API ogive_code ogive_fit_table(const ogive_fit* fit, const char* name, ogive_table** table);
OGIVE_API ogive_code ogive_fit_bank(const ogive_fit* fit, ogive_bank** bank);

#ifdef __cplusplus
}
#endif

#endif
