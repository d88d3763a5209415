/* Tests accuracy metrics and the assignment of sites to folds. */
#include "support/support.h"

#include "evaluation/metrics.h"
#include "evaluation/site_folds.h"

/* `labels` has '1' for each presence and '0' for each absence. */
static rk_metrics compute_metrics(const char *labels, const float *scores, float threshold) {
    rk_labeled_scores labeled = {};
    for (size_t i = 0; labels[i]; i++)
        assert_ok(rk_labeled_scores_add(ctx, &labeled, labels[i] == '1', scores[i], threshold));
    return rk_labeled_scores_finish(&labeled);
}

TEST(metrics_match_a_manual_calculation) {
    rk_metrics metrics = compute_metrics("1101000", (float[]){1, 0.75F, 0.75F, 0.5F, 0.25F, 0.25F, 0}, 0.75F);
    /* The presences outscore 4, 3.5 and 3 of the 4 absences, at precisions of 1, 2/3 and 3/4. */
    assert_near(metrics.values[RK_METRIC_AUROC], 10.5 / 12, 1e-12);
    assert_near(metrics.values[RK_METRIC_AUPR], (1 + 2.0 / 3 + 0.75) / 3, 1e-12);
    /* Centered on the means, the sum of products is 0.75 and the sums of squares are 0.75 and 12/7. */
    assert_near(metrics.values[RK_METRIC_CORRELATION], 0.75 / sqrt(0.75 * 12 / 7), 1e-12);
    /* 2 true positives, 1 false positive and 1 false negative. Observed agreement is 5/7, and expected 25/49.
     */
    assert_near(metrics.values[RK_METRIC_TSS], 2.0 / 3 - 0.25, 1e-12);
    assert_near(metrics.values[RK_METRIC_KAPPA], 10.0 / 24, 1e-12);
    assert_near(metrics.values[RK_METRIC_F1], 2.0 / 3, 1e-12);
    assert_near(metrics.values[RK_METRIC_OMISSION], 1.0 / 3, 1e-12);
    /* At 0.5 there are 3 true positives and 1 false positive. Observed agreement is 6/7, and expected 24/49.
     */
    assert_near(metrics.values[RK_METRIC_MAX_TSS], 0.75, 1e-12);
    assert_near(metrics.values[RK_METRIC_MAX_KAPPA], 18.0 / 25, 1e-12);
    assert_near(metrics.values[RK_METRIC_MAX_F1], 6.0 / 7, 1e-12);
}

TEST(auroc_counts_ties_as_halves) {
    assert_near(rk_compute_auroc((float[]){0.9F, 0.5F, 0.2F}, 3, (float[]){0.5F, 0.1F}, 2), 4.5 / 6, 1e-12);
    assert_near(rk_compute_auroc((float[]){1, 1}, 2, (float[]){1}, 1), 0.5, 0);
    assert_true(isnan(rk_compute_auroc((float[]){1}, 1, nullptr, 0)));
}

TEST(boyce_counts_every_nonempty_window) {
    /* Windows start every 0.009. The first contains the score 0, the 11 from 0.405 to 0.495 contain 0.5, and
     * the last contains 1. Their presence fractions are 1/2, 0 and 1, so the centered ranks are 5, eleven of
     * -1, and 6, at centered indexes -6 to 6. */
    rk_metrics metrics = compute_metrics("0101", (float[]){0, 0, 0.5F, 1}, NAN);
    assert_near(metrics.values[RK_METRIC_BOYCE], (36.0 - 30) / sqrt((25 + 11 + 36) * 182.0), 1e-12);
    assert_true(isnan(metrics.values[RK_METRIC_TSS]) && isnan(metrics.values[RK_METRIC_OMISSION]));
    assert_near(compute_metrics("01", (float[]){0, 1}, NAN).values[RK_METRIC_BOYCE], 1, 1e-12);
    assert_near(compute_metrics("10", (float[]){0, 1}, NAN).values[RK_METRIC_BOYCE], -1, 1e-12);
}

TEST(an_undefined_metric_has_a_reason) {
    rk_metrics constant_scores = compute_metrics("1000", (float[]){0.5F, 0.5F, 0.5F, 0.5F}, 0.5F);
    assert_near(constant_scores.values[RK_METRIC_AUROC], 0.5, 0);
    assert_near(constant_scores.values[RK_METRIC_AUPR], 0.25, 0);
    assert_true(isnan(constant_scores.values[RK_METRIC_CORRELATION]));
    assert_contains(constant_scores.undefined_reason, "same score");
    rk_metrics presences_only = compute_metrics("110", (float[]){0.2F, 0.6F, NAN}, 0.5F);
    assert_true(isnan(presences_only.values[RK_METRIC_AUROC]) && presences_only.unscored_count == 1);
    assert_near(presences_only.values[RK_METRIC_OMISSION], 0.5, 0);
    assert_contains(presences_only.undefined_reason, "no absence");
}

TEST(the_sweep_agrees_with_counting_pairs) {
    constexpr size_t SITE_COUNT = 60;
    rk_random random = {3};
    for (int trial = 0; trial < 50; trial++) {
        char labels[SITE_COUNT + 1] = "10";
        float scores[SITE_COUNT];
        double pair_count = 0, concordant_count = 0, presence_count = 0, precision_sum = 0;
        for (size_t i = 0; i < SITE_COUNT; i++) {
            scores[i] = (float)rk_random_below(&random, 12) / 12;
            if (i > 1)
                labels[i] = rk_random_uniform(&random) < scores[i] ? '1' : '0';
        }
        for (size_t i = 0; i < SITE_COUNT; i++) {
            double predicted_count = 0, true_positives = 0;
            for (size_t j = 0; j < SITE_COUNT && labels[i] == '1'; j++) {
                pair_count += labels[j] == '0';
                concordant_count += labels[j] == '0' ? (1 + RK_COMPARE(scores[i], scores[j])) / 2.0 : 0;
                predicted_count += scores[j] >= scores[i];
                true_positives += scores[j] >= scores[i] && labels[j] == '1';
            }
            presence_count += labels[i] == '1';
            precision_sum += predicted_count > 0 ? true_positives / predicted_count : 0;
        }
        rk_metrics metrics = compute_metrics(labels, scores, NAN);
        assert_near(metrics.values[RK_METRIC_AUROC], concordant_count / pair_count, 1e-12);
        assert_near(metrics.values[RK_METRIC_AUPR], precision_sum / presence_count, 1e-12);
    }
}

TEST(folds_are_stratified_and_do_not_split_blocks) {
    constexpr size_t FOLD_COUNT = 5;
    rk_sites species[2] = {{.predictor_count = 1}, {.predictor_count = 1}};
    for (int i = 0; i < 100; i++)
        for (int s = i % 10 ? 1 : 0; s < 2; s++)
            assert_ok(rk_sites_add(ctx, &species[s], (rk_point){i, 0}, &(float){}));
    RK_AUTO(rk_site_folds) point_folds = {.count = FOLD_COUNT, .random = {1}};
    RK_AUTO(rk_site_folds) block_folds = {.count = FOLD_COUNT, .block_size = 10, .random = {1}};
    assert_ok(rk_site_folds_assign(ctx, &point_folds, species, 2));
    assert_ok(rk_site_folds_assign(ctx, &block_folds, species, 2));
    for (size_t s = 0; s < 2; s++) {
        size_t counts[FOLD_COUNT] = {};
        for (size_t i = 0; i < species[s].count; i++)
            counts[rk_site_folds_get_fold(&point_folds, species[s].points[i])]++;
        for (size_t fold = 0; fold < FOLD_COUNT; fold++)
            assert_int_equal(counts[fold], species[s].count / FOLD_COUNT);
        rk_sites_free(&species[s]);
    }
    for (int x = -50; x < 150; x++)
        assert_int_equal(rk_site_folds_get_fold(&block_folds, (rk_point){x + 0.5, 7}),
                         rk_site_folds_get_fold(&block_folds, (rk_point){10 * floor(x / 10.0), 0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(metrics_match_a_manual_calculation),
        SCRATCH_TEST(auroc_counts_ties_as_halves),
        SCRATCH_TEST(boyce_counts_every_nonempty_window),
        SCRATCH_TEST(an_undefined_metric_has_a_reason),
        SCRATCH_TEST(the_sweep_agrees_with_counting_pairs),
        SCRATCH_TEST(folds_are_stratified_and_do_not_split_blocks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
