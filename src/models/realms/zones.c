#include "models/realms/zones.h"

#include "base/memory.h"
#include "geodata/land.h"
#include "geodata/realm.h"
#include "grid/sphere.h"

constexpr double SITES_PER_DEGREE = 20;
constexpr size_t MAX_SAMPLE_COUNT = 96;
static_assert(MAX_SAMPLE_COUNT <= UINT8_MAX, "rk_zone_counts has 8-bit counts");

/* The positional error of the embedded shorelines, and the distance that obscuring can move a record. */
constexpr double SHORE_KM = 2;
constexpr double OBSCURING_KM = 20;
constexpr double COMPACT_RADIUS_KM = 50;
/* An island is small if at most MAX_ISLAND_PROBES of PROBE_COUNT points at PROBE_KM from a site are on land.
 */
constexpr double PROBE_KM = 35;
constexpr int PROBE_COUNT = 12;
constexpr int MAX_ISLAND_PROBES = 1;

rk_status rk_zone_map_open(rk_context *ctx, rk_zone_map *out) {
    RK_TRY(rk_get_land_region(ctx, &out->land));
    RK_TRY(rk_get_inland_water_region(ctx, RK_REALM_LAKE, &out->lakes));
    return rk_get_inland_water_region(ctx, RK_REALM_FRESHWATER, &out->freshwater);
}

static bool is_near_small_island(const rk_region *land, rk_point point) {
    rk_vector position = rk_vector_from_point(point), east, north;
    rk_get_tangent_basis(position, &east, &north);
    int land_count = 0;
    for (int i = 0; i < PROBE_COUNT && land_count <= MAX_ISLAND_PROBES; i++) {
        double angle = 2 * M_PI * i / PROBE_COUNT;
        rk_vector probe = rk_vector_add_scaled(rk_vector_add_scaled(position, PROBE_KM * cos(angle), east),
                                               PROBE_KM * sin(angle), north);
        land_count += rk_region_contains(land, rk_point_from_vector(probe));
    }
    return land_count <= MAX_ISLAND_PROBES;
}

static rk_zone classify_point(const rk_zone_map *map, rk_point point) {
    rk_box_coverage land = rk_get_coverage_around(map->land, point, OBSCURING_KM);
    if (land == RK_COVERS_NONE)
        return RK_ZONE_OFFSHORE;
    if (land == RK_COVERS_SOME) {
        rk_box_coverage nearest = rk_get_coverage_around(map->land, point, SHORE_KM);
        if (nearest == RK_COVERS_NONE)
            return is_near_small_island(map->land, point) ? RK_ZONE_ISLAND_WATERS : RK_ZONE_INSHORE;
        if (nearest == RK_COVERS_SOME)
            return rk_region_contains(map->land, point) ? RK_ZONE_DRY_SHORE : RK_ZONE_WET_SHORE;
    }
    rk_box_coverage lake = rk_get_coverage_around(map->lakes, point, SHORE_KM);
    if (lake != RK_COVERS_NONE)
        return lake == RK_COVERS_ALL ? RK_ZONE_OPEN_LAKE : RK_ZONE_LAKE_SHORE;
    if (rk_region_contains(map->freshwater, point))
        return RK_ZONE_RIVER;
    return land == RK_COVERS_ALL ? RK_ZONE_INLAND : RK_ZONE_COASTAL;
}

static uint64_t hash_pair(uint64_t first, uint64_t second) {
    rk_random outer = {rk_random_next_bits(&(rk_random){first}) ^ second};
    return rk_random_next_bits(&outer);
}

/* Hashes the pixel that contains `point`, in a grid of `pixels_per_degree`. */
static uint64_t hash_pixel(rk_point point, double pixels_per_degree) {
    return hash_pair((uint64_t)((point.longitude + 180) * pixels_per_degree),
                     (uint64_t)((point.latitude + 90) * pixels_per_degree));
}

/* The sites with the smallest hashes, in ascending order. Each is represented by its point with the smallest
 * hash. */
typedef struct {
    struct {
        uint64_t hash;
        rk_point point;
    } sites[MAX_SAMPLE_COUNT];
    size_t count;
} site_sample;

static void add_to_sample(site_sample *sample, rk_point point) {
    constexpr double POINTS_PER_DEGREE = 1e12;
    uint64_t hash = hash_pixel(point, SITES_PER_DEGREE);
    if (sample->count == MAX_SAMPLE_COUNT && hash > sample->sites[MAX_SAMPLE_COUNT - 1].hash)
        return;
    size_t index = 0;
    RK_BISECT(index, 0, sample->count, sample->sites[index].hash < hash);
    if (index == sample->count || sample->sites[index].hash != hash) {
        sample->count = RK_MIN(sample->count + 1, MAX_SAMPLE_COUNT);
        memmove(sample->sites + index + 1, sample->sites + index,
                (sample->count - index - 1) * sizeof *sample->sites);
    } else if (hash_pixel(point, POINTS_PER_DEGREE) >=
               hash_pixel(sample->sites[index].point, POINTS_PER_DEGREE)) {
        return;
    }
    sample->sites[index].hash = hash;
    sample->sites[index].point = point;
}

static bool is_compact(const rk_vector *positions, size_t count) {
    for (size_t center = 0; center < count; center++) {
        size_t near_count = 0;
        for (size_t i = 0; i < count; i++)
            near_count += rk_get_squared_chord_km2(positions[center], positions[i]) <
                          COMPACT_RADIUS_KM * COMPACT_RADIUS_KM;
        if (3 * near_count >= 2 * count)
            return true;
    }
    return false;
}

rk_zone_counts rk_count_sites_by_zone(const rk_zone_map *map, const rk_point *points, size_t point_count) {
    site_sample sample = {};
    for (size_t i = 0; i < point_count; i++)
        add_to_sample(&sample, points[i]);
    rk_zone_counts counts = {};
    rk_vector positions[MAX_SAMPLE_COUNT];
    for (size_t i = 0; i < sample.count; i++) {
        counts.site_counts[classify_point(map, sample.sites[i].point)]++;
        positions[i] = rk_vector_from_point(sample.sites[i].point);
    }
    counts.is_compact = is_compact(positions, sample.count);
    return counts;
}
