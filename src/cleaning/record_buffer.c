#include "cleaning/record_buffer.h"

#include "base/memory.h"

rk_status rk_record_buffer_keep(rk_context *ctx, rk_record_buffer *buffer, uint32_t species_id,
                                rk_record_flag flag, rk_point point) {
    RK_TRY(RK_RESERVE(buffer->points, buffer->point_capacity, buffer->kept_count + 1));
    RK_TRY(RK_RESERVE(buffer->keys, buffer->key_capacity, buffer->kept_count + 1));
    buffer->points[buffer->kept_count] = point;
    buffer->keys[buffer->kept_count++] = species_id * RK_RECORD_FLAG_COUNT + flag;
    return RK_OK;
}

rk_status rk_record_buffer_defer(rk_context *ctx, rk_record_buffer *buffer, rk_deferred_record record) {
    RK_TRY(RK_RESERVE(buffer->deferred, buffer->deferred_capacity, buffer->deferred_count + 1));
    buffer->deferred[buffer->deferred_count++] = record;
    return RK_OK;
}

rk_status rk_record_buffer_add_hints(rk_context *ctx, rk_record_buffer *buffer, size_t species_id,
                                     rk_realm_hints hints) {
    RK_TRY(RK_RESERVE(buffer->realm_hints, buffer->realm_hint_capacity, species_id + 1));
    while (buffer->realm_hint_count <= species_id)
        buffer->realm_hints[buffer->realm_hint_count++] = 0;
    buffer->realm_hints[species_id] |= hints;
    return RK_OK;
}

static rk_status add_reason_mask(rk_context *ctx, rk_record_buffer *buffer, size_t species_id,
                                 uint32_t mask) {
    RK_TRY(RK_RESERVE(buffer->reason_masks, buffer->reason_mask_capacity, species_id + 1));
    while (buffer->reason_mask_count <= species_id)
        buffer->reason_masks[buffer->reason_mask_count++] = 0;
    buffer->reason_masks[species_id] |= mask;
    return RK_OK;
}

static rk_status log_dropped_row(rk_context *ctx, rk_record_buffer *buffer, rk_row_id row_id) {
    RK_TRY(RK_RESERVE(buffer->dropped_rows, buffer->dropped_row_capacity, buffer->dropped_row_count + 1));
    buffer->dropped_rows[buffer->dropped_row_count++] = row_id;
    return RK_OK;
}

rk_status rk_record_buffer_drop(rk_context *ctx, rk_record_buffer *buffer, uint32_t species_id,
                                rk_row_id row_id, rk_drop_reason reason) {
    buffer->drop_counts[reason]++;
    if (species_id != RK_NO_SPECIES_ID)
        RK_TRY(add_reason_mask(ctx, buffer, species_id, 1U << reason));
    return buffer->logs_dropped_rows ? log_dropped_row(ctx, buffer, row_id | reason) : RK_OK;
}

static void free_all_but_kept_records(rk_record_buffer *buffer) {
    free(buffer->realm_hints);
    free(buffer->deferred);
    free(buffer->reason_masks);
    free(buffer->dropped_rows);
    *buffer = (rk_record_buffer){.points = buffer->points,
                                 .keys = buffer->keys,
                                 .kept_count = buffer->kept_count,
                                 .point_capacity = buffer->point_capacity,
                                 .key_capacity = buffer->key_capacity};
}

rk_status rk_record_buffer_merge(rk_context *ctx, rk_record_buffer *buffer, rk_record_buffer *source) {
    for (size_t reason = 0; reason < RK_DROP_REASON_COUNT; reason++)
        buffer->drop_counts[reason] += source->drop_counts[reason];
    for (size_t species_id = 0; species_id < source->reason_mask_count; species_id++)
        RK_TRY(add_reason_mask(ctx, buffer, species_id, source->reason_masks[species_id]));
    for (size_t species_id = 0; species_id < source->realm_hint_count; species_id++)
        RK_TRY(rk_record_buffer_add_hints(ctx, buffer, species_id, source->realm_hints[species_id]));
    for (size_t i = 0; i < source->deferred_count; i++)
        RK_TRY(rk_record_buffer_defer(ctx, buffer, source->deferred[i]));
    for (size_t i = 0; i < source->dropped_row_count; i++)
        RK_TRY(log_dropped_row(ctx, buffer, source->dropped_rows[i]));
    free_all_but_kept_records(source);
    return RK_OK;
}

void rk_record_buffer_free(rk_record_buffer *buffer) {
    free_all_but_kept_records(buffer);
    free(buffer->points);
    free(buffer->keys);
    *buffer = (rk_record_buffer){};
}

static int compare_row_ids(const void *a, const void *b) {
    return RK_COMPARE(*(const rk_row_id *)a, *(const rk_row_id *)b);
}

void rk_record_buffer_sort_dropped_rows(rk_record_buffer *buffer) {
    if (buffer->dropped_row_count)
        qsort(buffer->dropped_rows, buffer->dropped_row_count, sizeof *buffer->dropped_rows, compare_row_ids);
}
