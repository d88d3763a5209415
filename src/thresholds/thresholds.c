#include "thresholds/thresholds.h"

#include "base/memory.h"

rk_status rk_thresholds_init(rk_context *ctx, const rk_threshold_request *request, const rk_rule *rule,
                             const rk_rule_options *options, rk_thresholds *out) {
    *out = (rk_thresholds){.rule = rule, .options = *options, .seed = request->seed};
    RK_TRY(RK_NEW(out->rows, request->species_count));
    for (; out->count < request->species_count; out->count++)
        out->rows[out->count] =
            (rk_threshold_row){.species = request->species[out->count], .levels = {NAN, NAN, NAN}};
    return RK_OK;
}

void rk_thresholds_free(rk_thresholds *thresholds) {
    free(RK_MOVE(thresholds->rows));
    thresholds->count = 0;
}

size_t rk_thresholds_count_levels(const rk_thresholds *thresholds) {
    for (size_t i = 0; i < thresholds->count; i++)
        if (!isnan(thresholds->rows[i].levels[RK_LEVEL_CORE]) ||
            !isnan(thresholds->rows[i].levels[RK_LEVEL_POSSIBLE]))
            return RK_LEVEL_COUNT;
    return 1;
}
