#include "io/results/range_output.h"

#include "distributed/communicator.h"
#include "io/vector/range_writer.h"
#include "ranges/map_status.h"

static_assert(RK_LEVEL_CORE - RK_LAYER_CORE == 0 && RK_LEVEL_POSSIBLE - RK_LAYER_POSSIBLE == 0,
              "an rk_level is used as an rk_range_layer");

/* Polygons are far larger than cell sets, so only two batches of them exist at once: one is written while the
 * next is polygonized. */
constexpr size_t BATCH_SIZE = 128;
/* Task 0 of each parallel loop writes the previous batch, and so runs on rank 0. Task i + 1 polygonizes range
 * i of the current batch. */
constexpr size_t WRITE_TASK = 0;

typedef struct {
    size_t start, count; /* of the batch's ranges within the block */
    rk_shape shapes[BATCH_SIZE][RK_RANGE_SET_COUNT];
} shape_batch;

typedef struct {
    const rk_range_output_options *options;
    rk_range_results *results;
    size_t level_count;
    bool has_habitat;                /* as the layer after the levels */
    rk_range_writer *polygon_writer; /* nullptr except on rank 0 */

    const rk_range *ranges; /* the current block */
    size_t first_row;       /* of that block in the thresholds */
    shape_batch current_batch, previous_batch;
} range_sink;

static void clear_batch(shape_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
            rk_shape_free(&batch->shapes[i][set]);
    batch->count = 0;
}

static void range_sink_free(range_sink *sink) {
    clear_batch(&sink->current_batch);
    clear_batch(&sink->previous_batch);
    rk_range_writer_free(sink->polygon_writer);
}

/* Returns the threshold of `set` for the species of `row`, or NaN if the file has no such feature. */
static float get_set_threshold(const range_sink *sink, size_t row, size_t set) {
    const float *levels = sink->results->thresholds->rows[row].levels;
    if (set == RK_RANGE_SET_HABITAT)
        return sink->has_habitat ? levels[RK_LEVEL_RANGE] : NAN;
    return set < sink->level_count ? levels[set] : NAN;
}

static rk_status polygonize_range(rk_context *ctx, range_sink *sink, size_t index) {
    const rk_range_results *results = sink->results;
    const rk_range *range = &sink->ranges[sink->current_batch.start + index];
    size_t row = sink->first_row + sink->current_batch.start + index;
    results->summaries[row].omission =
        rk_compute_omission_rates(sink->options->records, rk_range_results_get_species_name(results, row),
                                  &range->levels[RK_LEVEL_RANGE]);
    bool is_written[RK_RANGE_SET_COUNT];
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++)
        is_written[set] = !isnan(get_set_threshold(sink, row, set));
    return rk_range_to_shapes(ctx, results, row, range, is_written, sink->current_batch.shapes[index],
                              &results->summaries[row]);
}

static rk_status write_range_polygons(rk_context *ctx, range_sink *sink, size_t index) {
    const rk_range_output_options *options = sink->options;
    rk_range_results *results = sink->results;
    const rk_shape *shapes = sink->previous_batch.shapes[index];
    size_t row = sink->first_row + sink->previous_batch.start + index;
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++) {
        rk_range_feature feature = {.species = rk_range_results_get_species_name(results, row),
                                    .threshold = get_set_threshold(sink, row, set),
                                    .area_km2 = results->summaries[row].area_km2[set],
                                    .shape = &shapes[set]};
        if (isnan(feature.threshold))
            continue;
        results->bounds = rk_merge_boxes(
            results->bounds, rk_compute_bounding_box(shapes[set].points, shapes[set].point_count));
        RK_TRY(rk_range_writer_add(ctx, sink->polygon_writer, (rk_range_layer)RK_MIN(set, sink->level_count),
                                   &feature));
    }
    return options->shape_observer ? options->shape_observer(ctx, options->observer_data, row, shapes)
                                   : RK_OK;
}

static rk_status run_batch_task(rk_context *ctx, void *job, size_t task, size_t) {
    range_sink *sink = job;
    if (task != WRITE_TASK)
        return polygonize_range(ctx, sink, task - 1);
    for (size_t i = 0; i < sink->previous_batch.count; i++)
        RK_TRY(write_range_polygons(ctx, sink, i));
    return RK_OK;
}

static rk_status serialize_batch_task(rk_context *ctx, void *job, size_t task, rk_serializer *serializer) {
    range_sink *sink = job;
    if (task == WRITE_TASK)
        return RK_OK;
    for (size_t set = 0; set < RK_RANGE_SET_COUNT; set++) {
        rk_shape *shape = &sink->current_batch.shapes[task - 1][set];
        RK_TRY(RK_SERIALIZE(serializer, shape->point_count));
        RK_TRY(RK_SERIALIZE(serializer, shape->ring_count));
        RK_TRY(RK_SERIALIZE_ARRAY(serializer, shape->points, shape->point_count));
        RK_TRY(RK_SERIALIZE_ARRAY(serializer, shape->rings, shape->ring_count));
    }
    return RK_SERIALIZE(serializer,
                        sink->results->summaries[sink->first_row + sink->current_batch.start + task - 1]);
}

static rk_status write_block_polygons(rk_context *ctx, range_sink *sink, size_t range_count) {
    shape_batch *previous = &sink->previous_batch;
    for (size_t start = 0; start < range_count || previous->count; start += previous->count) {
        sink->current_batch.start = start;
        sink->current_batch.count = RK_MIN(BATCH_SIZE, range_count - start);
        RK_TRY(rk_report_progress(ctx, "Writing ranges",
                                  (double)(start - previous->count) / (double)range_count));
        RK_TRY(rk_distributed_for(ctx, nullptr, 1 + sink->current_batch.count, run_batch_task,
                                  serialize_batch_task, sink, RK_TO_ROOT));
        clear_batch(previous);
        *previous = RK_MOVE(sink->current_batch);
    }
    return rk_report_progress(ctx, "Writing ranges", 1);
}

static rk_status write_block(rk_context *ctx, void *user, size_t first_row, size_t range_count,
                             const rk_range *ranges) {
    range_sink *sink = user;
    const rk_range_output_options *options = sink->options;
    sink->first_row = first_row;
    sink->ranges = ranges;
    RK_TRY(write_block_polygons(ctx, sink, range_count));
    return options->observer ? options->observer(ctx, options->observer_data, first_row, range_count, ranges)
                             : RK_OK;
}

rk_status rk_range_output_check_extension(rk_context *ctx, const char *path) {
    if (rk_has_extension(path, ".csv") || rk_range_format_get_max_layers(ctx, path, &(size_t){}) == RK_OK)
        return RK_OK;
    rk_clear_error(ctx);
    return rk_fail(ctx, RK_ERROR_USAGE,
                   "%s: the extension selects the format of ranges; use .gpkg, .geojson, .shp, .tif or .csv",
                   path);
}

static rk_status open_output_file(rk_context *ctx, range_sink *sink, const char *path) {
    const rk_red_list_options *red_list = sink->options->red_list;
    const char *layer_names[RK_RANGE_SET_COUNT] = {};
    for (size_t level = 0; level < sink->level_count; level++)
        layer_names[level] = rk_range_layer_get_name((rk_range_layer)level);
    layer_names[sink->level_count] = RK_HABITAT_LAYER_NAME;
    RK_TRY(rk_range_writer_open_named(ctx, path, layer_names, sink->level_count + sink->has_habitat,
                                      &sink->polygon_writer));
    return red_list && red_list->is_enabled
               ? rk_range_writer_add_red_list_fields(ctx, sink->polygon_writer, red_list)
               : RK_OK;
}

static rk_status finish_output_file(rk_context *ctx, const range_sink *sink) {
    int max_resolution = 0;
    for (size_t row = 0; row < sink->results->thresholds->count; row++)
        max_resolution = RK_MAX(max_resolution, sink->results->summaries[row].resolution);
    rk_range_writer_set_cell_degrees(sink->polygon_writer, rk_get_pixel_size_degrees(max_resolution));
    return rk_range_writer_finish(ctx, sink->polygon_writer);
}

rk_status rk_range_output_write(rk_context *ctx, const rk_range_output_options *options, const char *path,
                                rk_range_results *results) {
    RK_AUTO(range_sink) sink = {.options = options, .results = results};
    results->bounds = RK_EMPTY_BOX;
    RK_TRY(RK_NEW(results->summaries, results->thresholds->count));
    RK_TRY(rk_range_format_get_max_layers(ctx, path, &sink.level_count));
    sink.has_habitat = results->plan->includes_habitat && sink.level_count > 1;
    sink.level_count = RK_MIN(sink.level_count, rk_thresholds_count_levels(results->thresholds));
    if (rk_comm_is_root(ctx))
        RK_TRY(open_output_file(ctx, &sink, path));
    RK_TRY(rk_stream_ranges(ctx, results->model, results->plan,
                            options->observed_thresholds ? options->observed_thresholds : results->thresholds,
                            options->checkpoints, write_block, &sink));
    if (!rk_comm_is_root(ctx))
        return RK_OK;
    RK_TRY(finish_output_file(ctx, &sink));
    return rk_note_empty_ranges(ctx, results);
}
