/* The records that one thread has kept, deferred or dropped, in no particular order. */
#pragma once

#include "cleaning/drop_reason.h"
#include "data/records.h"

#include <stdint.h>

/* Bit fields, from the most significant: table index, line number and drop reason. Sorting row IDs therefore
 * restores the input order. */
typedef uint64_t rk_row_id;
constexpr int RK_REASON_BITS = 5;
constexpr int RK_LINE_BITS = 39;
constexpr size_t RK_MAX_INPUT_TABLES = 1 << 20;
static_assert(RK_DROP_REASON_COUNT <= 1 << RK_REASON_BITS, "RK_REASON_BITS is too small");

/* The result's drop reason is RK_NOT_DROPPED. */
static inline rk_row_id rk_make_row_id(size_t table_index, size_t line) {
    return ((rk_row_id)table_index << RK_LINE_BITS | line) << RK_REASON_BITS;
}

typedef struct {
    size_t table_index, line;
    rk_drop_reason reason;
} rk_dropped_row;

static inline rk_dropped_row rk_unpack_row_id(rk_row_id id) {
    return (rk_dropped_row){.table_index = id >> (RK_REASON_BITS + RK_LINE_BITS),
                            .line = id >> RK_REASON_BITS & (((rk_row_id)1 << RK_LINE_BITS) - 1),
                            .reason = (rk_drop_reason)(id & ((1U << RK_REASON_BITS) - 1))};
}

/* A record that can be kept or dropped only after all others are read: one from a shared checklist, or any
 * record if spatial thinning is enabled. */
typedef struct {
    rk_point point;
    rk_row_id row_id;
    uint32_t species_id;
    uint32_t checklist_group; /* 0 unless the checklist is shared */
    rk_record_flag flag;
} rk_deferred_record;

constexpr uint32_t RK_NO_SPECIES_ID = UINT32_MAX;

/* Zero-initialize it. Species IDs are indexes into the names given to rk_assemble_records. */
typedef struct {
    rk_point *points; /* of the kept records */
    uint32_t *keys;   /* for each of those, species_id * RK_RECORD_FLAG_COUNT + flag */
    size_t kept_count, point_capacity, key_capacity;

    rk_realm_hints *realm_hints; /* by species ID */
    size_t realm_hint_count, realm_hint_capacity;

    rk_deferred_record *deferred;
    size_t deferred_count, deferred_capacity;

    size_t drop_counts[RK_DROP_REASON_COUNT];
    uint32_t *reason_masks; /* by species ID; bit r is set if a record was dropped for reason r */
    size_t reason_mask_count, reason_mask_capacity;
    bool logs_dropped_rows; /* set it to fill dropped_rows */
    rk_row_id *dropped_rows;
    size_t dropped_row_count, dropped_row_capacity;
} rk_record_buffer;

/* These functions fail only with RK_ERROR_MEMORY. */

rk_status rk_record_buffer_keep(rk_context *ctx, rk_record_buffer *buffer, uint32_t species_id,
                                rk_record_flag flag, rk_point point);
rk_status rk_record_buffer_defer(rk_context *ctx, rk_record_buffer *buffer, rk_deferred_record record);
/* Adds `hints` to those of the species. */
rk_status rk_record_buffer_add_hints(rk_context *ctx, rk_record_buffer *buffer, size_t species_id,
                                     rk_realm_hints hints);
/* `species_id` is RK_NO_SPECIES_ID if the row has no valid species name. */
rk_status rk_record_buffer_drop(rk_context *ctx, rk_record_buffer *buffer, uint32_t species_id,
                                rk_row_id row_id, rk_drop_reason reason);

/* Moves the hints and the deferred and dropped records of `source` into `buffer`. Its kept records remain in
 * `source`. */
rk_status rk_record_buffer_merge(rk_context *ctx, rk_record_buffer *buffer, rk_record_buffer *source);
/* Sorts dropped_rows into input order. */
void rk_record_buffer_sort_dropped_rows(rk_record_buffer *buffer);
void rk_record_buffer_free(rk_record_buffer *buffer);
