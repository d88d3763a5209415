#include "io/results/cell_table.h"

#include "distributed/communicator.h"
#include "io/table/csv_writer.h"
#include "ranges/map_status.h"
#include "ranges/occupancy/range_cells.h"
#include "ranges/range_stream.h"

typedef struct {
    const rk_range_results *results;
    int resolution;
    rk_csv *csv; /* only on rank 0 */
} cell_table;

/* The ranges of `count` threshold rows, starting at first_row, and the cells of each. */
typedef struct {
    const cell_table *table;
    size_t first_row, count;
    const rk_range *ranges;
    rk_cell_set *cells;
} cell_batch;

static void cell_batch_free(cell_batch *batch) {
    for (size_t i = 0; batch->cells && i < batch->count; i++)
        rk_cell_set_free(&batch->cells[i]);
    free(batch->cells);
}

static rk_status find_species_cells(rk_context *ctx, void *job, size_t index, size_t) {
    const cell_batch *batch = job;
    const rk_range_results *results = batch->table->results;
    size_t row = batch->first_row + index;
    RK_TRY(rk_find_range_cells(ctx, results->model, results->plan, results->thresholds->rows[row].species,
                               &batch->ranges[index], batch->table->resolution, &batch->cells[index]));
    results->summaries[row].polygon_count = batch->cells[index].tile_count > 0;
    return RK_OK;
}

static void write_species_cells(rk_csv *csv, const void *job, size_t index) {
    const cell_batch *batch = job;
    const rk_cell_set *cells = &batch->cells[index];
    const char *species = rk_range_results_get_species_name(batch->table->results, batch->first_row + index);
    char cell_string[RK_CELL_STRING_SIZE];
    for (size_t i = 0; i < cells->tile_count; i++)
        for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
            if (!rk_tile_bitset_contains(&cells->tiles[i].bits, slot))
                continue;
            rk_cell_format(rk_tile_get_cell(cells->tiles[i].id, slot), cells->resolution, cell_string);
            rk_csv_write_string(csv, species);
            rk_csv_write_string(csv, cell_string);
            rk_csv_end_row(csv);
        }
}

static rk_status write_batch(rk_context *ctx, void *user, size_t first_row, size_t count,
                             const rk_range *ranges) {
    const cell_table *table = user;
    if (!table->csv)
        return RK_OK;
    RK_AUTO(cell_batch) batch = {.table = table, .first_row = first_row, .count = count, .ranges = ranges};
    RK_TRY(RK_NEW(batch.cells, count));
    RK_TRY(rk_parallel_for(ctx, nullptr, count, find_species_cells, &batch));
    return rk_csv_write_blocks(ctx, table->csv, "Writing cells", count, write_species_cells, &batch);
}

/* Smooth outlines can be sampled at any resolution. Cells can only be coarsened, so the coarsest map decides.
 */
static int select_resolution(const rk_range_results *results) {
    if (results->plan->outliner)
        return (int)rk_get_count_or_default(results->plan->resolution, RK_DEFAULT_OCCUPANCY_RESOLUTION);
    int resolution = RK_MAX_RESOLUTION;
    for (size_t row = 0; row < results->thresholds->count; row++)
        resolution = RK_MIN(resolution, rk_model_get_map_resolution(results->model,
                                                                    results->thresholds->rows[row].species,
                                                                    results->plan->resolution));
    return resolution;
}

rk_status rk_cell_table_write(rk_context *ctx, const char *path, rk_range_results *results) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(RK_NEW(results->summaries, results->thresholds->count));
    if (rk_comm_is_root(ctx))
        RK_TRY(rk_csv_open(ctx, path, "species,cell", &csv));
    rk_range_plan plan = *results->plan;
    if (plan.outliner)
        plan.resolution = rk_select_generation_resolution(plan.resolution, results->thresholds);
    RK_TRY(rk_stream_ranges(
        ctx, results->model, &plan, results->thresholds, nullptr, write_batch,
        &(cell_table){.results = results, .resolution = select_resolution(results), .csv = csv}));
    if (!csv)
        return RK_OK;
    RK_TRY(rk_csv_finish(ctx, csv));
    return rk_note_empty_ranges(ctx, results);
}
