#include "models/network/gpu/scorer.h"

#include "base/memory.h"
#include "kernels/gpu/gpu.h"

#include <omp.h>
#include <string.h>

/* A thread's own queue and scratch. Blocks are small, so it takes several queues to fill a GPU. */
typedef struct {
    rk_gpu_queue *queue;
    bool has_features;
    struct {
        float *inputs, *result;
        uint32_t *species;
    } host, gpu;
    float *features, *inner; /* [network][width][point] and [width][point] */
} thread_state;

struct rk_gpu_scorer {
    rk_encoder_shape shape;
    size_t network_count, point_count, encoder_size, network_size, thread_count;
    float *weights; /* each network's encoder, then its head; threads[0] owns them */
    thread_state threads[];
};

static size_t count_input_bytes(const rk_gpu_scorer *scorer) {
    return scorer->shape.input_count * scorer->point_count * sizeof(float);
}

static rk_status open_thread_state(rk_context *ctx, const rk_gpu_scorer *scorer, size_t max_species_count,
                                   thread_state *state) {
    size_t features = scorer->shape.width * scorer->point_count;
    size_t result_bytes =
        RK_MAX(scorer->network_count * features, max_species_count * scorer->point_count) * sizeof(float);
    RK_TRY(rk_gpu.open(ctx, &state->queue));
    state->host.inputs = rk_gpu.allocate(state->queue, RK_GPU_PINNED_MEMORY, count_input_bytes(scorer));
    state->host.result = rk_gpu.allocate(state->queue, RK_GPU_PINNED_MEMORY, result_bytes);
    state->host.species =
        rk_gpu.allocate(state->queue, RK_GPU_PINNED_MEMORY, max_species_count * sizeof(uint32_t));
    state->gpu.inputs = rk_gpu.allocate(state->queue, RK_GPU_DEVICE_MEMORY, count_input_bytes(scorer));
    state->gpu.result = rk_gpu.allocate(state->queue, RK_GPU_DEVICE_MEMORY, result_bytes);
    state->gpu.species =
        rk_gpu.allocate(state->queue, RK_GPU_DEVICE_MEMORY, max_species_count * sizeof(uint32_t));
    state->features = rk_gpu_allocate_floats(state->queue, scorer->network_count * features);
    state->inner = rk_gpu_allocate_floats(state->queue, features);
    return rk_gpu.synchronize(state->queue);
}

static void copy_network(const rk_gpu_scorer *scorer, const rk_encoder *from, const float *head, float *to) {
    rk_gpu_queue *queue = scorer->threads[0].queue;
    rk_encoder encoder = rk_encoder_make_view(scorer->shape, to);
    size_t unit_bytes = scorer->shape.width * sizeof(float);
    for (size_t layer = 0; layer <= 2 * scorer->shape.block_count; layer++) {
        rk_gpu.copy(queue, encoder.weights[layer], from->weights[layer],
                    (layer ? scorer->shape.width : scorer->shape.input_count) * unit_bytes);
        rk_gpu.copy(queue, encoder.biases[layer], from->biases[layer], unit_bytes);
    }
    rk_gpu.copy(queue, to + scorer->encoder_size, head,
                (scorer->network_size - scorer->encoder_size) * sizeof(float));
}

rk_status rk_gpu_scorer_new(rk_context *ctx, const rk_gpu_scorer_config *config, rk_gpu_scorer **out) {
    size_t thread_count = rk_get_thread_count(ctx);
    rk_gpu_scorer *scorer = *out = rk_allocate(ctx, 1, sizeof *scorer + thread_count * sizeof(thread_state));
    if (!scorer)
        return RK_ERROR_MEMORY;
    rk_encoder_shape shape = config->encoders[0].shape;
    size_t size = rk_encoder_count_parameters(shape);
    *scorer = (rk_gpu_scorer){.shape = shape,
                              .network_count = config->network_count,
                              .point_count = config->point_count,
                              .encoder_size = size,
                              .network_size = size + config->species_count * shape.width,
                              .thread_count = thread_count};
    for (size_t i = 0; i < thread_count; i++)
        RK_TRY(open_thread_state(ctx, scorer, config->max_species_count, &scorer->threads[i]));
    scorer->weights =
        rk_gpu_allocate_floats(scorer->threads[0].queue, scorer->network_count * scorer->network_size);
    for (size_t n = 0; scorer->weights && n < scorer->network_count; n++)
        copy_network(scorer, &config->encoders[n], config->heads[n],
                     scorer->weights + n * scorer->network_size);
    return rk_gpu.synchronize(scorer->threads[0].queue);
}

void rk_gpu_scorer_free(rk_gpu_scorer *scorer) {
    for (size_t i = 0; scorer && i < scorer->thread_count && scorer->threads[i].queue; i++)
        rk_gpu.close(scorer->threads[i].queue);
    free(scorer);
}

/* The modulo covers a host that calls the library inside its own OpenMP region, where the thread number can
 * exceed thread_count. */
static thread_state *get_thread_state(rk_gpu_scorer *scorer) {
    return &scorer->threads[(size_t)omp_get_thread_num() % scorer->thread_count];
}

static void queue_layer(const rk_gpu_scorer *scorer, const thread_state *state, rk_gpu_apply_layer layer) {
    rk_gpu.apply_layer(state->queue, rk_divide_up(layer.row_count, RK_GPU_GROUP), scorer->point_count, layer);
}

/* Leaves the features in `state`, and their transposes as its result. */
static void queue_encoding(const rk_gpu_scorer *scorer, thread_state *state, const float *inputs) {
    size_t width = scorer->shape.width, last = 2 * scorer->shape.block_count;
    memcpy(state->host.inputs, inputs, count_input_bytes(scorer));
    rk_gpu.copy(state->queue, state->gpu.inputs, state->host.inputs, count_input_bytes(scorer));
    for (size_t n = 0; n < scorer->network_count; n++) {
        rk_encoder encoder = rk_encoder_make_view(scorer->shape, scorer->weights + n * scorer->network_size);
        float *features = state->features + n * width * scorer->point_count;
        for (size_t layer = 0; layer <= last; layer++) {
            bool is_inner = layer % 2;
            queue_layer(scorer, state,
                        (rk_gpu_apply_layer){
                            .row_count = width,
                            .inner = layer ? width : scorer->shape.input_count,
                            .weights = encoder.weights[layer],
                            .in = layer == 0 ? state->gpu.inputs : (is_inner ? features : state->inner),
                            .bias = encoder.biases[layer],
                            .skip = layer && !is_inner ? features : nullptr,
                            .out = is_inner ? state->inner : features,
                            .transposed_out =
                                layer == last ? state->gpu.result + n * width * scorer->point_count : nullptr,
                        });
        }
    }
    state->has_features = true;
}

static rk_status fetch_result(const thread_state *state, size_t count, float *out) {
    rk_gpu.copy(state->queue, state->host.result, state->gpu.result, count * sizeof *out);
    RK_TRY(rk_gpu.synchronize(state->queue));
    memcpy(out, state->host.result, count * sizeof *out);
    return RK_OK;
}

rk_status rk_gpu_encode(rk_gpu_scorer *scorer, const float *inputs, float *features) {
    thread_state *state = get_thread_state(scorer);
    queue_encoding(scorer, state, inputs);
    return fetch_result(state, scorer->network_count * scorer->point_count * scorer->shape.width, features);
}

rk_status rk_gpu_compute_logits(rk_gpu_scorer *scorer, const float *inputs, size_t network,
                                const size_t *species, size_t count, float *logits) {
    thread_state *state = get_thread_state(scorer);
    if (count == 0)
        return RK_OK;
    if (!state->has_features ||
        memcmp((const char *)state->host.inputs, (const char *)inputs, count_input_bytes(scorer)) != 0)
        queue_encoding(scorer, state, inputs);
    for (size_t i = 0; i < count; i++)
        state->host.species[i] = (uint32_t)species[i];
    rk_gpu.copy(state->queue, state->gpu.species, state->host.species, count * sizeof(uint32_t));
    queue_layer(scorer, state,
                (rk_gpu_apply_layer){
                    .row_count = count,
                    .inner = scorer->shape.width,
                    .weights = scorer->weights + network * scorer->network_size + scorer->encoder_size,
                    .row_indexes = state->gpu.species,
                    .in = state->features + network * scorer->shape.width * scorer->point_count,
                    .out = state->gpu.result,
                });
    return fetch_result(state, count * scorer->point_count, logits);
}
