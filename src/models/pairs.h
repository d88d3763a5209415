/* Scores sparse (point, species) pairs, without computing the matrix of all species by all points. */
#pragma once

#include "models/model.h"

/* The species of a pair that is skipped. */
constexpr uint32_t RK_NO_SPECIES = UINT32_MAX;

/* Pairs in compressed sparse row layout, with a row for each point. */
typedef struct {
    const rk_point *points; /* a point may be NaN if all its pairs are skipped */
    size_t point_count;
    const size_t *offsets;   /* point p has the pairs from offsets[p] up to offsets[p + 1] */
    const uint32_t *species; /* for each pair */
    float *scores;           /* output, for each pair; unchanged for a skipped one */
    bool is_confined;        /* set scores outside a species' study area to 0 */
} rk_pairs;

/* Fills pairs->scores, in parallel. */
rk_status rk_model_score_pairs(rk_context *ctx, const rk_model *model, const rk_pairs *pairs);
