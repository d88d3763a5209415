/* The multivariate environmental similarity surface (MESS) of Elith, Kearney and Phillips (2010). */
#pragma once

#include "data/sites.h"

/* The predictor values that a model was fitted on. */
typedef struct {
    size_t predictor_count, row_count;
    float *sorted_values;       /* [predictor_count][row_count] */
    const bool *is_categorical; /* by predictor; borrowed */
} rk_mess_reference;

/* Copies and sorts the values of `rows`. The caller frees *out, even on failure. */
rk_status rk_mess_reference_init(rk_context *ctx, const rk_sites *rows, const bool *is_categorical,
                                 rk_mess_reference *out);
void rk_mess_reference_free(rk_mess_reference *reference);

typedef struct {
    float similarity; /* at most 100; negative outside the reference range; NaN if a value is missing */
    size_t predictor; /* the first of those with the minimum similarity */
} rk_mess;

/* Computes MESS at a point where predictor p has values[p * stride]. A predictor that is categorical or
 * constant has similarity 100 if the reference contains the value, and otherwise -100. */
rk_mess rk_compute_mess(const rk_mess_reference *reference, const float *values, size_t stride);
