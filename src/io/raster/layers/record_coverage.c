/* Implements rk_layers_check_record_coverage. */
#include "io/raster/layers/layers.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "data/shape.h"
#include "io/raster/layers/layer_sampling.h"

#include <math.h>
#include <string.h>

/* The number of values, over all layers, that one task samples. */
constexpr size_t VALUES_PER_TASK = 1 << 20;

typedef struct {
    const rk_predictors *layers;
    const rk_point *points;
    size_t point_count, points_per_task;
    atomic_size_t *missing_counts; /* by layer */
} coverage_job;

static rk_status count_missing_values(rk_context *ctx, void *job_data, size_t index, size_t) {
    const coverage_job *job = job_data;
    size_t first = index * job->points_per_task,
           count = RK_MIN(job->points_per_task, job->point_count - first);
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(RK_NEW(values, count * job->layers->names.count));
    RK_TRY(
        rk_layer_set_sample(ctx, job->layers, RK_SAMPLE_NEAREST, job->points + first, count, values, count));
    for (size_t layer = 0; layer < job->layers->names.count; layer++) {
        size_t missing_count = 0;
        for (size_t i = 0; i < count; i++)
            missing_count += isnan(values[layer * count + i]) != 0;
        job->missing_counts[layer] += missing_count;
    }
    return RK_OK;
}

/* Emits one note for `layer` and all later layers with the same missing count, and zeroes their counts. */
static rk_status report_missing_values(rk_context *ctx, const coverage_job *job, size_t layer) {
    const rk_string_list *names = &job->layers->names;
    RK_AUTO(rk_string_list) matching_names = {};
    RK_AUTO(rk_string_buffer) summary = {};
    size_t missing_count = job->missing_counts[layer];
    for (size_t i = layer; i < names->count; i++)
        if (job->missing_counts[i] == missing_count) {
            RK_TRY(rk_string_list_add(ctx, &matching_names, names->items[i], strlen(names->items[i])));
            job->missing_counts[i] = 0;
        }
    if (matching_names.count == names->count && matching_names.count > 1)
        RK_TRY(rk_string_buffer_printf(ctx, &summary, "each of the %zu layers", matching_names.count));
    else
        RK_TRY(rk_string_list_summarize(ctx, &matching_names, 20, &summary));
    rk_emit_note(ctx, "%zu of %zu records have no value within two cells in %s", missing_count,
                 job->point_count, summary.chars);
    return RK_OK;
}

rk_status rk_layers_check_record_coverage(rk_context *ctx, const rk_predictors *layers,
                                          const rk_records *records) {
    if (!layers || !records->species.count)
        return RK_OK;
    const rk_layer_set *set = (const rk_layer_set *)layers;
    RK_AUTO_FREE atomic_size_t *missing_counts = nullptr;
    RK_TRY(RK_NEW(missing_counts, set->layer_count));
    coverage_job job = {.layers = layers,
                        .points = records->points,
                        .point_count = records->offsets[records->species.count],
                        .points_per_task = VALUES_PER_TASK / set->layer_count,
                        .missing_counts = missing_counts};
    RK_TRY(rk_parallel_for(ctx, "Checking layers", rk_divide_up(job.point_count, job.points_per_task),
                           count_missing_values, &job));
    for (size_t i = 0; i < set->layer_count; i++) {
        const rk_layer *layer = &set->layers[i];
        if (job.missing_counts[i] == job.point_count)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s: layer %s has a value at none of the records. It spans %s; the records span %s. "
                "Check its coordinate system and that it covers their land or sea, or leave it out.",
                layer->file->path, layer->name, rk_format_extent(layer->grid->extent).chars,
                rk_format_extent(rk_compute_bounding_box(job.points, job.point_count)).chars);
    }
    for (size_t i = 0; i < set->layer_count; i++)
        if (job.missing_counts[i])
            RK_TRY(report_missing_values(ctx, &job, i));
    return RK_OK;
}
