#include "models/trees/smote.h"

#include "base/memory.h"

#include <string.h>

typedef struct {
    rk_schema schema;
    const rk_learner_rows *presences;
    double *scales;    /* 1 / the range of each variable among the presences */
    double *distances; /* squared, from the current presence */
    size_t *nearest, neighbor_count;
} neighbor_search;

static void neighbor_search_free(neighbor_search *search) {
    free(search->scales);
    free(search->distances);
    free(search->nearest);
}

static void compute_scales(neighbor_search *search) {
    for (size_t v = 0; v < search->schema.variable_count; v++) {
        const float *values = rk_learner_rows_get_column(search->presences, v);
        double min = values[0], max = values[0];
        for (size_t i = 0; i < search->presences->count; i++)
            min = RK_MIN(min, values[i]), max = RK_MAX(max, values[i]);
        search->scales[v] = max > min ? 1 / (max - min) : 0;
    }
}

/* Fills search->nearest with the presences nearest to `row`, by ascending distance. Each numeric variable is
 * scaled to a range of 1, and different classes are 1 apart. */
static void find_neighbors(neighbor_search *search, size_t row) {
    size_t count = search->presences->count, found_count = 0;
    double *distances = search->distances;
    memset(distances, 0, count * sizeof *distances);
    for (size_t v = 0; v < search->schema.variable_count; v++) {
        const float *values = rk_learner_rows_get_column(search->presences, v);
        double origin = values[row], scale = search->scales[v];
        if (search->schema.variables[v].class_count)
            for (size_t i = 0; i < count; i++)
                distances[i] += values[i] != origin;
        else
            for (size_t i = 0; i < count; i++)
                distances[i] += ((values[i] - origin) * scale) * ((values[i] - origin) * scale);
    }
    for (size_t i = 0; i < count; i++) {
        if (i == row || (found_count == search->neighbor_count &&
                         distances[i] >= distances[search->nearest[found_count - 1]]))
            continue;
        found_count += found_count < search->neighbor_count;
        size_t slot = found_count - 1;
        for (; slot > 0 && distances[i] < distances[search->nearest[slot - 1]]; slot--)
            search->nearest[slot] = search->nearest[slot - 1];
        search->nearest[slot] = i;
    }
}

/* Returns the most frequent class among the neighbors. The nearer neighbor wins a tie. */
static float find_modal_class(const neighbor_search *search, const float *values) {
    size_t max_votes = 0;
    float modal_class = 0;
    for (size_t i = 0; i < search->neighbor_count; i++) {
        size_t votes = 0;
        for (size_t j = i; j < search->neighbor_count; j++)
            votes += values[search->nearest[j]] == values[search->nearest[i]];
        if (votes > max_votes)
            max_votes = votes, modal_class = values[search->nearest[i]];
    }
    return modal_class;
}

static void synthesize_row(const neighbor_search *search, size_t row, rk_random *random, float *out,
                           size_t stride) {
    size_t neighbor = search->nearest[rk_random_below(random, search->neighbor_count)];
    double fraction = rk_random_uniform(random);
    for (size_t v = 0; v < search->schema.variable_count; v++) {
        const float *values = rk_learner_rows_get_column(search->presences, v);
        out[v * stride] = search->schema.variables[v].class_count
                              ? find_modal_class(search, values)
                              : (float)(values[row] + fraction * ((double)values[neighbor] - values[row]));
    }
}

rk_status rk_oversample_with_smote(rk_context *ctx, const rk_training_set *training_set, float **values,
                                   rk_learner_rows *out) {
    const rk_tree_options *options = &training_set->options->trees;
    size_t real_count = training_set->presences.count, variable_count = training_set->schema.variable_count;
    size_t synthetic_count = real_count > 1 ? (real_count * options->smote_percent + 50) / 100 : 0,
           total_count = real_count + synthetic_count;
    RK_AUTO(neighbor_search) search = {.schema = training_set->schema,
                                       .presences = &training_set->presences,
                                       .neighbor_count =
                                           RK_MIN(options->smote_neighbor_count, real_count - 1)};
    rk_random random = rk_random_fork(training_set->random, UINT64_MAX);
    RK_AUTO_FREE uint32_t *order = nullptr;
    RK_TRY(RK_NEW(*values, total_count * variable_count));
    RK_TRY(RK_NEW(search.scales, variable_count));
    RK_TRY(RK_NEW(search.distances, real_count));
    RK_TRY(RK_NEW(search.nearest, search.neighbor_count));
    RK_TRY(RK_NEW(order, real_count));
    *out = (rk_learner_rows){*values, total_count, total_count, nullptr};
    for (size_t v = 0; v < variable_count; v++)
        memcpy(*values + v * total_count, rk_learner_rows_get_column(search.presences, v),
               real_count * sizeof **values);
    compute_scales(&search);
    /* A random order decides which presences get one more synthetic row when the counts do not divide. */
    for (uint32_t i = 0; i < real_count; i++)
        order[i] = i;
    rk_random_shuffle(&random, order, real_count);
    for (size_t position = 0; position < RK_MIN(real_count, synthetic_count); position++) {
        find_neighbors(&search, order[position]);
        for (size_t i = position; i < synthetic_count; i += real_count)
            synthesize_row(&search, order[position], &random, *values + real_count + i, total_count);
    }
    return RK_OK;
}
