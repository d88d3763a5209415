#include "io/table/csv_writer.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/file.h"
#include "io/table/decimal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>

static constexpr size_t FLUSH_SIZE = 1 << 18;
static constexpr size_t MIN_BATCH_BLOCKS = 32;

struct rk_csv {
    /* Threads write to adjacent writers in an array, which must not share a cache line. */
    alignas(64) char *text;
    size_t length, capacity;
    size_t first_field_start, first_field_length; /* the position in `text` of the latest row's first field */
    bool is_in_row;
    int error;  /* the first errno, or 0 */
    FILE *file; /* nullptr for an in-memory writer */
    char *path;
};

/* Writes the text buffered in `source`, which may be `csv` itself, to the file of `csv`. */
static void flush_buffer(rk_csv *csv, rk_csv *source) {
    csv->error = csv->error ? csv->error : source->error;
    if (!csv->error && source->length && fwrite(source->text, 1, source->length, csv->file) != source->length)
        csv->error = errno;
    source->length = 0;
}

static bool grow_buffer(rk_csv *csv, size_t size) {
    size_t capacity = 2 * csv->length + size + 4096;
    char *text = realloc(csv->text, capacity);
    if (!text) {
        csv->error = ENOMEM;
        return false;
    }
    csv->text = text;
    csv->capacity = capacity;
    return true;
}

/* Reserves `size` bytes for a field, and writes its separator. Returns the field's address, or nullptr if
 * allocation fails. */
static inline char *start_field(rk_csv *csv, size_t size) {
    if (csv->length + size + 1 > csv->capacity && !grow_buffer(csv, size + 1))
        return nullptr;
    if (csv->is_in_row)
        csv->text[csv->length++] = ',';
    return csv->text + csv->length;
}

static inline void end_field(rk_csv *csv, size_t length) {
    if (!csv->is_in_row) {
        csv->first_field_start = csv->length;
        csv->first_field_length = length;
    }
    csv->length += length;
    csv->is_in_row = true;
}

rk_status rk_csv_open(rk_context *ctx, const char *path, const char *header, rk_csv **out) {
    RK_AUTO_PTR(rk_csv) csv = *out = nullptr;
    RK_TRY(RK_NEW_ALIGNED(csv, 1));
    RK_TRY(rk_format_string(ctx, &csv->path, "%s", path ? path : "standard output"));
    csv->file = stdout;
    if (path)
        RK_TRY(rk_file_open(ctx, path, "wb", &csv->file));
    char *cursor = header ? start_field(csv, strlen(header) + 1) : nullptr;
    if (cursor) {
        end_field(csv, (size_t)(stpcpy(cursor, header) - cursor));
        rk_csv_end_row(csv);
    }
    *out = RK_MOVE(csv);
    return RK_OK;
}

rk_status rk_csv_open_in_memory(rk_context *ctx, rk_csv **out) {
    return RK_NEW_ALIGNED(*out, 1);
}

rk_status rk_csv_take_text(rk_context *ctx, rk_csv *csv, rk_field *out) {
    *out = (rk_field){csv->text, csv->length};
    csv->length = 0;
    return csv->error ? rk_fail(ctx, RK_ERROR_MEMORY, "out of memory") : RK_OK;
}

static inline void write_text(rk_csv *csv, rk_field text, bool is_single_line) {
    char *start = start_field(csv, 2 * text.length + 3), *cursor = start;
    if (!start)
        return;
    bool needs_quotes = is_single_line;
    for (size_t i = 0; i < text.length && !needs_quotes; i++)
        needs_quotes = strchr("\",;\t\r\n", text.chars[i]);
    if (needs_quotes)
        *cursor++ = '"';
    if (!is_single_line && rk_field_is_formula(text) &&
        !rk_decimal_parse(text.chars, text.length, &(double){}))
        *cursor++ = '\'';
    for (size_t i = 0; i < text.length; i++) {
        char c = text.chars[i];
        *cursor++ = (char)(is_single_line && (c == '\r' || c == '\n') ? ' ' : c);
        if (c == '"')
            *cursor++ = '"';
    }
    if (needs_quotes)
        *cursor++ = '"';
    end_field(csv, (size_t)(cursor - start));
}

void rk_csv_write_field(rk_csv *csv, rk_field text) {
    write_text(csv, text, false);
}

void rk_csv_write_single_line(rk_csv *csv, const char *string) {
    write_text(csv, rk_field_from_string(string), true);
}

void rk_csv_write_string(rk_csv *csv, const char *string) {
    rk_csv_write_field(csv, rk_field_from_string(string));
}

void rk_csv_repeat_first_field(rk_csv *csv) {
    char *cursor = start_field(csv, csv->first_field_length);
    if (!cursor)
        return;
    memmove(cursor, csv->text + csv->first_field_start, csv->first_field_length);
    end_field(csv, csv->first_field_length);
}

void rk_csv_write_count(rk_csv *csv, size_t count) {
    char *cursor = start_field(csv, RK_NUMBER_SIZE);
    if (cursor)
        end_field(csv, rk_decimal_format_count(count, cursor));
}

static size_t write_missing_value(char *cursor) {
    return (size_t)(stpcpy(cursor, "NA") - cursor);
}

void rk_csv_write_number(rk_csv *csv, double value, int digits) {
    char *cursor = start_field(csv, RK_NUMBER_SIZE);
    if (cursor)
        end_field(csv, isnan(value) ? write_missing_value(cursor) : rk_decimal_format(value, digits, cursor));
}

void rk_csv_write_exact(rk_csv *csv, double value) {
    char *cursor = start_field(csv, RK_NUMBER_SIZE);
    if (cursor)
        end_field(csv, isnan(value) ? write_missing_value(cursor) : rk_decimal_format_exact(value, cursor));
}

void rk_csv_end_row(rk_csv *csv) {
    csv->is_in_row = false;
    char *cursor = start_field(csv, 1);
    if (cursor) {
        *cursor = '\n';
        csv->length++;
    }
    if (csv->file && csv->length >= FLUSH_SIZE)
        flush_buffer(csv, csv);
}

/* Double buffering: while one batch of blocks is formatted, one task writes the previous batch. */
typedef struct {
    rk_csv *csv;
    rk_csv *blocks;                           /* [2 * batch_size] in-memory writers */
    rk_csv *current_blocks, *previous_blocks; /* the two halves of `blocks` */
    size_t first_block, batch_size;
    rk_csv_block_callback *format_block;
    const void *job;
} batch_writer;

static void batch_writer_free(batch_writer *writer) {
    for (size_t i = 0; writer->blocks && i < 2 * writer->batch_size; i++)
        free(writer->blocks[i].text);
    free(writer->blocks);
}

/* Task 0 writes the previous batch. Each other task formats one block of the current batch. */
static rk_status run_batch_task(rk_context *, void *job, size_t index, size_t) {
    const batch_writer *writer = job;
    if (index > 0) {
        writer->format_block(&writer->current_blocks[index - 1], writer->job,
                             writer->first_block + index - 1);
        return RK_OK;
    }
    for (size_t i = 0; i < writer->batch_size; i++)
        flush_buffer(writer->csv, &writer->previous_blocks[i]);
#ifdef SYNC_FILE_RANGE_WRITE
    /* Starting writeback now shortens the final sync to disk. */
    if (writer->first_block && writer->csv->file != stdout)
        sync_file_range(fileno(writer->csv->file), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
    return RK_OK;
}

rk_status rk_csv_write_blocks(rk_context *ctx, rk_csv *csv, const char *stage, size_t block_count,
                              rk_csv_block_callback *format_block, const void *job) {
    size_t batch_size = RK_MAX(MIN_BATCH_BLOCKS, 2 * rk_get_thread_count(ctx));
    RK_AUTO(batch_writer) writer = {
        .csv = csv, .batch_size = batch_size, .format_block = format_block, .job = job};
    RK_TRY(RK_NEW_ALIGNED(writer.blocks, 2 * batch_size));
    flush_buffer(csv, csv);
    for (size_t first = 0; first < block_count + batch_size && !csv->error; first += batch_size) {
        size_t offset = first % (2 * batch_size), remaining_count = block_count - RK_MIN(first, block_count);
        writer.first_block = first;
        writer.current_blocks = writer.blocks + offset;
        writer.previous_blocks = writer.blocks + batch_size - offset;
        if (stage)
            RK_TRY(rk_report_progress(ctx, stage, remaining_count ? (double)first / (double)block_count : 1));
        RK_TRY(
            rk_parallel_for(ctx, nullptr, 1 + RK_MIN(batch_size, remaining_count), run_batch_task, &writer));
    }
    return RK_OK;
}

rk_status rk_csv_finish(rk_context *ctx, rk_csv *csv) {
    flush_buffer(csv, csv);
    if ((csv->file == stdout ? fflush(stdout) : fclose(csv->file)) != 0 && !csv->error)
        csv->error = errno;
    csv->file = nullptr;
    errno = csv->error;
    return csv->error ? rk_fail_system(ctx, "write", csv->path) : RK_OK;
}

void rk_csv_free(rk_csv *csv) {
    if (!csv)
        return;
    if (csv->file && csv->file != stdout)
        fclose(csv->file);
    free(csv->text);
    free(csv->path);
    free(csv);
}
