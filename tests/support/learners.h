/* Fits and scores a per-species learner on rows in memory. All returned memory lasts until the test ends. */
#pragma once

#include "support/support.h"

#include "models/per_species/learner.h"

constexpr int MAX_TEST_ROWS = 4096;
constexpr int MAX_TEST_VARIABLES = 4;

/* `training_set` points into the other members. The first index of `values` and `points` is `is_present`. */
typedef struct {
    rk_training_set training_set;
    rk_learner_options options;
    rk_variable variables[MAX_TEST_VARIABLES];
    float values[2][MAX_TEST_VARIABLES][MAX_TEST_ROWS];
    rk_point points[2][MAX_TEST_ROWS];
} training_fixture;

/* Returns an empty fixture with default options. The last variable is categorical if `class_count` is not
 * 0. */
training_fixture *create_training_fixture(size_t variable_count, size_t class_count);
/* Appends a presence or a negative. Its first two values are also its coordinates. */
void add_row(training_fixture *fixture, bool is_present, const float values[MAX_TEST_VARIABLES]);
#define ADD_ROW(fixture, is_present, ...)                                                                    \
    add_row(fixture, is_present, (const float[MAX_TEST_VARIABLES]){__VA_ARGS__})

/* Returns 600 rows of two numeric variables and one with four classes, from a formula that can be reproduced
 * for other programs. */
training_fixture *create_formula_fixture(void);
/* Returns random rows of three numeric variables, the second of which has few distinct values, and one with
 * five classes. */
training_fixture *create_random_fixture(uint64_t seed, size_t presence_count, size_t negative_count);

typedef struct {
    const rk_learner *learner;
    rk_schema schema;
    rk_learner_fit fit;
} fitted_learner;

/* Asserts that the fit succeeds and that its parameters are valid. */
fitted_learner fit_learner(const rk_learner *learner, const training_fixture *fixture);
float *score_rows(fitted_learner fitted, const rk_learner_rows *rows);
float score_row(fitted_learner fitted, const float values[MAX_TEST_VARIABLES]);
#define SCORE(fitted, ...) score_row(fitted, (const float[MAX_TEST_VARIABLES]){__VA_ARGS__})
