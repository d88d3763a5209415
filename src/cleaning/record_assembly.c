#include "cleaning/record_assembly.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "cleaning/point_sort.h"

#include <string.h>

/* A buffer is shrunk each time this many records have been moved out of it. */
static constexpr size_t SHRINK_INTERVAL = 1 << 18;

/* The state of a counting sort by rk_record_buffer.keys. */
typedef struct {
    rk_record_buffer *const *buffers;
    size_t buffer_count, key_count;
    size_t *cursors; /* [buffer][key]: first the record count, then the next index in records->points */
    size_t (*flag_counts)[RK_RECORD_FLAG_COUNT]; /* [species in `records`][flag] */
    rk_records *records;
} record_assembly;

static void record_assembly_free(record_assembly *assembly) {
    free(assembly->flag_counts);
    free(assembly->cursors);
}

static rk_status count_keys(rk_context *, void *job, size_t buffer_index, size_t) {
    const record_assembly *assembly = job;
    const rk_record_buffer *buffer = assembly->buffers[buffer_index];
    size_t *counts = assembly->cursors + buffer_index * assembly->key_count;
    for (size_t i = 0; i < buffer->kept_count; i++)
        counts[buffer->keys[i]]++;
    return RK_OK;
}

static rk_status add_lost_species(rk_context *ctx, const char *name, uint32_t reason_mask,
                                  rk_cleaning_summary *summary) {
    RK_AUTO(rk_string_buffer) labels = {};
    for (rk_drop_reason reason = 0; reason < RK_DROP_REASON_COUNT; reason++)
        if (reason_mask >> reason & 1)
            RK_TRY(rk_string_buffer_printf(ctx, &labels, "%s%s", labels.length ? "; " : "",
                                           rk_drop_reason_get_label(reason)));
    RK_TRY(rk_string_list_add(ctx, &summary->lost_species, name, strlen(name)));
    return rk_string_list_add(ctx, &summary->lost_reasons, labels.chars, labels.length);
}

typedef struct {
    const char *name;
    size_t id;
} species_entry;

static int compare_species_names(const void *a, const void *b) {
    return strcmp(((const species_entry *)a)->name, ((const species_entry *)b)->name);
}

/* Lists the species in name order, and converts the counts in assembly->cursors to offsets. */
static rk_status compute_offsets(rk_context *ctx, const record_assembly *assembly,
                                 const rk_string_list *species_names, rk_cleaning_summary *summary) {
    rk_records *records = assembly->records;
    const rk_record_buffer *merged = assembly->buffers[0];
    RK_AUTO_FREE species_entry *sorted = nullptr;
    RK_TRY(RK_NEW(sorted, species_names->count));
    RK_TRY(RK_NEW(records->offsets, species_names->count + 1));
    if (merged->realm_hint_count)
        RK_TRY(RK_NEW(records->realm_hints, species_names->count));
    for (size_t id = 0; id < species_names->count; id++)
        sorted[id] = (species_entry){species_names->items[id], id};
    qsort(sorted, species_names->count, sizeof *sorted, compare_species_names);
    bool has_flags = false;
    for (size_t i = 0, offset = 0; i < species_names->count; i++) {
        size_t id = sorted[i].id, species_start = offset;
        size_t *flag_counts = assembly->flag_counts[records->species.count];
        for (size_t flag = 0; flag < RK_RECORD_FLAG_COUNT; flag++)
            for (size_t buffer = 0; buffer < assembly->buffer_count; buffer++) {
                size_t *cursor =
                    &assembly->cursors[buffer * assembly->key_count + id * RK_RECORD_FLAG_COUNT + flag];
                size_t count = *cursor;
                *cursor = offset;
                offset += count;
                flag_counts[flag] += count;
            }
        summary->introduced_used += flag_counts[RK_RECORD_INTRODUCED];
        has_flags |= flag_counts[RK_RECORD_UNFLAGGED] < offset - species_start;
        if (offset > species_start && id < merged->realm_hint_count)
            records->realm_hints[records->species.count] = merged->realm_hints[id];
        if (offset > species_start)
            RK_TRY(rk_string_list_add(ctx, &records->species, sorted[i].name, strlen(sorted[i].name)));
        else if (id < merged->reason_mask_count && merged->reason_masks[id])
            RK_TRY(add_lost_species(ctx, sorted[i].name, merged->reason_masks[id], summary));
        records->offsets[records->species.count] = offset;
    }
    return has_flags ? RK_NEW(records->flags, records->offsets[records->species.count]) : RK_OK;
}

/* The padding keeps the size above 0. If realloc fails, the array keeps its size. */
static void *shrink_array(void *items, size_t size) {
    void *shrunk = realloc(items, size + sizeof(rk_point));
    return shrunk ? shrunk : items;
}

/* Moves a buffer's points to their species' ranges of records->points. It proceeds from the end and shrinks
 * the buffer, so that peak memory stays near one copy of the records. */
static rk_status scatter_points(rk_context *, void *job, size_t buffer_index, size_t) {
    const record_assembly *assembly = job;
    rk_record_buffer *buffer = assembly->buffers[buffer_index];
    size_t *cursors = assembly->cursors + buffer_index * assembly->key_count;
    rk_point *points = assembly->records->points;
    for (size_t end = buffer->kept_count, start = 0; end; end = start) {
        start = end - RK_MIN(end, SHRINK_INTERVAL);
        for (size_t i = start; i < end; i++)
            points[cursors[buffer->keys[i]]++] = buffer->points[i];
        buffer->points = shrink_array(buffer->points, start * sizeof *buffer->points);
        buffer->keys = shrink_array(buffer->keys, start * sizeof *buffer->keys);
        buffer->kept_count = buffer->point_capacity = buffer->key_capacity = start;
    }
    return RK_OK;
}

static rk_status sort_species_points(rk_context *ctx, void *job, size_t species, size_t) {
    const record_assembly *assembly = job;
    const rk_records *records = assembly->records;
    size_t offset = records->offsets[species];
    return rk_sort_flagged_points(ctx, records->points + offset, assembly->flag_counts[species],
                                  records->flags ? records->flags + offset : nullptr);
}

rk_status rk_assemble_records(rk_context *ctx, rk_record_buffer *const *buffers, size_t buffer_count,
                              const rk_string_list *species_names, rk_records *records,
                              rk_cleaning_summary *summary) {
    RK_AUTO(record_assembly) assembly = {.buffers = buffers,
                                         .buffer_count = buffer_count,
                                         .key_count = species_names->count * RK_RECORD_FLAG_COUNT,
                                         .records = records};
    RK_TRY(RK_NEW(assembly.cursors, buffer_count * assembly.key_count));
    RK_TRY(RK_NEW(assembly.flag_counts, species_names->count));
    RK_TRY(rk_parallel_for(ctx, nullptr, buffer_count, count_keys, &assembly));
    RK_TRY(compute_offsets(ctx, &assembly, species_names, summary));

    for (size_t reason = 0; reason < RK_DROP_REASON_COUNT; reason++)
        summary->rows_dropped += summary->drop_counts[reason] = buffers[0]->drop_counts[reason];
    summary->species_used = records->species.count;
    summary->rows_used = records->offsets[records->species.count];
    summary->rows_read = summary->rows_used + summary->rows_dropped;

    RK_TRY(RK_NEW(records->points, summary->rows_used));
    RK_TRY(rk_parallel_for(ctx, nullptr, buffer_count, scatter_points, &assembly));
    return rk_parallel_for(ctx, nullptr, records->species.count, sort_species_points, &assembly);
}
