#include "simulate/virtual_world.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "geodata/land.h"
#include "grid/polyfill.h"

/* A field is a sum of plane waves. Sampling effort uses two extra fields, one regional and one local. */
constexpr size_t WAVES_PER_FIELD = 6;
constexpr size_t TOTAL_FIELD_COUNT = RK_WORLD_FIELD_COUNT + 2;
constexpr double MAX_WAVELENGTH_KM = 7000;
constexpr double MIN_WAVELENGTH_KM = 350;
static const double EFFORT_WAVELENGTHS_KM[] = {5000, 300};
constexpr double MIN_LATITUDE = -60;
constexpr double MAX_LATITUDE = 75;

typedef struct {
    rk_vector wave_vector;
    double phase;
} plane_wave;

typedef struct {
    rk_world *world;
    plane_wave waves[TOTAL_FIELD_COUNT][WAVES_PER_FIELD];
    rk_random random;
} world_job;

static void sample_waves(world_job *job, rk_random random) {
    for (size_t field = 0; field < TOTAL_FIELD_COUNT; field++) {
        double wavelength_km = field < RK_WORLD_FIELD_COUNT
                                   ? MAX_WAVELENGTH_KM * pow(MIN_WAVELENGTH_KM / MAX_WAVELENGTH_KM,
                                                             (double)field / (RK_WORLD_FIELD_COUNT - 1))
                                   : EFFORT_WAVELENGTHS_KM[field - RK_WORLD_FIELD_COUNT];
        for (size_t i = 0; i < WAVES_PER_FIELD; i++) {
            job->waves[field][i].wave_vector =
                rk_sample_direction(&random, 2 * M_PI / wavelength_km * rk_random_between(&random, 0.6, 1.6));
            job->waves[field][i].phase = rk_random_between(&random, 0, 2 * M_PI);
        }
    }
}

static float evaluate_field(const plane_wave *waves, rk_vector position) {
    float sum = 0;
    for (size_t i = 0; i < WAVES_PER_FIELD; i++)
        sum += sinf((float)(rk_vector_dot(waves[i].wave_vector, position) + waves[i].phase));
    return sum * sqrtf(2 / (float)WAVES_PER_FIELD);
}

static rk_status fill_tile(rk_context *, void *data, size_t index, size_t) {
    const world_job *job = data;
    const rk_tile *tile = &job->world->land.tiles[index];
    rk_world_cell *cell = job->world->cells + job->world->tile_offsets[index];
    rk_field_bounds *bounds = &job->world->tile_bounds[index];
    rk_random random = rk_random_fork(job->random, tile->id);
    job->world->tile_caps[index] =
        rk_cell_get_bounding_cap((rk_cell)tile->id, RK_WORLD_RESOLUTION - RK_TILE_DEPTH);
    for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
        if (!rk_tile_bitset_contains(&tile->bits, slot))
            continue;
        rk_vector position =
            rk_vector_from_point(rk_cell_get_center(rk_tile_get_cell(tile->id, slot), RK_WORLD_RESOLUTION));
        *cell = (rk_world_cell){.x = (float)position.x,
                                .y = (float)position.y,
                                .z = (float)position.z,
                                .cell = rk_tile_get_cell(tile->id, slot)};
        bool is_first = cell == job->world->cells + job->world->tile_offsets[index];
        for (size_t field = 0; field < RK_WORLD_FIELD_COUNT; field++) {
            float value = cell->fields[field] = evaluate_field(job->waves[field], position);
            bounds->min[field] = is_first ? value : RK_MIN(bounds->min[field], value);
            bounds->max[field] = is_first ? value : RK_MAX(bounds->max[field], value);
        }
        cell->effort = expf(1.3F * evaluate_field(job->waves[RK_WORLD_FIELD_COUNT], position) +
                            1.1F * evaluate_field(job->waves[RK_WORLD_FIELD_COUNT + 1], position) +
                            1.6F * (float)rk_random_normal(&random));
        cell++;
    }
    return RK_OK;
}

rk_status rk_world_generate(rk_context *ctx, size_t seed, rk_world *world) {
    const rk_region *land = nullptr;
    world_job job = {.world = world, .random = rk_random_stream(seed, "", "effort")};
    sample_waves(&job, rk_random_stream(seed, "", "climate"));
    world->land.resolution = RK_WORLD_RESOLUTION;
    RK_TRY(rk_get_land_region(ctx, &land));
    RK_TRY(rk_polyfill_region(ctx, land, &world->land));
    size_t tile_count = 0;
    for (size_t i = 0; i < world->land.tile_count; i++) {
        double latitude =
            rk_cell_get_center(rk_tile_get_cell(world->land.tiles[i].id, 0), RK_WORLD_RESOLUTION).latitude;
        if (latitude > MIN_LATITUDE && latitude < MAX_LATITUDE)
            world->land.tiles[tile_count++] = world->land.tiles[i];
    }
    world->land.tile_count = tile_count;
    RK_TRY(RK_NEW(world->tile_caps, tile_count));
    RK_TRY(RK_NEW(world->tile_bounds, tile_count));
    RK_TRY(RK_NEW(world->tile_offsets, tile_count + 1));
    for (size_t i = 0; i < tile_count; i++)
        world->tile_offsets[i + 1] =
            world->tile_offsets[i] + rk_tile_bitset_count_cells(world->land.tiles[i].bits);
    world->cell_count = world->tile_offsets[tile_count];
    RK_TRY(RK_NEW(world->cells, world->cell_count));
    return rk_parallel_for(ctx, nullptr, tile_count, fill_tile, &job);
}

void rk_world_free(rk_world *world) {
    rk_cell_set_free(&world->land);
    free(world->tile_caps);
    free(world->tile_bounds);
    free(world->tile_offsets);
    free(world->cells);
}
