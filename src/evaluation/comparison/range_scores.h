/* The accuracy of species' ranges against expert maps, and its means by group and by record count. */
#pragma once

#include "evaluation/expert_evaluation.h"
#include "evaluation/shape_overlap.h"

/* The scores of one species. */
typedef struct {
    const char *name, *group; /* borrowed; `group` may be nullptr */
    size_t record_count;      /* 0 if unknown */
    rk_overlap_sizes sizes;   /* in cells, or in km2 if evaluated by area; `actual` is 0 if not evaluated */
    double threshold, oracle_threshold, oracle_f1, average_precision; /* NaN without a model */
    bool is_threshold_missing;
} rk_range_score;

static inline rk_overlap_sizes rk_overlap_to_sizes(rk_overlap overlap) {
    return (rk_overlap_sizes){.shared = (double)overlap.true_positives,
                              .predicted = (double)overlap.predicted_count,
                              .actual = (double)overlap.actual_count};
}

typedef struct {
    double f1, precision, recall;
} rk_range_accuracy;
/* All are NaN if the species was not evaluated, and so is the precision of an empty range. */
rk_range_accuracy rk_range_score_get_accuracy(const rk_range_score *score);

/* Returns the score of a species that is not evaluated yet. */
rk_range_score rk_make_empty_range_score(const char *name, const char *group, size_t record_count);
/* Copies into `score` the results of `evaluation` for row `row` of the thresholds `sets[set_index]`. */
void rk_range_score_fill(rk_range_score *score, const rk_expert_evaluation *evaluation,
                         const rk_thresholds *sets, size_t set_index, size_t row);

/* Means over the evaluated species, from 0 to 1. The mean precision excludes empty ranges. */
typedef struct {
    size_t species_count, missing_threshold_count;
    double f1, precision, recall, oracle_f1, average_precision;
} rk_range_means;
rk_range_means rk_compute_range_means(const rk_range_score *scores, size_t score_count);

typedef struct {
    const char *grouping; /* "group" or "records" */
    const char *name;     /* of the group, or of the interval of record counts; borrowed */
    rk_range_means means;
} rk_class_means;

/* Sets *out to the means of each group, sorted by name, and then of each interval of record counts. Classes
 * without an evaluated species are omitted. The caller frees *out. */
rk_status rk_compute_class_means(rk_context *ctx, const rk_range_score *scores, size_t score_count,
                                 rk_class_means **out, size_t *class_count);
