/* The search for the best split of a node's rows on one variable. */
#pragma once

#include "models/trees/binning.h"

typedef enum { RK_SPLIT_GINI, RK_SPLIT_GAIN_RATIO, RK_SPLIT_HELLINGER } rk_split_criterion;

/* A row index, and its multiplicity in the sample. */
typedef struct {
    uint32_t row, weight;
} rk_weighted_row;

typedef struct {
    uint32_t positives, negatives;
} rk_class_counts;

static inline uint32_t rk_class_counts_sum(rk_class_counts counts) {
    return counts.positives + counts.negatives;
}

typedef struct {
    uint32_t index;
    rk_class_counts counts;
} rk_split_bin;

typedef struct {
    double split_gain;       /* the criterion; higher is better; negative if no split is possible */
    double information_gain; /* RK_SPLIT_GAIN_RATIO only: the ratio's numerator, in bits */
    /* For a binary split: the rows of the left child, how many of rk_splitter.bins it takes, and the nonempty
     * bins on either side of the split. */
    rk_class_counts left_counts;
    uint32_t left_bin_count, last_left_bin, first_right_bin;
} rk_split;

/* The workspace of rk_splitter_find_split. */
typedef struct {
    const rk_binned_rows *rows;
    rk_split_criterion criterion;
    size_t min_leaf_size;

    /* The nonempty bins in the last search: ascending by value, or by fraction of presences for a categorical
     * variable. */
    rk_split_bin *bins;
    size_t bin_count;

    uint64_t *histogram, *occupied;  /* by bin, and a bit per bin; zero between searches */
    rk_weighted_row *sorted_samples; /* only for rows with labels */
    double *entropy_terms;           /* n * log2(n), by n */
} rk_splitter;

/* Borrows `rows`. The caller frees *out, even on failure. */
rk_status rk_splitter_init(rk_context *ctx, const rk_binned_rows *rows, rk_split_criterion criterion,
                           size_t min_leaf_size, rk_splitter *out);
void rk_splitter_free(rk_splitter *splitter);

/* Returns the best split of `count` samples on `variable`. `node_counts` is their total weight by class. It
 * must include both classes and, for RK_SPLIT_GAIN_RATIO, not exceed the row count. That criterion gives each
 * class of a categorical variable its own child; the others split the classes into two groups. */
rk_split rk_splitter_find_split(rk_splitter *splitter, size_t variable, const rk_weighted_row *samples,
                                size_t count, rk_class_counts node_counts);

/* Returns whether `gain` exceeds `other` by more than rounding error, which would otherwise break ties. */
static inline bool rk_is_gain_greater(double gain, double other) {
    return gain > other * (1 + 1e-12);
}
