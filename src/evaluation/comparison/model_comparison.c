#include "evaluation/comparison/model_comparison.h"

#include "base/memory.h"

/* Welford's online algorithm. */
rk_metric_summary rk_summarize_metric(const rk_species_evaluation *results, size_t result_count,
                                      rk_metric metric) {
    size_t count = 0;
    double mean = 0, sum_of_squares = 0;
    for (size_t i = 0; i < result_count; i++) {
        double value = results[i].metrics.values[metric], delta = value - mean;
        if (isnan(value))
            continue;
        mean += delta / (double)++count;
        sum_of_squares += delta * (value - mean);
    }
    return (rk_metric_summary){count, count ? mean : NAN,
                               count > 1 ? sqrt(sum_of_squares / (double)(count - 1)) : NAN};
}

void rk_model_comparison_free(rk_model_comparison *comparison) {
    for (size_t i = 0; comparison->results && i < comparison->model_count * comparison->species_count; i++)
        rk_species_evaluation_free(&comparison->results[i]);
    free(comparison->results);
}

double rk_model_comparison_get_imbalance(const rk_model_comparison *comparison, size_t species) {
    double imbalance = NAN;
    for (size_t model = 0; model < comparison->model_count && isnan(imbalance); model++) {
        const rk_metrics *metrics = &rk_model_comparison_get_result(comparison, model, species)->metrics;
        imbalance = rk_compute_fraction(metrics->absence_count, metrics->presence_count);
    }
    return imbalance;
}

static bool is_best_model(const rk_model_comparison *comparison, rk_metric metric, size_t model,
                          size_t species) {
    /* Omission is the only metric for which lower is better. */
    double sign = metric == RK_METRIC_OMISSION ? -1 : 1;
    double value = sign * rk_model_comparison_get_result(comparison, model, species)->metrics.values[metric];
    for (size_t other = 0; other < comparison->model_count; other++)
        if (sign * rk_model_comparison_get_result(comparison, other, species)->metrics.values[metric] > value)
            return false;
    return !isnan(value);
}

double rk_model_comparison_compute_statistic(const rk_model_comparison *comparison, rk_metric metric,
                                             size_t model, rk_comparison_statistic statistic) {
    const rk_species_evaluation *results = rk_model_comparison_get_result(comparison, model, 0);
    rk_metric_summary summary = rk_summarize_metric(results, comparison->species_count, metric);
    double win_count = 0, bin_sum = 0, bin_count = 0;
    for (size_t species = 0; species < comparison->species_count; species++) {
        double value = results[species].metrics.values[metric];
        double imbalance = rk_model_comparison_get_imbalance(comparison, species);
        size_t bin = (size_t)(imbalance >= 10) + (imbalance >= 100) + (imbalance >= 1000);
        win_count += is_best_model(comparison, metric, model, species);
        if (statistic == RK_STATISTIC_IMBALANCE_MEANS + bin && !isnan(value)) {
            bin_sum += value;
            bin_count++;
        }
    }
    double values[] = {[RK_STATISTIC_MEAN] = summary.mean,
                       [RK_STATISTIC_STANDARD_DEVIATION] = summary.standard_deviation,
                       [RK_STATISTIC_WIN_COUNT] = win_count,
                       [RK_STATISTIC_DEFINED_COUNT] = (double)summary.count,
                       [RK_STATISTIC_IMBALANCE_MEANS] = bin_count > 0 ? bin_sum / bin_count : NAN};
    return values[RK_MIN(statistic, RK_STATISTIC_IMBALANCE_MEANS)];
}
