/* Each grid row is 0.018 degrees (2 km) high and is divided into cells of 4 km², so cells are square at every
 * latitude. Records are sorted by longitude, so a row only stores its last occupied cell. The AOO is the
 * minimum over four placements of the grid, shifted by 0 or half a cell along each axis. */
#include "analysis/red_list/occupancy.h"

#include "base/memory.h"
#include "data/shape.h"

#include <math.h>

constexpr uint32_t ROW_COUNT = 10000;
constexpr uint32_t OBSCURING_ROW_COUNT = 900;
constexpr uint32_t OBSCURING_COLUMN_COUNT = 1800;
constexpr uint32_t SHIFT_COUNT = 2;

/* One grid row. Index 0 of its arrays is unshifted, and index 1 is shifted west by half a cell. */
typedef struct {
    uint32_t cell_count;
    uint32_t generation; /* the members below are stale unless this equals the grid's */
    uint16_t last_cell[SHIFT_COUNT];
    bool has_multiple_locations;              /* in last_cell[0] */
    bool is_first_cell_occupied[SHIFT_COUNT]; /* the east end wraps around to the first cell */
} grid_row;

/* The last occupied cell in one row of the grid of RK_OBSCURING_CELL_DEGREES. */
typedef struct {
    uint32_t generation, column, obscured_count;
    bool has_exact_record;
} obscuring_cell;

struct rk_occupancy_grid {
    uint32_t generation; /* incremented for each species, so that rows need no clearing */
    grid_row rows[SHIFT_COUNT][ROW_COUNT + 1]; /* rows[1] is shifted south by half a row */
    obscuring_cell obscuring_cells[OBSCURING_ROW_COUNT];
};

static double compute_band_area_km2(double south, double north) {
    return 2 * M_PI *
           (rk_compute_zone_area_km2(RK_MIN(north, 90)) - rk_compute_zone_area_km2(RK_MAX(south, -90)));
}

rk_status rk_occupancy_grid_new(rk_context *ctx, rk_occupancy_grid **out) {
    const double height = 180 / (double)ROW_COUNT;
    RK_TRY(RK_NEW(*out, 1));
    for (size_t shift = 0; shift < SHIFT_COUNT; shift++)
        for (size_t row = 0; row <= ROW_COUNT; row++) {
            double south = -90 + height * ((double)row - 0.5 * (double)shift);
            double cell_count = round(compute_band_area_km2(south, south + height) / RK_OCCUPANCY_CELL_KM2);
            (*out)->rows[shift][row].cell_count = (uint32_t)RK_MAX(cell_count, 1);
        }
    return RK_OK;
}

/* Increments `counts` for each grid placement in which the cell of `point` was unoccupied. Increments
 * *multi_location_count if `point` is the second location in its cell of the unshifted grid. */
static void count_location(rk_occupancy_grid *grid, rk_point point, size_t counts[SHIFT_COUNT][SHIFT_COUNT],
                           size_t *multi_location_count) {
    double longitude_fraction = (point.longitude + 180) / 360;
    uint32_t half_row =
        RK_MIN((uint32_t)((point.latitude + 90) * ((double)ROW_COUNT / 90)), 2 * ROW_COUNT - 1);
    for (uint32_t row_shift = 0; row_shift < SHIFT_COUNT; row_shift++) {
        grid_row *row = &grid->rows[row_shift][(half_row + row_shift) / 2];
        if (row->generation != grid->generation)
            *row = (grid_row){.cell_count = row->cell_count,
                              .generation = grid->generation,
                              .last_cell = {UINT16_MAX, UINT16_MAX}};
        uint32_t half_cell = (uint32_t)(longitude_fraction * 2 * row->cell_count);
        if (row_shift == 0) {
            bool is_same_cell = half_cell / 2 == row->last_cell[0];
            *multi_location_count += is_same_cell && !row->has_multiple_locations;
            row->has_multiple_locations = is_same_cell;
        }
        for (uint32_t column_shift = 0; column_shift < SHIFT_COUNT; column_shift++) {
            uint16_t cell = (uint16_t)((half_cell + column_shift) / 2);
            counts[row_shift][column_shift] +=
                cell != row->last_cell[column_shift] &&
                !(cell == row->cell_count && row->is_first_cell_occupied[column_shift]);
            row->is_first_cell_occupied[column_shift] |= cell == 0;
            row->last_cell[column_shift] = cell;
        }
    }
}

/* Adds the minimum and maximum numbers of grid cells that the obscured records in `cell` could occupy. */
static void add_obscured_bounds(const obscuring_cell *cell, size_t row, size_t *min_count,
                                size_t *max_count) {
    if (!cell->obscured_count)
        return;
    double south = -90 + RK_OBSCURING_CELL_DEGREES * (double)row;
    double grid_cell_count = compute_band_area_km2(south, south + RK_OBSCURING_CELL_DEGREES) /
                             (double)OBSCURING_COLUMN_COUNT / RK_OCCUPANCY_CELL_KM2;
    *min_count += !cell->has_exact_record;
    *max_count += RK_MIN(cell->obscured_count, (size_t)ceil(grid_cell_count));
}

static void count_obscured_cells(rk_occupancy_grid *grid, const rk_records *records, size_t species,
                                 size_t *min_count, size_t *max_count) {
    for (size_t i = records->offsets[species]; i < records->offsets[species + 1]; i++) {
        if (records->flags[i] == RK_RECORD_INTRODUCED)
            continue;
        rk_point point = records->points[i];
        size_t row = RK_MIN((size_t)((point.latitude + 90) * ((double)OBSCURING_ROW_COUNT / 180)),
                            OBSCURING_ROW_COUNT - 1);
        uint32_t column = RK_MIN((uint32_t)((point.longitude + 180) * ((double)OBSCURING_COLUMN_COUNT / 360)),
                                 OBSCURING_COLUMN_COUNT - 1);
        obscuring_cell *cell = &grid->obscuring_cells[row];
        if (cell->generation != grid->generation || cell->column != column) {
            add_obscured_bounds(cell, row, min_count, max_count);
            *cell = (obscuring_cell){.generation = grid->generation, .column = column};
        }
        cell->obscured_count += records->flags[i] == RK_RECORD_OBSCURED;
        cell->has_exact_record |= records->flags[i] == RK_RECORD_UNFLAGGED;
    }
    for (size_t row = 0; row < OBSCURING_ROW_COUNT; row++) {
        add_obscured_bounds(&grid->obscuring_cells[row], row, min_count, max_count);
        grid->obscuring_cells[row].obscured_count = 0;
    }
}

rk_occupancy rk_compute_occupancy(rk_occupancy_grid *grid, const rk_records *records, size_t species) {
    size_t counts[SHIFT_COUNT][SHIFT_COUNT] = {}, multi_location_count = 0;
    rk_point previous = {NAN, NAN};
    bool has_obscured = false;
    grid->generation++;
    for (size_t i = records->offsets[species]; i < records->offsets[species + 1]; i++) {
        has_obscured |= rk_records_get_flag(records, i) == RK_RECORD_OBSCURED;
        rk_point point = records->points[i];
        if (rk_records_get_flag(records, i) != RK_RECORD_UNFLAGGED ||
            (point.longitude == previous.longitude && point.latitude == previous.latitude))
            continue;
        count_location(grid, point, counts, &multi_location_count);
        previous = point;
    }
    size_t min_count = RK_MIN(RK_MIN(counts[0][0], counts[0][1]), RK_MIN(counts[1][0], counts[1][1]));
    size_t max_count = min_count;
    if (has_obscured)
        count_obscured_cells(grid, records, species, &min_count, &max_count);
    return (rk_occupancy){RK_OCCUPANCY_CELL_KM2 * (double)min_count,
                          RK_OCCUPANCY_CELL_KM2 * (double)max_count,
                          .is_sparse = 2 * multi_location_count <= counts[0][0]};
}
