/* Cleaned occurrence records in memory, in a canonical order that is independent of the input's. */
#pragma once

#include "base/strings.h"
#include "data/realm_hints.h"
#include "data/sites.h"

#include <stdint.h>

/* What the publisher states about a record. */
typedef enum {
    RK_RECORD_UNFLAGGED,
    RK_RECORD_OBSCURED,   /* the true location is anywhere in its cell of RK_OBSCURING_CELL_DEGREES */
    RK_RECORD_INTRODUCED, /* introduced or vagrant */
    RK_RECORD_FLAG_COUNT
} rk_record_flag;

constexpr double RK_OBSCURING_CELL_DEGREES = 0.2;

/* Zero-initialize it. It owns its arrays. */
typedef struct {
    rk_string_list species; /* those with a usable record, sorted by strcmp */
    size_t *offsets;        /* species s has the points in [offsets[s], offsets[s + 1]) */
    rk_point *points;       /* within a species, sorted by longitude and then latitude; duplicates are kept */
    /* By species, for records that include their predictor values; it then replaces `offsets` and `points`.
     * Otherwise nullptr. */
    rk_sites *sites;
    uint8_t *flags;              /* an rk_record_flag for each point, or nullptr if none is flagged */
    rk_realm_hints *realm_hints; /* by species, or nullptr if none has any */
} rk_records;

void rk_records_free(rk_records *records);

/* Returns the number of points of `species`. */
static inline size_t rk_records_get_count(const rk_records *records, size_t species) {
    return records->offsets[species + 1] - records->offsets[species];
}

/* Returns whether records->points[record], a point of `species`, equals the species' previous point. */
static inline bool rk_records_is_duplicate(const rk_records *records, size_t species, size_t record) {
    const rk_point *point = &records->points[record];
    return record > records->offsets[species] && point->longitude == point[-1].longitude &&
           point->latitude == point[-1].latitude;
}

static inline size_t rk_records_count_distinct_points(const rk_records *records, size_t species) {
    size_t count = 0;
    for (size_t record = records->offsets[species]; record < records->offsets[species + 1]; record++)
        count += !rk_records_is_duplicate(records, species, record);
    return count;
}

/* `record` is an index in records->points. */
static inline rk_record_flag rk_records_get_flag(const rk_records *records, size_t record) {
    return records->flags ? (rk_record_flag)records->flags[record] : RK_RECORD_UNFLAGGED;
}

/* Copies the points of `species` to `out`, or a random sample of `max_count` of them if there are more.
 * Returns the number copied. */
size_t rk_records_sample_points(const rk_records *records, size_t species, size_t max_count, size_t seed,
                                rk_point *out);

/* Table rows at one point may have different predictor values, as in different years, and are then distinct.
 */
static inline rk_duplicate_policy rk_records_get_duplicate_policy(const rk_records *records) {
    return records->sites ? RK_DROP_DUPLICATE_ROWS : RK_DROP_DUPLICATE_POINTS;
}

/* Appends the records of `species` to `sites` with their predictor values, duplicates included. `layers` is
 * sampled unless records->sites is set. */
rk_status rk_records_append_sites(rk_context *ctx, const rk_records *records, size_t species,
                                  const rk_predictors *layers, rk_sites *sites);

/* Fills a zeroed *out with the sorted sites of `species`: its distinct table rows, or else one site for each
 * occupied cell of `layers`. The caller frees *out, even on failure. */
rk_status rk_records_extract_sites(rk_context *ctx, const rk_records *records, size_t species,
                                   const rk_predictors *layers, rk_sites *out);
