/* The sinr kind (Cole et al. 2023): one network, or the mean score of several. */
#include "base/memory.h"
#include "kernels/kernels.h"
#include "models/interface.h"
#include "models/model.h"
#include "models/network/feature_bounds.h"
#include "models/network/gpu/checks.h"
#include "models/network/sinr_training.h"

#include <stdio.h>
#include <string.h>

static const char CONFIG_TENSOR[] = "sinr.recipe";
/* The elements of CONFIG_TENSOR. */
enum { CONFIG_HAS_COORDINATES, CONFIG_RECORD_CAP, CONFIG_SEED, CONFIG_LENGTH };
constexpr int PRESENCE_RESOLUTION = 4;

/* The published schedule fixes the epoch count, so a small data set gets few steps. */
constexpr size_t MIN_USEFUL_STEPS = 100;
static const char UNDERTRAINED_WARNING[] =
    "undertrained: too few steps to learn a range; raise --epochs or use --model auto";

typedef struct {
    rk_encoder encoders[RK_MAX_NETWORKS];
    const float *heads[RK_MAX_NETWORKS];
    size_t network_count;
    const uint32_t *config;
    rk_gpu_scorer *gpu; /* nullptr when scoring on the CPU */
} sinr_model;

static void destroy_state(void *state) {
    rk_gpu_scorer_free(((sinr_model *)state)->gpu);
    free(state);
}

typedef struct {
    char prefix[32], head[64];
} tensor_names;

/* With several networks, every name has a prefix, so that no reader mistakes one network for the whole
 * model. */
static tensor_names make_tensor_names(size_t network, bool is_ensemble) {
    tensor_names names = {};
    if (is_ensemble)
        snprintf(names.prefix, sizeof names.prefix, "network%zu.", network + 1);
    snprintf(names.head, sizeof names.head, "%sclass_emb.weight", names.prefix);
    return names;
}

static rk_status fit_network(rk_context *ctx, const rk_fit_request *request, const rk_sinr_inputs *inputs,
                             size_t network, rk_model *model) {
    const rk_network_options *options = request->network;
    tensor_names names = make_tensor_names(network, options->network_count > 1);
    RK_AUTO(rk_trainer) trainer = {};
    float *head = nullptr;
    RK_TRY(rk_sinr_train(ctx, options, network, request->seed + network, request->records, inputs,
                         request->checkpoints, &trainer));
    if (trainer.state->step_count < MIN_USEFUL_STEPS)
        model->fit_warning = UNDERTRAINED_WARNING;
    RK_TRY(rk_encoder_store(ctx, &trainer.encoder, names.prefix, &model->tensors));
    RK_TRY(rk_tensors_add(ctx, &model->tensors, names.head, RK_FLOAT32, model->species.count, options->width,
                          &head));
    for (size_t s = 0; s < model->species.count; s++)
        memcpy(head + s * options->width, trainer.head + request->selected_species[s] * options->width,
               options->width * sizeof *head);
    return RK_OK;
}

static rk_status fit_model(rk_context *ctx, const rk_fit_request *request, rk_model *model) {
    const rk_network_options *options = request->network;
    rk_sinr_inputs inputs = {options->inputs != RK_INPUTS_LAYERS, model->layers, model->summaries};
    uint32_t config[CONFIG_LENGTH] = {inputs.has_coordinates, (uint32_t)options->record_cap,
                                      (uint32_t)request->seed};
    if (!model->layers && options->inputs >= RK_INPUTS_LAYERS)
        return rk_fail(ctx, RK_ERROR_USAGE, "--inputs %s needs --layers",
                       options->inputs == RK_INPUTS_LAYERS ? "layers" : "both");
    if (model->layers && options->inputs == RK_INPUTS_COORDINATES)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--inputs coordinates would ignore --layers; leave one of them out");
    for (size_t network = 0; network < options->network_count; network++)
        RK_TRY(fit_network(ctx, request, &inputs, network, model));
    return rk_tensors_add_copy(ctx, &model->tensors, CONFIG_TENSOR, RK_UINT32, 1, CONFIG_LENGTH, config);
}

/* Offsets into a block's scratch memory, in floats. Each network's features and packed features come first.
 */
typedef struct {
    size_t width; /* of the networks; not an offset */
    size_t encoder_scratch, inputs, heads;
    size_t logits;     /* of each network but the first */
    size_t has_bounds; /* 1 once `bounds` has been computed for this block */
    size_t bounds, end;
} scratch_layout;

static scratch_layout compute_layout(const sinr_model *state) {
    rk_encoder_shape shape = state->encoders[0].shape;
    scratch_layout layout = {.width = shape.width,
                             .encoder_scratch = 2 * state->network_count * RK_BLOCK_POINTS * shape.width};
    layout.inputs = layout.encoder_scratch + rk_encoder_count_scratch_floats(shape, RK_BLOCK_POINTS, false);
    layout.heads = layout.inputs + RK_BLOCK_POINTS * shape.input_count;
    layout.logits = layout.heads + RK_BLOCK_SPECIES * shape.width;
    layout.has_bounds = layout.logits + RK_BLOCK_SPECIES * RK_BLOCK_POINTS;
    layout.bounds = layout.has_bounds + 1;
    layout.end = layout.bounds + state->network_count * rk_feature_bounds_count_floats(shape.width);
    return layout;
}

static float *get_features(const sinr_model *state, const rk_block *block, size_t network) {
    return (float *)block->scratch + network * RK_BLOCK_POINTS * state->encoders[0].shape.width;
}

static float *get_packed_features(const sinr_model *state, const rk_block *block, size_t network) {
    return get_features(state, block, state->network_count + network);
}

/* Appends the network whose tensors have these `names` to `state`. */
static rk_status open_network(rk_context *ctx, const rk_model *model, tensor_names names, sinr_model *state) {
    size_t input_count =
        (state->config[CONFIG_HAS_COORDINATES] ? RK_COORDINATE_INPUT_COUNT : 0) + model->predictors.count;
    rk_encoder *encoder = &state->encoders[state->network_count];
    RK_TRY(rk_encoder_open(ctx, &model->tensors, names.prefix, input_count, encoder));
    rk_encoder_shape shape = encoder->shape, expected = state->encoders[0].shape;
    if (shape.width != expected.width || shape.block_count != expected.block_count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "network %zu has width %zu and %zu blocks; expected %zu and %zu, as in network 1",
                       state->network_count + 1, shape.width, shape.block_count, expected.width,
                       expected.block_count);
    return rk_tensors_get_values(ctx, &model->tensors, names.head, RK_FLOAT32, model->species.count,
                                 encoder->shape.width, &state->heads[state->network_count++]);
}

static rk_status open_model(rk_context *ctx, rk_model *model) {
    sinr_model *state = nullptr;
    RK_TRY(RK_NEW(state, 1));
    model->state = state;
    RK_TRY(rk_tensors_get_values(ctx, &model->tensors, CONFIG_TENSOR, RK_UINT32, 1, CONFIG_LENGTH,
                                 &state->config));
    while (state->network_count < RK_MAX_NETWORKS &&
           rk_tensors_find(&model->tensors, make_tensor_names(state->network_count, true).head))
        RK_TRY(open_network(ctx, model, make_tensor_names(state->network_count, true), state));
    if (state->network_count == 0)
        RK_TRY(open_network(ctx, model, make_tensor_names(0, false), state));
    model->heads = state->network_count == 1 ? state->heads[0] : nullptr;
    model->ignores_location = !state->config[CONFIG_HAS_COORDINATES];
    model->head_width = state->encoders[0].shape.width;
    model->scratch_bytes = compute_layout(state).end * sizeof(float);
    model->presence_sampling = (rk_presence_sampling){
        PRESENCE_RESOLUTION, RK_MAX(state->config[CONFIG_RECORD_CAP], 1), state->config[CONFIG_SEED]};
    return RK_OK;
}

static rk_status use_gpu(rk_context *ctx, rk_model *model) {
    sinr_model *state = model->state;
    return rk_gpu_start_scoring(ctx,
                                &(rk_gpu_scorer_config){state->encoders, state->heads, state->network_count,
                                                        model->species.count, RK_BLOCK_POINTS,
                                                        RK_BLOCK_SPECIES},
                                &state->gpu);
}

static rk_status prepare_block(rk_context *ctx, const rk_model *model, rk_block *block) {
    const sinr_model *state = model->state;
    scratch_layout layout = compute_layout(state);
    float *scratch = block->scratch;
    scratch[layout.has_bounds] = 0;
    rk_sinr_inputs inputs = {state->config[CONFIG_HAS_COORDINATES], model->layers, model->summaries};
    RK_TRY(rk_sinr_inputs_fill(ctx, &inputs, block->points, block->point_count, scratch + layout.inputs,
                               RK_BLOCK_POINTS));
    if (state->gpu)
        return rk_gpu_encode(state->gpu, scratch + layout.inputs, get_features(state, block, 0));
    for (size_t network = 0; network < state->network_count; network++) {
        rk_encoder_forward(
            &state->encoders[network],
            &(rk_encoder_pass){.row_count = block->point_count,
                               .inputs = rk_operand_transposed(scratch + layout.inputs, RK_BLOCK_POINTS),
                               .features = get_features(state, block, network),
                               .scratch = scratch + layout.encoder_scratch});
        rk_get_kernels()->pack_columns(
            RK_BLOCK_POINTS, layout.width,
            rk_operand_transposed(get_features(state, block, network), layout.width),
            get_packed_features(state, block, network));
    }
    return RK_OK;
}

/* Copies the heads of `species` in one network into the block's scratch memory, and returns the copy. */
static const float *gather_heads(const sinr_model *state, rk_block *block, size_t network,
                                 const size_t *species, size_t species_count) {
    scratch_layout layout = compute_layout(state);
    float *heads = (float *)block->scratch + layout.heads;
    for (size_t i = 0; i < species_count; i++)
        memcpy(heads + i * layout.width, state->heads[network] + species[i] * layout.width,
               layout.width * sizeof *heads);
    return heads;
}

/* Converts the logits[count] of network number `network` to scores, and adds them to `mean`, dividing after
 * the last network. For network 0, `logits` must be `mean`. */
static void add_to_mean(const sinr_model *state, size_t network, float *logits, size_t count, float *mean) {
    rk_get_kernels()->sigmoid(logits, count);
    if (network == 0)
        return;
    float divisor = network + 1 == state->network_count ? (float)state->network_count : 1;
    for (size_t i = 0; i < count; i++)
        mean[i] = (mean[i] + logits[i]) / divisor;
}

static rk_status score_block(rk_context *, const rk_model *model, rk_block *block, const size_t *species,
                             size_t species_count) {
    const sinr_model *state = model->state;
    scratch_layout layout = compute_layout(state);
    for (size_t network = 0; network < state->network_count; network++) {
        float *logits = network ? (float *)block->scratch + layout.logits : block->scores[0];
        if (state->gpu)
            RK_TRY(rk_gpu_compute_logits(state->gpu, (float *)block->scratch + layout.inputs, network,
                                         species, species_count, logits));
        else
            rk_get_kernels()->multiply_packed(species_count, RK_BLOCK_POINTS, layout.width,
                                              gather_heads(state, block, network, species, species_count),
                                              get_packed_features(state, block, network), logits);
        for (size_t i = 0; i < species_count; i++)
            add_to_mean(state, network, logits + i * RK_BLOCK_POINTS, block->point_count, block->scores[i]);
    }
    return RK_OK;
}

static void score_point(const rk_model *model, rk_block *block, size_t point, const size_t *species,
                        size_t species_count, float *scores) {
    const sinr_model *state = model->state;
    scratch_layout layout = compute_layout(state);
    for (size_t network = 0; network < state->network_count; network++) {
        float *logits = network ? (float *)block->scratch + layout.logits : scores;
        const float *heads = gather_heads(state, block, network, species, species_count);
        rk_get_kernels()->multiply_sparse(
            1, species_count, layout.width,
            rk_operand_plain(get_features(state, block, network) + point * layout.width, layout.width),
            rk_operand_transposed(heads, layout.width), RK_OVERWRITE, logits);
        add_to_mean(state, network, logits, species_count, scores);
    }
}

/* Bounds each network's logit using the bounds of its features, which the first call on a block computes. */
static bool is_block_below(const rk_model *model, rk_block *block, size_t species, float threshold) {
    const sinr_model *state = model->state;
    scratch_layout layout = compute_layout(state);
    float *scratch = block->scratch, sum = 0;
    for (size_t network = 0; network < state->network_count; network++) {
        rk_feature_bounds *bounds =
            (void *)(scratch + layout.bounds + network * rk_feature_bounds_count_floats(layout.width));
        if (scratch[layout.has_bounds] == 0)
            rk_compute_feature_bounds(get_features(state, block, network), block->point_count, layout.width,
                                      bounds);
        sum += 1 / (1 + expf(-rk_compute_max_logit(bounds, state->heads[network] + species * layout.width,
                                                   layout.width)));
    }
    scratch[layout.has_bounds] = 1;
    /* The margins allow for the vector sigmoid, which rounds differently and never reaches 0. */
    return 1.0001F * sum / (float)state->network_count + 1e-30F < threshold;
}

const rk_model_kind rk_sinr_kind = {
    .name = "sinr",
    .default_rule = "lpt-r",
    .accepts_layers = true,
    .has_optional_footprints = true,
    .uses_network_options = true,
    .fit = fit_model,
    .open = open_model,
    .destroy = destroy_state,
    .use_gpu = use_gpu,
    .prepare_block = prepare_block,
    .score_block = score_block,
    .score_point = score_point,
    .is_block_below = is_block_below,
};
