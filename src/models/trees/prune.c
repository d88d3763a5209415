#include "models/trees/prune.h"

#include "base/memory.h"

#include <math.h>

constexpr int FOLD_COUNT = 5;
constexpr int COST_COUNT = 64;
constexpr int COSTS_PER_OCTAVE = 4;

typedef double leaf_loss_callback(rk_class_counts counts, const void *parameters);

/* Working from the leaves up, replaces a subtree by a leaf if the leaf's loss is at most the subtree's plus
 * `tolerance`. `parameters` is passed to `compute_loss`. */
static rk_status prune_tree(rk_context *ctx, rk_tree_builder *builder, leaf_loss_callback *compute_loss,
                            const void *parameters, double tolerance) {
    RK_AUTO_FREE double *losses = nullptr;
    RK_TRY(RK_NEW(losses, builder->node_count));
    for (size_t i = builder->node_count; i-- > 0;) {
        rk_tree_node *node = &builder->nodes[i];
        double leaf_loss = compute_loss(node->counts, parameters), subtree_loss = 0;
        for (size_t c = 0; c < node->child_count; c++)
            subtree_loss += losses[node->first_child + c];
        if (leaf_loss <= subtree_loss + tolerance)
            node->child_count = 0;
        losses[i] = node->child_count ? subtree_loss : leaf_loss;
    }
    return RK_OK;
}

static double count_errors(rk_class_counts counts, const void *) {
    return RK_MIN(counts.positives, counts.negatives);
}

rk_status rk_prune_by_training_error(rk_context *ctx, rk_tree_builder *builder) {
    return prune_tree(ctx, builder, count_errors, nullptr, 0);
}

typedef struct {
    double confidence, z_score;
} confidence_limit;

/* Returns the binomial upper confidence limit of a leaf's error count: exact if it has no errors, and
 * otherwise Wilson's limit with a continuity correction. */
static double compute_pessimistic_errors(rk_class_counts counts, const void *parameters) {
    const confidence_limit *limit = parameters;
    double n = rk_class_counts_sum(counts), error_count = count_errors(counts, nullptr), z = limit->z_score,
           rate = (error_count + 0.5) / n;
    if (error_count == 0)
        return n * (1 - pow(limit->confidence, 1 / n));
    return n * (rate + z * z / (2 * n) + z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))) /
           (1 + z * z / n);
}

rk_status rk_prune_by_pessimistic_error(rk_context *ctx, rk_tree_builder *builder, double confidence) {
    confidence_limit limit = {confidence, 0};
    /* Finds by bisection the standard normal deviate whose upper tail probability is `confidence`. */
    for (int bit = 2; bit > -40; bit--)
        if (erfc((limit.z_score + ldexp(1, bit)) / M_SQRT2) / 2 >= confidence)
            limit.z_score += ldexp(1, bit);
    return prune_tree(ctx, builder, compute_pessimistic_errors, &limit, 0.1);
}

/* Uses squared error because, by misclassification error, the best tree of a rare species is a single
 * leaf. */
static double compute_penalized_squared_error(rk_class_counts counts, const void *leaf_cost) {
    return *(const double *)leaf_cost +
           (double)counts.positives * counts.negatives / rk_class_counts_sum(counts);
}

rk_status rk_prune_by_cost(rk_context *ctx, rk_tree_builder *builder, double leaf_cost) {
    return prune_tree(ctx, builder, compute_penalized_squared_error, &leaf_cost, 0);
}

/* Returns candidate cost number `index`. The costs increase geometrically to the presence count, at which
 * every split is pruned. */
static double get_candidate_cost(const rk_binned_rows *rows, size_t index) {
    return (double)rows->positive_count * exp2(-(double)(COST_COUNT - 1 - index) / (double)COSTS_PER_OCTAVE);
}

/* Returns the index of the child of `node` that `row` goes to, or 0 if it stops at `node`. */
static size_t find_child(const rk_tree_builder *builder, const rk_tree_node *node, size_t row) {
    if (!node->child_count)
        return 0;
    const rk_binning *binning = &builder->rows->binnings[node->variable];
    size_t bin = builder->rows->bins[row * builder->rows->variable_count + node->variable];
    size_t branch = binning->is_categorical
                        ? builder->branches[node->first_branch + bin]
                        : binning->max_values[bin] > rk_tree_builder_get_split_value(builder, node);
    return branch == RK_NO_BRANCH ? 0 : node->first_child + branch;
}

static double compute_log_loss(const rk_tree_node *node, rk_class_counts held_out) {
    double score = rk_tree_node_get_score(node);
    return -(held_out.positives * log(score) + held_out.negatives * log1p(-score));
}

/* Adds to cost_losses[k] the log loss on the rows of `fold` of the current tree, pruned at candidate cost k.
 * Increasing costs give nested subtrees, so it prunes the same tree repeatedly. */
static rk_status evaluate_costs(rk_context *ctx, rk_tree_builder *builder, const uint32_t *shuffled_rows,
                                size_t fold, double cost_losses[COST_COUNT]) {
    /* The held-out rows that continue to a child, those that stop at the node, and the subtree's loss. */
    typedef struct {
        rk_class_counts passing, stopping;
        double loss;
    } node_statistics;
    RK_AUTO_FREE node_statistics *statistics = nullptr;
    RK_TRY(RK_NEW(statistics, builder->node_count));
    for (size_t i = fold; i < builder->rows->row_count; i += FOLD_COUNT) {
        bool is_positive = shuffled_rows[i] < builder->rows->positive_count;
        for (size_t node = 0, next = 1; next; node = next) {
            next = find_child(builder, &builder->nodes[node], shuffled_rows[i]);
            rk_class_counts *counts = next ? &statistics[node].passing : &statistics[node].stopping;
            counts->positives += is_positive;
            counts->negatives += !is_positive;
        }
    }
    for (size_t k = 0; k < COST_COUNT; k++) {
        RK_TRY(rk_prune_by_cost(ctx, builder, get_candidate_cost(builder->rows, k)));
        for (size_t i = builder->node_count; i-- > 0;) {
            const rk_tree_node *node = &builder->nodes[i];
            statistics[i].loss = compute_log_loss(node, statistics[i].stopping) +
                                 (node->child_count ? 0 : compute_log_loss(node, statistics[i].passing));
            for (size_t c = 0; c < node->child_count; c++)
                statistics[i].loss += statistics[node->first_child + c].loss;
        }
        cost_losses[k] += statistics[0].loss;
    }
    return RK_OK;
}

rk_status rk_select_leaf_cost(rk_context *ctx, rk_tree_builder *builder, rk_random random,
                              double *leaf_cost) {
    const rk_binned_rows *rows = builder->rows;
    double cost_losses[COST_COUNT] = {};
    RK_AUTO_FREE uint32_t *shuffled_rows = nullptr;
    RK_TRY(RK_NEW(shuffled_rows, rows->row_count));
    for (uint32_t row = 0; row < rows->row_count; row++)
        shuffled_rows[row] = row;
    rk_random_shuffle(&random, shuffled_rows, rows->positive_count);
    rk_random_shuffle(&random, shuffled_rows + rows->positive_count, rows->row_count - rows->positive_count);
    for (size_t fold = 0; fold < FOLD_COUNT; fold++) {
        for (size_t i = 0; i < rows->row_count; i++)
            if (i % FOLD_COUNT != fold)
                builder->samples[builder->sample_count++] = (rk_weighted_row){shuffled_rows[i], 1};
        RK_TRY(rk_tree_builder_build(ctx, builder, nullptr));
        RK_TRY(evaluate_costs(ctx, builder, shuffled_rows, fold, cost_losses));
    }
    size_t best = 0;
    for (size_t k = 1; k < COST_COUNT; k++)
        best = cost_losses[k] <= cost_losses[best] ? k : best;
    *leaf_cost = get_candidate_cost(rows, best);
    return RK_OK;
}
