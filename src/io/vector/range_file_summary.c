#include "io/vector/range_file_summary.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/table/table.h"
#include "io/vector/range_reader.h"
#include "io/vector/shape_reader.h"

#include <stdcountof.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    double area_km2;
    size_t polygon_count;
    rk_box bounds;
} range_measurements;

typedef struct {
    rk_range_reader *reader;
    range_measurements *ranges; /* by species */
} measurement_job;

static rk_status measure_range(rk_context *ctx, void *data, size_t species, size_t) {
    const measurement_job *job = data;
    RK_AUTO(rk_shape) shape = {};
    RK_TRY(rk_range_reader_read_shape(ctx, job->reader, species, &shape));
    job->ranges[species] =
        (range_measurements){rk_shape_compute_area_km2(&shape), rk_shape_count_polygons(&shape),
                             rk_compute_bounding_box(shape.points, shape.point_count)};
    return RK_OK;
}

static rk_status summarize_polygons(rk_context *ctx, const char *path, rk_range_file_summary *out) {
    RK_AUTO_PTR(rk_range_reader) reader = nullptr;
    RK_AUTO_FREE range_measurements *ranges = nullptr;
    RK_TRY(rk_range_reader_open(ctx, nullptr, path, &reader));
    const rk_string_list *names = rk_range_reader_get_species(reader);
    RK_TRY(RK_NEW(ranges, names->count));
    RK_TRY(rk_parallel_for(ctx, "Reading ranges", names->count, measure_range,
                           &(measurement_job){reader, ranges}));
    rk_range_reader_report_repairs(ctx, reader);
    *out = (rk_range_file_summary){
        .type = RK_RANGE_FILE_POLYGONS, .min_area_km2 = INFINITY, .bounds = RK_EMPTY_BOX};
    for (size_t i = 0; i < names->count; i++) {
        RK_TRY(rk_string_list_add(ctx, &out->species, names->items[i], strlen(names->items[i])));
        out->polygon_count += ranges[i].polygon_count;
        out->bounds = rk_merge_boxes(out->bounds, ranges[i].bounds);
        out->max_area_km2 = RK_MAX(out->max_area_km2, ranges[i].area_km2);
        if (ranges[i].polygon_count)
            out->min_area_km2 = RK_MIN(out->min_area_km2, ranges[i].area_km2);
        else
            out->empty_range_count++;
    }
    for (rk_range_layer layer = RK_LAYER_CORE; layer < RK_LAYER_COUNT; layer++)
        out->has_layer[layer] = rk_range_reader_has_layer(reader, rk_range_layer_get_name(layer));
    out->has_habitat = rk_range_reader_has_layer(reader, RK_HABITAT_LAYER_NAME);
    return RK_OK;
}

/* A cell table has exactly the columns species and cell, and each species' rows are consecutive. */
static rk_status summarize_cells(rk_context *ctx, const char *path, rk_range_file_summary *out) {
    static const rk_column_request COLUMNS[] = {{"species", true}, {"cell", true}};
    RK_AUTO_PTR(rk_table) table = nullptr;
    if (rk_table_open(ctx, path, nullptr, COLUMNS, countof(COLUMNS), &table) != RK_OK ||
        rk_table_get_header(table)->count != countof(COLUMNS)) {
        rk_clear_error(ctx);
        return RK_OK;
    }
    out->type = RK_RANGE_FILE_CELLS;
    rk_string_list *species = &out->species;
    for (bool has_row = true;; out->cell_count++) {
        RK_TRY(rk_table_read_row(ctx, table, &has_row));
        if (!has_row)
            return RK_OK;
        rk_field name = rk_table_get_field(table, 0);
        if (!species->count ||
            !rk_field_equals(name, rk_field_from_string(species->items[species->count - 1])))
            RK_TRY(rk_string_list_add(ctx, species, name.chars, name.length));
    }
}

rk_status rk_range_file_summary_read(rk_context *ctx, const char *path, rk_range_file_summary *out) {
    struct stat file_status;
    /* Detecting the format of a pipe would consume its first bytes. */
    if (stat(path, &file_status) != 0 || !(S_ISREG(file_status.st_mode) || S_ISDIR(file_status.st_mode)))
        return RK_OK;
    if (rk_has_extension(path, ".csv"))
        return summarize_cells(ctx, path, out);
    return rk_file_has_polygons(ctx, path) ? summarize_polygons(ctx, path, out) : RK_OK;
}

void rk_range_file_summary_free(rk_range_file_summary *summary) {
    rk_string_list_free(&summary->species);
}
