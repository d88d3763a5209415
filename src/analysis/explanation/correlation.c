#include "analysis/explanation/correlation.h"

#include "base/dense_ranks.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/statistics.h"

/* The values of one predictor in all rows. level_sizes, `values` and `ranks` share one allocation. */
typedef struct {
    uint32_t *levels;    /* each row's index among the sorted distinct values */
    double *level_sizes; /* the number of rows with each distinct value */
    size_t level_count;
    double *values, *ranks; /* centered and scaled to unit norm; ties get their mean rank */
} predictor_column;

typedef struct {
    predictor_column *items;
    size_t count;
} column_list;

static void column_list_free(column_list *columns) {
    for (size_t i = 0; columns->items && i < columns->count; i++) {
        free(columns->items[i].levels);
        free(columns->items[i].level_sizes);
    }
    free(columns->items);
}

static void standardize_values(double *values, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        values[i] -= mean;
    double scale = 1 / sqrt(rk_dot_product_double(values, values, count));
    for (size_t i = 0; i < count; i++)
        values[i] *= scale;
}

static rk_status read_column(rk_context *ctx, const rk_sites *rows, size_t predictor, predictor_column *out) {
    size_t count = rows->count;
    RK_AUTO_FREE float *values = nullptr;
    RK_TRY(RK_NEW(values, 2 * count));
    RK_TRY(RK_NEW(out->levels, count));
    RK_TRY(RK_NEW(out->level_sizes, 3 * count));
    out->values = out->level_sizes + count;
    out->ranks = out->values + count;
    for (size_t i = 0; i < count; i++)
        values[i] = rk_sites_get_values(rows, i)[predictor];
    RK_TRY(rk_rank_floats(ctx, values, count, out->levels, values + count, &out->level_count));
    for (size_t i = 0; i < count; i++)
        out->level_sizes[out->levels[i]]++;
    double *mean_ranks = out->values, lower_count = 0;
    for (size_t level = 0; level < out->level_count; lower_count += out->level_sizes[level++])
        mean_ranks[level] = lower_count + out->level_sizes[level] / 2;
    for (size_t i = 0; i < count; i++)
        out->ranks[i] = mean_ranks[out->levels[i]];
    for (size_t i = 0; i < count; i++)
        out->values[i] = values[i];
    standardize_values(out->values, count);
    standardize_values(out->ranks, count);
    return RK_OK;
}

static rk_status compute_correlation_ratio(rk_context *ctx, const predictor_column *continuous,
                                           const predictor_column *categorical, size_t count, double *out) {
    RK_AUTO_FREE double *sums = nullptr;
    double between_class_squares = 0;
    RK_TRY(RK_NEW(sums, categorical->level_count));
    for (size_t i = 0; i < count; i++)
        sums[categorical->levels[i]] += continuous->values[i];
    for (size_t level = 0; level < categorical->level_count; level++)
        between_class_squares += sums[level] * sums[level] / categorical->level_sizes[level];
    *out = sqrt(between_class_squares);
    return RK_OK;
}

/* Counts the pairs of classes by sorting them, which avoids allocating a full contingency table. */
static rk_status compute_cramers_v(rk_context *ctx, const predictor_column *a, const predictor_column *b,
                                   size_t count, double *out) {
    RK_AUTO_FREE uint64_t *pairs = nullptr;
    double sum = 0;
    RK_TRY(RK_NEW(pairs, count));
    for (size_t i = 0; i < count; i++)
        pairs[i] = (uint64_t)b->levels[i] << 32 | a->levels[i];
    RK_TRY(rk_sort_by_high_half(ctx, pairs, count));
    for (size_t i = 0; i < count; i++)
        pairs[i] = pairs[i] << 32 | pairs[i] >> 32;
    RK_TRY(rk_sort_by_high_half(ctx, pairs, count));
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && pairs[end] == pairs[start])
            end++;
        double cell_count = (double)(end - start);
        sum += cell_count * cell_count /
               (a->level_sizes[pairs[start] >> 32] * b->level_sizes[(uint32_t)pairs[start]]);
    }
    *out = sqrt(RK_MAX(sum - 1, 0) / (double)(RK_MIN(a->level_count, b->level_count) - 1));
    return RK_OK;
}

static rk_status measure_pair(rk_context *ctx, const predictor_column *columns, const bool *is_categorical,
                              size_t count, rk_correlation *pair) {
    static const char *const MEASURES[] = {"pearson", "eta", "cramer"};
    const predictor_column *a = &columns[pair->first_predictor], *b = &columns[pair->second_predictor];
    size_t categorical_count =
        (size_t)is_categorical[pair->first_predictor] + is_categorical[pair->second_predictor];
    pair->measure = MEASURES[categorical_count];
    if (a->level_count < 2 || b->level_count < 2)
        return RK_OK;
    if (categorical_count == 2)
        return compute_cramers_v(ctx, a, b, count, &pair->value);
    if (categorical_count == 1)
        return is_categorical[pair->first_predictor]
                   ? compute_correlation_ratio(ctx, b, a, count, &pair->value)
                   : compute_correlation_ratio(ctx, a, b, count, &pair->value);
    pair->value = rk_dot_product_double(a->values, b->values, count);
    pair->spearman = rk_dot_product_double(a->ranks, b->ranks, count);
    return RK_OK;
}

/* Orders by descending absolute value, with NaN last. */
static int compare_strength(const void *left, const void *right) {
    const rk_correlation *a = left, *b = right;
    int order = RK_COMPARE(fmax(fabs(b->value), -1), fmax(fabs(a->value), -1));
    return order                                      ? order
           : a->first_predictor != b->first_predictor ? RK_COMPARE(a->first_predictor, b->first_predictor)
                                                      : RK_COMPARE(a->second_predictor, b->second_predictor);
}

rk_status rk_compute_correlations(rk_context *ctx, const rk_sites *rows, const bool *is_categorical,
                                  rk_correlation *out) {
    RK_AUTO(column_list) columns = {.count = rows->predictor_count};
    size_t pair_count = 0;
    RK_TRY(RK_NEW(columns.items, columns.count));
    for (size_t predictor = 0; predictor < rows->predictor_count && rows->count; predictor++)
        RK_TRY(read_column(ctx, rows, predictor, &columns.items[predictor]));
    for (size_t first = 0; first < rows->predictor_count; first++)
        for (size_t second = first + 1; second < rows->predictor_count; second++) {
            out[pair_count] = (rk_correlation){
                .first_predictor = first, .second_predictor = second, .value = NAN, .spearman = NAN};
            RK_TRY(measure_pair(ctx, columns.items, is_categorical, rows->count, &out[pair_count++]));
        }
    qsort(out, pair_count, sizeof *out, compare_strength);
    return RK_OK;
}
