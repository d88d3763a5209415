#include "evaluation/histogram.h"

#include "thresholds/sweep.h"

static rk_score_bin sum_strata(const rk_histogram *histogram, rk_stratum_range strata, size_t bin) {
    rk_score_bin sum = {};
    for (size_t stratum = strata.first; stratum < strata.end; stratum++) {
        sum.presence_count += histogram->bins[bin * histogram->stratum_count + stratum].presence_count;
        sum.absence_count += histogram->bins[bin * histogram->stratum_count + stratum].absence_count;
    }
    return sum;
}

void rk_histogram_compute_overlaps(const rk_histogram *histogram, rk_stratum_range strata,
                                   const float *thresholds, size_t threshold_count, rk_overlap *out) {
    rk_overlap cumulative = {};
    size_t remaining_count = threshold_count;
    for (size_t bin = histogram->edge_count; bin-- > 0;) {
        for (; remaining_count > 0 && thresholds[remaining_count - 1] > histogram->edges[bin];
             remaining_count--)
            out[remaining_count - 1] = cumulative;
        rk_score_bin counts = sum_strata(histogram, strata, bin);
        cumulative.true_positives += counts.presence_count;
        cumulative.predicted_count += (size_t)counts.presence_count + counts.absence_count;
    }
    for (; remaining_count > 0; remaining_count--)
        out[remaining_count - 1] = cumulative;
    for (size_t i = 0; i < threshold_count; i++)
        out[i].actual_count =
            cumulative.true_positives + sum_strata(histogram, strata, histogram->edge_count).presence_count;
}

rk_histogram_summary rk_histogram_summarize(const rk_histogram *histogram, rk_stratum_range strata,
                                            rk_roc_curve *curve) {
    size_t presence_count = 0, absence_count = 0;
    for (size_t bin = 0; bin <= histogram->edge_count; bin++) {
        rk_score_bin counts = sum_strata(histogram, strata, bin);
        presence_count += counts.presence_count;
        absence_count += counts.absence_count;
    }
    /* The two sweeps differ in their last step: only masked_as_zero adds the masked cells to bin 0. */
    rk_sweep sweep = rk_sweep_start(presence_count, absence_count), masked_as_zero = sweep;
    sweep.curve = curve;
    for (size_t bin = histogram->edge_count; bin-- > 0;) {
        rk_score_bin counts = sum_strata(histogram, strata, bin);
        if (bin == 0) {
            masked_as_zero = sweep;
            sweep.curve = nullptr;
        }
        rk_sweep_add_step(&sweep, histogram->edges[bin], counts.presence_count, counts.absence_count);
    }
    rk_sweep_add_step(&masked_as_zero, 0, presence_count - (size_t)masked_as_zero.counts.true_positives,
                      absence_count - (size_t)masked_as_zero.counts.false_positives);
    return (rk_histogram_summary){sweep.best_f1.threshold,
                                  presence_count ? masked_as_zero.precision_sum / (double)presence_count
                                                 : NAN};
}
