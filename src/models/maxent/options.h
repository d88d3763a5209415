/* The values of Maxent's options. Model files store these numbers. */
#pragma once

#include "options/values.h"

/* The choices of --output-format. */
enum { RK_CLOGLOG_OUTPUT, RK_LOGISTIC_OUTPUT, RK_RAW_OUTPUT, RK_CUMULATIVE_OUTPUT, RK_OUTPUT_FORMAT_COUNT };
/* The choices of --clamping: clamp, none, zero and fade. */
enum { RK_CLAMP_FEATURES, RK_CLAMP_NOTHING, RK_ZERO_OUTSIDE, RK_FADE_OUTSIDE, RK_CLAMPING_MODE_COUNT };

/* The letters of the RK_USE_ flags, from the least significant bit. */
#define RK_FEATURE_LETTERS "lqpht"
enum {
    RK_USE_LINEAR = 1,
    RK_USE_QUADRATIC = 2,
    RK_USE_PRODUCT = 4,
    RK_USE_HINGE = 8,
    RK_USE_THRESHOLD = 16,
    /* Restricts the other flags to the feature classes that suit the presence count. */
    RK_USE_AUTOMATICALLY = 32
};

/* Parses the value of --features into RK_USE_ flags. Returns RK_ERROR_USAGE if `text` is invalid. */
rk_status rk_maxent_parse_features(rk_context *ctx, const char *text, unsigned *classes);
