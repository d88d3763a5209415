#include "models/maxent/background.h"

#include "base/dense_ranks.h"
#include "base/hash_map.h"
#include "base/memory.h"
#include "kernels/matrix.h"

#include <math.h>
#include <string.h>

constexpr int BLOCK_ROW_COUNT = 256;

/* Copies the values of `row` to `key`. Adding zero turns -0 into 0, so that equal rows have equal bytes. */
static const float *fill_row_key(const rk_learner_rows *rows, size_t row, size_t variable_count, float *key) {
    for (size_t v = 0; v < variable_count; v++)
        key[v] = rk_learner_rows_get_column(rows, v)[row] + 0.0F;
    return key;
}

/* Counts each presence at the last negative that equals it, or else appends it to the background's rows. */
static rk_status add_presences(rk_context *ctx, const rk_learner_rows *negatives,
                               rk_maxent_background *background) {
    const rk_learner_rows *presences = &background->presences;
    size_t variable_count = background->schema.variable_count, key_size = variable_count * sizeof(float);
    RK_AUTO(rk_hash_map) presence_by_values = {};
    RK_AUTO_FREE float *key = nullptr;
    /* By presence: the first presence with the same values; and for that one, 1 + the matching negative. */
    RK_AUTO_FREE size_t *first_equal = nullptr;
    RK_AUTO_FREE size_t *matches = nullptr;
    RK_TRY(RK_NEW(key, variable_count));
    RK_TRY(RK_NEW(first_equal, presences->count));
    RK_TRY(RK_NEW(matches, presences->count));
    for (size_t i = 0; i < presences->count; i++)
        RK_TRY(rk_hash_map_insert(ctx, &presence_by_values, fill_row_key(presences, i, variable_count, key),
                                  key_size, i, &first_equal[i]));
    for (size_t i = 0; i < negatives->count; i++) {
        const size_t *presence =
            rk_hash_map_find(&presence_by_values, fill_row_key(negatives, i, variable_count, key), key_size);
        if (presence)
            matches[*presence] = i + 1;
    }
    for (size_t i = 0; i < presences->count; i++) {
        size_t match = matches[first_equal[i]];
        for (size_t v = 0; !match && v < variable_count; v++)
            background->values[v * background->rows.stride + background->rows.count] =
                rk_learner_rows_get_column(presences, v)[i];
        background->presence_fractions[match ? match - 1 : background->rows.count++] +=
            1 / (double)presences->count;
    }
    return RK_OK;
}

rk_status rk_maxent_background_init(rk_context *ctx, rk_schema schema, const rk_learner_rows *presences,
                                    const rk_learner_rows *negatives, rk_maxent_background *out) {
    size_t stride = negatives->count + presences->count;
    out->schema = schema;
    out->presences = *presences;
    RK_TRY(RK_NEW(out->values, schema.variable_count * stride));
    RK_TRY(RK_NEW(out->presence_fractions, stride));
    RK_TRY(RK_NEW(out->variable_ranks, schema.variable_count));
    RK_TRY(RK_NEW(out->limits, schema.variable_count));
    out->rows = (rk_learner_rows){.values = out->values, .count = negatives->count, .stride = stride};
    for (size_t v = 0; v < schema.variable_count; v++)
        memcpy(out->values + v * stride, rk_learner_rows_get_column(negatives, v),
               negatives->count * sizeof(float));
    RK_TRY(add_presences(ctx, negatives, out));
    for (size_t v = 0; v < schema.variable_count; v++) {
        rk_variable_ranks *ranking = &out->variable_ranks[v];
        RK_TRY(RK_NEW(ranking->distinct_values, stride));
        RK_TRY(RK_NEW(ranking->ranks, stride));
        RK_TRY(rk_rank_floats(ctx, rk_learner_rows_get_column(&out->rows, v), out->rows.count, ranking->ranks,
                              ranking->distinct_values, &ranking->distinct_count));
        out->limits[v] = (rk_variable_limits){ranking->distinct_values[0],
                                              ranking->distinct_values[ranking->distinct_count - 1]};
    }
    return RK_OK;
}

void rk_maxent_background_free(rk_maxent_background *background) {
    for (size_t v = 0; background->variable_ranks && v < background->schema.variable_count; v++) {
        free(background->variable_ranks[v].distinct_values);
        free(background->variable_ranks[v].ranks);
    }
    free(background->variable_ranks);
    free(background->limits);
    free(background->presence_fractions);
    free(background->values);
    *background = (rk_maxent_background){};
}

void rk_maxent_sum_features(const rk_maxent_feature *features, size_t count, const rk_learner_rows *rows,
                            double *sums) {
    memset(sums, 0, rows->count * sizeof *sums);
    for (size_t first = 0; first < rows->count; first += BLOCK_ROW_COUNT) {
        rk_learner_rows block = {.values = rows->values + first,
                                 .count = RK_MIN(BLOCK_ROW_COUNT, rows->count - first),
                                 .stride = rows->stride};
        for (size_t j = 0; j < count; j++)
            if (features[j].weight != 0)
                rk_maxent_feature_accumulate(&features[j], nullptr, &block, sums + first);
    }
}

rk_status rk_maxent_compute_gram_matrix(rk_context *ctx, const rk_maxent_background *background,
                                        const rk_maxent_feature *features, size_t count,
                                        const double *weights, double weight_cutoff, double *products) {
    const rk_learner_rows *rows = &background->rows;
    size_t size = count + 1, selected_rows[BLOCK_ROW_COUNT] = {};
    RK_AUTO_FREE float *values = nullptr;
    RK_AUTO_FREE double *design = nullptr;
    RK_TRY(RK_NEW(values, background->schema.variable_count * BLOCK_ROW_COUNT));
    RK_TRY(RK_NEW_ALIGNED(design, size * BLOCK_ROW_COUNT));
    double *sqrt_weights = design + count * BLOCK_ROW_COUNT;
    memset(products, 0, size * size * sizeof *products);
    for (size_t row = 0; row < rows->count;) {
        rk_learner_rows block = {.values = values, .stride = BLOCK_ROW_COUNT};
        for (; row < rows->count && block.count < BLOCK_ROW_COUNT; row++) {
            selected_rows[block.count] = row;
            block.count += weights[row] > weight_cutoff;
        }
        for (size_t i = 0; i < block.count; i++)
            sqrt_weights[i] = sqrt(weights[selected_rows[i]]);
        for (size_t v = 0; v < background->schema.variable_count; v++)
            for (size_t i = 0; i < block.count; i++)
                values[v * BLOCK_ROW_COUNT + i] = rk_learner_rows_get_column(rows, v)[selected_rows[i]];
        for (size_t j = 0; j < count; j++) {
            rk_maxent_feature feature = features[j];
            double *column = memset(design + j * BLOCK_ROW_COUNT, 0, BLOCK_ROW_COUNT * sizeof *design);
            feature.weight = 1;
            rk_maxent_feature_accumulate(&feature, nullptr, &block, column);
            for (size_t i = 0; i < block.count; i++)
                column[i] *= sqrt_weights[i];
        }
        rk_add_row_products(size, block.count, design, BLOCK_ROW_COUNT, products);
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            products[j * size + i] = products[i * size + j];
    return RK_OK;
}
