#include "cleaning/thinning.h"

#include "base/memory.h"

#include <math.h>

static constexpr double EARTH_RADIUS_KM = 6371.0088;
static constexpr double RADIANS_PER_DEGREE = M_PI / 180;
static constexpr double MAX_STRIP_COUNT = 65536;

/* Orders by species, then from south to north. The other keys make the order total. */
static int compare_by_position(const void *a, const void *b) {
    const rk_deferred_record *left = a, *right = b;
    int order = RK_COMPARE(left->species_id, right->species_id);
    order = order ? order : RK_COMPARE(left->point.latitude, right->point.latitude);
    order = order ? order : RK_COMPARE(left->point.longitude, right->point.longitude);
    order = order ? order : RK_COMPARE(left->flag, right->flag);
    return order ? order : RK_COMPARE(left->row_id, right->row_id);
}

static int compare_by_group(const void *a, const void *b) {
    int order = RK_COMPARE(((const rk_deferred_record *)a)->checklist_group,
                           ((const rk_deferred_record *)b)->checklist_group);
    return order ? order : compare_by_position(a, b);
}

/* Drops all but the first record of each species in each checklist group. */
static rk_status drop_checklist_duplicates(rk_context *ctx, rk_record_buffer *buffer) {
    rk_deferred_record *records = buffer->deferred;
    size_t ungrouped_count = 0;
    for (size_t i = 0; i < buffer->deferred_count; i++) {
        rk_deferred_record record = records[i];
        if (!record.checklist_group) {
            records[i] = records[ungrouped_count];
            records[ungrouped_count++] = record;
        }
    }
    qsort(records + ungrouped_count, buffer->deferred_count - ungrouped_count, sizeof *records,
          compare_by_group);
    size_t kept_count = ungrouped_count;
    for (size_t i = ungrouped_count; i < buffer->deferred_count; i++) {
        if (kept_count && records[i].checklist_group == records[kept_count - 1].checklist_group &&
            records[i].species_id == records[kept_count - 1].species_id)
            RK_TRY(rk_record_buffer_drop(ctx, buffer, records[i].species_id, records[i].row_id,
                                         RK_DROP_SHARED_CHECKLIST));
        else
            records[kept_count++] = records[i];
    }
    buffer->deferred_count = kept_count;
    return RK_OK;
}

static double compute_haversine(double degrees) {
    double sine = sin(degrees * RADIANS_PER_DEGREE / 2);
    return sine * sine;
}

/* A spatial index of the kept records: one linked list per strip of longitude, newest record first. */
typedef struct {
    const rk_deferred_record *kept;
    size_t *heads; /* by strip; a 1-based index into `kept`, or 0 for none */
    size_t *links; /* by record; likewise, the next record in its strip */
    size_t strip_count;
    double spacing; /* the minimum distance between records, in degrees of arc */
} strip_index;

static void strip_index_free(strip_index *index) {
    free(index->heads);
    free(index->links);
}

/* The result increases with `longitude` across the antimeridian. Take it modulo strip_count. */
static size_t get_strip(const strip_index *index, double longitude) {
    return (size_t)((longitude + 540) / 360 * (double)index->strip_count);
}

/* Returns whether a kept record of the same species is closer to `record` than index->spacing. Records are
 * added in compare_by_position order, so a list is searched only until its species changes or its latitude is
 * too far south. */
static bool has_neighbor(const strip_index *index, rk_deferred_record record) {
    rk_point point = record.point;
    double cosine = cos(point.latitude * RADIANS_PER_DEGREE),
           max_haversine = compute_haversine(index->spacing);
    double sine = sin(index->spacing * RADIANS_PER_DEGREE),
           longitude_radius = sine < cosine ? asin(sine / cosine) / RADIANS_PER_DEGREE : 180;
    for (size_t strip = get_strip(index, point.longitude - longitude_radius),
                last_strip = get_strip(index, point.longitude + longitude_radius);
         strip <= last_strip; strip++) {
        for (size_t i = index->heads[strip % index->strip_count]; i; i = index->links[i - 1]) {
            rk_point neighbor = index->kept[i - 1].point;
            if (index->kept[i - 1].species_id != record.species_id ||
                point.latitude - neighbor.latitude >= index->spacing)
                break;
            if (compute_haversine(point.latitude - neighbor.latitude) +
                    cosine * cos(neighbor.latitude * RADIANS_PER_DEGREE) *
                        compute_haversine(point.longitude - neighbor.longitude) <
                max_haversine)
                return true;
        }
    }
    return false;
}

static rk_status thin_records(rk_context *ctx, rk_record_buffer *buffer, double thinning_km) {
    rk_deferred_record *records = buffer->deferred;
    RK_AUTO(strip_index) index = {.kept = records,
                                  .spacing = thinning_km / EARTH_RADIUS_KM / RADIANS_PER_DEGREE};
    index.strip_count = (size_t)RK_CLAMP(360 / index.spacing, 1, MAX_STRIP_COUNT);
    size_t kept_count = 0;
    qsort(records, buffer->deferred_count, sizeof *records, compare_by_position);
    RK_TRY(RK_NEW(index.heads, index.strip_count));
    RK_TRY(RK_NEW(index.links, buffer->deferred_count));
    for (size_t i = 0; i < buffer->deferred_count; i++) {
        if (i % 65536 == 0)
            RK_TRY(rk_report_progress(ctx, "Thinning", (double)i / (double)buffer->deferred_count));
        if (has_neighbor(&index, records[i])) {
            RK_TRY(rk_record_buffer_drop(ctx, buffer, records[i].species_id, records[i].row_id,
                                         RK_DROP_THINNED));
            continue;
        }
        size_t *head = &index.heads[get_strip(&index, records[i].point.longitude) % index.strip_count];
        index.links[kept_count] = *head;
        records[kept_count++] = records[i];
        *head = kept_count;
    }
    buffer->deferred_count = kept_count;
    return rk_report_progress(ctx, "Thinning", 1);
}

rk_status rk_resolve_deferred_records(rk_context *ctx, rk_record_buffer *buffer, double thinning_km) {
    if (!buffer->deferred_count)
        return RK_OK;
    RK_TRY(drop_checklist_duplicates(ctx, buffer));
    if (!isnan(thinning_km))
        RK_TRY(thin_records(ctx, buffer, thinning_km));
    for (size_t i = 0; i < buffer->deferred_count; i++)
        RK_TRY(rk_record_buffer_keep(ctx, buffer, buffer->deferred[i].species_id, buffer->deferred[i].flag,
                                     buffer->deferred[i].point));
    free(RK_MOVE(buffer->deferred));
    buffer->deferred_count = buffer->deferred_capacity = 0;
    return RK_OK;
}
