/* The small network that turns features into a score. It is the same for all species, and each model file
 * carries a copy, so that a model keeps its scores when a later release is calibrated anew. */
#pragma once

#include "models/auto/features.h"

enum { RK_CALIBRATION_HIDDEN_UNITS = 32 };

typedef struct {
    float limits[RK_FEATURE_COUNT][2]; /* of the features that it was fitted on; others are clamped */
    float weights[RK_CALIBRATION_HIDDEN_UNITS][RK_FEATURE_COUNT], biases[RK_CALIBRATION_HIDDEN_UNITS];
    float head[RK_CALIBRATION_HIDDEN_UNITS + 1]; /* ends with the bias */
} rk_calibration_parameters;

/* Written by calibration/fit.py. */
extern const rk_calibration_parameters rk_fitted_calibration;

rk_status rk_calibration_store(rk_context *ctx, rk_tensors *tensors);
rk_status rk_calibration_open(rk_context *ctx, const rk_tensors *tensors, rk_calibration *out);
