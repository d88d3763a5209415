/* Training rows in which each value is replaced by the index of an ordered bin, so that the tree builder can
 * use histograms instead of sorting. */
#pragma once

#include "models/per_species/learner.h"

constexpr int RK_MAX_BIN_COUNT = UINT16_MAX;

/* The bins of one variable. */
typedef struct {
    size_t bin_count;
    bool is_categorical; /* if so, each class is a bin, and split_values is nullptr */
    float *split_values; /* ascending; a value's bin is the count of split values below it */
    float *max_values;   /* exact binning only: the maximum value in each bin */
    float *class_ranks;  /* grid binning of classes: the numeric value of each class, then of an unseen one */
} rk_binning;

/* Zero-initialize it. The `positive_count` presences precede the negatives. */
typedef struct {
    uint16_t *bins; /* [row_count][variable_count] */
    rk_binning *binnings;
    size_t row_count, positive_count, variable_count;
    /* Borrowed multiclass labels by row, or nullptr. With labels, positive_count is 0, all variables are
     * numeric, and splits use the Gini criterion. */
    const uint8_t *labels;
} rk_binned_rows;

/* Assigns one bin to each distinct value; beyond RK_MAX_BIN_COUNT values, adjacent ones share a bin. No
 * variable may have more than RK_MAX_BIN_COUNT classes. The caller frees *out, even on failure. */
rk_status rk_bin_rows_exactly(rk_context *ctx, const rk_training_set *training_set, rk_binned_rows *out);

/* Bins each variable with at most `max_split_count` (8 or more) split values, which are round numbers and
 * quantiles of the negatives, and so reveal no presence's value. A categorical variable becomes numeric, with
 * its classes ranked by fraction of presences. The caller frees *out, even on failure. */
rk_status rk_bin_rows_on_grid(rk_context *ctx, const rk_training_set *training_set, size_t max_split_count,
                              rk_binned_rows *out);

void rk_binned_rows_free(rk_binned_rows *rows);

/* Sets bins[i * stride] to the count of the ascending `split_values` that are below values[i], for `count`
 * values. */
void rk_find_bins(const float *split_values, size_t split_count, const float *values, size_t count,
                  uint16_t *bins, size_t stride);

/* Returns the midpoint of `low` and `high`, or `low` if the midpoint rounds to `high`. */
static inline float rk_get_split_midpoint(float low, float high) {
    float midpoint = (float)(((double)low + high) / 2);
    return midpoint < high ? midpoint : low;
}
