#include "analysis/projection/mess.h"

#include "base/memory.h"
#include "base/sort.h"

rk_status rk_mess_reference_init(rk_context *ctx, const rk_sites *rows, const bool *is_categorical,
                                 rk_mess_reference *out) {
    *out = (rk_mess_reference){
        .predictor_count = rows->predictor_count, .row_count = rows->count, .is_categorical = is_categorical};
    RK_TRY(RK_NEW(out->sorted_values, rows->predictor_count * rows->count));
    for (size_t predictor = 0; predictor < rows->predictor_count; predictor++) {
        float *column = out->sorted_values + predictor * rows->count;
        for (size_t i = 0; i < rows->count; i++)
            column[i] = rk_sites_get_values(rows, i)[predictor];
        RK_TRY(rk_radix_sort_floats(ctx, column, rows->count));
    }
    return RK_OK;
}

/* Returns the similarity of `value` to one predictor's reference values, or INFINITY if two comparisons prove
 * that it exceeds `min_similarity`. That skips the binary search for most values. */
static double compute_similarity(const float *sorted, size_t count, bool is_categorical, float value,
                                 double min_similarity) {
    double min = sorted[0], max = sorted[count - 1];
    size_t smaller_count = 0;
    if (is_categorical || min == max) {
        RK_BISECT(smaller_count, 0, count, sorted[smaller_count] < value);
        return smaller_count < count && sorted[smaller_count] == value ? 100 : -100;
    }
    if (value <= min || value > max)
        return 100 * (value <= min ? value - min : max - value) / (max - min);
    size_t tail_count = (size_t)(RK_CLAMP(min_similarity, 0, 100) / 200 * (double)count);
    if (sorted[tail_count] < value && sorted[count - 1 - tail_count] >= value)
        return INFINITY;
    RK_BISECT(smaller_count, 0, count, sorted[smaller_count] < value);
    return 200 * (double)RK_MIN(smaller_count, count - smaller_count) / (double)count;
}

rk_mess rk_compute_mess(const rk_mess_reference *reference, const float *values, size_t stride) {
    double min_similarity = INFINITY;
    size_t limiting_predictor = 0;
    for (size_t predictor = 0; predictor < reference->predictor_count; predictor++) {
        if (isnan(values[predictor * stride]) || reference->row_count == 0)
            return (rk_mess){NAN, 0};
        double similarity = compute_similarity(reference->sorted_values + predictor * reference->row_count,
                                               reference->row_count, reference->is_categorical[predictor],
                                               values[predictor * stride], min_similarity);
        if (similarity < min_similarity) {
            min_similarity = similarity;
            limiting_predictor = predictor;
        }
    }
    return (rk_mess){(float)min_similarity, limiting_predictor};
}

void rk_mess_reference_free(rk_mess_reference *reference) {
    free(RK_MOVE(reference->sorted_values));
}
