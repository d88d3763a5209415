#include "models/auto/effort.h"

#include "base/memory.h"

static const char EFFORT_TENSOR[] = "auto.effort";
constexpr int EFFORT_RESOLUTION = 4;
constexpr int CORRECTION_RESOLUTION = 2;

/* Approximately the smallest mean log fraction among the calibration's training data sets. */
constexpr double MIN_MEAN_LOG_FRACTION = -3;

typedef struct {
    rk_cell cell;
    uint32_t count;
} effort_row;

/* Dividing a footprint cell by these gives its ancestor at the resolution of an effort_row, and at
 * RK_FOOTPRINT_RESOLUTION. */
typedef struct {
    rk_cell to_row_cell, to_counted_cell;
} cell_divisors;

static cell_divisors get_cell_divisors(const rk_footprints *footprints, int resolution) {
    rk_cell limit = rk_get_cell_id_limit(footprints->resolution);
    return (cell_divisors){limit / rk_get_cell_id_limit(resolution),
                           limit / rk_get_cell_id_limit(RK_FOOTPRINT_RESOLUTION)};
}

/* Consumes the species' cells from index *next that share one ancestor. Returns that ancestor, with the
 * number of distinct cells of RK_FOOTPRINT_RESOLUTION among them. */
static inline effort_row read_next_row(const rk_footprints *footprints, size_t species,
                                       cell_divisors divisors, size_t *next) {
    const rk_cell *cells = footprints->cells;
    size_t i = *next + 1;
    effort_row row = {cells[*next] / divisors.to_row_cell, 1};
    for (; i < footprints->offsets[species + 1] &&
           cells[i] - row.cell * divisors.to_row_cell < divisors.to_row_cell;
         i++)
        row.count += divisors.to_counted_cell == 1 ||
                     cells[i] / divisors.to_counted_cell != cells[i - 1] / divisors.to_counted_cell;
    *next = i;
    return row;
}

/* Sets *counts to a new array with the effort in each cell of `resolution`. A species counts once in each
 * footprint cell, so that many records of one site or species add little. */
static rk_status count_cells(rk_context *ctx, const rk_footprints *footprints, size_t species_count,
                             int resolution, uint32_t **counts) {
    cell_divisors divisors = get_cell_divisors(footprints, resolution);
    RK_TRY(RK_NEW(*counts, rk_get_cell_id_limit(resolution)));
    for (size_t s = 0; s < species_count; s++)
        for (size_t i = footprints->offsets[s]; i < footprints->offsets[s + 1];) {
            effort_row row = read_next_row(footprints, s, divisors, &i);
            (*counts)[row.cell] += row.count;
        }
    return RK_OK;
}

rk_status rk_effort_store(rk_context *ctx, const rk_footprints *footprints, size_t species_count,
                          rk_tensors *tensors) {
    RK_AUTO_FREE uint32_t *counts = nullptr;
    effort_row *rows = nullptr;
    rk_cell limit = rk_get_cell_id_limit(EFFORT_RESOLUTION);
    size_t row_count = 0;
    RK_TRY(count_cells(ctx, footprints, species_count, EFFORT_RESOLUTION, &counts));
    for (rk_cell cell = 0; cell < limit; cell++)
        row_count += counts[cell] > 0;
    RK_TRY(rk_tensors_add(ctx, tensors, EFFORT_TENSOR, RK_UINT32, row_count, 2, &rows));
    for (rk_cell cell = 0; cell < limit; cell++)
        if (counts[cell])
            *rows++ = (effort_row){cell, counts[cell]};
    return RK_OK;
}

rk_status rk_effort_open(rk_context *ctx, const rk_tensors *tensors, rk_global_grid *grid) {
    const effort_row *rows = nullptr;
    RK_TRY(rk_tensors_get_values(ctx, tensors, EFFORT_TENSOR, RK_UINT32, RK_ANY_LENGTH, 2, &rows));
    for (size_t i = 0, count = rk_tensors_find(tensors, EFFORT_TENSOR)->row_count; i < count; i++) {
        if (!rk_cell_is_valid(rows[i].cell, EFFORT_RESOLUTION))
            return rk_fail_invalid_tensor(ctx, EFFORT_TENSOR);
        rk_global_grid_add_density(grid, rk_cell_get_center(rows[i].cell, EFFORT_RESOLUTION), rows[i].count);
    }
    return RK_OK;
}

rk_status rk_effort_compute_log_correction(rk_context *ctx, const rk_footprints *footprints,
                                           size_t species_count, float *out) {
    RK_AUTO_FREE uint32_t *counts = nullptr;
    double mean_log_fraction = 0;
    cell_divisors divisors = get_cell_divisors(footprints, CORRECTION_RESOLUTION);
    RK_TRY(count_cells(ctx, footprints, species_count, CORRECTION_RESOLUTION, &counts));
    for (size_t s = 0; s < species_count; s++) {
        double sum = 0, cell_count = 0;
        for (size_t i = footprints->offsets[s]; i < footprints->offsets[s + 1];) {
            effort_row row = read_next_row(footprints, s, divisors, &i);
            sum += row.count * log((double)row.count / counts[row.cell]);
            cell_count += row.count;
        }
        mean_log_fraction += cell_count > 0 ? sum / cell_count / (double)species_count : 0;
    }

    *out = (float)RK_MAX(MIN_MEAN_LOG_FRACTION - mean_log_fraction, 0);
    return RK_OK;
}
