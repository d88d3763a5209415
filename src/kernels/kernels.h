/* SIMD kernels. src/kernels/simd/ is compiled once per instruction set, and rk_get_kernels selects the best
 * that the CPU supports. Matrices are row-major and need no alignment. */
#pragma once

#include "kernels/matrix.h"
#include "kernels/ramp.h"
#include "kernels/spatial.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Added to a probability before its logarithm, as in SINR. */
constexpr float RK_LOG_EPSILON = 1e-5F;

/* The number of columns in a strip of a packed matrix, for the widest instruction set. */
constexpr size_t RK_MAX_STRIP_WIDTH = 32;

/* A unit is dropped, with probability `rate`, by a hash of `key` and its index. The mask is therefore the
 * same for every vector width. */
typedef struct {
    uint64_t key;
    float rate;
} rk_dropout;

typedef struct {
    float step_size;           /* learning rate / (1 - beta1^step) */
    float variance_correction; /* 1 / sqrt(1 - beta2^step) */
} rk_adam_step;

/* Returns Adam's bias-corrected factors for `step`, which counts from 1. */
static inline rk_adam_step rk_compute_adam_step(uint64_t step, double learning_rate) {
    return (rk_adam_step){(float)(learning_rate / (1 - pow(0.9, (double)step))),
                          (float)(1 / sqrt(1 - pow(0.999, (double)step)))};
}

typedef struct {
    const char *name;

    /* values[rows][width] = dropout(relu(values + bias)) */
    void (*activate)(float *values, const float *bias, size_t row_count, size_t width, rk_dropout dropout);
    /* out = gain * upstream where the activation is positive, else 0; adds its column sums to bias_gradient.
     * `out` may alias either input. */
    void (*activate_backward)(const float *upstream, const float *activations, float gain, size_t row_count,
                              size_t width, float *out, float *bias_gradient);
    /* out = a + b; `out` may alias either input. */
    void (*add)(const float *a, const float *b, size_t count, float *out);
    void (*sigmoid)(float *values, size_t count);
    /* Replaces each logit by weight times the gradient of -ln(1 - p + RK_LOG_EPSILON). Adds the weighted loss
     * to *loss unless that is nullptr. */
    void (*absence_loss)(float *logits, size_t count, float weight, double *loss);
    /* One Adam step with PyTorch's default betas and epsilon. It zeroes the gradient. */
    void (*adam)(float *parameters, float *gradient, float *mean, float *variance, size_t count,
                 rk_adam_step step);
    /* rk_multiply that skips the zeros of `a`. Unlike with OpenBLAS, the rounding of an element does not
     * depend on its row or column. */
    rk_product *multiply_sparse;
    /* Packs a `b` that many products reuse. `packed` holds inner_count * column_count floats, with
     * column_count rounded up to a multiple of RK_MAX_STRIP_WIDTH. */
    void (*pack_columns)(
        size_t column_count, size_t inner_count, rk_operand b,
        float *packed); /* out = a[row_count][inner_count] * packed, bit-identical to multiply_sparse. */
    void (*multiply_packed)(size_t row_count, size_t column_count, size_t inner_count, const float *a,
                            const float *packed, float *out);
    /* multiply_packed for any layout of `a`, with `stride` between the rows of `out`. */
    void (*multiply_strips)(size_t row_count, size_t column_count, size_t inner_count, rk_operand a,
                            const float *packed, rk_product_mode mode, float *out, size_t stride);

    /* The next six write `count` values per output row, rounded up to whole vectors. */
    void (*sum_clusters)(const rk_point_geometry_rows *points, const rk_environment_rows *environment,
                         size_t count, const rk_species_clusters *species, rk_cluster_sums *out);
    void (*sum_terrain)(const rk_point_geometry_rows *points, const rk_environment_rows *environment,
                        size_t count, const rk_species_clusters *species, rk_terrain_sums *out);
    /* Fills the rank of each value, and the log ratio that is linearly interpolated there. */
    void (*evaluate_response)(const rk_terrain_response *response, const float *values, size_t count,
                              float *ranks, float *log_ratios);
    void (*measure_envelope)(const rk_point_geometry_rows *points, const rk_environment_rows *environment,
                             size_t count, const rk_envelope *envelope, rk_envelope_distances *out);
    void (*sum_niche)(const rk_predictor_rows *predictors, size_t count, const rk_niche_term *terms,
                      size_t term_count, rk_niche_sums *out);
    /* Inputs from index `feature_count` on are taken as zero. */
    void (*calibrate)(const rk_calibration *network, const rk_row *features, size_t feature_count,
                      size_t count, float *logits);
    /* out = ln(values * gain + floor); `out` may alias `values`. */
    void (*logarithm)(const float *values, float gain, float floor, size_t count,
                      float *out); /* Adds the value of `ramp` at each of `count` sites to sums[site]. */
    void (*add_ramp)(const rk_ramp *ramp, size_t count, double *sums);
} rk_kernel_set;

/* Returns the fastest kernel set that the CPU supports. */
const rk_kernel_set *rk_get_kernels(void);

/* Returns supported kernel set number `index`, slowest first; nullptr past the last. */
const rk_kernel_set *rk_get_kernel_set(size_t index);
