/* The output of an image classifier: the most probable classes of each photo. */
#pragma once

#include "base/strings.h"
#include "data/point.h"

#include <stdint.h>

constexpr uint32_t RK_NO_CLASS = UINT32_MAX;

/* One class that the classifier proposes for a photo. */
typedef struct {
    uint32_t class_index; /* in rk_predictions.classes */
    float probability;    /* from the classifier */
    float prior;          /* the geographic prior, before the smoothing term delta is added */
} rk_candidate;

/* Zero-initialize it. It owns its arrays. */
typedef struct {
    rk_string_list classes; /* sorted by strcmp */
    rk_string_list photo_ids;
    rk_point *points;       /* by photo; NaN if the photo has no location */
    uint32_t *true_classes; /* by photo; RK_NO_CLASS if unknown */
    size_t *offsets;        /* photo p has the candidates in [offsets[p], offsets[p + 1]) */
    rk_candidate *candidates;
} rk_predictions;

/* Returns the total number of candidates of all photos. */
static inline size_t rk_predictions_get_candidate_count(const rk_predictions *predictions) {
    return predictions->offsets[predictions->photo_ids.count];
}

void rk_predictions_free(rk_predictions *predictions);
