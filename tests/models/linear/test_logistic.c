#include "support/support.h"

#include "base/random.h"
#include "models/linear/logistic.h"

#include <math.h>

TEST(coefficients_match_the_log_odds_of_two_groups) {
    /* The weighted odds are 1 to 4 at x = 0, and 3 to 2 at x = 1. */
    const float design[] = {1, 1, 1, 1, 0, 1, 0, 1}, weights[] = {1, 3, 4, 2};
    float coefficients[2], logits[4];
    assert_ok(rk_logistic_fit(ctx,
                              &(rk_logistic_problem){.design = design,
                                                     .weights = weights,
                                                     .term_count = 2,
                                                     .row_count = 4,
                                                     .positive_count = 2,
                                                     .ridge = 1e-6},
                              coefficients, logits));
    assert_near(coefficients[0], log(0.25), 2e-3);
    assert_near(coefficients[1], log(1.5 / 0.25), 2e-3);
    assert_near(logits[3], log(1.5), 2e-3);
}

TEST(penalized_gradient_is_zero_even_for_separable_classes) {
    constexpr int TERM_COUNT = 7;
    constexpr int ROW_COUNT = 101;
    constexpr int POSITIVE_COUNT = 30;
    const double ridge = 3;
    rk_random random = {4};
    float design[TERM_COUNT][ROW_COUNT], weights[ROW_COUNT], coefficients[TERM_COUNT], logits[ROW_COUNT];
    for (int separation = 0; separation <= 9; separation += 3) {
        for (size_t i = 0; i < ROW_COUNT; i++) {
            design[0][i] = 1;
            weights[i] = (float)rk_random_between(&random, 0.2, 2);
            for (size_t term = 1; term < TERM_COUNT; term++)
                design[term][i] =
                    (float)(rk_random_normal(&random) + (i < POSITIVE_COUNT && term < 3 ? separation : 0));
        }
        assert_ok(rk_logistic_fit(ctx,
                                  &(rk_logistic_problem){.design = design[0],
                                                         .weights = weights,
                                                         .term_count = TERM_COUNT,
                                                         .row_count = ROW_COUNT,
                                                         .positive_count = POSITIVE_COUNT,
                                                         .ridge = ridge},
                                  coefficients, logits));
        for (size_t term = 0; term < TERM_COUNT; term++) {
            double gradient = term ? ridge * coefficients[term] : 0;
            for (size_t i = 0; i < ROW_COUNT; i++)
                gradient +=
                    weights[i] * design[term][i] * (1 / (1 + exp(-(double)logits[i])) - (i < POSITIVE_COUNT));
            assert_near(gradient, 0, 0.05);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(coefficients_match_the_log_odds_of_two_groups),
        SCRATCH_TEST(penalized_gradient_is_zero_even_for_separable_classes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
