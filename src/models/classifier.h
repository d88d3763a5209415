/* Multiclass classifiers that train on a subset of a matrix's rows and then predict a label for every row. */
#pragma once

#include "base/context.h"
#include "base/random.h"

constexpr size_t RK_MAX_LABELS = 32;

typedef struct {
    const float *rows; /* [row_count][feature_count], all finite */
    size_t row_count, feature_count;
    const uint32_t *training_rows; /* indexes into `rows`; at least one */
    const uint8_t *labels;         /* for each training row; below label_count */
    size_t training_row_count;
    size_t label_count; /* at most RK_MAX_LABELS */
    rk_random random;
} rk_classification_problem;

/* Fills predictions[row_count]. A prediction depends only on its own row and on the training rows. */
typedef rk_status rk_classifier(rk_context *ctx, const rk_classification_problem *problem,
                                uint8_t *predictions);

/* Both use scikit-learn's defaults: 100 Gini trees, and a network with two hidden layers of 100 units. */
rk_classifier rk_classify_with_forest, rk_classify_with_network;

/* Returns the index of the first maximum of scores[label_count]. */
static inline uint8_t rk_find_best_label(const float *scores, size_t label_count) {
    size_t best = 0;
    for (size_t label = 1; label < label_count; label++)
        best = scores[label] > scores[best] ? label : best;
    return (uint8_t)best;
}
