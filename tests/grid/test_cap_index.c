#include "support/support.h"

#include "grid/cap_index.h"

static rk_cap get_item_cap(const void *items, size_t item_index) {
    return ((const rk_cap *)items)[item_index];
}

TEST(search_finds_every_intersecting_item_and_skips_most_others) {
    constexpr int ITEM_COUNT = 3001;
    constexpr int TRIAL_COUNT = 200;
    rk_random random = {3};
    rk_cap *items = allocate_test_memory(ITEM_COUNT, sizeof *items);
    rk_vector position = {0, 0, RK_EARTH_RADIUS_KM};
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        position =
            rk_project_to_surface(rk_vector_add_scaled(position, 1, rk_sample_direction(&random, 150)));
        items[i] = (rk_cap){position, i == 700 ? INFINITY : rk_random_between(&random, 0, 200)};
    }
    rk_cap_index index = {ITEM_COUNT,
                          allocate_test_memory(rk_cap_index_count_caps(ITEM_COUNT), sizeof(rk_cap))};
    rk_cap_index_build(&index, get_item_cap, items);
    size_t visited_count = 0, searched_count = 0;
    for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
        rk_cap cap = {items[rk_random_below(&random, ITEM_COUNT)].center, rk_random_between(&random, 0, 300)};
        size_t first = rk_random_below(&random, ITEM_COUNT / 2),
               end = ITEM_COUNT - rk_random_below(&random, ITEM_COUNT / 2);
        for (size_t i = first, next = rk_cap_index_find_next(&index, first, end, cap); i < end;
             i++, searched_count++)
            if (i == next) {
                visited_count++;
                next = rk_cap_index_find_next(&index, i + 1, end, cap);
            } else {
                assert_true(rk_get_chord_km(items[i].center, cap.center) >
                            items[i].radius_km + cap.radius_km);
            }
    }
    assert_true(visited_count < searched_count / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(search_finds_every_intersecting_item_and_skips_most_others),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
