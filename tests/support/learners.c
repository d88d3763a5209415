#include "support/learners.h"

#include "options/parsing.h"

#include <math.h>

training_fixture *create_training_fixture(size_t variable_count, size_t class_count) {
    static const char *const NAMES[] = {"a", "b", "c", "d"};
    static const float CLASSES[] = {0, 1, 2, 3, 4, 5, 6, 7};
    training_fixture *fixture = allocate_test_memory(1, sizeof *fixture);
    for (size_t v = 0; v < variable_count; v++)
        fixture->variables[v] = (rk_variable){NAMES[v], v + 1 == variable_count ? class_count : 0, CLASSES};
    assert_ok(rk_option_group_init(ctx, RK_GROUP_TREES, &fixture->options.trees));
    assert_ok(rk_option_group_init(ctx, RK_GROUP_MAXENT, &fixture->options.maxent));
    assert_ok(rk_option_group_init(ctx, RK_GROUP_MAXENT_SCORES, &fixture->options.maxent));
    rk_option_group_free(RK_GROUP_MAXENT, &fixture->options.maxent);
    fixture->options.maxent.features = "auto";
    fixture->training_set = (rk_training_set){
        .schema = {fixture->variables, variable_count},
        .presences = {.values = fixture->values[1][0], .stride = MAX_TEST_ROWS, .points = fixture->points[1]},
        .negatives = {.values = fixture->values[0][0], .stride = MAX_TEST_ROWS, .points = fixture->points[0]},
        .options = &fixture->options};
    return fixture;
}

void add_row(training_fixture *fixture, bool is_present, const float values[MAX_TEST_VARIABLES]) {
    size_t row =
        is_present ? fixture->training_set.presences.count++ : fixture->training_set.negatives.count++;
    require(row < MAX_TEST_ROWS, "row %zu exceeds MAX_TEST_ROWS", row);
    for (size_t v = 0; v < MAX_TEST_VARIABLES; v++)
        fixture->values[is_present][v][row] = values[v];
    fixture->points[is_present][row] = (rk_point){values[0], values[1]};
}

training_fixture *create_formula_fixture(void) {
    training_fixture *fixture = create_training_fixture(3, 4);
    for (int i = 0; i < 600; i++) {
        int a = i * 37 % 101, b = (i * i * 7 + 3 * i) % 53, c = i * i / 7 % 4;
        ADD_ROW(fixture, a - 2 * abs(b - 20) + 25 * (c == 2) + i * i * i % 89 > 100, (float)a, (float)b,
                (float)c);
    }
    return fixture;
}

training_fixture *create_random_fixture(uint64_t seed, size_t presence_count, size_t negative_count) {
    training_fixture *fixture = create_training_fixture(4, 5);
    rk_random random = {seed};
    fixture->training_set.random = rk_random_fork(random, 1);
    for (size_t i = 0; i < presence_count + negative_count; i++) {
        bool is_present = i < presence_count;
        double a = rk_random_normal(&random), b = rk_random_normal(&random), c = rk_random_uniform(&random);
        size_t d = rk_random_below(&random, is_present && i % 2 ? 2 : 5);
        ADD_ROW(fixture, is_present, (float)(is_present ? 1 + a / 2 : a), (float)round(2 * b + is_present),
                (float)(280 + 10 * c), (float)d);
    }
    return fixture;
}

fitted_learner fit_learner(const rk_learner *learner, const training_fixture *fixture) {
    fitted_learner fitted = {learner, fixture->training_set.schema, {}};
    assert_ok(learner->fit(ctx, &fixture->training_set, &fitted.fit));
    require(!fitted.fit.failure_reason, "%s", fitted.fit.failure_reason);
    rk_parameter *parameters = allocate_test_memory(fitted.fit.parameter_count, sizeof *parameters);
    memcpy(parameters, fitted.fit.parameters, fitted.fit.parameter_count * sizeof *parameters);
    free(fitted.fit.parameters);
    fitted.fit.parameters = parameters;
    assert_true(learner->is_valid(fitted.schema, parameters, fitted.fit.parameter_count));
    return fitted;
}

float *score_rows(fitted_learner fitted, const rk_learner_rows *rows) {
    float *scores = allocate_test_memory(rows->count + RK_BLOCK_POINTS, sizeof *scores);
    for (size_t first = 0; first < rows->count; first += RK_BLOCK_POINTS) {
        rk_learner_rows block = {.values = rows->values + first,
                                 .count = RK_MIN(RK_BLOCK_POINTS, rows->count - first),
                                 .stride = rows->stride};
        fitted.learner->score(fitted.schema, fitted.fit.parameters, fitted.fit.parameter_count, &block,
                              scores + first);
    }
    return scores;
}

float score_row(fitted_learner fitted, const float values[MAX_TEST_VARIABLES]) {
    float columns[MAX_TEST_VARIABLES][RK_BLOCK_POINTS] = {}, scores[RK_BLOCK_POINTS];
    for (size_t v = 0; v < MAX_TEST_VARIABLES; v++)
        columns[v][0] = values[v];
    fitted.learner->score(fitted.schema, fitted.fit.parameters, fitted.fit.parameter_count,
                          &(rk_learner_rows){.values = columns[0], .count = 1, .stride = RK_BLOCK_POINTS},
                          scores);
    return scores[0];
}
