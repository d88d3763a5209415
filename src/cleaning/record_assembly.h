/* Combines the threads' record buffers into rk_records, whose order is independent of the input order. */
#pragma once

#include "cleaning/cleaning_summary.h"
#include "cleaning/record_buffer.h"
#include "data/records.h"

/* Moves the kept records of all `buffers` into `records`, and fills the counts and species lists of
 * `summary`. All dropped records must have been merged into buffers[0]. `species_names` is indexed by species
 * ID. The caller frees `records` and `summary`, even after a failure. */
rk_status rk_assemble_records(rk_context *ctx, rk_record_buffer *const *buffers, size_t buffer_count,
                              const rk_string_list *species_names, rk_records *records,
                              rk_cleaning_summary *summary);
