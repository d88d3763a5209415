#include "models/maxent/feature.h"

#include "kernels/kernels.h"

#include <math.h>

static rk_factor get_clamped_factor(const rk_learner_rows *rows, const rk_variable_limits *limits,
                                    size_t variable) {
    rk_variable_limits range = limits ? limits[variable] : (rk_variable_limits){-INFINITY, INFINITY};
    return (rk_factor){rk_learner_rows_get_column(rows, variable), range.min, range.max};
}

void rk_maxent_feature_accumulate(const rk_maxent_feature *feature, const rk_variable_limits *limits,
                                  const rk_learner_rows *rows, double *sums) {
    const rk_maxent_feature f = *feature;
    const float *values = rk_learner_rows_get_column(rows, f.variable);
    if (f.kind == RK_MAXENT_INDICATOR) {
        for (size_t i = 0; i < rows->count; i++)
            sums[i] += f.weight * (values[i] == f.low);
    } else if (f.kind == RK_MAXENT_THRESHOLD) {
        for (size_t i = 0; i < rows->count; i++)
            sums[i] += f.weight * (values[i] >= f.low);
    } else if (f.high > f.low) {
        bool is_reversed = f.kind == RK_MAXENT_REVERSE_HINGE;
        rk_ramp ramp = {.first = get_clamped_factor(rows, limits, f.variable),
                        .offset = is_reversed ? f.high : f.low,
                        .gain = (is_reversed ? -1 : 1) / (f.high - f.low),
                        .floor = limits || f.kind >= RK_MAXENT_FORWARD_HINGE ? 0 : -INFINITY,
                        .ceiling = limits ? 1 : INFINITY,
                        .weight = f.weight};
        if (f.kind == RK_MAXENT_QUADRATIC || f.kind == RK_MAXENT_PRODUCT)
            ramp.second = get_clamped_factor(rows, limits, f.second_variable);
        rk_get_kernels()->add_ramp(&ramp, rows->count, sums);
    }
}
