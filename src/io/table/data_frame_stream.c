#include "io/table/data_frame_stream.h"

#include "base/byte_reader.h"
#include "base/memory.h"
#include "io/table/csv_writer.h"

#include <stdint.h>
#include <string.h>

static constexpr size_t READ_SIZE = 1 << 20;
static constexpr size_t ROWS_PER_CHUNK = 256;
static constexpr size_t FIRST_DATA_LINE = 2;

/* A column starts with its level count, or with one of these tags. The count follows FACTOR_TAG. */
static constexpr int32_t NUMERIC_TAG = -1;
static constexpr int32_t FACTOR_TAG = -2;

typedef struct {
    const char *values;  /* unaligned; for each row a double, or an int32_t index into `levels` */
    const char **levels; /* nullptr for a numeric column; level 0 is the missing value */
    size_t level_count;
    bool is_factor;
} frame_column;

struct rk_data_frame {
    rk_stream stream;
    rk_string_buffer bytes; /* the serialized frame */
    rk_byte_reader reader;
    frame_column *columns;
    size_t column_count, row_count, next_row;
    int32_t index_column_count, has_crs;
    rk_csv *csv;
    rk_field pending; /* CSV text that is not yet read */
};

static rk_status fail_damaged(rk_context *ctx, const rk_data_frame *frame) {
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s: the serialized data frame is truncated or damaged; save it again",
                   frame->stream.name);
}

static rk_status parse_bytes(rk_context *ctx, rk_data_frame *frame, size_t size, const char **out) {
    *out = rk_byte_reader_take(&frame->reader, size);
    return *out ? RK_OK : fail_damaged(ctx, frame);
}

/* Replaces line breaks with spaces in frame->bytes, so that each row is one line of CSV. */
static rk_status parse_string(rk_context *ctx, rk_data_frame *frame, const char **out) {
    *out = rk_byte_reader_take_string(&frame->reader);
    if (!*out)
        return fail_damaged(ctx, frame);
    for (char *cursor = (char *)*out; (cursor = strpbrk(cursor, "\r\n"));)
        *cursor = ' ';
    return RK_OK;
}

/* Every counted item occupies at least one byte, so a count above the frame's size is invalid. That bounds
 * the memory that a damaged count can allocate. */
static rk_status parse_count(rk_context *ctx, rk_data_frame *frame, int32_t min_value, int32_t *out) {
    const char *bytes = nullptr;
    RK_TRY(parse_bytes(ctx, frame, sizeof *out, &bytes));
    memcpy(out, bytes, sizeof *out);
    return *out < min_value || *out > (int64_t)frame->bytes.length ? fail_damaged(ctx, frame) : RK_OK;
}

/* Also appends the column's name to the CSV header. */
static rk_status parse_column(rk_context *ctx, rk_data_frame *frame, frame_column *column) {
    const char *name = nullptr;
    int32_t count = 0;
    RK_TRY(parse_string(ctx, frame, &name));
    rk_csv_write_string(frame->csv, name);
    RK_TRY(parse_count(ctx, frame, FACTOR_TAG, &count));
    column->is_factor = count == FACTOR_TAG;
    if (column->is_factor)
        RK_TRY(parse_count(ctx, frame, 0, &count));
    if (count == NUMERIC_TAG)
        return parse_bytes(ctx, frame, frame->row_count * sizeof(double), &column->values);
    column->level_count = (size_t)count + 1;
    RK_TRY(RK_NEW(column->levels, column->level_count));
    column->levels[0] = "NA";
    for (size_t i = 1; i < column->level_count; i++)
        RK_TRY(parse_string(ctx, frame, &column->levels[i]));
    return parse_bytes(ctx, frame, frame->row_count * sizeof(int32_t), &column->values);
}

static rk_status load_frame(rk_context *ctx, rk_data_frame *frame) {
    rk_string_buffer *bytes = &frame->bytes;
    for (size_t size = READ_SIZE; size == READ_SIZE; bytes->length += size) {
        RK_TRY(RK_RESERVE(bytes->chars, bytes->capacity, bytes->length + READ_SIZE));
        RK_TRY(rk_stream_read(ctx, frame->stream.source, bytes->chars + bytes->length, READ_SIZE, &size));
    }
    frame->reader = (rk_byte_reader){bytes->chars, bytes->length, strlen(RK_DATA_FRAME_SIGNATURE)};
    int32_t row_count = 0, column_count = 0;
    RK_TRY(parse_count(ctx, frame, 0, &row_count));
    RK_TRY(parse_count(ctx, frame, 0, &column_count));
    RK_TRY(parse_count(ctx, frame, 0, &frame->index_column_count));
    RK_TRY(parse_count(ctx, frame, 0, &frame->has_crs));
    RK_TRY(RK_NEW(frame->columns, (size_t)column_count));
    frame->row_count = (size_t)row_count;
    frame->column_count = (size_t)column_count;
    for (size_t i = 0; i < frame->column_count; i++)
        RK_TRY(parse_column(ctx, frame, &frame->columns[i]));
    rk_csv_end_row(frame->csv);
    return frame->reader.offset == bytes->length ? RK_OK : fail_damaged(ctx, frame);
}

static uint32_t get_level_index(const frame_column *column, size_t row) {
    uint32_t level = 0;
    memcpy(&level, column->values + row * sizeof level, sizeof level);
    return level;
}

static rk_status write_row(rk_context *ctx, rk_data_frame *frame, size_t row) {
    for (size_t i = 0; i < frame->column_count; i++) {
        const frame_column *column = &frame->columns[i];
        if (column->levels) {
            uint32_t level = get_level_index(column, row);
            if (level >= column->level_count)
                return fail_damaged(ctx, frame);
            rk_csv_write_string(frame->csv, column->levels[level]);
        } else {
            double number = 0;
            memcpy(&number, column->values + row * sizeof number, sizeof number);
            rk_csv_write_exact(frame->csv, number);
        }
    }
    rk_csv_end_row(frame->csv);
    return RK_OK;
}

static rk_status read_frame(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size) {
    rk_data_frame *frame = (rk_data_frame *)stream;
    if (!frame->pending.length) {
        for (size_t i = 0; i < ROWS_PER_CHUNK && frame->next_row < frame->row_count; i++)
            RK_TRY(write_row(ctx, frame, frame->next_row++));
        RK_TRY(rk_csv_take_text(ctx, frame->csv, &frame->pending));
    }
    *size = rk_field_consume_bytes(&frame->pending, bytes, capacity);
    return RK_OK;
}

static void destroy_frame(rk_stream *stream) {
    rk_data_frame *frame = (rk_data_frame *)stream;
    for (size_t i = 0; i < frame->column_count; i++)
        free((void *)frame->columns[i].levels);
    free(frame->columns);
    rk_string_buffer_free(&frame->bytes);
    rk_csv_free(frame->csv);
}

rk_status rk_data_frame_stream_wrap(rk_context *ctx, rk_stream **stream) {
    rk_data_frame *frame = nullptr;
    RK_TRY(RK_NEW(frame, 1));
    frame->stream =
        (rk_stream){.read = read_frame, .destroy = destroy_frame, .source = *stream, .name = (*stream)->name};
    *stream = &frame->stream;
    RK_TRY(rk_csv_open_in_memory(ctx, &frame->csv));
    return load_frame(ctx, frame);
}

const rk_data_frame *rk_stream_get_data_frame(const rk_stream *stream) {
    return stream->read == read_frame ? (const rk_data_frame *)stream : nullptr;
}

bool rk_data_frame_has_crs(const rk_data_frame *frame) {
    return frame && frame->has_crs;
}

rk_data_frame_column rk_data_frame_get_column(const rk_data_frame *frame, size_t column) {
    if (!frame || column >= frame->column_count)
        return (rk_data_frame_column){};
    const frame_column *stored = &frame->columns[column];
    /* The index columns come last. */
    rk_data_frame_column metadata = {.is_factor = stored->is_factor,
                                     .is_index =
                                         frame->column_count - column <= (size_t)frame->index_column_count};
    if (stored->levels)
        metadata.levels =
            (rk_string_list){.items = (char **)stored->levels + 1, .count = stored->level_count - 1};
    return metadata;
}

const char *rk_data_frame_get_string(const rk_data_frame *frame, size_t column, size_t line) {
    bool is_read = line >= FIRST_DATA_LINE && line - FIRST_DATA_LINE < frame->next_row;
    uint32_t level = is_read ? get_level_index(&frame->columns[column], line - FIRST_DATA_LINE) : 0;
    return level ? frame->columns[column].levels[level] : nullptr;
}
