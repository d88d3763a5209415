#include "models/auto/calibration.h"

static_assert((size_t)RK_FEATURE_COUNT <= RK_MAX_CALIBRATION_INPUTS);

constexpr size_t MAX_HIDDEN_UNITS = 1024;

typedef struct {
    const char *limits, *weights, *biases, *head; /* tensor names */
    size_t input_count;
} calibration_layout;

#define LAYOUT(prefix, count)                                                                                \
    {.limits = prefix ".limits",                                                                             \
     .weights = prefix ".weights",                                                                           \
     .biases = prefix ".biases",                                                                             \
     .head = prefix ".head",                                                                                 \
     .input_count = (count)}
static const calibration_layout LAYOUTS[RK_CALIBRATION_COUNT] = {
    [RK_RANGE_CALIBRATION] = LAYOUT("calibration", RK_FEATURE_COUNT),
    [RK_HABITAT_CALIBRATION] = LAYOUT("habitat", RK_TERRAIN_FEATURE_COUNT),
    [RK_QUALITY_CALIBRATION] = LAYOUT("quality", RK_QUALITY_FEATURE_COUNT)};

rk_status rk_calibration_store(rk_context *ctx, rk_calibration_id id, const rk_calibration *calibration,
                               rk_tensors *tensors) {
    const calibration_layout *layout = &LAYOUTS[id];
    size_t width = calibration->width;
    RK_TRY(rk_tensors_add_copy(ctx, tensors, layout->limits, RK_FLOAT32, layout->input_count, 2,
                               calibration->limits));
    RK_TRY(rk_tensors_add_copy(ctx, tensors, layout->weights, RK_FLOAT32, width, layout->input_count,
                               calibration->weights));
    RK_TRY(rk_tensors_add_copy(ctx, tensors, layout->biases, RK_FLOAT32, 1, width, calibration->biases));
    return rk_tensors_add_copy(ctx, tensors, layout->head, RK_FLOAT32, 1, width + 1, calibration->head);
}

rk_status rk_calibration_open(rk_context *ctx, const rk_tensors *tensors, rk_calibration_id id,
                              rk_calibration *out) {
    const calibration_layout *layout = &LAYOUTS[id];
    out->input_count = layout->input_count;
    RK_TRY(
        rk_tensors_get_values(ctx, tensors, layout->limits, RK_FLOAT32, out->input_count, 2, &out->limits));
    RK_TRY(rk_tensors_get_values(ctx, tensors, layout->weights, RK_FLOAT32, RK_ANY_LENGTH, out->input_count,
                                 &out->weights));
    out->width = rk_tensors_find(tensors, layout->weights)->row_count;
    if ((out->width == 0 && id == RK_RANGE_CALIBRATION) || out->width > MAX_HIDDEN_UNITS)
        return rk_fail_invalid_tensor(ctx, layout->weights);
    RK_TRY(rk_tensors_get_values(ctx, tensors, layout->biases, RK_FLOAT32, 1, out->width, &out->biases));
    return rk_tensors_get_values(ctx, tensors, layout->head, RK_FLOAT32, 1, out->width + 1, &out->head);
}

rk_status rk_calibration_migrate_from_version_1(rk_context *ctx, rk_tensors *tensors) {
    static const float ZEROS[RK_MAX_CALIBRATION_INPUTS][2] = {};
    const rk_calibration absent = {.limits = ZEROS, .head = ZEROS[0]};
    const calibration_layout *layout = &LAYOUTS[RK_RANGE_CALIBRATION];
    constexpr size_t FIRST_ADDED = RK_FEATURE_NEAREST_TURNOVER;
    constexpr size_t ADDED_COUNT = RK_FEATURE_HAS_NICHE - FIRST_ADDED;
    constexpr size_t OLD_COUNT = RK_FEATURE_COUNT - ADDED_COUNT;
    RK_TRY(rk_tensors_insert_zeros(ctx, tensors, layout->limits, 2 * OLD_COUNT, 2 * FIRST_ADDED,
                                   2 * ADDED_COUNT, 2));
    RK_TRY(rk_tensors_insert_zeros(ctx, tensors, layout->weights, OLD_COUNT, FIRST_ADDED, ADDED_COUNT,
                                   RK_FEATURE_COUNT));
    RK_TRY(rk_calibration_store(ctx, RK_HABITAT_CALIBRATION, &absent, tensors));
    return rk_calibration_store(ctx, RK_QUALITY_CALIBRATION, &absent, tensors);
}
