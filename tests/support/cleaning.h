/* Runs the `clean` command in the test's own process.
 *
 * `arguments` lists input paths and options, as in "a.csv b.zip years=2000-2010". Returned strings are valid
 * until the test ends. */
#pragma once

#include "support/support.h"

/* Writes `text` to in.csv, and returns the arguments "in.csv OPTIONS". */
const char *write_clean_input(const char *text, const char *options);

/* Returns the status of rk_clean. After a failure, asserts that no output file exists. */
rk_status run_clean(const char *arguments);

/* Asserts success, and returns the output rows without the header and the record flag columns. */
const char *get_cleaned_rows(const char *arguments);
/* Asserts success, and returns the rows of dropped.csv without the header. */
const char *get_dropped_rows(const char *arguments);

/* get_cleaned_rows on an in.csv that contains `text`. */
const char *clean_text(const char *text, const char *options);
/* run_clean on an in.csv that contains `text`. */
rk_status run_clean_text(const char *text, const char *options);
