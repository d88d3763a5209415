#include "grid/region.h"

#include "base/memory.h"

#include <math.h>

constexpr double MAX_ROW_COUNT = 32768;
constexpr double MIN_ROW_DEGREES = 5e-5;

/* Rows are grouped into bands, and each band is divided into longitude bins. A bin's bit is set if a polygon
 * edge may intersect it. A longitude interval with no bit set has the same coverage in all rows of the
 * band. */
constexpr int BAND_ROW_COUNT = 32;
constexpr int BAND_WORD_COUNT = 64;
constexpr int BAND_BIN_COUNT = 64 * BAND_WORD_COUNT;
typedef uint64_t band_bitset[BAND_WORD_COUNT];

/* A crossing of a row by a polygon edge. Once label_spans has run, `polygon` is the polygon that contains the
 * row from `longitude` east to the next crossing, or 0. */
typedef struct {
    float longitude;
    uint32_t polygon;
} crossing;

struct rk_region {
    double south, north, rows_per_degree;
    size_t row_count;
    size_t *row_offsets; /* [row_count + 1], into `crossings` */
    crossing *crossings;
    double west, bins_per_degree;
    band_bitset *bands;
    /* [band][word]: how many crossings of the band's first row are west of the bins of that word. */
    uint32_t (*word_offsets)[BAND_WORD_COUNT];
};

static size_t get_row(const rk_region *region, double latitude) {
    double row = (latitude - region->south) * region->rows_per_degree;
    return (size_t)RK_CLAMP(row, 0, (double)region->row_count - 1);
}

static size_t get_bin(const rk_region *region, double longitude) {
    return (size_t)RK_CLAMP(((float)longitude - region->west) * region->bins_per_degree, 0,
                            BAND_BIN_COUNT - 1);
}

/* Returns the bits of word number `word` that represent the bins from `first` to `last` inclusive. */
static uint64_t get_bin_mask(size_t word, size_t first, size_t last) {
    return (word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX) &
           (word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX);
}

static void set_edge_bins(rk_region *region, rk_point a, rk_point b) {
    size_t first = get_bin(region, RK_MIN(a.longitude, b.longitude)),
           last = get_bin(region, RK_MAX(a.longitude, b.longitude));
    size_t last_band = get_row(region, RK_MAX(a.latitude, b.latitude)) / BAND_ROW_COUNT;
    for (size_t band = get_row(region, RK_MIN(a.latitude, b.latitude)) / BAND_ROW_COUNT; band <= last_band;
         band++)
        for (size_t word = first / 64; word <= last / 64; word++)
            region->bands[band][word] |= get_bin_mask(word, first, last);
}

static bool has_edge(const uint64_t *band, size_t first, size_t last) {
    for (size_t word = first / 64; word <= last / 64; word++)
        if (band[word] & get_bin_mask(word, first, last))
            return true;
    return false;
}

/* Returns the first row whose center is at or north of `latitude`. */
static size_t get_first_row_above(const rk_region *region, double latitude) {
    double row = ceil((latitude - region->south) * region->rows_per_degree - 0.5);
    return (size_t)RK_CLAMP(row, 0, (double)region->row_count);
}

/* Increments cursors[row] for each crossing of a row. The first pass, with region->crossings still nullptr,
 * also fills the bands. The second stores each crossing at its cursor. */
static void scan_edges(rk_region *region, const rk_shape *shape, size_t *cursors) {
    uint32_t polygon = 0;
    for (size_t r = 0; r < shape->ring_count; r++) {
        const rk_point *points = shape->points + shape->rings[r].first_point;
        polygon += !shape->rings[r].is_hole;
        for (size_t i = 1; i < shape->rings[r].point_count; i++) {
            rk_point a = points[i - 1], b = points[i];
            if (!region->crossings)
                set_edge_bins(region, a, b);
            size_t row = get_first_row_above(region, RK_MIN(a.latitude, b.latitude));
            size_t end = get_first_row_above(region, RK_MAX(a.latitude, b.latitude));
            for (; row < end; cursors[row++]++) {
                if (!region->crossings)
                    continue;
                double latitude = region->south + ((double)row + 0.5) / region->rows_per_degree;
                double fraction = RK_CLAMP((latitude - a.latitude) / (b.latitude - a.latitude), 0, 1);
                region->crossings[cursors[row]] =
                    (crossing){(float)(a.longitude + fraction * (b.longitude - a.longitude)), polygon};
            }
        }
    }
}

static int compare_crossings(const void *a, const void *b) {
    const crossing *left = a, *right = b;
    return left->longitude != right->longitude ? RK_COMPARE(left->longitude, right->longitude)
                                               : RK_COMPARE(left->polygon, right->polygon);
}

/* Most rows have few crossings, for which insertion sort is many times faster than qsort. */
static void sort_crossings(crossing *crossings, size_t count) {
    if (count > 24) {
        qsort(crossings, count, sizeof *crossings, compare_crossings);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        crossing inserted = crossings[i];
        size_t index = i;
        for (; index > 0 && compare_crossings(&inserted, &crossings[index - 1]) < 0; index--)
            crossings[index] = crossings[index - 1];
        crossings[index] = inserted;
    }
}

/* Sorts a row's crossings, and labels each with the polygon to its east. Each crossing enters or leaves its
 * own polygon. `open_polygons` is scratch for the polygons that have been entered. */
static void label_spans(crossing *crossings, size_t count, uint32_t *open_polygons) {
    sort_crossings(crossings, count);
    size_t open_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = 0;
        while (index < open_count && open_polygons[index] != crossings[i].polygon)
            index++;
        if (index < open_count)
            open_polygons[index] = open_polygons[--open_count];
        else
            open_polygons[open_count++] = crossings[i].polygon;
        crossings[i].polygon = open_count ? open_polygons[open_count - 1] : 0;
    }
}

static void index_band(rk_region *region, size_t band) {
    const size_t *offsets = region->row_offsets + band * BAND_ROW_COUNT;
    for (size_t word = 0, i = offsets[0]; word < BAND_WORD_COUNT; word++) {
        while (i < offsets[1] && get_bin(region, region->crossings[i].longitude) / 64 < word)
            i++;
        region->word_offsets[band][word] = (uint32_t)(i - offsets[0]);
    }
}

rk_status rk_region_new(rk_context *ctx, const rk_shape *shape, rk_region **out) {
    return rk_region_new_coarse(ctx, shape, MIN_ROW_DEGREES, out);
}

rk_status rk_region_new_coarse(rk_context *ctx, const rk_shape *shape, double min_row_degrees,
                               rk_region **out) {
    RK_AUTO_PTR(rk_region) region = nullptr;
    RK_AUTO_FREE size_t *cursors = nullptr;
    RK_AUTO_FREE uint32_t *open_polygons = nullptr;
    RK_TRY(RK_NEW(region, 1));
    rk_box box = shape->point_count ? rk_compute_bounding_box(shape->points, shape->point_count) : (rk_box){};
    double height = RK_MAX(box.north - box.south, MIN_ROW_DEGREES);
    size_t row_count = (size_t)RK_MIN(ceil(height / min_row_degrees), MAX_ROW_COUNT);
    *region =
        (rk_region){.south = box.south,
                    .north = box.north,
                    .rows_per_degree = (double)row_count / height,
                    .row_count = row_count,
                    .west = box.west,
                    .bins_per_degree = (double)BAND_BIN_COUNT / RK_MAX(box.east - box.west, MIN_ROW_DEGREES)};

    RK_TRY(RK_NEW(region->row_offsets, row_count + 1));
    RK_TRY(RK_NEW(region->bands, rk_divide_up(row_count, BAND_ROW_COUNT)));
    RK_TRY(RK_NEW(region->word_offsets, rk_divide_up(row_count, BAND_ROW_COUNT)));
    RK_TRY(RK_NEW(cursors, row_count));
    RK_TRY(RK_NEW(open_polygons, shape->ring_count));
    scan_edges(region, shape, cursors);
    for (size_t row = 0; row < row_count; row++) {
        region->row_offsets[row + 1] = region->row_offsets[row] + cursors[row];
        cursors[row] = region->row_offsets[row];
    }
    RK_TRY(RK_NEW(region->crossings, region->row_offsets[row_count]));
    scan_edges(region, shape, cursors);
    for (size_t row = 0; row < row_count; row++)
        label_spans(region->crossings + region->row_offsets[row],
                    region->row_offsets[row + 1] - region->row_offsets[row], open_polygons);
    for (size_t band = 0; band * BAND_ROW_COUNT < row_count; band++)
        index_band(region, band);
    *out = RK_MOVE(region);
    return RK_OK;
}

void rk_region_free(rk_region *region) {
    if (!region)
        return;
    free(region->row_offsets);
    free(region->crossings);
    free(region->bands);
    free(region->word_offsets);
    free(region);
}

/* Limits `longitude` to just below 180, so that a polygon that ends on the antimeridian contains the points
 * on it. */
static float clamp_longitude(double longitude) {
    return RK_MIN((float)longitude, 179.99998F);
}

/* Returns the index of the first crossing of `row` that is east of `longitude`. */
static size_t find_next_crossing(const rk_region *region, size_t row, double longitude) {
    float query = clamp_longitude(longitude);
    size_t index = 0;
    RK_BISECT(index, region->row_offsets[row], region->row_offsets[row + 1],
              region->crossings[index].longitude <= query);
    return index;
}

static uint32_t get_preceding_polygon(const rk_region *region, size_t row, size_t next_crossing) {
    return next_crossing > region->row_offsets[row] ? region->crossings[next_crossing - 1].polygon : 0;
}

/* Returns the polygon that contains `bin` in all rows of `band`, or 0. The bin has no edge. */
static inline uint32_t find_bin_polygon(const rk_region *region, size_t band, size_t bin) {
    size_t row = band * BAND_ROW_COUNT,
           next = region->row_offsets[row] + region->word_offsets[band][bin / 64];
    while (next < region->row_offsets[row + 1] && get_bin(region, region->crossings[next].longitude) < bin)
        next++;
    return get_preceding_polygon(region, row, next);
}

uint32_t rk_region_find_polygon(const rk_region *region, rk_point point) {
    if (!(point.latitude >= region->south && point.latitude <= region->north))
        return 0;
    size_t row = get_row(region, point.latitude), bin = get_bin(region, clamp_longitude(point.longitude));
    if (!has_edge(region->bands[row / BAND_ROW_COUNT], bin, bin))
        return find_bin_polygon(region, row / BAND_ROW_COUNT, bin);
    return get_preceding_polygon(region, row, find_next_crossing(region, row, point.longitude));
}

rk_box_coverage rk_region_get_coverage(const rk_region *region, rk_box box) {
    if (box.north < region->south || box.south > region->north)
        return RK_COVERS_NONE;
    bool has_inside = false, has_outside = box.south < region->south || box.north > region->north;
    size_t west = get_bin(region, clamp_longitude(box.west)), east = get_bin(region, box.east);
    for (size_t first = get_row(region, box.south), row = first, last = get_row(region, box.north);
         row <= last; row++) {
        uint32_t polygon = 0;
        if ((row == first || row % BAND_ROW_COUNT == 0) &&
            !has_edge(region->bands[row / BAND_ROW_COUNT], west, east)) {
            polygon = find_bin_polygon(region, row / BAND_ROW_COUNT, west);
            row |= BAND_ROW_COUNT - 1;
        } else {
            size_t next = find_next_crossing(region, row, box.west);
            if (next < region->row_offsets[row + 1] &&
                region->crossings[next].longitude <= clamp_longitude(box.east))
                return RK_COVERS_SOME;
            polygon = get_preceding_polygon(region, row, next);
        }
        *(polygon ? &has_inside : &has_outside) = true;
        if (has_inside && has_outside)
            return RK_COVERS_SOME;
    }
    return has_inside ? RK_COVERS_ALL : RK_COVERS_NONE;
}
