#include "data/predictor_screening.h"

#include "base/memory.h"

#include <math.h>

/* Borrowed sets of sites that have the same predictors. */
typedef struct {
    rk_sites **items;
    size_t count;
} site_sets;

/* Uses Welford's algorithm. */
static rk_layer_summary summarize_predictor(site_sets sets, size_t predictor) {
    rk_layer_summary summary = {.min = INFINITY, .max = -INFINITY};
    double value_count = 0, sum_of_squares = 0;
    for (size_t s = 0; s < sets.count; s++)
        for (size_t i = 0; i < sets.items[s]->count; i++) {
            double value = rk_sites_get_values(sets.items[s], i)[predictor], deviation = value - summary.mean;
            summary.mean += deviation / ++value_count;
            sum_of_squares += deviation * (value - summary.mean);
            summary.min = fmin(summary.min, value);
            summary.max = fmax(summary.max, value);
        }
    summary.standard_deviation = sqrt(sum_of_squares / value_count);
    return summary;
}

static bool are_predictors_equal(site_sets sets, const rk_predictors *predictors, size_t a, size_t b) {
    if (predictors->is_categorical[a] != predictors->is_categorical[b])
        return false;
    for (size_t s = 0; s < sets.count; s++)
        for (size_t i = 0; i < sets.items[s]->count; i++)
            if (rk_sites_get_values(sets.items[s], i)[a] != rk_sites_get_values(sets.items[s], i)[b])
                return false;
    return true;
}

static void remove_predictor(site_sets sets, rk_predictors *predictors, size_t removed_index) {
    size_t old_count = predictors->names.count--;
    for (size_t s = 0; s < sets.count; s++) {
        rk_sites *sites = sets.items[s];
        for (size_t from = 0, to = 0; from < sites->count * old_count; from++)
            if (from % old_count != removed_index)
                sites->values[to++] = sites->values[from];
        sites->predictor_count = old_count - 1;
    }
    free(predictors->names.items[removed_index]);
    for (size_t p = removed_index; p + 1 < old_count; p++) {
        predictors->names.items[p] = predictors->names.items[p + 1];
        predictors->is_categorical[p] = predictors->is_categorical[p + 1];
    }
}

static void remove_redundant_predictors(rk_context *ctx, site_sets sets, rk_predictors *predictors) {
    char **names = predictors->names.items;
    for (size_t p = 0; p < predictors->names.count;) {
        size_t original = 0;
        while (original < p && !are_predictors_equal(sets, predictors, original, p))
            original++;
        bool is_duplicate = original < p;
        predictors->summaries[p] = summarize_predictor(sets, p);
        if (!is_duplicate && (float)predictors->summaries[p].standard_deviation > 0) {
            p++;
            continue;
        }
        rk_emit_note(ctx, "Predictor %s is left out: it is %s%s.", names[p],
                     is_duplicate ? "the same as " : "constant", is_duplicate ? names[original] : "");
        remove_predictor(sets, predictors, p);
    }
}

rk_status rk_screen_predictors(rk_context *ctx, rk_records *records, rk_sites *background, rk_sites *absences,
                               rk_predictors *predictors) {
    RK_AUTO_FREE rk_sites **sets = nullptr;
    size_t set_count = 0;
    RK_TRY(RK_NEW(sets, 2 * records->species.count + 1));
    sets[set_count++] = background;
    for (size_t species = 0; species < records->species.count; species++) {
        sets[set_count++] = &records->sites[species];
        if (absences)
            sets[set_count++] = &absences[species];
    }
    /* Sorting makes the sums independent of the order of the input rows. */
    for (size_t s = 0; s < set_count; s++)
        RK_TRY(rk_sites_sort(ctx, sets[s], RK_KEEP_DUPLICATES));
    remove_redundant_predictors(ctx, (site_sets){sets, set_count}, predictors);
    return predictors->names.count ? RK_OK : rk_fail(ctx, RK_ERROR_INPUT, "every predictor is constant");
}
