/* The ensemble's joint model: the mean of several small networks, shared by all species, that predict each
 * species' log intensity relative to the sampling effort for its group. */
#pragma once

#include "models/interface.h"
#include "models/network/encoder.h"
#include "models/per_species/submodels.h"

constexpr size_t RK_JOINT_NETWORK_COUNT = 4;
constexpr size_t RK_JOINT_WIDTH = 64;
constexpr size_t RK_JOINT_FEATURE_COUNT = RK_JOINT_NETWORK_COUNT * RK_JOINT_WIDTH;

/* How one network input derives from predictor number `predictor`. It is (value - center) * scale or, if
 * `scale` is 0, the indicator of the class `center`. */
typedef struct {
    float predictor, center, scale;
} rk_joint_input;

/* Returns the input for a predictor's `value`, clamped to 4 standard deviations. */
static inline float rk_joint_input_encode(rk_joint_input input, float value) {
    constexpr float max_z = 4;
    float z = (value - input.center) * input.scale;
    return input.scale == 0 ? (float)(value == input.center) : z > max_z ? max_z : z > -max_z ? z : -max_z;
}

/* Borrows a model's tensors. */
typedef struct {
    const rk_joint_input *inputs;
    size_t input_count; /* 0 if the model has no joint network */
    rk_encoder encoders[RK_JOINT_NETWORK_COUNT];
    const float (*heads)[RK_JOINT_FEATURE_COUNT + 1]; /* for each species: weights, then a bias */
} rk_joint_network;

/* Trains the networks and adds their tensors. is_included[s] selects species s of the records, which must
 * have a presence. `background` may be empty. Collective. */
rk_status rk_joint_network_fit(rk_context *ctx, const rk_samples *samples, const bool *is_included,
                               const rk_sites *background, rk_tensors *tensors);
/* Adds copies of the arrays of `network` to `tensors`. */
rk_status rk_joint_network_store(rk_context *ctx, const rk_joint_network *network, size_t species_count,
                                 rk_tensors *tensors);
/* Leaves *out unchanged if `model` has no joint network. Returns RK_ERROR_INPUT for an invalid tensor. */
rk_status rk_joint_network_open(rk_context *ctx, const rk_model *model, rk_joint_network *out);

/* Returns the size of the `scratch` of the next two functions. */
size_t rk_joint_network_get_scratch_bytes(const rk_joint_network *network);
/* Computes the features of `block` into `scratch`. Call rk_block_predictors_fill first. */
void rk_joint_network_prepare(const rk_joint_network *network, const rk_block *block, float *scratch);
/* Fills `scores` from a prepared `scratch`. A score is 0.5 where the species' intensity equals its mean over
 * the sites of its group. */
void rk_joint_network_score(const rk_joint_network *network, const float *scratch, size_t species,
                            float scores[RK_BLOCK_POINTS]);
