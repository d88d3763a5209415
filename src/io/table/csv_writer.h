/* Writes CSV that rk_table reads back unchanged, and in which no text is a spreadsheet formula.
 *
 *     RK_AUTO_PTR(rk_csv) csv = nullptr;
 *     RK_TRY(rk_csv_open(ctx, path, "species,records", &csv));
 *     rk_csv_write_string(csv, name);
 *     rk_csv_write_count(csv, record_count);
 *     rk_csv_end_row(csv);
 *     return rk_csv_finish(ctx, csv);
 */
#pragma once

#include "base/context.h"
#include "io/table/field.h"

typedef struct rk_csv rk_csv;

/* Creates the file at `path`, or writes to standard output if `path` is nullptr. `header` is a complete row,
 * such as "species,rule", or nullptr. The caller frees *out, which is nullptr after a failure. */
rk_status rk_csv_open(rk_context *ctx, const char *path, const char *header, rk_csv **out);

/* Creates a writer without a file, whose output is retrieved with rk_csv_take_text. */
rk_status rk_csv_open_in_memory(rk_context *ctx, rk_csv **out);
/* Sets *out to the text written since the previous call. It is valid until the next write. */
rk_status rk_csv_take_text(rk_context *ctx, rk_csv *csv, rk_field *out);

/* Each rk_csv_write_ function appends one field to the current row. Errors are deferred to rk_csv_finish. */

/* These two add quotes where necessary, and escape a spreadsheet formula with an apostrophe. */
void rk_csv_write_string(rk_csv *csv, const char *string);
void rk_csv_write_field(rk_csv *csv, rk_field text);
/* For text that only rk_table reads. Always adds quotes, escapes no formula, and replaces line breaks with
 * spaces, so that each row is one line. */
void rk_csv_write_single_line(rk_csv *csv, const char *string);
void rk_csv_write_count(rk_csv *csv, size_t count);
/* Writes at most `digits` significant digits, or NA for NaN. */
void rk_csv_write_number(rk_csv *csv, double value, int digits);
/* Writes digits that parse back to exactly `value`, or NA for NaN. */
void rk_csv_write_exact(rk_csv *csv, double value);
void rk_csv_end_row(rk_csv *csv);
/* Starts a row with a copy of the previous row's first field, which is faster than formatting it again. */
void rk_csv_repeat_first_field(rk_csv *csv);

/* Writes the rows of block number `index` to `block`. It may run on any thread. */
typedef void rk_csv_block_callback(rk_csv *block, const void *job, size_t index);
/* Formats `block_count` blocks of rows in parallel, and writes them in order. Blocks of about 100 kB work
 * best. Reports progress as `stage`, unless that is nullptr. */
rk_status rk_csv_write_blocks(rk_context *ctx, rk_csv *csv, const char *stage, size_t block_count,
                              rk_csv_block_callback *format_block, const void *job);

/* Flushes and closes the file. Returns RK_ERROR_SYSTEM if any write failed. */
rk_status rk_csv_finish(rk_context *ctx, rk_csv *csv);
/* Frees `csv`, which may be nullptr, without flushing it. */
void rk_csv_free(rk_csv *csv);
RK_DEFINE_CLEANUP(rk_csv, rk_csv_free);
