/* Counts of the input rows that cleaning used and dropped. */
#pragma once

#include "base/strings.h"
#include "cleaning/drop_reason.h"

/* Zero-initialize it. */
typedef struct {
    size_t rows_read, rows_used, rows_dropped; /* rows_read = rows_used + rows_dropped */
    size_t drop_counts[RK_DROP_REASON_COUNT];  /* 0 for RK_NOT_DROPPED */
    size_t species_used;
    size_t introduced_used;      /* the number of used rows that have RK_RECORD_INTRODUCED */
    rk_string_list lost_species; /* the species whose records were all dropped, in strcmp order */
    rk_string_list lost_reasons; /* for each of those, its drop reason labels joined by "; " */
    /* For each input file, its SHA-256 in hexadecimal if it was standard input or a pipe; otherwise "". */
    rk_string_list pipe_checksums;
} rk_cleaning_summary;

/* Appends a human-readable summary to `buffer`, without a final newline. */
rk_status rk_cleaning_summary_format(rk_context *ctx, const rk_cleaning_summary *summary,
                                     rk_string_buffer *buffer);
void rk_cleaning_summary_free(rk_cleaning_summary *summary);
