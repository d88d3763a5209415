#include "models/trees/split.h"

#include "base/memory.h"
#include "models/classifier.h"

#include <math.h>

static const rk_split NO_SPLIT = {.split_gain = -1};
/* C4.5 treats smaller differences in gain as zero. */
constexpr double MIN_GAIN = 1e-6;

rk_status rk_splitter_init(rk_context *ctx, const rk_binned_rows *rows, rk_split_criterion criterion,
                           size_t min_leaf_size, rk_splitter *out) {
    size_t max_bin_count = 0;
    for (size_t v = 0; v < rows->variable_count; v++)
        max_bin_count = RK_MAX(max_bin_count, rows->binnings[v].bin_count);
    *out = (rk_splitter){.rows = rows, .criterion = criterion, .min_leaf_size = min_leaf_size};
    RK_TRY(RK_NEW(out->bins, max_bin_count + 1));
    RK_TRY(RK_NEW(out->histogram, max_bin_count));
    RK_TRY(RK_NEW(out->occupied, rk_divide_up(max_bin_count, 64)));
    if (rows->labels)
        RK_TRY(RK_NEW(out->sorted_samples, rows->row_count));
    if (criterion == RK_SPLIT_GAIN_RATIO) {
        RK_TRY(RK_NEW(out->entropy_terms, rows->row_count + 1));
        for (size_t n = 2; n <= rows->row_count; n++)
            out->entropy_terms[n] = (double)n * log2((double)n);
    }
    return RK_OK;
}

void rk_splitter_free(rk_splitter *splitter) {
    free(splitter->bins);
    free(splitter->histogram);
    free(splitter->occupied);
    free(splitter->sorted_samples);
    free(splitter->entropy_terms);
}

/* A histogram entry holds the weight of the positives in its upper 32 bits, and of the negatives in the
 * lower. */
static inline uint64_t pack_weight(rk_weighted_row sample, size_t positive_count) {
    return (uint64_t)sample.weight << (sample.row < positive_count) * 32;
}

static inline rk_split_bin extract_bin(uint64_t *histogram, size_t bin) {
    uint64_t packed = histogram[bin];
    histogram[bin] = 0;
    return (rk_split_bin){(uint32_t)bin, {(uint32_t)(packed >> 32), (uint32_t)packed}};
}

static void fill_bins(rk_splitter *splitter, size_t variable, const rk_weighted_row *samples, size_t count) {
    const uint16_t *row_bins = splitter->rows->bins + variable;
    size_t stride = splitter->rows->variable_count, positive_count = splitter->rows->positive_count,
           filled_count = 0;
    size_t bin_count = splitter->rows->binnings[variable].bin_count;
    uint64_t *restrict histogram = splitter->histogram, *restrict occupied = splitter->occupied;
    rk_split_bin *restrict bins = splitter->bins;
    if (count >= bin_count) {
        for (size_t i = 0; i < count; i++)
            histogram[row_bins[samples[i].row * stride]] += pack_weight(samples[i], positive_count);
        for (size_t bin = 0; bin < bin_count; bin++) {
            bool is_filled = histogram[bin] != 0;
            bins[filled_count] = extract_bin(histogram, bin);
            filled_count += is_filled;
        }
    } else {
        /* With fewer samples than bins, as in most nodes, record the occupied bins and visit only those. */
        for (size_t i = 0; i < count; i++) {
            size_t bin = row_bins[samples[i].row * stride];
            histogram[bin] += pack_weight(samples[i], positive_count);
            occupied[bin / 64] |= (uint64_t)1 << bin % 64;
        }
        for (size_t word = 0; word * 64 < bin_count; word++) {
            for (uint64_t bits = occupied[word]; bits; bits &= bits - 1)
                bins[filled_count++] = extract_bin(histogram, word * 64 + (size_t)__builtin_ctzll(bits));
            occupied[word] = 0;
        }
    }
    splitter->bin_count = filled_count;
}

static int compare_presence_fractions(const void *first, const void *second) {
    const rk_split_bin *a = first, *b = second;
    int order = RK_COMPARE((uint64_t)a->counts.positives * b->counts.negatives,
                           (uint64_t)b->counts.positives * a->counts.negatives);
    return order ? order : RK_COMPARE(a->index, b->index);
}

/* Returns the entropy of `counts` in bits, multiplied by their sum. */
static inline double compute_total_entropy(const rk_splitter *splitter, rk_class_counts counts) {
    const double *terms = splitter->entropy_terms;
    return terms[rk_class_counts_sum(counts)] - terms[counts.positives] - terms[counts.negatives];
}

/* Returns a value that increases with `criterion` among the splits of one node, and is 0 for an uninformative
 * split. */
static inline double compute_split_gain(const rk_splitter *splitter, rk_split_criterion criterion,
                                        rk_class_counts left, rk_class_counts node_counts) {
    rk_class_counts right = {node_counts.positives - left.positives, node_counts.negatives - left.negatives};
    if (criterion == RK_SPLIT_GINI) {
        double contrast =
            (double)((int64_t)left.positives * right.negatives - (int64_t)right.positives * left.negatives);
        return contrast * contrast / ((double)rk_class_counts_sum(left) * rk_class_counts_sum(right));
    }
    if (criterion == RK_SPLIT_HELLINGER) {
        /* Half the squared Hellinger distance. */
        double overlap =
            sqrt((double)left.positives * left.negatives) + sqrt((double)right.positives * right.negatives);
        return RK_MAX(1 - overlap / sqrt((double)node_counts.positives * node_counts.negatives), 0);
    }
    return RK_MAX(compute_total_entropy(splitter, node_counts) - compute_total_entropy(splitter, left) -
                      compute_total_entropy(splitter, right),
                  0) /
           rk_class_counts_sum(node_counts);
}

/* Returns the best split between consecutive bins, and sets *candidate_count to the count of splits that
 * satisfy `min_leaf_size`. It is inlined so that each criterion gets a specialized loop. */
[[gnu::always_inline]] static inline rk_split
find_best_binary_split(const rk_splitter *splitter, rk_split_criterion criterion, rk_class_counts node_counts,
                       size_t min_leaf_size, size_t *candidate_count) {
    rk_split best = NO_SPLIT;
    rk_class_counts left = {};
    *candidate_count = 0;
    for (size_t i = 0; i + 1 < splitter->bin_count; i++) {
        left.positives += splitter->bins[i].counts.positives;
        left.negatives += splitter->bins[i].counts.negatives;
        if (rk_class_counts_sum(left) < min_leaf_size ||
            rk_class_counts_sum(node_counts) - rk_class_counts_sum(left) < min_leaf_size)
            continue;
        ++*candidate_count;
        double gain = compute_split_gain(splitter, criterion, left, node_counts);
        if (criterion == RK_SPLIT_GAIN_RATIO ? gain > best.split_gain + MIN_GAIN
                                             : rk_is_gain_greater(gain, best.split_gain)) {
            best.split_gain = gain;
            best.left_counts = left;
            best.left_bin_count = (uint32_t)i + 1;
        }
    }
    if (best.left_bin_count)
        best.last_left_bin = splitter->bins[best.left_bin_count - 1].index,
        best.first_right_bin = splitter->bins[best.left_bin_count].index;
    return best;
}

/* As in C4.5 release 8, the minimum leaf size grows with the node up to 25 rows, and the gain is reduced by
 * the bits needed to specify the split value. */
static rk_split find_numeric_c45_split(const rk_splitter *splitter, rk_class_counts node_counts) {
    size_t total = rk_class_counts_sum(node_counts), scaled_leaf_size = rk_divide_up(total, 20),
           candidate_count = 0;
    rk_split split = find_best_binary_split(
        splitter, RK_SPLIT_GAIN_RATIO, node_counts,
        scaled_leaf_size <= splitter->min_leaf_size ? splitter->min_leaf_size : RK_MIN(scaled_leaf_size, 25),
        &candidate_count);
    if (candidate_count == 0)
        return NO_SPLIT;
    split.information_gain = split.split_gain - log2((double)candidate_count) / (double)total;
    rk_class_counts child_sizes = {rk_class_counts_sum(split.left_counts),
                                   (uint32_t)total - rk_class_counts_sum(split.left_counts)};
    split.split_gain = split.information_gain * (double)total / compute_total_entropy(splitter, child_sizes);
    return split.information_gain < MIN_GAIN ? NO_SPLIT : split;
}

static rk_split find_categorical_c45_split(const rk_splitter *splitter, rk_class_counts node_counts) {
    double gain = compute_total_entropy(splitter, node_counts),
           split_entropy = splitter->entropy_terms[rk_class_counts_sum(node_counts)];
    size_t large_child_count = 0;
    for (size_t i = 0; i < splitter->bin_count; i++) {
        gain -= compute_total_entropy(splitter, splitter->bins[i].counts);
        split_entropy -= splitter->entropy_terms[rk_class_counts_sum(splitter->bins[i].counts)];
        large_child_count += rk_class_counts_sum(splitter->bins[i].counts) >= splitter->min_leaf_size;
    }
    if (large_child_count < 2)
        return NO_SPLIT;
    gain = gain < MIN_GAIN ? 0 : gain;
    return (rk_split){.split_gain = gain / split_entropy,
                      .information_gain = gain / rk_class_counts_sum(node_counts)};
}

/* The label weights of one child of a multiclass split, with their sum and their sum of squares. */
typedef struct {
    int64_t weights[RK_MAX_LABELS], total, sum_of_squares;
} label_weights;

static void add_weight(label_weights *child, size_t label, int64_t weight) {
    child->sum_of_squares += weight * (2 * child->weights[label] + weight);
    child->weights[label] += weight;
    child->total += weight;
}

/* Returns the best Gini split of rows with labels. splitter->bins must hold the bins of `samples`. */
static rk_split find_multiclass_split(rk_splitter *splitter, size_t variable, const rk_weighted_row *samples,
                                      size_t count) {
    const rk_binned_rows *rows = splitter->rows;
    rk_split best = NO_SPLIT;
    label_weights left = {}, right = {};
    /* A counting sort of the samples by bin. */
    uint64_t *cursors = splitter->histogram, start = 0;
    for (size_t i = 0; i < count; i++)
        cursors[rows->bins[samples[i].row * rows->variable_count + variable]]++;
    for (size_t b = 0; b < splitter->bin_count; b++) {
        uint64_t size = cursors[splitter->bins[b].index];
        cursors[splitter->bins[b].index] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        splitter->sorted_samples[cursors[rows->bins[samples[i].row * rows->variable_count + variable]]++] =
            samples[i];
        add_weight(&right, rows->labels[samples[i].row], samples[i].weight);
    }

    for (size_t b = 0, i = 0; b < splitter->bin_count; b++) {
        for (; i < cursors[splitter->bins[b].index]; i++) {
            rk_weighted_row sample = splitter->sorted_samples[i];
            add_weight(&left, rows->labels[sample.row], sample.weight);
            add_weight(&right, rows->labels[sample.row], -(int64_t)sample.weight);
        }
        cursors[splitter->bins[b].index] = 0;
        if (left.total < (int64_t)splitter->min_leaf_size || right.total < (int64_t)splitter->min_leaf_size)
            continue;
        /* The node's weight minus the weighted Gini impurities of the two children. */
        double gain = (double)left.sum_of_squares / (double)left.total +
                      (double)right.sum_of_squares / (double)right.total;
        if (rk_is_gain_greater(gain, best.split_gain))
            best = (rk_split){.split_gain = gain,
                              .left_counts = {0, (uint32_t)left.total},
                              .left_bin_count = (uint32_t)b + 1,
                              .last_left_bin = splitter->bins[b].index,
                              .first_right_bin = splitter->bins[b + 1].index};
    }
    return best;
}

rk_split rk_splitter_find_split(rk_splitter *splitter, size_t variable, const rk_weighted_row *samples,
                                size_t count, rk_class_counts node_counts) {
    bool is_categorical = splitter->rows->binnings[variable].is_categorical;
    size_t candidate_count = 0;
    fill_bins(splitter, variable, samples, count);
    if (splitter->rows->labels)
        return find_multiclass_split(splitter, variable, samples, count);
    /* Once classes are sorted by fraction of presences, the best partition by Gini or Hellinger is a
     * prefix. */
    if (is_categorical)
        qsort(splitter->bins, splitter->bin_count, sizeof *splitter->bins, compare_presence_fractions);
    switch (splitter->criterion) {
    case RK_SPLIT_GINI:
        return find_best_binary_split(splitter, RK_SPLIT_GINI, node_counts, splitter->min_leaf_size,
                                      &candidate_count);
    case RK_SPLIT_HELLINGER:
        return find_best_binary_split(splitter, RK_SPLIT_HELLINGER, node_counts, splitter->min_leaf_size,
                                      &candidate_count);
    default:
        return is_categorical ? find_categorical_c45_split(splitter, node_counts)
                              : find_numeric_c45_split(splitter, node_counts);
    }
}
