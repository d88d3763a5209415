#include "base/hash_map.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/statistics.h"
#include "rangekit/settings.h"
#include "support/support.h"

#include <math.h>
#include <stdcountof.h>
#include <stdio.h>

TEST(quantiles_interpolate_linearly) {
    float values[] = {0.9F, 0.1F, 0.5F, 0.2F, 0.4F};
    rk_sort_floats(values, 5);
    assert_near(rk_compute_quantile(values, 5, 0), 0.1, 1e-7);
    assert_near(rk_compute_quantile(values, 5, 0.05), 0.12, 1e-7);
    assert_near(rk_compute_quantile(values, 5, 0.875), 0.7, 1e-7);
    assert_near(rk_compute_quantile(values, 5, 1), 0.9, 1e-7);
    assert_near(rk_compute_quantile(values, 1, 0.3), 0.1, 1e-7);
}

static int compare_floats(const void *a, const void *b) {
    return RK_COMPARE(*(const float *)a, *(const float *)b);
}

TEST(sorted_floats_match_qsort_for_any_order_and_duplicates) {
    rk_random random = {9};
    float actual[700], expected[countof(actual)];
    for (size_t trial = 0; trial < 300; trial++) {
        size_t count = trial < 30 ? trial : rk_random_below(&random, countof(actual));
        size_t distinct_count = 1 + rk_random_below(&random, trial % 2 ? 5 : 5000);
        for (size_t i = 0; i < count; i++) {
            size_t level =
                trial % 3 ? rk_random_below(&random, distinct_count) : (count - i) % distinct_count;
            actual[i] = expected[i] = level == 4 ? INFINITY : (float)level - (float)distinct_count / 2;
        }
        rk_sort_floats(actual, count);
        qsort(expected, count, sizeof *expected, compare_floats);
        assert_memory_equal(actual, expected, count * sizeof *actual);
    }
}

TEST(moments_skip_missing_values) {
    const float pairs[][2] = {{2, 0}, {NAN, 0}, {4, 0}, {9, 0}};
    rk_moments moments = rk_compute_moments(pairs, 4, sizeof *pairs);
    assert_near(moments.mean, 5, 1e-6);
    assert_near(moments.standard_deviation, sqrt(26.0 / 3), 1e-6);
    assert_true(isnan(rk_compute_moments(pairs + 1, 1, sizeof *pairs).mean));
}

TEST(floats_round_trip_through_nine_digits) {
    rk_random random = {3};
    char text[RK_NUMBER_SIZE];
    double parsed = 0;
    for (int i = 0; i < 5000; i++) {
        float value = (float)exp(rk_random_between(&random, -80, 10));
        assert_true(rk_number_parse(text, rk_number_format(value, 9, text), &parsed) &&
                    (float)parsed == value);
    }
    const char *not_numbers[] = {"", "1,5", "0x10", "nan", "inf", "1e999", "1e", "1 ", "--1"};
    for (size_t i = 0; i < countof(not_numbers); i++)
        assert_false(rk_number_parse(not_numbers[i], strlen(not_numbers[i]), &parsed));
}

TEST(the_generator_is_splitmix64_and_each_key_has_its_own_stream) {
    assert_true(rk_random_next_bits(&(rk_random){}) == 0xe220a8397b1dcdafU);
    rk_random streams[] = {rk_random_stream(1, "ab", "c"), rk_random_stream(2, "ab", "c"),
                           rk_random_stream(1, "a", "bc"), rk_random_stream(1, "ba", "c"),
                           rk_random_fork(rk_random_stream(1, "ab", "c"), 0)};
    for (size_t i = 0; i < countof(streams); i++)
        for (size_t j = 0; j < i; j++)
            assert_true(streams[i].state != streams[j].state);
}

TEST(shuffles_and_normal_draws_are_unbiased) {
    enum { SAMPLE_COUNT = 30000 };
    rk_random random = {4};
    double orders[3][3] = {}, sum = 0, squares = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        uint32_t items[] = {0, 1, 2};
        rk_random_shuffle(&random, items, 3);
        orders[items[0]][items[1]] += 1.0 / SAMPLE_COUNT;
        double normal = rk_random_normal(&random);
        sum += normal / SAMPLE_COUNT;
        squares += normal * normal / SAMPLE_COUNT;
    }
    for (int i = 0; i < 9; i++)
        assert_near(orders[i / 3][i % 3], i / 3 == i % 3 ? 0 : 1.0 / 6, 0.01);
    assert_near(sum, 0, 0.02);
    assert_near(squares, 1, 0.03);
}

TEST(nearest_name_finds_misspellings_and_rejects_unrelated_names) {
    const char *names[] = {"lpt", "lpt-r", "resolution", "threads"};
    assert_string_equal(rk_nearest_name("lptr", names, 4), "lpt-r");
    assert_string_equal(rk_nearest_name("LPT", names, 4), "lpt");
    assert_string_equal(rk_nearest_name("res", names, 4), "resolution");
    assert_string_equal(rk_nearest_name("thraeds", names, 4), "threads");
    assert_null(rk_nearest_name("colour", names, 4));
}

static rk_status count_visit(rk_context *context, void *visits, size_t index, size_t thread) {
    ((int *)visits)[index] += thread < rk_get_thread_count(context);
    return index == 500 ? rk_fail(context, RK_ERROR_INPUT, "task %zu rings a bell: \a", index) : RK_OK;
}

static bool always_cancel(void *) {
    return true;
}

TEST(a_parallel_loop_runs_each_task_once_until_a_failure_or_cancellation) {
    int visits[1000] = {};
    rk_context_begin(ctx, 3, 0);
    assert_ok(rk_parallel_for(ctx, nullptr, 500, count_visit, visits));
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(visits[i], i < 500);
    assert_fails(rk_parallel_for(ctx, nullptr, 1000, count_visit, visits), RK_ERROR_INPUT,
                 "task 500 rings a bell: ?");
    rk_context_on_cancel(ctx, always_cancel, nullptr);
    assert_int_equal(rk_parallel_for(ctx, "Counting", 10, count_visit, visits), RK_CANCELLED);
}

TEST(an_impossible_allocation_is_an_error) {
    size_t capacity = 0;
    double *values = nullptr;
    assert_fails(RK_RESERVE(values, capacity, SIZE_MAX / 2), RK_ERROR_MEMORY, "out of memory");
    assert_true(!values && capacity == 0);
}

TEST(a_hash_map_keeps_the_first_value_of_each_key_across_rehashes) {
    constexpr size_t KEY_COUNT = 20000;
    RK_AUTO(rk_hash_map) map = {};
    char key[32];
    size_t stored_value = 0;
    assert_null(rk_hash_map_find(&map, "0", 1));
    for (size_t i = 0; i < 2 * KEY_COUNT; i++) {
        size_t key_size = (size_t)sprintf(key, "%zu", i % KEY_COUNT * (i % KEY_COUNT) * 7919);
        assert_ok(rk_hash_map_insert(ctx, &map, key, key_size, i, &stored_value));
        assert_int_equal(stored_value, i % KEY_COUNT);
        assert_int_equal(*rk_hash_map_find(&map, key, key_size), i % KEY_COUNT);
    }
    assert_int_equal(map.count, KEY_COUNT);
    assert_null(rk_hash_map_find(&map, "791", 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(quantiles_interpolate_linearly),
        SCRATCH_TEST(sorted_floats_match_qsort_for_any_order_and_duplicates),
        SCRATCH_TEST(moments_skip_missing_values),
        SCRATCH_TEST(floats_round_trip_through_nine_digits),
        SCRATCH_TEST(the_generator_is_splitmix64_and_each_key_has_its_own_stream),
        SCRATCH_TEST(shuffles_and_normal_draws_are_unbiased),
        SCRATCH_TEST(nearest_name_finds_misspellings_and_rejects_unrelated_names),

        SCRATCH_TEST(a_parallel_loop_runs_each_task_once_until_a_failure_or_cancellation),
        SCRATCH_TEST(a_hash_map_keeps_the_first_value_of_each_key_across_rehashes),
        SCRATCH_TEST(an_impossible_allocation_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
