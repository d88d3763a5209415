#include "thresholds/score_samples.h"

#include "base/memory.h"
#include "base/statistics.h"

void rk_score_samples_free(rk_score_samples *samples) {
    free(samples->presences.values);
    free(samples->presences.cells);
    for (size_t pool = 0; pool < RK_POOL_COUNT; pool++) {
        free(samples->pools[pool].values);
        free(samples->pools[pool].cells);
    }
    *samples = (rk_score_samples){};
}

void rk_score_list_remove_nan(rk_score_list *list) {
    size_t kept_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->cells)
            list->cells[kept_count] = list->cells[i];
        if (!isnan(list->values[i]))
            list->values[kept_count++] = list->values[i];
    }
    list->count = kept_count;
}

float rk_compute_min_target_effort(float *ratios, size_t count) {
    rk_sort_floats(ratios, count);
    return rk_compute_quantile(ratios, count, 0.95);
}
