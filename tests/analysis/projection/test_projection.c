/* Tests MESS and the dispersal limit. */
#include "support/support.h"

#include "analysis/projection/dispersal.h"
#include "analysis/projection/mess.h"

#include <stdcountof.h>

static void assert_mess(const rk_mess_reference *reference, const float *values, double similarity,
                        size_t predictor) {
    rk_mess mess = rk_compute_mess(reference, values, 1);
    assert_near(mess.similarity, similarity, 1e-4 * fabs(similarity));
    assert_int_equal(mess.predictor, predictor);
}

TEST(mess_matches_manual_calculations) {
    /* Temperature is 10, 20, 30, 40 and 50; rainfall is 0, 0, 1, 2 and 8; the soil class is 1, 2 or 4. */
    float values[] = {30, 0, 1, 10, 8, 2, 50, 1, 2, 20, 0, 4, 40, 2, 1};
    RK_AUTO(rk_mess_reference) reference = {};
    assert_ok(rk_mess_reference_init(ctx, &(rk_sites){.predictor_count = 3, .count = 5, .values = values},
                                     (bool[]){false, false, true}, &reference));
    /* 20% of the temperatures are below 15, and 40% of the rainfalls are below 0.5. */
    assert_mess(&reference, (float[]){15, 0.5F, 1}, 40, 0);
    /* 60% of the temperatures are below 35, and 80% of the rainfalls are below 5. */
    assert_mess(&reference, (float[]){35, 5, 2}, 40, 1);
    assert_mess(&reference, (float[]){10, 1, 4}, 0, 0);
    /* Temperature is 25% of its range below the minimum, and rainfall 50% of its range above the maximum. */
    assert_mess(&reference, (float[]){0, 1, 1}, -25, 0);
    assert_mess(&reference, (float[]){0, 12, 1}, -50, 1);
    assert_mess(&reference, (float[]){30, 1, 3}, -100, 2);
    assert_true(isnan(rk_compute_mess(&reference, (float[]){0, NAN, 1}, 1).similarity));
}

/* Evaluates the published definition directly. */
static double compute_reference_similarity(const rk_sites *rows, size_t predictor, double value) {
    double smaller_count = 0, min = INFINITY, max = -INFINITY;
    for (size_t i = 0; i < rows->count; i++) {
        double row_value = rk_sites_get_values(rows, i)[predictor];
        smaller_count += row_value < value;
        min = fmin(min, row_value);
        max = fmax(max, row_value);
    }
    double percentile = 100 * smaller_count / (double)rows->count;
    return percentile == 0    ? (value - min) / (max - min) * 100
           : percentile <= 50 ? 2 * percentile
           : percentile < 100 ? 2 * (100 - percentile)
                              : (max - value) / (max - min) * 100;
}

TEST(mess_matches_its_definition_on_tied_values) {
    constexpr size_t PREDICTOR_COUNT = 4;
    rk_random random = rk_random_stream(1, "", "mess");
    for (size_t count = 20; count < 60; count++) {
        rk_sites rows = {.predictor_count = PREDICTOR_COUNT,
                         .count = count,
                         .values = allocate_test_memory(PREDICTOR_COUNT * count, sizeof(float))};
        for (size_t i = 0; i < PREDICTOR_COUNT * count; i++)
            rows.values[i] = (float)round(5 * rk_random_normal(&random));
        RK_AUTO(rk_mess_reference) reference = {};
        assert_ok(rk_mess_reference_init(ctx, &rows, (bool[PREDICTOR_COUNT]){}, &reference));
        for (size_t trial = 0; trial < 200; trial++) {
            float values[PREDICTOR_COUNT];
            double min_similarity = INFINITY;
            for (size_t predictor = 0; predictor < PREDICTOR_COUNT; predictor++) {
                values[predictor] = (float)round(8 * rk_random_normal(&random)) / 2;
                min_similarity =
                    fmin(min_similarity, compute_reference_similarity(&rows, predictor, values[predictor]));
            }
            rk_mess mess = rk_compute_mess(&reference, values, 1);
            assert_near(mess.similarity, min_similarity, 1e-4);
            assert_near(compute_reference_similarity(&rows, mess.predictor, values[mess.predictor]),
                        min_similarity, 1e-9);
        }
    }
}

static double get_great_circle_km(rk_cell a, rk_cell b, int resolution) {
    rk_vector from = rk_vector_from_point(rk_cell_get_center(a, resolution)),
              to = rk_vector_from_point(rk_cell_get_center(b, resolution));
    return RK_EARTH_RADIUS_KM * acos(fmin(rk_vector_dot(from, to) / rk_vector_dot(from, from), 1));
}

TEST(dispersal_keeps_cells_within_the_distance_across_the_antimeridian) {
    constexpr int RESOLUTION = 4;
    constexpr size_t CELL_COUNT = 120;
    rk_random random = rk_random_stream(1, "", "dispersal");
    static const double DISPERSAL_KM[] = {0, 150, 900};
    for (size_t case_index = 0; case_index < countof(DISPERSAL_KM); case_index++) {
        /* Index 0 is the present range, and 1 is the projected range. */
        rk_cell_set sets[2] = {{.resolution = RESOLUTION}, {.resolution = RESOLUTION}};
        rk_cell cells[2][CELL_COUNT];
        for (size_t i = 0; i < 2 * CELL_COUNT; i++) {
            double spread = i % 2 ? 12 * rk_random_uniform(&random) : 0.5;
            rk_point point = {remainder(179 + spread * rk_random_normal(&random), 360),
                              spread * rk_random_normal(&random)};
            cells[i % 2][i / 2] = rk_cell_from_point(point, RESOLUTION);
            assert_ok(rk_cell_set_insert(ctx, &sets[i % 2], cells[i % 2][i / 2]));
        }
        assert_ok(rk_limit_dispersal(ctx, &sets[0], DISPERSAL_KM[case_index], &sets[1]));
        size_t kept_count = 0;
        for (size_t i = 0; i < CELL_COUNT; i++) {
            bool is_reachable = false;
            for (size_t j = 0; j < CELL_COUNT; j++)
                is_reachable |= get_great_circle_km(cells[1][i], cells[0][j], RESOLUTION) <=
                                DISPERSAL_KM[case_index] + 1e-3;
            assert_int_equal(rk_cell_set_contains(&sets[1], cells[1][i]), is_reachable);
            kept_count += is_reachable;
        }
        assert_uint_in_range(kept_count, 1, CELL_COUNT - 1);
        rk_cell_set_free(&sets[0]);
        rk_cell_set_free(&sets[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(mess_matches_manual_calculations),
        SCRATCH_TEST(mess_matches_its_definition_on_tied_values),
        SCRATCH_TEST(dispersal_keeps_cells_within_the_distance_across_the_antimeridian),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
