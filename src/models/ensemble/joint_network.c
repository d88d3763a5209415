#include "models/ensemble/joint_network.h"

#include "base/memory.h"
#include "kernels/kernels.h"

static const char INPUTS_TENSOR[] = "joint.inputs", HEADS_TENSOR[] = "joint.heads";
static const char *const TENSOR_PREFIXES[RK_JOINT_NETWORK_COUNT] = {"joint.0.", "joint.1.", "joint.2.",
                                                                    "joint.3."};
constexpr size_t INPUT_COLUMN_COUNT = sizeof(rk_joint_input) / sizeof(float);

rk_status rk_joint_network_store(rk_context *ctx, const rk_joint_network *network, size_t species_count,
                                 rk_tensors *tensors) {
    RK_TRY(rk_tensors_add_copy(ctx, tensors, INPUTS_TENSOR, RK_FLOAT32, network->input_count,
                               INPUT_COLUMN_COUNT, network->inputs));
    for (size_t n = 0; n < RK_JOINT_NETWORK_COUNT; n++)
        RK_TRY(rk_encoder_store(ctx, &network->encoders[n], TENSOR_PREFIXES[n], tensors));
    return rk_tensors_add_copy(ctx, tensors, HEADS_TENSOR, RK_FLOAT32, species_count,
                               RK_JOINT_FEATURE_COUNT + 1, network->heads);
}

rk_status rk_joint_network_open(rk_context *ctx, const rk_model *model, rk_joint_network *out) {
    const rk_tensor *inputs = rk_tensors_find(&model->tensors, INPUTS_TENSOR);
    if (!inputs)
        return RK_OK;
    out->input_count = inputs->row_count;
    RK_TRY(rk_tensors_get_values(ctx, &model->tensors, INPUTS_TENSOR, RK_FLOAT32, inputs->row_count,
                                 INPUT_COLUMN_COUNT, &out->inputs));
    for (size_t i = 0; i < out->input_count; i++)
        if (out->inputs[i].predictor < 0 || out->inputs[i].predictor >= (float)model->predictors.count)
            return rk_fail_invalid_tensor(ctx, INPUTS_TENSOR);
    for (size_t n = 0; n < RK_JOINT_NETWORK_COUNT; n++) {
        RK_TRY(
            rk_encoder_open(ctx, &model->tensors, TENSOR_PREFIXES[n], out->input_count, &out->encoders[n]));
        if (out->encoders[n].shape.width != RK_JOINT_WIDTH)
            return rk_fail_invalid_tensor(ctx, TENSOR_PREFIXES[n]);
    }
    return rk_tensors_get_values(ctx, &model->tensors, HEADS_TENSOR, RK_FLOAT32, model->species.count,
                                 RK_JOINT_FEATURE_COUNT + 1, &out->heads);
}

/* Scratch memory is measured in rows of RK_BLOCK_POINTS floats. It holds all networks' features as
 * [feature][point], one encoder's output as [point][feature], the encoder's scratch, and the inputs. */
constexpr size_t ENCODER_OUTPUT_ROW = RK_JOINT_FEATURE_COUNT;
constexpr size_t ENCODER_SCRATCH_ROW = ENCODER_OUTPUT_ROW + RK_JOINT_WIDTH;

static size_t get_first_input_row(const rk_joint_network *network) {
    return ENCODER_SCRATCH_ROW + rk_encoder_count_scratch_floats(network->encoders[0].shape, 1, false);
}

size_t rk_joint_network_get_scratch_bytes(const rk_joint_network *network) {
    return network->input_count
               ? (get_first_input_row(network) + network->input_count) * sizeof(float[RK_BLOCK_POINTS])
               : 0;
}

void rk_joint_network_prepare(const rk_joint_network *network, const rk_block *block, float *scratch) {
    const rk_block_predictors *predictors = block->scratch;
    float *inputs = scratch + get_first_input_row(network) * RK_BLOCK_POINTS,
          *encoder_output = scratch + ENCODER_OUTPUT_ROW * RK_BLOCK_POINTS;
    for (size_t k = 0; k < network->input_count; k++)
        for (size_t i = 0; i < block->point_count; i++)
            inputs[k * RK_BLOCK_POINTS + i] = rk_joint_input_encode(
                network->inputs[k],
                predictors->values[(size_t)network->inputs[k].predictor * RK_BLOCK_POINTS + i]);
    for (size_t n = 0; n < RK_JOINT_NETWORK_COUNT && network->input_count; n++) {
        rk_encoder_forward(&network->encoders[n],
                           &(rk_encoder_pass){.row_count = block->point_count,
                                              .inputs = rk_operand_transposed(inputs, RK_BLOCK_POINTS),
                                              .features = encoder_output,
                                              .scratch = scratch + ENCODER_SCRATCH_ROW * RK_BLOCK_POINTS});
        for (size_t i = 0; i < block->point_count; i++)
            for (size_t f = 0; f < RK_JOINT_WIDTH; f++)
                scratch[(n * RK_JOINT_WIDTH + f) * RK_BLOCK_POINTS + i] =
                    encoder_output[i * RK_JOINT_WIDTH + f];
    }
}

void rk_joint_network_score(const rk_joint_network *network, const float *scratch, size_t species,
                            float scores[RK_BLOCK_POINTS]) {
    const float *head = network->heads[species];
    for (size_t i = 0; i < RK_BLOCK_POINTS; i++)
        scores[i] = head[RK_JOINT_FEATURE_COUNT];
    rk_get_kernels()->multiply_sparse(1, RK_BLOCK_POINTS, RK_JOINT_FEATURE_COUNT,
                                      rk_operand_plain(head, RK_JOINT_FEATURE_COUNT),
                                      rk_operand_plain(scratch, RK_BLOCK_POINTS), RK_ACCUMULATE, scores);
    rk_get_kernels()->sigmoid(scores, RK_BLOCK_POINTS);
}
