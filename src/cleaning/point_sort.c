#include "cleaning/point_sort.h"

#include "base/memory.h"
#include "data/shape.h"

#include <math.h>
#include <string.h>

static constexpr size_t MAX_INSERTION_SORT_COUNT = 24;
static constexpr size_t MAX_BUCKET_COUNT = 4096;
static constexpr size_t MAX_RECURSION_DEPTH = 10;

static inline bool is_less(rk_point a, rk_point b) {
    return a.longitude < b.longitude || (a.longitude == b.longitude && a.latitude < b.latitude);
}

static int compare_points(const void *a, const void *b) {
    const rk_point *left = a, *right = b;
    return is_less(*right, *left) - is_less(*left, *right);
}

static void insertion_sort(rk_point *points, size_t count) {
    for (size_t i = 1; i < count; i++) {
        rk_point point = points[i];
        size_t index = i;
        for (; index && is_less(point, points[index - 1]); index--)
            points[index] = points[index - 1];
        points[index] = point;
    }
}

/* Distributes the points into equal-width buckets, and recurses into large buckets. Each point ends within
 * MAX_INSERTION_SORT_COUNT positions of its sorted index, so insertion_sort can finish. This is several times
 * faster than a comparison sort. */
static void bucket_sort(rk_point *points, size_t count, rk_point *scratch, size_t depth) {
    rk_box box = rk_compute_bounding_box(points, count);
    bool by_longitude = box.west < box.east;
    if (!by_longitude && box.south == box.north)
        return;
    size_t bucket_count = RK_MIN(2 * count, MAX_BUCKET_COUNT), bucket_ends[MAX_BUCKET_COUNT + 1];
    double min_value = by_longitude ? box.west : box.south;
    double scale = ((double)bucket_count - 0.5) / ((by_longitude ? box.east : box.north) - min_value);
    if (depth == MAX_RECURSION_DEPTH || !isfinite(scale)) {
        qsort(points, count, sizeof *points, compare_points);
        return;
    }
#define GET_BUCKET(point)                                                                                    \
    (unsigned)(((by_longitude ? (point).longitude : (point).latitude) - min_value) * scale)
    memset(bucket_ends, 0, (bucket_count + 1) * sizeof *bucket_ends);
    for (size_t i = 0; i < count; i++)
        bucket_ends[GET_BUCKET(points[i]) + 1]++;
    for (size_t bucket = 1; bucket < bucket_count; bucket++)
        bucket_ends[bucket] += bucket_ends[bucket - 1];
    memcpy(scratch, points, count * sizeof *points);
    for (size_t i = 0; i < count; i++)
        points[bucket_ends[GET_BUCKET(scratch[i])]++] = scratch[i];
#undef GET_BUCKET
    for (size_t bucket = 0, start = 0; bucket < bucket_count; start = bucket_ends[bucket++])
        if (bucket_ends[bucket] - start > MAX_INSERTION_SORT_COUNT)
            bucket_sort(points + start, bucket_ends[bucket] - start, scratch, depth + 1);
}

/* Merges the consecutive sorted runs in `points`, one per flag, and writes each point's flag to `flags`. */
static void merge_runs(rk_point *points, const size_t flag_counts[RK_RECORD_FLAG_COUNT], rk_point *scratch,
                       uint8_t *flags) {
    size_t cursors[RK_RECORD_FLAG_COUNT], ends[RK_RECORD_FLAG_COUNT], count = 0;
    for (size_t flag = 0; flag < RK_RECORD_FLAG_COUNT; flag++) {
        cursors[flag] = count;
        ends[flag] = count += flag_counts[flag];
    }
    memcpy(scratch, points, count * sizeof *points);
    for (size_t i = 0; i < count; i++) {
        size_t min_flag = 0;
        for (size_t flag = 1; flag < RK_RECORD_FLAG_COUNT; flag++)
            if (cursors[min_flag] == ends[min_flag] ||
                (cursors[flag] < ends[flag] && is_less(scratch[cursors[flag]], scratch[cursors[min_flag]])))
                min_flag = flag;
        points[i] = scratch[cursors[min_flag]++];
        flags[i] = (uint8_t)min_flag;
    }
}

rk_status rk_sort_flagged_points(rk_context *ctx, rk_point *points,
                                 const size_t flag_counts[RK_RECORD_FLAG_COUNT], uint8_t *flags) {
    size_t count = 0;
    for (size_t flag = 0; flag < RK_RECORD_FLAG_COUNT; flag++)
        count += flag_counts[flag];
    RK_AUTO_FREE rk_point *scratch = nullptr;
    RK_TRY(RK_NEW(scratch, count));
    for (size_t flag = 0, start = 0; flag < RK_RECORD_FLAG_COUNT; start += flag_counts[flag++]) {
        if (flag_counts[flag] > MAX_INSERTION_SORT_COUNT)
            bucket_sort(points + start, flag_counts[flag], scratch, 0);
        insertion_sort(points + start, flag_counts[flag]);
    }
    if (flag_counts[RK_RECORD_UNFLAGGED] < count)
        merge_runs(points, flag_counts, scratch, flags);
    return RK_OK;
}
