#include "models/auto/covariate_grids.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "geodata/land.h"
#include "models/auto/effort.h"

#include <string.h>

static const char COLUMNS_TENSOR[] = "auto.columns";
const double RK_SMOOTHING_KM[RK_SMOOTHING_COUNT] = {50, 150};
constexpr size_t MAX_CLASSES = 24; /* of one layer */
constexpr size_t MAX_CLASS_SAMPLES = 16384;

/* Appends a column for each of the MAX_CLASSES most frequent classes in the sorted values[count], which it
 * overwrites. */
static void add_class_columns(float *values, size_t count, size_t layer, rk_niche_column *columns,
                              size_t *column_count) {
    for (size_t added = 0; added < MAX_CLASSES && count > 0; added++) {
        size_t best_start = 0, best_length = 0;
        for (size_t start = 0, end = 0; start < count; start = end) {
            while (end < count && values[end] == values[start])
                end++;
            if (end - start > best_length)
                best_start = start, best_length = end - start;
        }
        columns[(*column_count)++] = (rk_niche_column){(float)layer, values[best_start]};
        count -= best_length;
        memmove(values + best_start, values + best_start + best_length,
                (count - best_start) * sizeof *values);
    }
}

/* Adds the tensor of niche columns. Class frequencies are estimated at a sample of the footprint cells. */
static rk_status store_columns(rk_context *ctx, const rk_footprints *footprints, size_t species_count,
                               rk_model *model) {
    size_t layer_count = model->predictors.count, cell_count = footprints->offsets[species_count],
           sample_count = RK_MIN(cell_count, MAX_CLASS_SAMPLES), column_count = 0;
    RK_AUTO_FREE rk_niche_column *columns = nullptr;
    RK_AUTO_FREE rk_point *points = nullptr;
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(RK_NEW(columns, layer_count * MAX_CLASSES));
    RK_TRY(RK_NEW(points, sample_count));
    RK_TRY(RK_NEW(values, layer_count * sample_count));
    for (size_t i = 0; model->has_categorical && i < sample_count; i++)
        points[i] =
            rk_cell_get_center(footprints->cells[i * cell_count / sample_count], footprints->resolution);
    if (model->has_categorical)
        RK_TRY(model->layers->sample(ctx, model->layers, RK_SAMPLE_NEAREST, points, sample_count, values,
                                     sample_count));
    for (size_t layer = 0; layer < layer_count; layer++) {
        size_t valid_count = 0;
        if (!model->is_categorical[layer]) {
            columns[column_count++] = (rk_niche_column){(float)layer, 0};
            continue;
        }
        for (size_t i = 0; i < sample_count; i++)
            if (!isnan(values[layer * sample_count + i]))
                values[valid_count++] = values[layer * sample_count + i];
        rk_sort_floats(values, valid_count);
        add_class_columns(values, valid_count, layer, columns, &column_count);
    }
    if (column_count > RK_MAX_NICHE_COLUMNS)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "the layers and their classes make %zu predictors, and --model auto takes %zu; give fewer",
            column_count, RK_MAX_NICHE_COLUMNS);
    return rk_tensors_add_copy(ctx, &model->tensors, COLUMNS_TENSOR, RK_FLOAT32, column_count, 2, columns);
}

rk_status rk_covariate_grids_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model,
                                 float *log_effort_correction) {
    size_t species_count = request->records->species.count;
    rk_footprints footprints = model->footprints;
    RK_AUTO(rk_tensors) all_species_tensors = {};
    if (model->species.count < species_count) {
        RK_TRY(rk_footprints_build(
            ctx, request->records, nullptr, species_count,
            (rk_footprint_options){.resolution = footprints.resolution, .counts_distinct_points = true},
            &all_species_tensors));
        RK_TRY(rk_footprints_open(ctx, &all_species_tensors, species_count, &footprints));
    }
    RK_TRY(rk_effort_store(ctx, &footprints, species_count, &model->tensors));
    RK_TRY(rk_effort_compute_log_correction(ctx, &footprints, species_count, log_effort_correction));
    return store_columns(ctx, &footprints, species_count, model);
}

rk_status rk_covariate_grids_open(rk_context *ctx, const rk_model *model, rk_covariate_grids *out) {
    RK_TRY(rk_tensors_get_values(ctx, &model->tensors, COLUMNS_TENSOR, RK_FLOAT32, RK_ANY_LENGTH, 2,
                                 &out->columns));
    out->column_count = rk_tensors_find(&model->tensors, COLUMNS_TENSOR)->row_count;
    for (size_t i = 0; i < out->column_count; i++)
        if (i >= RK_MAX_NICHE_COLUMNS || out->columns[i].layer < 0 ||
            out->columns[i].layer >= (float)model->predictors.count)
            return rk_fail_invalid_tensor(ctx, COLUMNS_TENSOR);
    RK_TRY(rk_effort_open(ctx, &model->tensors, &out->effort[0]));
    RK_TRY(rk_get_land_region(ctx, &out->land));
    for (size_t row = 0; row < RK_GLOBAL_GRID_ROWS; row++)
        for (size_t column = 0; column < RK_GLOBAL_GRID_COLUMNS; column++)
            out->land_fraction[0].cells[row][column] =
                rk_region_contains(out->land, rk_global_grid_get_cell_center(row, column));
    for (size_t k = RK_SMOOTHING_COUNT; k-- > 0;) {
        if (k > 0) {
            out->effort[k] = out->effort[0];
            out->land_fraction[k] = out->land_fraction[0];
        }
        RK_TRY(rk_global_grid_smooth(ctx, &out->effort[k], RK_SMOOTHING_KM[k]));
        RK_TRY(rk_global_grid_smooth(ctx, &out->land_fraction[k], RK_SMOOTHING_KM[k]));
    }
    return RK_OK;
}
