/* The hull and buffer kinds. Both consist of triangles between a species' cells and a disk around each cell:
 * a buffer has no triangles, and a hull's disks are just large enough to map the cells themselves. The score
 * is 1 in a triangle, and falls linearly from 1 at a disk's center through 0.5 at its edge. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/statistics.h"
#include "grid/cap_index.h"
#include "models/geometric/triangulate.h"
#include "models/interface.h"
#include "models/model.h"

static const char RADII_TENSOR[] = "geometric.radius_km", COUNTS_TENSOR[] = "geometric.triangle_counts",
                  CORNERS_TENSOR[] = "geometric.triangles";
/* The default buffer radius is this multiple of the cells' spacing. It is capped, because the spacing of a
 * few distant records does not indicate the size of a range. */
constexpr double SPACINGS_PER_BUFFER = 1.5;
constexpr double MAX_DEFAULT_BUFFER_KM = 500;
/* The largest distance, in mean cell edges, between the centers of a map cell and a finer cell that overlaps
 * it. */
constexpr double MIN_RADIUS_IN_CELL_EDGES = 1.27;
constexpr double LARGE_TRIANGLE_RADIUS_KM = 300;
constexpr size_t MAX_SPACING_SAMPLES = 512;
/* A block with a larger bounding cap would intersect most disks and triangles, so it is scored point by
 * point. */
constexpr double MAX_COMPACT_BLOCK_RADIUS_KM = 2000;

typedef struct {
    float normals[3][3]; /* inward unit normals of the great circles through its sides */
    /* Its bounding cap. Cells are often collinear, and the normals alone would accept distant points on that
     * line. */
    float center[3], radius_km;
} triangle;

typedef struct {
    const float *radii_km;
    size_t *triangle_offsets;
    triangle *triangles;
    float (*positions)[3]; /* centers of the footprints' cells */
    rk_cap_index disk_index, triangle_index;
} geometric_model;

static void destroy_state(void *data) {
    geometric_model *state = data;
    free(state->triangle_offsets);
    free(state->triangles);
    free(state->positions);
    free(state->disk_index.caps);
    free(state->triangle_index.caps);
    free(state);
}

typedef struct {
    rk_cap cap; /* bounds the positions */
    rk_vector positions[RK_BLOCK_POINTS];
} block_scratch;

typedef struct {
    const rk_fit_request *request;
    const rk_model *model;
    float *radii_km;
    rk_cell_list *corners; /* for each species, as rk_triangulate gives them */
} fit_job;

static void fit_job_free(fit_job *job) {
    for (size_t s = 0; job->corners && s < job->model->species.count; s++)
        rk_cell_list_free(&job->corners[s]);
    free(job->corners);
}

/* Returns the 90th percentile of the distance to the nearest other position, or 0 if `count` is 1. */
static double compute_spacing_km(const rk_vector *positions, size_t count) {
    float distances[MAX_SPACING_SAMPLES];
    size_t sample_count = 0;
    for (size_t i = 0; i < count; i += rk_divide_up(count, MAX_SPACING_SAMPLES)) {
        double nearest = INFINITY;
        for (size_t j = 0; j < count; j++)
            nearest =
                j == i ? nearest : RK_MIN(nearest, rk_get_squared_chord_km2(positions[i], positions[j]));
        distances[sample_count++] = count > 1 ? (float)sqrt(nearest) : 0;
    }
    rk_sort_floats(distances, sample_count);
    return rk_compute_quantile(distances, sample_count, 0.9);
}

static rk_status fit_species(rk_context *ctx, void *data, size_t species, size_t) {
    const fit_job *job = data;
    const rk_model_options *options = job->request->options;
    rk_footprint footprint = rk_footprints_get(&job->model->footprints, species);
    double radius_km =
        MIN_RADIUS_IN_CELL_EDGES *
        rk_get_mean_cell_edge_km(rk_model_get_map_resolution(job->model, species, job->request->resolution));
    RK_AUTO_FREE rk_vector *positions = nullptr;
    RK_TRY(rk_footprint_compute_positions(ctx, footprint, &positions));
    if (job->model->kind == &rk_hull_kind) {
        RK_TRY(rk_triangulate(ctx, positions, footprint.cell_count, options->alpha, &job->corners[species]));
    } else {
        double requested_km =
            isnan(options->buffer_km)
                ? RK_MIN(SPACINGS_PER_BUFFER * compute_spacing_km(positions, footprint.cell_count),
                         MAX_DEFAULT_BUFFER_KM)
                : options->buffer_km;
        radius_km = RK_MAX(radius_km, requested_km);
    }
    job->radii_km[species] = (float)radius_km;
    return RK_OK;
}

static rk_status fit_model(rk_context *ctx, const rk_fit_request *request, rk_model *model) {
    size_t species_count = model->species.count, triangle_count = 0;
    RK_AUTO(fit_job) job = {.request = request, .model = model};
    uint32_t *triangle_counts = nullptr, *corners = nullptr;
    RK_TRY(RK_NEW(job.corners, species_count));
    RK_TRY(rk_tensors_add(ctx, &model->tensors, RADII_TENSOR, RK_FLOAT32, 1, species_count, &job.radii_km));
    RK_TRY(
        rk_tensors_add(ctx, &model->tensors, COUNTS_TENSOR, RK_UINT32, 1, species_count, &triangle_counts));
    RK_TRY(rk_parallel_for(ctx, "Fitting", species_count, fit_species, &job));
    for (size_t s = 0; s < species_count; s++)
        triangle_count += triangle_counts[s] = (uint32_t)(job.corners[s].count / 3);
    RK_TRY(rk_tensors_add(ctx, &model->tensors, CORNERS_TENSOR, RK_UINT32, triangle_count, 3, &corners));
    for (size_t s = 0; s < species_count; s++)
        for (size_t i = 0; i < job.corners[s].count; i++)
            *corners++ = job.corners[s].cells[i];
    return RK_OK;
}

static rk_vector load_vector(const float *vector) {
    return (rk_vector){vector[0], vector[1], vector[2]};
}

static void store_scaled_vector(rk_vector vector, double scale, float *out) {
    out[0] = (float)(vector.x * scale), out[1] = (float)(vector.y * scale),
    out[2] = (float)(vector.z * scale);
}

static triangle make_triangle(float (*positions)[3], const uint32_t *corners) {
    triangle result;
    rk_vector vertices[3] = {load_vector(positions[corners[0]]), load_vector(positions[corners[1]]),
                             load_vector(positions[corners[2]])};
    for (size_t i = 0; i < 3; i++) {
        rk_vector normal = rk_project_to_surface(rk_vector_cross(vertices[i], vertices[(i + 1) % 3]));
        store_scaled_vector(normal,
                            copysign(1 / RK_EARTH_RADIUS_KM, rk_vector_dot(normal, vertices[(i + 2) % 3])),
                            result.normals[i]);
    }
    /* A cap that contains the vertices also contains the sides, unless it exceeds a hemisphere. */
    rk_cap cap = rk_cap_from_vectors(vertices, 3);
    store_scaled_vector(cap.center, 1, result.center);
    result.radius_km = cap.radius_km < RK_QUARTER_CIRCLE_KM ? (float)cap.radius_km : INFINITY;
    return result;
}

static rk_cap get_position_cap(const void *positions, size_t item) {
    return (rk_cap){load_vector(((const float (*)[3])positions)[item]), 0};
}

static rk_cap get_triangle_cap(const void *triangles, size_t item) {
    const triangle *face = (const triangle *)triangles + item;
    return (rk_cap){load_vector(face->center), face->radius_km};
}

/* Fills out[count], sorted by first corner and with the large triangles last, so that the caps of the index
 * stay small. */
static rk_status build_triangles(rk_context *ctx, float (*positions)[3], const uint32_t *corners,
                                 size_t count, triangle *out) {
    RK_AUTO_FREE uint64_t *sort_keys = nullptr;
    RK_TRY(RK_NEW(sort_keys, count));
    for (size_t t = 0; t < count; t++) {
        uint32_t is_large = make_triangle(positions, corners + 3 * t).radius_km > LARGE_TRIANGLE_RADIUS_KM;
        sort_keys[t] = (uint64_t)(is_large << 31 | corners[3 * t]) << 32 | t;
    }
    RK_TRY(rk_sort_by_high_half(ctx, sort_keys, count));
    for (size_t t = 0; t < count; t++)
        out[t] = make_triangle(positions, corners + 3 * (sort_keys[t] & UINT32_MAX));
    return RK_OK;
}

static rk_status open_model(rk_context *ctx, rk_model *model) {
    const rk_footprints *footprints = &model->footprints;
    size_t species_count = model->species.count, cell_count = footprints->offsets[species_count],
           triangle_count = 0;
    const uint32_t *triangle_counts = nullptr, *corners = nullptr;
    RK_TRY(rk_tensors_get_values(ctx, &model->tensors, COUNTS_TENSOR, RK_UINT32, 1, species_count,
                                 &triangle_counts));
    for (size_t s = 0; s < species_count; s++)
        triangle_count += triangle_counts[s];
    RK_TRY(
        rk_tensors_get_values(ctx, &model->tensors, CORNERS_TENSOR, RK_UINT32, triangle_count, 3, &corners));
    geometric_model *state = nullptr;
    RK_TRY(RK_NEW(state, 1));
    model->state = state;
    state->disk_index.item_count = cell_count;
    state->triangle_index.item_count = triangle_count;
    RK_TRY(RK_NEW(state->disk_index.caps, rk_cap_index_count_caps(cell_count)));
    RK_TRY(RK_NEW(state->triangle_index.caps, rk_cap_index_count_caps(triangle_count)));
    RK_TRY(RK_NEW(state->triangle_offsets, species_count + 1));
    RK_TRY(RK_NEW(state->triangles, triangle_count));
    RK_TRY(RK_NEW(state->positions, cell_count));
    RK_TRY(rk_tensors_get_values(ctx, &model->tensors, RADII_TENSOR, RK_FLOAT32, 1, species_count,
                                 &state->radii_km));
    for (size_t i = 0; i < cell_count; i++)
        store_scaled_vector(
            rk_vector_from_point(rk_cell_get_center(footprints->cells[i], footprints->resolution)), 1,
            state->positions[i]);
    for (size_t s = 0; s < species_count; s++) {
        state->triangle_offsets[s + 1] = state->triangle_offsets[s] + triangle_counts[s];
        if (state->radii_km[s] <= 0)
            return rk_fail_invalid_tensor(ctx, RADII_TENSOR);
        const uint32_t *species_corners = corners + 3 * state->triangle_offsets[s];
        for (size_t i = 0; i < 3 * (size_t)triangle_counts[s]; i++)
            if (species_corners[i] >= rk_footprints_get(footprints, s).cell_count)
                return rk_fail_invalid_tensor(ctx, CORNERS_TENSOR);
        RK_TRY(build_triangles(ctx, state->positions + footprints->offsets[s], species_corners,
                               triangle_counts[s], state->triangles + state->triangle_offsets[s]));
    }
    rk_cap_index_build(&state->disk_index, get_position_cap, state->positions);
    rk_cap_index_build(&state->triangle_index, get_triangle_cap, state->triangles);
    model->scratch_bytes = sizeof(block_scratch);
    return RK_OK;
}

static rk_status prepare_block(rk_context *, const rk_model *, rk_block *block) {
    block_scratch *scratch = block->scratch;
    for (size_t i = 0; i < block->point_count; i++)
        scratch->positions[i] = rk_vector_from_point(block->points[i]);
    scratch->cap = rk_cap_from_vectors(scratch->positions, block->point_count);
    return RK_OK;
}

static bool is_near_cap(const float *position, double distance_km, rk_cap cap) {
    return rk_get_squared_chord_km2(load_vector(position), cap.center) <
           (distance_km + cap.radius_km) * (distance_km + cap.radius_km);
}

/* May return true for a cap that is only near `face`. For a cap of radius 0, it is an exact containment
 * test. */
static bool triangle_intersects_cap(const triangle *face, rk_cap cap) {
    return rk_vector_dot(load_vector(face->normals[0]), cap.center) > -cap.radius_km &&
           rk_vector_dot(load_vector(face->normals[1]), cap.center) > -cap.radius_km &&
           rk_vector_dot(load_vector(face->normals[2]), cap.center) > -cap.radius_km &&
           is_near_cap(face->center, face->radius_km, cap);
}

/* Advances *index to the species' next disk that gives a nonzero score in `cap`. Returns false if there is
 * none. */
static bool find_next_disk(const rk_model *model, size_t species, rk_cap cap, size_t *index) {
    const geometric_model *state = model->state;
    size_t end = model->footprints.offsets[species + 1];
    cap.radius_km += 2 * state->radii_km[species];
    for (; (*index = rk_cap_index_find_next(&state->disk_index, *index, end, cap)) < end; ++*index)
        if (is_near_cap(state->positions[*index], 0, cap))
            return true;
    return false;
}

/* Advances *index to the species' next triangle that intersects `cap`. Returns false if there is none. */
static bool find_next_triangle(const geometric_model *state, size_t species, rk_cap cap, size_t *index) {
    size_t end = state->triangle_offsets[species + 1];
    for (; (*index = rk_cap_index_find_next(&state->triangle_index, *index, end, cap)) < end; ++*index)
        if (triangle_intersects_cap(&state->triangles[*index], cap))
            return true;
    return false;
}

/* Fills scores[count] for `positions`, which `cap` must contain. Until the last loop, `scores` holds squared
 * distances in km2. */
static void score_positions(const rk_model *model, size_t species, rk_cap cap, const rk_vector *positions,
                            size_t count, float *scores) {
    const geometric_model *state = model->state;
    float radius_km = state->radii_km[species];
    for (size_t i = 0; i < count; i++)
        scores[i] = INFINITY;
    for (size_t c = model->footprints.offsets[species]; find_next_disk(model, species, cap, &c); c++)
        for (size_t i = 0; i < count; i++)
            scores[i] = RK_MIN(
                scores[i], (float)rk_get_squared_chord_km2(load_vector(state->positions[c]), positions[i]));
    for (size_t t = state->triangle_offsets[species]; find_next_triangle(state, species, cap, &t); t++)
        for (size_t i = 0; i < count; i++)
            scores[i] =
                triangle_intersects_cap(&state->triangles[t], (rk_cap){positions[i], 0}) ? 0 : scores[i];
    for (size_t i = 0; i < count; i++)
        scores[i] = RK_MAX(1 - sqrtf(scores[i]) / (2 * radius_km), 0);
}

static rk_status score_block(rk_context *, const rk_model *model, rk_block *block, const size_t *species,
                             size_t species_count) {
    const block_scratch *scratch = block->scratch;
    const rk_vector *positions = scratch->positions;
    for (size_t s = 0; s < species_count; s++)
        if (scratch->cap.radius_km < MAX_COMPACT_BLOCK_RADIUS_KM)
            score_positions(model, species[s], scratch->cap, positions, block->point_count, block->scores[s]);
        else
            for (size_t i = 0; i < block->point_count; i++)
                score_positions(model, species[s], (rk_cap){positions[i], 0}, &positions[i], 1,
                                &block->scores[s][i]);
    return RK_OK;
}

static bool support_intersects_cap(const rk_model *model, size_t species, rk_cap cap) {
    const geometric_model *state = model->state;
    size_t triangle_index = state->triangle_offsets[species], disk_index = model->footprints.offsets[species];
    return find_next_triangle(state, species, cap, &triangle_index) ||
           find_next_disk(model, species, cap, &disk_index);
}

#define GEOMETRIC_KIND(kind_name)                                                                            \
    {.name = (kind_name),                                                                                    \
     .default_rule = "fixed",                                                                                \
     .supports_fine_resolution = true,                                                                       \
     .fit = fit_model,                                                                                       \
     .open = open_model,                                                                                     \
     .destroy = destroy_state,                                                                               \
     .prepare_block = prepare_block,                                                                         \
     .score_block = score_block,                                                                             \
     .support_intersects_cap = support_intersects_cap}

const rk_model_kind rk_hull_kind = GEOMETRIC_KIND("hull");
const rk_model_kind rk_buffer_kind = GEOMETRIC_KIND("buffer");
