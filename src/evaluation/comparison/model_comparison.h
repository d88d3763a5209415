/* The metrics of several models on the same species, and their summary statistics. */
#pragma once

#include "evaluation/cross_validation.h"

/* Statistics over the species for which a metric is defined. */
typedef struct {
    size_t count;
    double mean, standard_deviation; /* NaN if `count` is below 1 and 2 respectively */
} rk_metric_summary;
rk_metric_summary rk_summarize_metric(const rk_species_evaluation *results, size_t result_count,
                                      rk_metric metric);

/* It owns `results`, and borrows the rest. */
typedef struct {
    const rk_model_kind *const *kinds;
    size_t model_count;
    const rk_string_list *species;
    const size_t *species_indexes; /* the compared species, as indexes in `species` */
    size_t species_count;
    rk_species_evaluation *results; /* [model_count][species_count] */
} rk_model_comparison;

void rk_model_comparison_free(rk_model_comparison *comparison);

static inline rk_species_evaluation *rk_model_comparison_get_result(const rk_model_comparison *comparison,
                                                                    size_t model, size_t species) {
    return &comparison->results[model * comparison->species_count + species];
}

/* Returns the class imbalance of compared species `species`: the absences per presence among its evaluated
 * rows, or NaN if no model evaluated a presence. */
double rk_model_comparison_get_imbalance(const rk_model_comparison *comparison, size_t species);

/* Statistics of one metric and one model, over the species. */
typedef enum {
    RK_STATISTIC_MEAN,
    RK_STATISTIC_STANDARD_DEVIATION,
    RK_STATISTIC_WIN_COUNT,     /* species for which no other model is better; all tied models win */
    RK_STATISTIC_DEFINED_COUNT, /* species for which the metric is not NaN */
    /* The first of four means by imbalance: under 10, 10 to 100, 100 to 1,000, and over 1,000. */
    RK_STATISTIC_IMBALANCE_MEANS,
    RK_STATISTIC_COUNT = RK_STATISTIC_IMBALANCE_MEANS + 4
} rk_comparison_statistic;

/* Returns NaN for a mean over no species. */
double rk_model_comparison_compute_statistic(const rk_model_comparison *comparison, rk_metric metric,
                                             size_t model, rk_comparison_statistic statistic);
