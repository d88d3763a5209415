#include "io/raster/layers/layer_statistics.h"

#include "base/memory.h"
#include "base/random.h"
#include "distributed/communicator.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* A larger layer is summarized from a sample of tiles with about this many pixels in total. */
constexpr size_t SUMMARY_PIXEL_COUNT = 1 << 24;

/* The sums are of differences from `origin`, the first value, which keeps the variance accurate when the mean
 * is large. */
typedef struct {
    double count, sum, sum_of_squares;
    float origin, min, max;
} moment_accumulator;

static const moment_accumulator EMPTY_ACCUMULATOR = {.origin = NAN, .min = INFINITY, .max = -INFINITY};

static void accumulate_pixels(moment_accumulator *accumulator, const float *pixels, size_t pixel_count) {
    moment_accumulator local = *accumulator;
    for (size_t i = 0; i < pixel_count && isnan(local.origin); i++)
        local.origin = pixels[i];
    size_t valid_count = 0;
    for (size_t i = 0; i < pixel_count; i++) {
        float value = pixels[i];
        if (isnan(value))
            continue;
        double difference = (double)value - local.origin;
        valid_count++;
        local.sum += difference;
        local.sum_of_squares += difference * difference;
        local.min = RK_MIN(local.min, value);
        local.max = RK_MAX(local.max, value);
    }
    local.count += (double)valid_count;
    *accumulator = local;
}

static rk_layer_summary compute_summary(const moment_accumulator *accumulator) {
    if (accumulator->count == 0)
        return (rk_layer_summary){.mean = NAN, .standard_deviation = NAN, .min = NAN, .max = NAN};
    double mean = accumulator->sum / accumulator->count;
    return (rk_layer_summary){
        .mean = accumulator->origin + mean,
        .standard_deviation = sqrt(fmax(accumulator->sum_of_squares / accumulator->count - mean * mean, 0)),
        .min = accumulator->min,
        .max = accumulator->max};
}

/* Computes the summaries of interleaved `layers` from one random tile out of every `tile_step`. */
static rk_status summarize_layers(rk_context *ctx, rk_layer *layers, size_t layer_count, size_t tile_step,
                                  size_t thread) {
    RK_AUTO_FREE moment_accumulator *accumulators = nullptr;
    RK_AUTO_FREE float *pixels = nullptr;
    rk_random random = rk_random_stream(0, "", "layer summary");
    RK_TRY(RK_NEW(accumulators, layer_count));
    RK_TRY(RK_NEW(pixels, rk_window_count_pixels(rk_layer_get_tile_window(layers, 0))));
    for (size_t i = 0; i < layer_count; i++)
        accumulators[i] = EMPTY_ACCUMULATOR;
    for (size_t first = 0; first < layers->tile_count; first += tile_step) {
        size_t tile = first + rk_random_below(&random, RK_MIN(tile_step, layers->tile_count - first));
        rk_window window = rk_layer_get_tile_window(layers, tile);
        for (size_t i = 0; i < layer_count; i++) {
            RK_TRY(rk_layer_read_window(ctx, &layers[i], window, pixels));
            accumulate_pixels(&accumulators[i], pixels, rk_window_count_pixels(window));
        }
        if (thread == 0)
            RK_TRY(rk_poll_cancel(ctx));
    }
    for (size_t i = 0; i < layer_count; i++)
        layers[i].summary = compute_summary(&accumulators[i]);
    return RK_OK;
}

/* If a layer declares no NoData value but its minimum is a conventional one, adopts that and returns true. */
static bool infer_nodata(rk_layer *layer) {
    static const float CONVENTIONAL_NODATA[] = {-9999, -32768};
    for (size_t i = 0; i < countof(CONVENTIONAL_NODATA) && isnan(layer->nodata) && !layer->has_mask; i++)
        if (layer->summary.min == (float)(CONVENTIONAL_NODATA[i] * layer->scale + layer->offset)) {
            layer->nodata = CONVENTIONAL_NODATA[i];
            layer->has_inferred_nodata = true;
        }
    return layer->has_inferred_nodata;
}

/* Returns the length of the run of interleaved layers that starts at `index`, or 0 if none starts there. */
static size_t get_run_length(const rk_layer_set *set, size_t index) {
    const rk_layer *layers = &set->layers[index];
    return index > 0 && rk_layer_is_interleaved_with(layers - 1, layers)
               ? 0
               : rk_count_interleaved_layers(layers, set->layer_count - index);
}

static rk_status summarize_run(rk_context *ctx, void *job, size_t index, size_t thread) {
    rk_layer_set *set = job;
    rk_layer *layers = &set->layers[index];
    size_t layer_count = get_run_length(set, index);
    if (layer_count == 0)
        return RK_OK;
    size_t tile_step =
        rk_divide_up((size_t)layers->grid->width * (size_t)layers->grid->height, SUMMARY_PIXEL_COUNT);
    RK_TRY(summarize_layers(ctx, layers, layer_count, tile_step, thread));
    for (rk_layer *layer = layers; layer < layers + layer_count; layer++) {
        if (infer_nodata(layer))
            RK_TRY(summarize_layers(ctx, layer, 1, tile_step, thread));
        /* A sample cannot prove that a layer is constant or empty. */
        if (tile_step > 1 && !(layer->summary.min < layer->summary.max))
            RK_TRY(summarize_layers(ctx, layer, 1, 1, thread));
    }
    return RK_OK;
}

static rk_status serialize_run(rk_context *ctx, void *job, size_t index, rk_serializer *serializer) {
    rk_layer_set *set = job;
    for (rk_layer *layer = &set->layers[index], *end = layer + get_run_length(set, index); layer < end;
         layer++) {
        RK_TRY(RK_SERIALIZE(serializer, layer->summary));
        RK_TRY(RK_SERIALIZE(serializer, layer->nodata));
        RK_TRY(RK_SERIALIZE(serializer, layer->has_inferred_nodata));
    }
    return RK_OK;
}

rk_status rk_layer_set_summarize(rk_context *ctx, rk_layer_set *set) {
    for (size_t i = 0; i < set->layer_count; i++)
        if (i == 0 || set->layers[i].file != set->layers[i - 1].file)
            RK_TRY(rk_protect_input(ctx, set->layers[i].file->path));
    RK_TRY(rk_distributed_for(ctx, "Reading layers", set->layer_count, summarize_run, serialize_run, set,
                              RK_TO_ALL));
    for (const rk_layer *layer = set->layers; layer < set->layers + set->layer_count; layer++)
        if (layer->has_inferred_nodata)
            rk_emit_note(ctx, "%s declares no NoData value; %g in layer %s is taken as missing",
                         layer->file->path, layer->nodata, layer->name);
    return RK_OK;
}

static bool are_pixels_equal(const float *a, const float *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

static bool have_different_summaries(const rk_layer *a, const rk_layer *b) {
    /* Large layers with different tilings are summarized from different samples, so their summaries are not
     * comparable. */
    if ((size_t)a->grid->width * (size_t)a->grid->height > SUMMARY_PIXEL_COUNT &&
        !rk_layer_has_same_tiling(a, b))
        return false;
    return a->summary.min != b->summary.min || a->summary.max != b->summary.max ||
           fabs(a->summary.mean - b->summary.mean) > 1e-6 * a->summary.standard_deviation;
}

rk_status rk_layer_compare_pixels(rk_context *ctx, const rk_layer *a, const rk_layer *b, bool *are_equal) {
    *are_equal = a->grid == b->grid && !have_different_summaries(a, b);
    if (!*are_equal)
        return RK_OK;
    size_t tile_pixel_count = rk_window_count_pixels(rk_layer_get_tile_window(a, 0));
    RK_AUTO_FREE float *pixels = nullptr;
    RK_TRY(RK_NEW(pixels, 2 * tile_pixel_count));
    /* Start in the middle: the first tiles of a global layer are polar ocean, which is NoData in both. */
    for (size_t i = 0; i < a->tile_count && *are_equal; i++) {
        rk_window window = rk_layer_get_tile_window(a, (i + a->tile_count / 2) % a->tile_count);
        RK_TRY(rk_layer_read_window(ctx, a, window, pixels));
        RK_TRY(rk_layer_read_window(ctx, b, window, pixels + tile_pixel_count));
        RK_TRY(rk_poll_cancel(ctx));
        *are_equal = are_pixels_equal(pixels, pixels + tile_pixel_count, rk_window_count_pixels(window));
    }
    return RK_OK;
}
