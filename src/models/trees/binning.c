#include "models/trees/binning.h"

#include "base/dense_ranks.h"
#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <string.h>

/* The values of one variable in all rows, and scratch arrays for rk_rank_floats. */
typedef struct {
    float *values, *distinct_values;
    uint32_t *ranks;
    size_t distinct_count;
} column_buffer;

static void column_buffer_free(column_buffer *column) {
    free(column->values);
    free(column->distinct_values);
    free(column->ranks);
}

void rk_find_bins(const float *split_values, size_t split_count, const float *values, size_t count,
                  uint16_t *bins, size_t stride) {
    /* Interleaved binary searches hide the latency of each comparison. */
    constexpr int LANE_COUNT = 8;
    for (size_t first = 0; first < count; first += LANE_COUNT) {
        size_t positions[LANE_COUNT] = {}, active_count = RK_MIN(LANE_COUNT, count - first);
        float queries[LANE_COUNT] = {};
        for (size_t i = 0; i < active_count; i++)
            queries[i] = values[first + i];
        for (size_t span = split_count + 1; span > 1; span -= span / 2)
            for (size_t i = 0; i < LANE_COUNT; i++)
                positions[i] += -(size_t)(split_values[positions[i] + span / 2 - 1] < queries[i]) & span / 2;
        for (size_t i = 0; i < active_count; i++)
            bins[(first + i) * stride] = (uint16_t)positions[i];
    }
}

static rk_status bin_column_exactly(rk_context *ctx, column_buffer *column, size_t class_count,
                                    rk_binned_rows *rows, size_t variable) {
    rk_binning *binning = &rows->binnings[variable];
    uint16_t *bins = rows->bins + variable;
    if (class_count) {
        *binning = (rk_binning){.bin_count = class_count, .is_categorical = true};
        for (size_t i = 0; i < rows->row_count; i++)
            bins[i * rows->variable_count] = (uint16_t)column->values[i];
        return RK_OK;
    }
    RK_TRY(rk_rank_floats(ctx, column->values, rows->row_count, column->ranks, column->distinct_values,
                          &column->distinct_count));
    uint32_t values_per_bin = (uint32_t)rk_divide_up(column->distinct_count, RK_MAX_BIN_COUNT);
    binning->bin_count = rk_divide_up(column->distinct_count, values_per_bin);
    RK_TRY(RK_NEW(binning->split_values, binning->bin_count));
    RK_TRY(RK_NEW(binning->max_values, binning->bin_count));
    for (size_t bin = 0; bin < binning->bin_count; bin++) {
        size_t next = RK_MIN((bin + 1) * values_per_bin, column->distinct_count);
        binning->max_values[bin] = column->distinct_values[next - 1];
        if (next < column->distinct_count)
            binning->split_values[bin] =
                rk_get_split_midpoint(column->distinct_values[next - 1], column->distinct_values[next]);
    }
    for (size_t i = 0; i < rows->row_count; i++)
        bins[i * rows->variable_count] =
            (uint16_t)(values_per_bin == 1 ? column->ranks[i] : column->ranks[i] / values_per_bin);
    return RK_OK;
}

/* Fills binning->class_ranks by smoothed fraction of presences, and replaces each class in column->values by
 * its rank. The smoothing adds one pseudo-row with the overall fraction, which an unseen class therefore
 * gets. */
static rk_status rank_classes(rk_context *ctx, column_buffer *column, size_t class_count,
                              const rk_binned_rows *rows, rk_binning *binning) {
    size_t count = class_count + 1, distinct_count = 0;
    RK_AUTO_FREE uint32_t *counts = nullptr;
    RK_AUTO_FREE float *distinct_values = nullptr;
    RK_TRY(RK_NEW(binning->class_ranks, count));
    RK_TRY(RK_NEW(counts, 2 * count));
    RK_TRY(RK_NEW(distinct_values, count));
    for (size_t i = 0; i < rows->row_count; i++) {
        counts[(size_t)column->values[i]]++;
        counts[count + (size_t)column->values[i]] += i < rows->positive_count;
    }
    for (size_t k = 0; k < count; k++)
        binning->class_ranks[k] =
            (float)((counts[count + k] + (double)rows->positive_count / (double)rows->row_count) /
                    (counts[k] + 1.0));
    RK_TRY(rk_rank_floats(ctx, binning->class_ranks, count, counts, distinct_values, &distinct_count));
    for (size_t k = 0; k < count; k++)
        binning->class_ranks[k] = (float)counts[k];
    for (size_t i = 0; i < rows->row_count; i++)
        column->values[i] = binning->class_ranks[(size_t)column->values[i]];
    return RK_OK;
}

/* Fills `split_values` with at most `max_count` evenly spaced values, and returns their count. They are odd
 * multiples of half a power of two, so that none equals an integer value of an integer variable. */
static size_t add_round_split_values(const float *values, size_t count, size_t max_count,
                                     float *split_values) {
    float min = values[0], max = values[0];
    bool is_integer = true;
    for (size_t i = 0; i < count; i++) {
        min = RK_MIN(min, values[i]);
        max = RK_MAX(max, values[i]);
        is_integer = is_integer && values[i] == floorf(values[i]);
    }
    if (min == max)
        return 0;
    double spacing = exp2(ceil(log2(((double)max - min) / (double)(max_count - 1))));
    spacing = is_integer ? RK_MAX(spacing, 1) : spacing;
    double first = (ceil(min / spacing - 0.5) + 0.5) * spacing;
    size_t added_count = 0;
    for (; added_count < max_count && first + (double)added_count * spacing < max; added_count++)
        split_values[added_count] = (float)(first + (double)added_count * spacing);
    return added_count;
}

/* Writes at most `max_count` quantiles of the negatives to `split_values`, and adds their count to
 * *split_count. */
static rk_status add_quantile_split_values(rk_context *ctx, column_buffer *column, const rk_binned_rows *rows,
                                           size_t max_count, float *split_values, size_t *split_count) {
    size_t negative_count = rows->row_count - rows->positive_count, cumulative_count = 0, added_count = 0,
           previous_quantile = 0;
    RK_AUTO_FREE uint32_t *counts = nullptr;
    RK_TRY(rk_rank_floats(ctx, column->values + rows->positive_count, negative_count, column->ranks,
                          column->distinct_values, &column->distinct_count));
    RK_TRY(RK_NEW(counts, column->distinct_count));
    for (size_t i = 0; i < negative_count; i++)
        counts[column->ranks[i]]++;
    for (size_t rank = 0; negative_count && rank + 1 < column->distinct_count; rank++) {
        cumulative_count += counts[rank];
        size_t quantile = cumulative_count * (max_count + 1) / negative_count;
        if (column->distinct_count <= max_count + 1 || quantile > previous_quantile)
            split_values[added_count++] =
                rk_get_split_midpoint(column->distinct_values[rank], column->distinct_values[rank + 1]);
        previous_quantile = quantile;
    }
    *split_count += added_count;
    return RK_OK;
}

static rk_status bin_column_on_grid(rk_context *ctx, column_buffer *column, size_t class_count,
                                    size_t max_split_count, rk_binned_rows *rows, size_t variable) {
    rk_binning *binning = &rows->binnings[variable];
    if (class_count)
        RK_TRY(rank_classes(ctx, column, class_count, rows, binning));
    RK_TRY(RK_NEW(binning->split_values, max_split_count));
    float *split_values = binning->split_values;
    size_t count = add_round_split_values(column->values, rows->row_count, max_split_count / 2, split_values),
           unique_count = 0;
    RK_TRY(
        add_quantile_split_values(ctx, column, rows, max_split_count - count, split_values + count, &count));
    rk_sort_floats(split_values, count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || split_values[i] != split_values[i - 1])
            split_values[unique_count++] = split_values[i];
    binning->bin_count = unique_count + 1;
    rk_find_bins(split_values, unique_count, column->values, rows->row_count, rows->bins + variable,
                 rows->variable_count);
    return RK_OK;
}

/* A `max_split_count` of 0 selects exact binning. */
static rk_status bin_rows(rk_context *ctx, const rk_training_set *training_set, size_t max_split_count,
                          rk_binned_rows *out) {
    RK_AUTO(column_buffer) column = {};
    out->positive_count = training_set->presences.count;
    out->row_count = out->positive_count + training_set->negatives.count;
    out->variable_count = training_set->schema.variable_count;
    RK_TRY(RK_NEW(out->binnings, out->variable_count));
    RK_TRY(RK_NEW(out->bins, out->row_count * out->variable_count));
    RK_TRY(RK_NEW(column.values, out->row_count));
    RK_TRY(RK_NEW(column.distinct_values, out->row_count));
    RK_TRY(RK_NEW(column.ranks, out->row_count));
    for (size_t v = 0; v < out->variable_count; v++) {
        size_t class_count = training_set->schema.variables[v].class_count;
        memcpy(column.values, rk_learner_rows_get_column(&training_set->presences, v),
               out->positive_count * sizeof *column.values);
        memcpy(column.values + out->positive_count, rk_learner_rows_get_column(&training_set->negatives, v),
               training_set->negatives.count * sizeof *column.values);
        RK_TRY(max_split_count ? bin_column_on_grid(ctx, &column, class_count, max_split_count, out, v)
                               : bin_column_exactly(ctx, &column, class_count, out, v));
    }
    return RK_OK;
}

rk_status rk_bin_rows_exactly(rk_context *ctx, const rk_training_set *training_set, rk_binned_rows *out) {
    return bin_rows(ctx, training_set, 0, out);
}

rk_status rk_bin_rows_on_grid(rk_context *ctx, const rk_training_set *training_set, size_t max_split_count,
                              rk_binned_rows *out) {
    return bin_rows(ctx, training_set, max_split_count, out);
}

void rk_binned_rows_free(rk_binned_rows *rows) {
    for (size_t v = 0; rows->binnings && v < rows->variable_count; v++) {
        free(rows->binnings[v].split_values);
        free(rows->binnings[v].max_values);
        free(rows->binnings[v].class_ranks);
    }
    free(rows->binnings);
    free(rows->bins);
}
