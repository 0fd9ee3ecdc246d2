/* Loading and scoring, for R's .Call. Build it with:
 *   PKG_CPPFLAGS=$(pkg-config --cflags ogive) PKG_LIBS=$(pkg-config --libs ogive) \
 *     R CMD SHLIB glue.c */
#include <Rinternals.h>
#include <ogive/ogive.h>

static void free_bank(SEXP handle) { ogive_bank_free(R_ExternalPtrAddr(handle)); }

SEXP load_bank(SEXP path) {
  ogive_bank* bank;
  if (ogive_bank_load(translateCharUTF8(asChar(path)), &bank)) error("%s", ogive_last_error());
  SEXP handle = PROTECT(R_MakeExternalPtr(bank, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(handle, free_bank);
  UNPROTECT(1);
  return handle;
}

SEXP item_names(SEXP handle) {
  const ogive_bank* bank = R_ExternalPtrAddr(handle);
  SEXP names = PROTECT(allocVector(STRSXP, ogive_bank_item_count(bank)));
  for (int k = 0; k < length(names); ++k) {
    SET_STRING_ELT(names, k, mkCharCE(ogive_bank_item_name(bank, k), CE_UTF8));
  }
  UNPROTECT(1);
  return names;
}

/* `answers` is a numeric matrix with a column per person. R's NA is a NaN, so it is missing. */
SEXP score(SEXP handle, SEXP answers) {
  const ogive_bank* bank = R_ExternalPtrAddr(handle);
  const int persons = ncols(answers), count = (int)ogive_bank_estimate_count(bank);
  SEXP result = PROTECT(allocVector(VECSXP, 5));
  SEXP estimates = SET_VECTOR_ELT(result, 0, allocMatrix(REALSXP, persons, count));
  SEXP names = SET_VECTOR_ELT(result, 1, allocVector(STRSXP, count));
  SEXP status = SET_VECTOR_ELT(result, 2, allocVector(STRSXP, persons));
  SEXP answered = SET_VECTOR_ELT(result, 3, allocVector(INTSXP, persons));
  SEXP ignored = SET_VECTOR_ELT(result, 4, allocVector(INTSXP, persons));
  uint8_t* codes = (uint8_t*)R_alloc(persons, 1);
  if (ogive_bank_score(bank, REAL(answers), persons, nrows(answers), NULL, REAL(estimates), codes,
                       INTEGER(answered), INTEGER(ignored))) {
    error("%s", ogive_last_error());
  }
  for (int k = 0; k < count; ++k) {
    SET_STRING_ELT(names, k, mkChar(ogive_bank_estimate_name(bank, k)));
  }
  for (int i = 0; i < persons; ++i) SET_STRING_ELT(status, i, mkChar(ogive_status_name(codes[i])));
  UNPROTECT(1);
  return result;
}
