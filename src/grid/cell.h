/* The geometry of H3 cells, and arrays of cells. A `resolution` is from 0 to RK_MAX_RESOLUTION. */
#pragma once

#include "base/context.h"
#include "grid/sphere.h"
#include "grid/tile.h"

constexpr int RK_CELL_STRING_SIZE = 17;
constexpr int RK_MAX_CELL_VERTICES = 10;
constexpr int RK_MAX_EDGE_POINTS = 2;

/* A growable array. Zero-initialize it. */
typedef struct {
    rk_cell *cells;
    size_t count, capacity;
} rk_cell_list;

rk_status rk_cell_list_add(rk_context *ctx, rk_cell_list *list, rk_cell cell);

static inline void rk_cell_list_free(rk_cell_list *list) {
    free(list->cells);
    *list = (rk_cell_list){};
}

/* Returns the cell that contains `point`. */
rk_cell rk_cell_from_point(rk_point point, int resolution);
rk_point rk_cell_get_center(rk_cell cell, int resolution);
/* Returns the center as a surface vector, in less time than converting the point takes. */
rk_vector rk_cell_get_center_vector(rk_cell cell, int resolution);
/* Fills `vertices` with the cell's boundary, counterclockwise, and returns their count. */
size_t rk_cell_get_vertices(rk_cell cell, int resolution, rk_point vertices[RK_MAX_CELL_VERTICES]);
/* Fills `points` with the start of `edge`, going counterclockwise, and then its bend if it crosses between
 * faces of the icosahedron. Returns the count of points. */
size_t rk_cell_get_edge_points(rk_cell cell, int resolution, size_t edge,
                               rk_point points[RK_MAX_EDGE_POINTS]);
/* Returns a cap that contains the cell and all its descendants. */
rk_cap rk_cell_get_bounding_cap(rk_cell cell, int resolution);
bool rk_cell_is_valid(rk_cell cell, int resolution);
/* Writes the cell's hexadecimal H3 index, such as 85283473fffffff, to `string`. */
void rk_cell_format(rk_cell cell, int resolution, char string[RK_CELL_STRING_SIZE]);

/* Returns the exclusive upper bound of the identifiers at `resolution`. */
rk_cell rk_get_cell_id_limit(int resolution);
/* Returns the count of valid cells at `resolution`. */
size_t rk_get_cell_count(int resolution);
/* Returns the mean edge length, which is also the mean distance from a cell's center to its vertices. */
double rk_get_mean_cell_edge_km(int resolution);
double rk_get_mean_cell_area_km2(int resolution);
/* Returns a raster pixel size that is slightly smaller than the cells, and divides one degree exactly. */
static inline double rk_get_pixel_size_degrees(int resolution) {
    return 1 / (12 * ceil(RK_KM_PER_DEGREE / rk_get_mean_cell_edge_km(resolution) / 6));
}

typedef bool rk_cap_predicate(const void *user, rk_cap cap);
/* Appends to `list`, in ascending order, each cell for which `predicate` accepts the bounding caps of the
 * cell and of all its ancestors. `user` is passed to `predicate`. */
rk_status rk_select_cells(rk_context *ctx, int resolution, rk_cap_predicate *predicate, const void *user,
                          rk_cell_list *list);

void rk_cells_sort(rk_cell *cells, size_t count);
/* Returns the index of `cell` in the sorted array `cells`, or `count` if it is absent. */
size_t rk_cells_find(const rk_cell *cells, size_t count, rk_cell cell);
/* Returns whether the sorted array `cells` contains `cell`, its ancestor or one of its descendants. */
bool rk_cells_overlap(const rk_cell *cells, size_t count, int cells_resolution, rk_cell cell, int resolution);
/* Sorts `cells`, removes duplicates in place, and returns the new count. Unless it is nullptr,
 * `multiplicities` receives the number of occurrences of each remaining cell. */
size_t rk_cells_deduplicate(rk_cell *cells, size_t count, uint32_t *multiplicities);
