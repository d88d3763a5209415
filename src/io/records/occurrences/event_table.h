/* The core table of a Darwin Core Archive whose occurrences are an extension. An occurrence inherits its
 * empty fields, typically coordinates and date, from its event and from that event's ancestors. */
#pragma once

#include "base/hash_map.h"
#include "io/records/occurrences/record_columns.h"

/* Zero-initialize it. */
typedef struct {
    rk_hash_map offsets_by_id,
        offsets_by_event_id; /* from core ID and eventID to a row's offset in `values` */
    rk_string_buffer values; /* the serialized rows */
    rk_column_set columns;
} rk_event_table;

/* Adds all rows of `reader`. `id_column` is the index of the column that extension rows refer to. */
rk_status rk_event_table_read(rk_context *ctx, rk_event_table *events, rk_block_reader *reader,
                              size_t id_column);
void rk_event_table_free(rk_event_table *events);

/* Fills `fields` from the event with core ID `id` and its ancestors. All are empty if `id` is unknown. */
void rk_event_table_get_fields(const rk_event_table *events, rk_field id,
                               rk_field fields[RK_RECORD_COLUMN_COUNT]);
