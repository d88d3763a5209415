#include "io/records/occurrences/event_table.h"

#include <stdlib.h>
#include <string.h>

/* Limits the chain of parent events, which may be cyclic. */
static constexpr size_t MAX_EVENT_DEPTH = 32;

/* A serialized row is a sequence of these headers, each followed by `length` bytes of text. A header with the
 * column RK_RECORD_COLUMN_COUNT terminates it. */
typedef struct {
    uint32_t column, length;
} value_header;

static rk_status append_value(rk_context *ctx, rk_string_buffer *values, size_t column, rk_field field) {
    value_header header = {(uint32_t)column, (uint32_t)field.length};
    RK_TRY(rk_string_buffer_append(ctx, values, (const char *)&header, sizeof header));
    return rk_string_buffer_append(ctx, values, field.chars, field.length);
}

static rk_status add_event(rk_context *ctx, rk_event_table *events, const rk_block_reader *reader,
                           const rk_row_block *block, size_t id_column) {
    rk_field id = rk_row_block_get_field(block, id_column);
    RK_TRY(
        rk_hash_map_insert(ctx, &events->offsets_by_id, id.chars, id.length, events->values.length, nullptr));
    for (size_t column = 0, row_offset = events->values.length; column < RK_RECORD_COLUMN_COUNT; column++) {
        rk_field field = rk_block_reader_get_field(reader, block, column);
        if (field.length && column == RK_COLUMN_EVENT)
            RK_TRY(rk_hash_map_insert(ctx, &events->offsets_by_event_id, field.chars, field.length,
                                      row_offset, nullptr));
        else if (field.length)
            RK_TRY(append_value(ctx, &events->values, column, field));
    }
    return append_value(ctx, &events->values, RK_RECORD_COLUMN_COUNT, rk_field_from_string(""));
}

rk_status rk_event_table_read(rk_context *ctx, rk_event_table *events, rk_block_reader *reader,
                              size_t id_column) {
    RK_AUTO(rk_row_block) block = {};
    events->columns |= rk_get_record_columns(reader);
    for (bool has_row = true;;) {
        RK_TRY(rk_block_reader_read_row(ctx, reader, &block, &has_row));
        if (!has_row)
            return RK_OK;
        RK_TRY(add_event(ctx, events, reader, &block, id_column));
    }
}

void rk_event_table_free(rk_event_table *events) {
    rk_hash_map_free(&events->offsets_by_id);
    rk_hash_map_free(&events->offsets_by_event_id);
    rk_string_buffer_free(&events->values);
    *events = (rk_event_table){};
}

/* Fills the empty `fields` from the serialized row at `cursor`. Returns that row's parent event ID. */
static rk_field inherit_fields(const char *cursor, rk_field fields[RK_RECORD_COLUMN_COUNT]) {
    rk_field parent_id = {"", 0};
    for (value_header header;; cursor += header.length) {
        memcpy(&header, cursor, sizeof header);
        cursor += sizeof header;
        if (header.column == RK_RECORD_COLUMN_COUNT)
            return parent_id;
        if (header.column == RK_COLUMN_PARENT_EVENT)
            parent_id = (rk_field){cursor, header.length};
        else if (!fields[header.column].length)
            fields[header.column] = (rk_field){cursor, header.length};
    }
}

void rk_event_table_get_fields(const rk_event_table *events, rk_field id,
                               rk_field fields[RK_RECORD_COLUMN_COUNT]) {
    for (size_t column = 0; column < RK_RECORD_COLUMN_COUNT; column++)
        fields[column] = (rk_field){"", 0};
    const size_t *offset =
        id.length ? rk_hash_map_find(&events->offsets_by_id, id.chars, id.length) : nullptr;
    for (size_t depth = 0; offset && depth < MAX_EVENT_DEPTH; depth++) {
        rk_field parent_id = inherit_fields(events->values.chars + *offset, fields);
        offset = rk_hash_map_find(&events->offsets_by_event_id, parent_id.chars, parent_id.length);
        if (!offset && parent_id.length)
            offset = rk_hash_map_find(&events->offsets_by_id, parent_id.chars, parent_id.length);
    }
}
