#include "simulate/virtual_species.h"

#include "base/memory.h"
#include "base/statistics.h"

/* Quantiles of the expert range areas of the 240 iNaturalist species in docs/accuracy.md. */
static const double AREA_QUANTILES[] = {0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
static const double AREAS_KM2[] = {1e4, 9e4, 6.3e5, 2.2e6, 6e6, 1.5e7, 4e7};
constexpr double VAGRANT_FRACTION = 0.01;
constexpr double ROUNDING_MARGIN = 1e-3;
constexpr size_t NICHE_FIELD_COUNT = 3;
constexpr size_t COST_SAMPLE_SIZE = 1024;

/* An ellipse around a center cell, distorted by a linear response to some climate fields. */
typedef struct {
    const rk_world_cell *center;
    double area_km2, radius_km;
    rk_vector axes[3]; /* scaled so that the ellipse's boundary is at distance 1 */
    size_t fields[NICHE_FIELD_COUNT];
    float weights[NICHE_FIELD_COUNT];
} species_niche;

/* The land tiles near the niche's center, and the prefix sums of their cell counts. */
typedef struct {
    size_t *tiles, *cell_offsets;
    size_t count;
} candidate_tiles;

static void candidate_tiles_free(candidate_tiles *candidates) {
    free(candidates->tiles);
    free(candidates->cell_offsets);
}

/* The cells of the range, with the cumulative sum of sampling effort times abundance. */
typedef struct {
    const rk_world_cell **cells;
    float *cumulative_weights;
    size_t count;
} range_cells;

static void range_cells_free(range_cells *occupied) {
    free((void *)occupied->cells);
    free(occupied->cumulative_weights);
}

/* Record counts are log-normal and limited to 50..2,000 with median 220, as for the 240 iNaturalist species.
 */
static double sample_record_weight(rk_random *random) {
    double weight = 0;
    while (weight < 50)
        weight = exp(4.9 + 1.7 * rk_random_normal(random));
    return RK_MIN(weight, 2000);
}

void rk_distribute_record_counts(size_t seed, size_t total_count, size_t species_count,
                                 size_t *record_counts) {
    rk_random first_pass = rk_random_stream(seed, "", "record counts"), second_pass = first_pass;
    double sum = 0, cumulative_weight = 0;
    for (size_t i = 0; i < species_count; i++)
        sum += sample_record_weight(&first_pass);
    for (size_t i = 0, assigned_count = 0; i < species_count; i++) {
        cumulative_weight += sample_record_weight(&second_pass);
        size_t cumulative_count =
            (size_t)round(cumulative_weight / sum * (double)(total_count - species_count));
        record_counts[i] = 1 + cumulative_count - assigned_count;
        assigned_count = cumulative_count;
    }
}

static double sample_area_km2(rk_random *random) {
    double fraction = rk_random_uniform(random);
    size_t i = 1;
    while (AREA_QUANTILES[i] <= fraction)
        i++;
    return AREAS_KM2[i - 1] *
           pow(AREAS_KM2[i] / AREAS_KM2[i - 1],
               (fraction - AREA_QUANTILES[i - 1]) / (AREA_QUANTILES[i] - AREA_QUANTILES[i - 1]));
}

static rk_vector get_position(const rk_world_cell *cell) {
    return (rk_vector){cell->x, cell->y, cell->z};
}

static species_niche sample_niche(const rk_world *world, rk_random *random) {
    species_niche niche = {.center = &world->cells[rk_random_below(random, world->cell_count)]};
    niche.area_km2 = sample_area_km2(random);
    niche.radius_km = sqrt(niche.area_km2 / M_PI);
    rk_vector up = rk_vector_scale(1 / RK_EARTH_RADIUS_KM, get_position(niche.center));
    rk_vector major_axis = rk_project_to_surface(rk_vector_cross(up, rk_sample_direction(random, 1)));
    double elongation = exp(rk_random_between(random, 0, 0.6));
    niche.axes[0] = rk_vector_scale(1 / (RK_EARTH_RADIUS_KM * niche.radius_km * elongation), major_axis);
    niche.axes[1] =
        rk_vector_scale(elongation / (RK_EARTH_RADIUS_KM * niche.radius_km), rk_vector_cross(up, major_axis));
    niche.axes[2] = rk_vector_scale(1 / niche.radius_km, up);
    /* Small ranges respond to short-wavelength fields, and large ranges to long-wavelength ones. */
    size_t first_field = (size_t)RK_CLAMP(3 * log(1500 / niche.radius_km), 0, 7);
    for (size_t i = 0; i < NICHE_FIELD_COUNT; i++) {
        niche.fields[i] = first_field + rk_random_below(random, 5);
        niche.weights[i] = (float)rk_random_between(random, -0.6, 0.6);
    }
    return niche;
}

/* Returns the squared distance from the niche's center, in units where the ellipse's boundary is at 1. */
static double compute_scaled_distance_squared(const species_niche *niche, rk_vector position) {
    rk_vector offset = rk_vector_add_scaled(position, -1, get_position(niche->center));
    rk_vector scaled = {rk_vector_dot(offset, niche->axes[0]), rk_vector_dot(offset, niche->axes[1]),
                        rk_vector_dot(offset, niche->axes[2])};
    return rk_vector_dot(scaled, scaled);
}

/* Returns the unsuitability of `cell`. The range consists of the cells whose cost is at most a limit. */
static float compute_cost(const species_niche *niche, const rk_world_cell *cell) {
    float cost = (float)compute_scaled_distance_squared(niche, get_position(cell));
    for (size_t i = 0; i < NICHE_FIELD_COUNT; i++)
        cost += niche->weights[i] * cell->fields[niche->fields[i]];
    return cost;
}

/* Returns a lower bound on the cost of the tile's cells. The scaled distance grows fastest along axes[1]. */
static double compute_min_tile_cost(const rk_world *world, const species_niche *niche, size_t tile) {
    rk_cap cap = world->tile_caps[tile];
    double min_distance = sqrt(compute_scaled_distance_squared(niche, cap.center)) -
                          cap.radius_km * sqrt(rk_vector_dot(niche->axes[1], niche->axes[1]));
    double cost = min_distance > 0 ? min_distance * min_distance : 0;
    const rk_field_bounds *bounds = &world->tile_bounds[tile];
    for (size_t i = 0; i < NICHE_FIELD_COUNT; i++)
        cost += niche->weights[i] * (niche->weights[i] > 0 ? bounds->min : bounds->max)[niche->fields[i]];
    return cost - ROUNDING_MARGIN;
}

static rk_status find_candidate_tiles(rk_context *ctx, const rk_world *world, const species_niche *niche,
                                      candidate_tiles *candidates) {
    RK_TRY(RK_NEW(candidates->tiles, world->land.tile_count));
    RK_TRY(RK_NEW(candidates->cell_offsets, world->land.tile_count + 1));
    for (size_t tile_index = 0; tile_index < world->land.tile_count; tile_index++)
        if (rk_get_chord_km(world->tile_caps[tile_index].center, get_position(niche->center)) <=
            3 * niche->radius_km + world->tile_caps[tile_index].radius_km) {
            candidates->cell_offsets[candidates->count + 1] = candidates->cell_offsets[candidates->count] +
                                                              world->tile_offsets[tile_index + 1] -
                                                              world->tile_offsets[tile_index];
            candidates->tiles[candidates->count++] = tile_index;
        }
    return RK_OK;
}

/* Estimates the cost below which cells total niche->area_km2. With too little land, the range is smaller.
 */
static float estimate_max_cost(const rk_world *world, const species_niche *niche,
                               const candidate_tiles *candidates, rk_random *random) {
    const rk_world_cell *cells[COST_SAMPLE_SIZE];
    float sample[COST_SAMPLE_SIZE];
    size_t count = candidates->cell_offsets[candidates->count];
    for (size_t i = 0; i < COST_SAMPLE_SIZE; i++) {
        size_t cell_index = rk_random_below(random, count), tile_index = 0;
        RK_BISECT(tile_index, 0, candidates->count, candidates->cell_offsets[tile_index + 1] <= cell_index);
        cells[i] = &world->cells[world->tile_offsets[candidates->tiles[tile_index]] + cell_index -
                                 candidates->cell_offsets[tile_index]];
    }
    /* A separate loop lets the CPU overlap these cache misses. */
    for (size_t i = 0; i < COST_SAMPLE_SIZE; i++)
        sample[i] = compute_cost(niche, cells[i]);
    rk_sort_floats(sample, COST_SAMPLE_SIZE);
    double fraction = niche->area_km2 / rk_get_mean_cell_area_km2(RK_WORLD_RESOLUTION) / (double)count;
    return RK_MAX(RK_MIN(rk_compute_quantile(sample, COST_SAMPLE_SIZE, RK_MIN(fraction, 1)), 3), sample[0]);
}

/* Keeps only the tiles that may have a cell within `max_cost`, and returns their total cell count. */
static size_t prune_candidate_tiles(const rk_world *world, const species_niche *niche, float max_cost,
                                    candidate_tiles *candidates) {
    size_t kept_count = 0, cell_count = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (compute_min_tile_cost(world, niche, candidates->tiles[i]) <= max_cost) {
            candidates->tiles[kept_count++] = candidates->tiles[i];
            cell_count += candidates->cell_offsets[i + 1] - candidates->cell_offsets[i];
        }
    candidates->count = kept_count;
    return cell_count;
}

static rk_status collect_range_cells(rk_context *ctx, const rk_world *world, const species_niche *niche,
                                     const candidate_tiles *candidates, float max_cost, range_cells *occupied,
                                     rk_cell_set *range) {
    double total = 0;
    range->resolution = RK_WORLD_RESOLUTION;
    for (const size_t *tile_index = candidates->tiles; tile_index < candidates->tiles + candidates->count;
         tile_index++) {
        rk_tile tile = {.id = world->land.tiles[*tile_index].id};
        for (const rk_world_cell *cell = world->cells + world->tile_offsets[*tile_index];
             cell < world->cells + world->tile_offsets[*tile_index + 1]; cell++) {
            float cost = compute_cost(niche, cell);
            if (cost > max_cost)
                continue;
            rk_tile_bitset_set(&tile.bits, cell->cell % RK_TILE_CELL_COUNT);
            total += cell->effort * RK_MIN(0.2 + max_cost - cost, 1);
            occupied->cells[occupied->count] = cell;
            occupied->cumulative_weights[occupied->count++] = (float)total;
        }
        RK_TRY(rk_cell_set_append_tile(ctx, range, tile));
    }
    return RK_OK;
}

static rk_point sample_record(const range_cells *occupied, const species_niche *niche, rk_random *random) {
    float target_weight =
        (float)rk_random_uniform(random) * occupied->cumulative_weights[occupied->count - 1];
    size_t index = 0;
    RK_BISECT(index, 0, occupied->count - 1, occupied->cumulative_weights[index] <= target_weight);
    double displacement_km = rk_random_uniform(random) < VAGRANT_FRACTION
                                 ? niche->radius_km * rk_random_between(random, 0.5, 3)
                                 : 0.7 * rk_get_mean_cell_edge_km(RK_WORLD_RESOLUTION);
    return rk_point_from_vector(rk_vector_add_scaled(get_position(occupied->cells[index]), 1,
                                                     rk_sample_direction(random, displacement_km)));
}

rk_status rk_simulate_species(rk_context *ctx, const rk_world *world, rk_random random, size_t record_count,
                              rk_cell_set *range, rk_point *points) {
    species_niche niche = sample_niche(world, &random);
    RK_AUTO(candidate_tiles) candidates = {};
    RK_AUTO(range_cells) occupied = {};
    RK_TRY(find_candidate_tiles(ctx, world, &niche, &candidates));
    float max_cost = estimate_max_cost(world, &niche, &candidates, &random);
    size_t max_cell_count = prune_candidate_tiles(world, &niche, max_cost, &candidates);
    RK_TRY(RK_NEW(occupied.cells, max_cell_count));
    RK_TRY(RK_NEW(occupied.cumulative_weights, max_cell_count));
    RK_TRY(collect_range_cells(ctx, world, &niche, &candidates, max_cost, &occupied, range));
    for (size_t i = 0; occupied.count && i < record_count; i++)
        points[i] = sample_record(&occupied, &niche, &random);
    return RK_OK;
}
