#include "models/per_species/buffers.h"

#include "base/memory.h"
#include "models/footprints.h"
#include "models/per_species/learner.h"

#include <string.h>

static const char OFFSETS_TENSOR[] = "study.first", CENTERS_TENSOR[] = "study.centres",
                  RADII_TENSOR[] = "study.radii_km";
constexpr double MIN_RADIUS_KM = 200;
constexpr double MAX_RADIUS_KM = 1000;
constexpr double RADIUS_STEP_KM = 50;

/* Returns half the root-mean-square distance of `points` from their centroid, rounded and clamped. */
static double compute_default_radius_km(const rk_point *points, size_t count) {
    rk_vector mean = {};
    for (size_t i = 0; i < count; i++)
        mean = rk_vector_add_scaled(mean, 1 / (double)count, rk_vector_from_point(points[i]));
    double spread = sqrt(fmax(RK_EARTH_RADIUS_KM * RK_EARTH_RADIUS_KM - rk_vector_dot(mean, mean), 0));
    return RK_CLAMP(RADIUS_STEP_KM * round(spread / 2 / RADIUS_STEP_KM), MIN_RADIUS_KM, MAX_RADIUS_KM);
}

static int select_center_resolution(double radius_km) {
    int resolution = 0;
    while (resolution < RK_FOOTPRINT_RESOLUTION && rk_get_mean_cell_edge_km(resolution) > 0.4 * radius_km)
        resolution++;
    return resolution;
}

rk_status rk_buffers_build(rk_context *ctx, const rk_records *records, const size_t *selected_species,
                           size_t selected_count, double radius_km, rk_tensors *tensors) {
    RK_AUTO_FREE rk_cell *cells = nullptr;
    uint32_t *offsets = nullptr;
    float *radii = nullptr, (*centers)[3] = nullptr;
    RK_TRY(RK_NEW(cells, records->offsets[records->species.count]));
    RK_TRY(rk_tensors_add(ctx, tensors, OFFSETS_TENSOR, RK_UINT32, 1, selected_count + 1, &offsets));
    RK_TRY(rk_tensors_add(ctx, tensors, RADII_TENSOR, RK_FLOAT32, 1, selected_count, &radii));
    for (size_t s = 0; s < selected_count; s++) {
        const rk_point *points = records->points + records->offsets[selected_species[s]];
        size_t record_count = rk_records_get_count(records, selected_species[s]);
        radii[s] = (float)(isnan(radius_km) ? compute_default_radius_km(points, record_count) : radius_km);
        int resolution = select_center_resolution(radii[s]);
        for (size_t i = 0; i < record_count; i++)
            cells[offsets[s] + i] = rk_cell_from_point(points[i], resolution);
        offsets[s + 1] =
            offsets[s] + (uint32_t)rk_cells_deduplicate(cells + offsets[s], record_count, nullptr);
    }
    RK_TRY(rk_tensors_add(ctx, tensors, CENTERS_TENSOR, RK_FLOAT32, offsets[selected_count], 3, &centers));
    for (size_t s = 0; s < selected_count; s++)
        for (size_t i = offsets[s]; i < offsets[s + 1]; i++) {
            rk_vector center =
                rk_vector_from_point(rk_cell_get_center(cells[i], select_center_resolution(radii[s])));
            centers[i][0] = (float)center.x;
            centers[i][1] = (float)center.y;
            centers[i][2] = (float)center.z;
        }
    return RK_OK;
}

rk_status rk_buffers_open(rk_context *ctx, const rk_tensors *tensors, size_t species_count, rk_buffers *out) {
    *out = (rk_buffers){};
    if (!rk_tensors_find(tensors, OFFSETS_TENSOR))
        return RK_OK;
    RK_TRY(rk_tensors_get_offsets(ctx, tensors, OFFSETS_TENSOR, species_count, UINT32_MAX, &out->offsets));
    RK_TRY(rk_tensors_get_values(ctx, tensors, RADII_TENSOR, RK_FLOAT32, 1, species_count, &out->radii_km));
    return rk_tensors_get_values(ctx, tensors, CENTERS_TENSOR, RK_FLOAT32, out->offsets[species_count], 3,
                                 &out->centers);
}

rk_buffer rk_buffers_get(const rk_buffers *buffers, size_t species) {
    size_t first = buffers->offsets[species];
    return (rk_buffer){buffers->centers + first, buffers->offsets[species + 1] - first,
                       buffers->radii_km[species]};
}

static rk_vector get_disk_center(rk_buffer buffer, size_t disk) {
    return (rk_vector){buffer.centers[disk][0], buffer.centers[disk][1], buffer.centers[disk][2]};
}

static bool disk_intersects_cap(rk_buffer buffer, size_t disk, rk_cap cap) {
    double max_distance_km = buffer.radius_km + cap.radius_km;
    return rk_get_squared_chord_km2(get_disk_center(buffer, disk), cap.center) <=
           max_distance_km * max_distance_km;
}

bool rk_buffer_intersects_cap(rk_buffer buffer, rk_cap cap) {
    for (size_t disk = 0; disk < buffer.disk_count; disk++)
        if (disk_intersects_cap(buffer, disk, cap))
            return true;
    return false;
}

void rk_buffer_grid_init(rk_buffer buffer, rk_box box, rk_buffer_grid *out) {
    constexpr double MARGIN_KM = 0.01;
    double width = (box.east - box.west) / (double)RK_BUFFER_GRID_SIZE,
           height = (box.north - box.south) / (double)RK_BUFFER_GRID_SIZE;
    *out = (rk_buffer_grid){.buffer = buffer, .box = box};
    for (int row = 0; row < RK_BUFFER_GRID_SIZE; row++) {
        double south = box.south + row * height, center_latitude = south + height / 2;
        /* The radius of a cap around one grid tile, whose corners are its furthest points from its center. */
        rk_vector center = rk_vector_from_point((rk_point){0, center_latitude});
        double tile_radius_km =
            MARGIN_KM +
            sqrt(fmax(rk_get_squared_chord_km2(center, rk_vector_from_point((rk_point){width / 2, south})),
                      rk_get_squared_chord_km2(center,
                                               rk_vector_from_point((rk_point){width / 2, south + height}))));
        for (int column = 0; column < RK_BUFFER_GRID_SIZE; column++) {
            center = rk_vector_from_point((rk_point){box.west + (column + 0.5) * width, center_latitude});
            out->is_intersected[row][column] =
                rk_buffer_intersects_cap(buffer, (rk_cap){center, tile_radius_km});
            out->is_covered[row][column] =
                out->is_intersected[row][column] && tile_radius_km < buffer.radius_km &&
                rk_buffer_intersects_cap(buffer, (rk_cap){center, -tile_radius_km});
        }
    }
}

static size_t get_grid_index(double value, double min, double max) {
    return (size_t)RK_CLAMP((value - min) / (max - min) * (double)RK_BUFFER_GRID_SIZE, 0,
                            (double)RK_BUFFER_GRID_SIZE - 1);
}

bool rk_buffer_grid_contains(const rk_buffer_grid *grid, rk_point point) {
    size_t row = get_grid_index(point.latitude, grid->box.south, grid->box.north),
           column = get_grid_index(point.longitude, grid->box.west, grid->box.east);
    return grid->is_covered[row][column] ||
           (grid->is_intersected[row][column] &&
            rk_buffer_intersects_cap(grid->buffer, (rk_cap){rk_vector_from_point(point), 0}));
}

rk_box rk_buffer_get_bounding_box(rk_buffer buffer) {
    rk_box bounds = {.west = 180, .south = 90, .east = -180, .north = -90};
    for (size_t disk = 0; disk < buffer.disk_count; disk++)
        bounds = rk_merge_boxes(
            bounds, rk_cap_get_bounding_box((rk_cap){get_disk_center(buffer, disk), buffer.radius_km}));
    return bounds;
}

static rk_box get_disk_box(rk_buffer buffer, size_t disk) {
    /* The margin of 1 km absorbs rounding error. */
    return rk_cap_get_bounding_box((rk_cap){get_disk_center(buffer, disk), buffer.radius_km + 1});
}

/* Each run of the sorted points lies in a narrow range of longitude, so only a few disks need to be
 * tested. */
rk_status rk_buffer_select_points(rk_context *ctx, rk_buffer buffer, const rk_point *points, size_t count,
                                  uint32_t *inside_indexes, size_t *inside_count) {
    constexpr int RUN_LENGTH = 256;
    RK_AUTO_FREE rk_box *boxes = nullptr;
    RK_AUTO_FREE float (*centers)[3] = nullptr;
    *inside_count = 0;
    RK_TRY(RK_NEW(boxes, buffer.disk_count));
    RK_TRY(RK_NEW(centers, buffer.disk_count));
    for (size_t disk = 0; disk < buffer.disk_count; disk++)
        boxes[disk] = get_disk_box(buffer, disk);
    for (size_t first = 0; first < count; first += RUN_LENGTH) {
        size_t end = RK_MIN(first + RUN_LENGTH, count);
        double west = points[first].longitude, east = points[end - 1].longitude;
        rk_buffer nearby_disks = {(const float (*)[3])centers, 0, buffer.radius_km};
        rk_box nearby_bounds = RK_EMPTY_BOX;
        for (size_t disk = 0; disk < buffer.disk_count; disk++)
            if ((boxes[disk].west <= east && boxes[disk].east >= west) || west < -180 || east > 180) {
                memcpy(centers[nearby_disks.disk_count++], buffer.centers[disk], sizeof *centers);
                nearby_bounds = rk_merge_boxes(nearby_bounds, boxes[disk]);
            }
        for (size_t i = first; nearby_disks.disk_count && i < end; i++)
            if (points[i].latitude >= nearby_bounds.south && points[i].latitude <= nearby_bounds.north &&
                rk_buffer_intersects_cap(nearby_disks, (rk_cap){rk_vector_from_point(points[i]), 0}))
                inside_indexes[(*inside_count)++] = (uint32_t)i;
    }
    return RK_OK;
}

void rk_buffer_mask_scores(rk_buffer buffer, const rk_point *points, size_t count, float *scores) {
    rk_vector positions[RK_BLOCK_POINTS] = {};
    bool is_inside[RK_BLOCK_POINTS] = {};
    size_t outside_count = count;
    for (size_t i = 0; i < count; i++)
        positions[i] = rk_vector_from_point(points[i]);
    rk_cap points_cap = rk_cap_from_vectors(positions, count);
    for (size_t disk = 0; disk < buffer.disk_count && outside_count; disk++) {
        if (!disk_intersects_cap(buffer, disk, points_cap))
            continue;
        for (size_t i = 0; i < count; i++)
            if (!is_inside[i] && disk_intersects_cap(buffer, disk, (rk_cap){positions[i], 0})) {
                is_inside[i] = true;
                outside_count--;
            }
    }
    for (size_t i = 0; i < count; i++)
        scores[i] = is_inside[i] ? scores[i] : 0;
}
