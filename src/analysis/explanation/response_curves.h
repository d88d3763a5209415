/* Response curves: a species' score as a function of one predictor. */
#pragma once

#include "analysis/explanation/labeled_sites.h"

typedef enum {
    RK_CURVE_AT_MEANS, /* other predictors are fixed at their mean, or most frequent class, over the presences
                        */
    RK_CURVE_AVERAGED, /* the mean over presences that keep their locations and other values (partial
                          dependence) */
    RK_CURVE_ALONE,    /* from a model refitted on this predictor alone */
    RK_CURVE_KIND_COUNT
} rk_curve_kind;

/* The column name of each kind. */
extern const char *const RK_CURVE_NAMES[RK_CURVE_KIND_COUNT];

/* The curves of one predictor. Zero-initialize it. */
typedef struct {
    size_t count;
    float *values;                      /* evenly spaced over the predictor's range, or each of its classes */
    float *scores[RK_CURVE_KIND_COUNT]; /* at each value; NaN for a kind that was not computed */
} rk_response_curves;

/* Chooses out->values from the values of `predictor` in `rows`, and sets all scores to NaN. The caller frees
 * *out. */
rk_status rk_response_curves_init(rk_context *ctx, const rk_sites *rows, size_t predictor,
                                  bool is_categorical, rk_response_curves *out);
void rk_response_curves_free(rk_response_curves *curves);

/* Fills scores[curves->count]. `predictor` is an index in both `rows` and the model. `kind` is
 * RK_CURVE_AVERAGED or, for a pointwise model only, RK_CURVE_AT_MEANS. */
rk_status rk_compute_response_curve(rk_context *ctx, rk_species_scorer target, const rk_labeled_sites *rows,
                                    size_t predictor, rk_curve_kind kind, const rk_response_curves *curves,
                                    float *scores);
