#include "models/trees/tree_builder.h"

#include "base/memory.h"

#include <string.h>

rk_status rk_tree_builder_init(rk_context *ctx, const rk_binned_rows *rows, rk_tree_config config,
                               rk_tree_builder *out) {
    *out = (rk_tree_builder){.rows = rows, .config = config};
    RK_TRY(rk_splitter_init(ctx, rows, config.criterion, config.min_leaf_size, &out->splitter));
    RK_TRY(RK_NEW(out->samples, rows->row_count + 1));
    RK_TRY(RK_NEW(out->scratch_samples, rows->row_count));
    RK_TRY(RK_NEW(out->sample_weights, rows->row_count));
    RK_TRY(RK_NEW(out->splits, rows->variable_count));
    RK_TRY(RK_NEW(out->variable_order, rows->variable_count));
    for (uint32_t v = 0; v < rows->variable_count; v++)
        out->variable_order[v] = v;
    return RK_OK;
}

void rk_tree_builder_free(rk_tree_builder *builder) {
    rk_splitter_free(&builder->splitter);
    free(builder->nodes);
    free(builder->branches);
    free(builder->samples);
    free(builder->scratch_samples);
    free(builder->sample_weights);
    free(builder->splits);
    free(builder->variable_order);
}

void rk_tree_builder_use_all_rows(rk_tree_builder *builder) {
    builder->sample_count = builder->rows->row_count;
    for (uint32_t row = 0; row < builder->sample_count; row++)
        builder->samples[row] = (rk_weighted_row){row, 1};
}

static inline uint32_t sample_index(rk_random *random, size_t limit) {
    return (uint32_t)((rk_random_next_bits(random) >> 32) * limit >> 32);
}

void rk_tree_builder_sample_rows(rk_tree_builder *builder, size_t first_row, size_t row_count,
                                 size_t sample_size, rk_random *random) {
    rk_weighted_row *next = builder->samples + builder->sample_count;
    if (sample_size * 4 < row_count) {
        /* A small sample has too few duplicates to justify merging them into weights. */
        for (size_t i = 0; i < sample_size; i++)
            *next++ = (rk_weighted_row){(uint32_t)first_row + sample_index(random, row_count), 1};
    } else {
        memset(builder->sample_weights, 0, row_count * sizeof *builder->sample_weights);
        for (size_t i = 0; i < sample_size; i++)
            builder->sample_weights[sample_index(random, row_count)]++;
        for (size_t i = 0; i < row_count; i++) {
            *next = (rk_weighted_row){(uint32_t)(first_row + i), builder->sample_weights[i]};
            next += builder->sample_weights[i] > 0;
        }
    }
    builder->sample_count = (size_t)(next - builder->samples);
}

static rk_split find_split(rk_tree_builder *builder, const rk_tree_node *node, size_t variable) {
    return rk_splitter_find_split(&builder->splitter, variable, builder->samples + node->first_sample,
                                  node->sample_count, node->counts);
}

/* Returns the best split among config.split_predictor_count random variables, and sets node->variable. It
 * tries further variables until one gives a split. */
static rk_split select_best_split(rk_tree_builder *builder, rk_tree_node *node, rk_random *random) {
    size_t variable_count = builder->rows->variable_count,
           requested_count = builder->config.split_predictor_count;
    rk_split best = {.split_gain = -1};
    for (size_t i = 0; i < variable_count && (!requested_count || i < requested_count || best.split_gain < 0);
         i++) {
        size_t selected = requested_count ? i + sample_index(random, variable_count - i) : i;
        uint32_t variable = builder->variable_order[selected];
        builder->variable_order[selected] = builder->variable_order[i];
        builder->variable_order[i] = variable;
        rk_split split = find_split(builder, node, variable);
        if (split.split_gain >= 0 && rk_is_gain_greater(split.split_gain, best.split_gain))
            best = split, node->variable = variable;
    }
    return best;
}

/* A variable with at least 0.3 classes per row has a high gain by chance, so C4.5 excludes it from the mean
 * gain. */
static bool has_many_classes(const rk_binned_rows *rows, size_t variable) {
    return rows->binnings[variable].is_categorical &&
           rows->binnings[variable].bin_count * 10 >= rows->row_count * 3;
}

/* Returns the split with the best gain ratio among those with at least the mean information gain, using
 * C4.5's tolerances, and sets node->variable. */
static rk_split select_c45_split(rk_tree_builder *builder, rk_tree_node *node) {
    size_t variable_count = builder->rows->variable_count;
    bool all_have_many_classes = true;
    for (size_t v = 0; v < variable_count; v++)
        all_have_many_classes &= has_many_classes(builder->rows, v);
    double gain_sum = 0, gain_count = 0;
    for (size_t v = 0; v < variable_count; v++) {
        builder->splits[v] = find_split(builder, node, v);
        if (builder->splits[v].split_gain >= 0 &&
            (all_have_many_classes || !has_many_classes(builder->rows, v)))
            gain_sum += builder->splits[v].information_gain, gain_count++;
    }
    rk_split best = {.split_gain = -1};
    for (uint32_t v = 0; v < variable_count && gain_count > 0; v++)
        if (builder->splits[v].information_gain >= gain_sum / gain_count - 1e-3 &&
            builder->splits[v].split_gain > RK_MAX(best.split_gain, 0) + 1e-6)
            best = builder->splits[v], node->variable = v;
    return best;
}

static void apply_numeric_split(rk_tree_builder *builder, rk_tree_node *node, const rk_split *split) {
    rk_weighted_row *samples = builder->samples + node->first_sample;
    const uint16_t *row_bins = builder->rows->bins + node->variable;
    size_t stride = builder->rows->variable_count;
    uint32_t left_count = 0, count = node->sample_count, last_left_bin = split->last_left_bin;
    for (size_t i = 0; i < count; i++) {
        rk_weighted_row sample = samples[i];
        samples[i] = samples[left_count];
        samples[left_count] = sample;
        left_count += row_bins[sample.row * stride] <= last_left_bin;
    }
    node->last_left_bin = last_left_bin, node->first_right_bin = split->first_right_bin,
    node->child_count = 2;
    rk_tree_node *children = builder->nodes + node->first_child;
    children[0] = (rk_tree_node){
        .counts = split->left_counts, .first_sample = node->first_sample, .sample_count = left_count};
    children[1] = (rk_tree_node){.counts = {node->counts.positives - split->left_counts.positives,
                                            node->counts.negatives - split->left_counts.negatives},
                                 .first_sample = node->first_sample + left_count,
                                 .sample_count = count - left_count};
}

static void apply_categorical_split(rk_tree_builder *builder, rk_tree_node *node) {
    /* Repeating the search restores splitter.bins for the selected variable. */
    rk_split split = find_split(builder, node, node->variable);
    const rk_splitter *splitter = &builder->splitter;
    size_t class_count = builder->rows->binnings[node->variable].bin_count;
    uint16_t *branches = builder->branches + builder->branch_count;
    rk_tree_node *children = builder->nodes + node->first_child;
    node->first_branch = (uint32_t)builder->branch_count;
    node->child_count = split.left_bin_count ? 2 : (uint32_t)splitter->bin_count;
    builder->branch_count += class_count;
    memset(children, 0, node->child_count * sizeof *children);
    for (size_t k = 0; k < class_count; k++)
        branches[k] = RK_NO_BRANCH;
    for (size_t i = 0; i < splitter->bin_count; i++) {
        uint16_t branch = (uint16_t)(split.left_bin_count ? i >= split.left_bin_count : i);
        branches[splitter->bins[i].index] = branch;
        children[branch].counts.positives += splitter->bins[i].counts.positives;
        children[branch].counts.negatives += splitter->bins[i].counts.negatives;
    }

    const uint16_t *row_bins = builder->rows->bins + node->variable;
    memcpy(builder->scratch_samples, builder->samples + node->first_sample,
           node->sample_count * sizeof *builder->scratch_samples);
    for (size_t i = 0; i < node->sample_count; i++)
        children[branches[row_bins[builder->scratch_samples[i].row * builder->rows->variable_count]]]
            .sample_count++;
    for (uint32_t c = 0, end = node->first_sample; c < node->child_count; c++)
        children[c].first_sample = end += children[c].sample_count;
    for (size_t i = node->sample_count; i-- > 0;)
        builder->samples
            [--children[branches[row_bins[builder->scratch_samples[i].row * builder->rows->variable_count]]]
                   .first_sample] = builder->scratch_samples[i];
}

static bool is_impure(const rk_tree_builder *builder, const rk_tree_node *node) {
    const uint8_t *labels = builder->rows->labels;
    if (!labels)
        return node->counts.positives && node->counts.negatives;
    const rk_weighted_row *samples = builder->samples + node->first_sample;
    for (size_t i = 1; i < node->sample_count; i++)
        if (labels[samples[i].row] != labels[samples[0].row])
            return true;
    return false;
}

static bool may_split(const rk_tree_builder *builder, const rk_tree_node *node) {
    const rk_tree_config *config = &builder->config;
    return is_impure(builder, node) &&
           rk_class_counts_sum(node->counts) >= RK_MAX(config->min_split_size, 2 * config->min_leaf_size) &&
           (!config->max_depth || node->depth < config->max_depth);
}

static rk_status split_node(rk_context *ctx, rk_tree_builder *builder, size_t index, rk_random *random) {
    rk_tree_node *node = &builder->nodes[index];
    rk_split split = builder->config.criterion == RK_SPLIT_GAIN_RATIO
                         ? select_c45_split(builder, node)
                         : select_best_split(builder, node, random);
    if (split.split_gain < 0)
        return RK_OK;
    const rk_binning *binning = &builder->rows->binnings[node->variable];
    size_t class_count = binning->is_categorical ? binning->bin_count : 0;
    RK_TRY(RK_RESERVE(builder->nodes, builder->node_capacity, builder->node_count + 2 + class_count));
    RK_TRY(RK_RESERVE(builder->branches, builder->branch_capacity, builder->branch_count + class_count));
    node = &builder->nodes[index];
    node->first_child = (uint32_t)builder->node_count;
    if (binning->is_categorical)
        apply_categorical_split(builder, node);
    else
        apply_numeric_split(builder, node, &split);
    for (size_t c = 0; c < node->child_count; c++)
        builder->nodes[builder->node_count++].depth = node->depth + 1;
    return RK_OK;
}

rk_status rk_tree_builder_build(rk_context *ctx, rk_tree_builder *builder, rk_random *random) {
    RK_TRY(RK_RESERVE(builder->nodes, builder->node_capacity, 1));
    rk_tree_node root = {.sample_count = (uint32_t)builder->sample_count};
    for (const rk_weighted_row *sample = builder->samples; sample < builder->samples + root.sample_count;
         sample++) {
        root.counts.positives += sample->row < builder->rows->positive_count ? sample->weight : 0;
        root.counts.negatives += sample->row < builder->rows->positive_count ? 0 : sample->weight;
    }
    builder->nodes[0] = root;
    builder->node_count = 1;
    builder->branch_count = builder->sample_count = 0;
    for (size_t index = 0; index < builder->node_count; index++)
        if (may_split(builder, &builder->nodes[index]))
            RK_TRY(split_node(ctx, builder, index, random));
    return RK_OK;
}

float rk_tree_builder_get_split_value(const rk_tree_builder *builder, const rk_tree_node *node) {
    const rk_binning *binning = &builder->rows->binnings[node->variable];
    float midpoint = rk_get_split_midpoint(binning->max_values[node->last_left_bin],
                                           binning->max_values[node->first_right_bin]);
    if (builder->config.criterion != RK_SPLIT_GAIN_RATIO)
        return RK_CLAMP(midpoint, binning->split_values[node->last_left_bin],
                        binning->split_values[node->first_right_bin - 1]);
    /* C4.5 lowers the split value to the nearest value of a training row. The midpoint above that value
     * partitions the training rows identically, and keeps the row's value out of the model. */
    size_t bin = node->last_left_bin;
    while (bin + 1 < node->first_right_bin && binning->max_values[bin + 1] <= midpoint)
        bin++;
    return binning->split_values[bin];
}
