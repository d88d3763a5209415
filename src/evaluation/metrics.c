#include "evaluation/metrics.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "thresholds/sweep.h"

/* The indexes of the arrays in rk_labeled_scores. */
enum { ABSENT, PRESENT, LABEL_COUNT };

const char *const RK_METRIC_NAMES[RK_METRIC_COUNT] = {
    "auroc", "aupr", "corr", "boyce", "max_tss", "max_kappa", "max_f1", "tss", "kappa", "f1", "omission"};

/* Sorts both arrays of scores, neither of which may be empty. `curve` may be nullptr. */
static void compute_ranking_metrics(const rk_labeled_scores *labeled, double *values, rk_roc_curve *curve) {
    rk_sweep sweep = rk_sweep_start(labeled->counts[PRESENT], labeled->counts[ABSENT]);
    sweep.curve = curve;
    for (size_t label = 0; label < LABEL_COUNT; label++)
        rk_sort_floats(labeled->scores[label], labeled->counts[label]);
    rk_sweep_add_scores(&sweep, labeled->scores[PRESENT], labeled->counts[PRESENT], labeled->scores[ABSENT],
                        labeled->counts[ABSENT]);
    values[RK_METRIC_AUROC] = sweep.roc_area / (sweep.counts.presence_count * sweep.counts.absence_count);
    values[RK_METRIC_AUPR] = sweep.precision_sum / sweep.counts.presence_count;
    values[RK_METRIC_MAX_TSS] = sweep.best_tss.metric_value;
    values[RK_METRIC_MAX_KAPPA] = sweep.best_kappa.metric_value;
    values[RK_METRIC_MAX_F1] = sweep.best_f1.metric_value;
}

double rk_compute_auroc(float *presence_scores, size_t presence_count, float *absence_scores,
                        size_t absence_count) {
    double values[RK_METRIC_COUNT] = {[RK_METRIC_AUROC] = NAN};
    if (presence_count && absence_count)
        compute_ranking_metrics(&(rk_labeled_scores){.scores = {absence_scores, presence_scores},
                                                     .counts = {absence_count, presence_count}},
                                values, nullptr);
    return values[RK_METRIC_AUROC];
}

static double compute_point_biserial_correlation(const rk_labeled_scores *labeled) {
    double means[LABEL_COUNT] = {}, sum_of_squares = 0;
    double absence_count = (double)labeled->counts[ABSENT], presence_count = (double)labeled->counts[PRESENT];
    for (size_t label = 0; label < LABEL_COUNT; label++)
        for (size_t i = 0; i < labeled->counts[label]; i++)
            means[label] += labeled->scores[label][i] / (double)labeled->counts[label];
    double site_count = absence_count + presence_count,
           mean = (means[ABSENT] * absence_count + means[PRESENT] * presence_count) / site_count;
    for (size_t label = 0; label < LABEL_COUNT; label++)
        for (size_t i = 0; i < labeled->counts[label]; i++)
            sum_of_squares += (labeled->scores[label][i] - mean) * (labeled->scores[label][i] - mean);
    return (means[PRESENT] - means[ABSENT]) *
           sqrt(absence_count * presence_count / site_count / sum_of_squares);
}

/* Returns Spearman's correlation between `values` and their indexes. Both ranks are centered on 0. */
static double correlate_ranks_with_indexes(const double *values, size_t count) {
    double products = 0, rank_squares = 0, index_squares = 0;
    for (size_t i = 0; i < count; i++) {
        double rank = 0, centered_index = (double)i - (double)(count - 1) / 2;
        for (size_t j = 0; j < count; j++)
            rank += RK_COMPARE(values[i], values[j]) / 2.0;
        products += rank * centered_index;
        rank_squares += rank * rank;
        index_squares += centered_index * centered_index;
    }
    return rank_squares > 0 ? products / sqrt(rank_squares * index_squares) : NAN;
}

/* Correlates score with the fraction of sites that are presences, in closed sliding windows a tenth of the
 * score range wide. Empty windows are skipped, and repeated fractions are all kept. The scores must be
 * sorted. */
static double compute_boyce_index(const rk_labeled_scores *labeled, double min_score, double max_score) {
    constexpr int STEP_COUNT = 100;
    double fractions[STEP_COUNT + 1], width = (max_score - min_score) / 10;
    size_t window_count = 0, starts[LABEL_COUNT] = {}, ends[LABEL_COUNT] = {};
    for (int step = 0; step <= STEP_COUNT; step++) {
        double window_min = min_score + 9 * width * step / (double)STEP_COUNT,
               window_max = step == STEP_COUNT ? max_score : window_min + width;
        for (size_t label = 0; label < LABEL_COUNT; label++) {
            while (starts[label] < labeled->counts[label] &&
                   labeled->scores[label][starts[label]] < window_min)
                starts[label]++;
            while (ends[label] < labeled->counts[label] && labeled->scores[label][ends[label]] <= window_max)
                ends[label]++;
        }
        size_t presence_count = ends[PRESENT] - starts[PRESENT],
               site_count = presence_count + ends[ABSENT] - starts[ABSENT];
        if (site_count)
            fractions[window_count++] = rk_compute_fraction(presence_count, site_count);
    }
    return correlate_ranks_with_indexes(fractions, window_count);
}

rk_status rk_labeled_scores_add(rk_context *ctx, rk_labeled_scores *labeled, bool is_present, float score,
                                float threshold) {
    if (isnan(score)) {
        labeled->unscored_count++;
        return RK_OK;
    }
    RK_TRY(RK_RESERVE(labeled->scores[is_present], labeled->capacities[is_present],
                      labeled->counts[is_present] + 1));
    labeled->scores[is_present][labeled->counts[is_present]++] = score;
    labeled->in_range_counts[is_present] += score >= threshold;
    labeled->has_missing_threshold |= isnan(threshold) != 0;
    return RK_OK;
}

/* Fills the metrics that are defined, and returns rk_metrics.undefined_reason. */
static const char *compute_metrics(const rk_labeled_scores *labeled, double *values, rk_roc_curve *curve) {
    size_t absence_count = labeled->counts[ABSENT], presence_count = labeled->counts[PRESENT];
    if (!labeled->has_missing_threshold)
        values[RK_METRIC_OMISSION] =
            rk_compute_fraction(presence_count - labeled->in_range_counts[PRESENT], presence_count);
    if (presence_count == 0 || absence_count == 0)
        return presence_count  ? "no absence to judge by"
               : absence_count ? "no presence to judge by"
                               : "no site has a score";
    if (!labeled->has_missing_threshold) {
        rk_confusion_metrics metrics = rk_compute_confusion_metrics(
            (rk_confusion){.true_positives = (double)labeled->in_range_counts[PRESENT],
                           .false_positives = (double)labeled->in_range_counts[ABSENT],
                           .presence_count = (double)presence_count,
                           .absence_count = (double)absence_count});
        values[RK_METRIC_TSS] = metrics.tss;
        values[RK_METRIC_KAPPA] = metrics.kappa;
        values[RK_METRIC_F1] = metrics.f1;
    }
    compute_ranking_metrics(labeled, values, curve);
    float min_score = fminf(labeled->scores[ABSENT][0], labeled->scores[PRESENT][0]),
          max_score =
              fmaxf(labeled->scores[ABSENT][absence_count - 1], labeled->scores[PRESENT][presence_count - 1]);
    if (min_score == max_score)
        return "every site has the same score";
    values[RK_METRIC_CORRELATION] = compute_point_biserial_correlation(labeled);
    values[RK_METRIC_BOYCE] = compute_boyce_index(labeled, min_score, max_score);
    return isnan(values[RK_METRIC_BOYCE]) ? "presences have the same share at every score" : nullptr;
}

rk_metrics rk_labeled_scores_finish(rk_labeled_scores *labeled) {
    rk_metrics metrics = {.presence_count = labeled->counts[PRESENT],
                          .absence_count = labeled->counts[ABSENT],
                          .unscored_count = labeled->unscored_count};
    for (size_t i = 0; i < RK_METRIC_COUNT; i++)
        metrics.values[i] = NAN;
    metrics.undefined_reason = compute_metrics(labeled, metrics.values, &metrics.curve);
    rk_labeled_scores_free(labeled);
    return metrics;
}

void rk_labeled_scores_free(rk_labeled_scores *labeled) {
    free(labeled->scores[ABSENT]);
    free(labeled->scores[PRESENT]);
    *labeled = (rk_labeled_scores){};
}
