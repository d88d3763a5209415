#include "grid/cell.h"

#include "base/memory.h"
#include "base/sort.h"
#include "grid/h3_index.h"
#include "grid/lattice/center_cache.h"
#include "grid/lattice/lattice.h"

rk_cell rk_cell_from_point(rk_point point, int resolution) {
    return rk_lattice_find_cell(point, resolution);
}

rk_point rk_cell_get_center(rk_cell cell, int resolution) {
    /* A center child has its parent's center. Computing it from the parent makes the two bit-identical, so
     * that a threshold selected at one resolution is valid at another. */
    for (; resolution > 0 && cell % 7 == 0; resolution--)
        cell /= 7;
    rk_vector direction;
    return rk_lattice_get_direction(cell, resolution, RK_CELL_CENTER, &direction)
               ? rk_point_from_vector(direction)
               : rk_get_cached_h3_center(cell, resolution);
}

rk_vector rk_cell_get_center_vector(rk_cell cell, int resolution) {
    rk_vector direction;
    return rk_lattice_get_direction(cell, resolution, RK_CELL_CENTER, &direction)
               ? rk_project_to_surface(direction)
               : rk_vector_from_point(rk_get_cached_h3_center(cell, resolution));
}

size_t rk_cell_get_vertices(rk_cell cell, int resolution, rk_point vertices[RK_MAX_CELL_VERTICES]) {
    CellBoundary boundary = {};
    cellToBoundary(h3_from_cell(cell, resolution), &boundary);
    for (int i = 0; i < boundary.numVerts; i++)
        vertices[i] = point_from_h3(boundary.verts[i]);
    return (size_t)boundary.numVerts;
}

size_t rk_cell_get_edge_points(rk_cell cell, int resolution, size_t edge,
                               rk_point points[RK_MAX_EDGE_POINTS]) {
    rk_vector direction;
    if (rk_lattice_get_direction(cell, resolution, edge, &direction)) {
        points[0] = rk_point_from_vector(direction);
        return 1;
    }
    CellBoundary boundary = {};
    directedEdgeToBoundary(get_h3_edge(cell, resolution, edge), &boundary);
    for (int i = 0; i < boundary.numVerts - 1; i++)
        points[i] = point_from_h3(boundary.verts[i]);
    return (size_t)boundary.numVerts - 1;
}

rk_cell rk_get_cell_id_limit(int resolution) {
    rk_cell limit = (rk_cell)res0CellCount();
    for (int level = 0; level < resolution; level++)
        limit *= 7;
    return limit;
}

size_t rk_get_cell_count(int resolution) {
    int64_t count = 0;
    getNumCells(resolution, &count);
    return (size_t)count;
}

bool rk_cell_is_valid(rk_cell cell, int resolution) {
    return cell < rk_get_cell_id_limit(resolution) && isValidCell(h3_from_cell(cell, resolution));
}

void rk_cell_format(rk_cell cell, int resolution, char string[RK_CELL_STRING_SIZE]) {
    h3ToString(h3_from_cell(cell, resolution), string, RK_CELL_STRING_SIZE);
}

double rk_get_mean_cell_edge_km(int resolution) {
    return get_h3_mean_edge_km(resolution);
}

double rk_get_mean_cell_area_km2(int resolution) {
    double area_km2 = 0;
    getHexagonAreaAvgKm2(resolution, &area_km2);
    return area_km2;
}

rk_cap rk_cell_get_bounding_cap(rk_cell cell, int resolution) {
    return (rk_cap){rk_vector_from_point(rk_cell_get_center(cell, resolution)),
                    RK_CAP_RADIUS_IN_EDGES * rk_get_mean_cell_edge_km(resolution)};
}

rk_status rk_cell_list_add(rk_context *ctx, rk_cell_list *list, rk_cell cell) {
    RK_TRY(RK_RESERVE(list->cells, list->capacity, list->count + 1));
    list->cells[list->count++] = cell;
    return RK_OK;
}

/* A depth-first traversal of the hierarchy, in which `level` is the resolution of `cell`. */
rk_status rk_select_cells(rk_context *ctx, int resolution, rk_cap_predicate *predicate, const void *user,
                          rk_cell_list *list) {
    rk_cell cell = 0;
    for (int level = 0; level > 0 || cell < rk_get_cell_id_limit(0);) {
        bool is_accepted =
            rk_cell_is_valid(cell, level) && predicate(user, rk_cell_get_bounding_cap(cell, level));
        if (is_accepted && level < resolution) {
            cell *= 7;
            level++;
            continue;
        }
        if (is_accepted)
            RK_TRY(rk_cell_list_add(ctx, list, cell));
        for (cell++; level > 0 && cell % 7 == 0; level--)
            cell /= 7;
    }
    return RK_OK;
}

static int compare_cells(const void *a, const void *b) {
    return RK_COMPARE(*(const rk_cell *)a, *(const rk_cell *)b);
}

void rk_cells_sort(rk_cell *cells, size_t count) {
    if (count)
        rk_sort_keys(cells, count);
}

size_t rk_cells_find(const rk_cell *cells, size_t count, rk_cell cell) {
    const rk_cell *found = bsearch(&cell, cells, count, sizeof *cells, compare_cells);
    return found ? (size_t)(found - cells) : count;
}

size_t rk_cells_deduplicate(rk_cell *cells, size_t count, uint32_t *multiplicities) {
    rk_cells_sort(cells, count);
    size_t distinct_count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && cells[end] == cells[start])
            end++;
        if (multiplicities)
            multiplicities[distinct_count] = (uint32_t)(end - start);
        cells[distinct_count++] = cells[start];
    }
    return distinct_count;
}

bool rk_cells_overlap(const rk_cell *cells, size_t count, int cells_resolution, rk_cell cell,
                      int resolution) {
    rk_cell descendant_count = 1;
    for (; resolution > cells_resolution; resolution--)
        cell /= 7;
    for (; resolution < cells_resolution; resolution++)
        descendant_count *= 7;
    size_t index = 0;
    RK_BISECT(index, 0, count, cells[index] < cell * descendant_count);
    return index < count && cells[index] / descendant_count == cell;
}
