#include "data/sites.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

bool rk_sites_is_complete(const rk_sites *sites, size_t site) {
    for (size_t i = 0; i < sites->predictor_count; i++)
        if (!isfinite(rk_sites_get_values(sites, site)[i]))
            return false;
    return true;
}

static rk_status reserve_sites(rk_context *ctx, rk_sites *sites, size_t count) {
    if (count <= sites->capacity)
        return RK_OK;
    size_t point_capacity = sites->capacity, value_capacity = sites->capacity * sites->predictor_count;
    RK_TRY(RK_RESERVE(sites->points, point_capacity, count));
    RK_TRY(RK_RESERVE(sites->values, value_capacity, point_capacity * RK_MAX(sites->predictor_count, 1)));
    sites->capacity = point_capacity;
    return RK_OK;
}

rk_status rk_sites_add(rk_context *ctx, rk_sites *sites, rk_point point, const float *values) {
    RK_TRY(reserve_sites(ctx, sites, sites->count + 1));
    memcpy(rk_sites_get_values(sites, sites->count), values, sites->predictor_count * sizeof *values);
    sites->points[sites->count++] = point;
    return RK_OK;
}

rk_status rk_sites_append(rk_context *ctx, rk_sites *sites, const rk_sites *source) {
    for (size_t i = 0; i < source->count; i++)
        RK_TRY(rk_sites_add(ctx, sites, source->points[i], rk_sites_get_values(source, i)));
    return RK_OK;
}

rk_status rk_sites_add_from_layers(rk_context *ctx, rk_sites *sites, const rk_predictors *layers,
                                   rk_sampling sampling, const rk_point *points, size_t count) {
    RK_AUTO_FREE float *columns = nullptr;
    size_t first_added = sites->count;
    RK_TRY(RK_NEW(columns, count * sites->predictor_count));
    RK_TRY(reserve_sites(ctx, sites, first_added + count));
    RK_TRY(layers->sample(ctx, layers, sampling, points, count, columns, count));
    for (size_t i = 0; i < count; i++) {
        for (size_t layer = 0; layer < sites->predictor_count; layer++)
            rk_sites_get_values(sites, sites->count)[layer] = columns[layer * count + i];
        sites->points[sites->count] = points[i];
        sites->count += rk_sites_is_complete(sites, sites->count);
    }
    if (sites->count == first_added)
        return RK_OK;
    return layers->snap_to_cell_centers(ctx, layers, sites->points + first_added, sites->count - first_added);
}

typedef struct {
    rk_point point;
    const float *values;
    size_t value_count;
} site_row;

static int compare_rows(const void *left, const void *right) {
    const site_row *a = left, *b = right;
    int order = rk_compare_points(a->point, b->point);
    for (size_t i = 0; order == 0 && i < a->value_count; i++)
        order = RK_COMPARE(a->values[i], b->values[i]);
    return order;
}

/* Fills `rows` with the sites in sorted order. A radix sort on coordinates rounded to float does most of the
 * work, so only runs of equal rounded longitude can need qsort. */
static rk_status list_sorted_rows(rk_context *ctx, const rk_sites *sites, site_row *rows) {
    RK_AUTO_FREE uint64_t *keys = nullptr;
    RK_TRY(RK_NEW(keys, sites->count));
    for (uint32_t i = 0; i < sites->count; i++)
        keys[i] = rk_pack_float_key((float)sites->points[i].latitude, i);
    RK_TRY(rk_sort_by_high_half(ctx, keys, sites->count));
    for (size_t i = 0; i < sites->count; i++)
        keys[i] = rk_pack_float_key((float)sites->points[(uint32_t)keys[i]].longitude, (uint32_t)keys[i]);
    RK_TRY(rk_sort_by_high_half(ctx, keys, sites->count));
    for (size_t first = 0, end = 0; first < sites->count; first = end) {
        bool is_sorted = true;
        for (end = first; end < sites->count && keys[end] >> 32 == keys[first] >> 32; end++) {
            size_t site = (uint32_t)keys[end];
            rows[end] =
                (site_row){sites->points[site], rk_sites_get_values(sites, site), sites->predictor_count};
            is_sorted &= end == first || compare_rows(rows + end - 1, rows + end) <= 0;
        }
        if (!is_sorted)
            qsort(rows + first, end - first, sizeof *rows, compare_rows);
    }
    return RK_OK;
}

static bool is_duplicate(const site_row *a, const site_row *b, rk_duplicate_policy policy) {
    return policy != RK_KEEP_DUPLICATES &&
           (policy == RK_DROP_DUPLICATE_ROWS ? compare_rows(a, b) : rk_compare_points(a->point, b->point)) ==
               0;
}

rk_status rk_sites_sort(rk_context *ctx, rk_sites *sites, rk_duplicate_policy policy) {
    RK_AUTO_FREE site_row *rows = nullptr;
    RK_AUTO(rk_sites) sorted = {.predictor_count = sites->predictor_count};
    RK_TRY(RK_NEW(rows, sites->count));
    RK_TRY(reserve_sites(ctx, &sorted, sites->count));
    RK_TRY(list_sorted_rows(ctx, sites, rows));
    for (size_t i = 0; i < sites->count; i++)
        if (i == 0 || !is_duplicate(&rows[i - 1], &rows[i], policy))
            RK_TRY(rk_sites_add(ctx, &sorted, rows[i].point, rows[i].values));
    rk_sites_free(sites);
    *sites = RK_MOVE(sorted);
    return RK_OK;
}

size_t rk_sites_find(const rk_sites *sorted, rk_point point) {
    size_t index = 0;
    RK_BISECT(index, 0, sorted->count, rk_compare_points(sorted->points[index], point) < 0);
    return index < sorted->count && rk_compare_points(sorted->points[index], point) == 0 ? index
                                                                                         : sorted->count;
}

void rk_sites_remove_if(rk_sites *sites, rk_point_predicate *predicate, const void *user) {
    size_t kept_count = 0;
    for (size_t i = 0; i < sites->count; i++) {
        if (predicate(user, sites->points[i]))
            continue;
        memmove(rk_sites_get_values(sites, kept_count), rk_sites_get_values(sites, i),
                sites->predictor_count * sizeof *sites->values);
        sites->points[kept_count++] = sites->points[i];
    }
    sites->count = kept_count;
}

void rk_sites_free(rk_sites *sites) {
    free(sites->points);
    free(sites->values);
    *sites = (rk_sites){.predictor_count = sites->predictor_count};
}

void rk_sites_free_array(rk_sites *array, size_t count) {
    for (size_t i = 0; array && i < count; i++)
        rk_sites_free(&array[i]);
    free(array);
}
