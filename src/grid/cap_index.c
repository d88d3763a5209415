#include "grid/cap_index.h"

#include "base/memory.h"

/* rk_cap_index.caps holds the caps of all short runs, then those of all long runs. */
constexpr int SHORT_RUN_LENGTH = 16;
constexpr int LONG_RUN_LENGTH = 512;

size_t rk_cap_index_count_caps(size_t item_count) {
    return rk_divide_up(item_count, SHORT_RUN_LENGTH) + rk_divide_up(item_count, LONG_RUN_LENGTH);
}

static rk_cap compute_run_cap(rk_item_cap_callback *get_item_cap, const void *items, size_t first,
                              size_t end) {
    rk_vector sum = {};
    for (size_t i = first; i < end; i++)
        sum = rk_vector_add_scaled(sum, 1, get_item_cap(items, i).center);
    rk_cap run_cap = {rk_project_to_surface(sum), 0};
    /* The margin of 0.01 km absorbs rounding error. */
    for (size_t i = first; i < end; i++) {
        rk_cap cap = get_item_cap(items, i);
        run_cap.radius_km =
            fmax(run_cap.radius_km, rk_get_chord_km(run_cap.center, cap.center) + cap.radius_km + 0.01);
    }
    return run_cap;
}

void rk_cap_index_build(const rk_cap_index *index, rk_item_cap_callback *get_item_cap, const void *items) {
    rk_cap *next_cap = index->caps;
    for (size_t run_length = SHORT_RUN_LENGTH; run_length <= LONG_RUN_LENGTH;
         run_length *= LONG_RUN_LENGTH / SHORT_RUN_LENGTH)
        for (size_t first = 0; first < index->item_count; first += run_length)
            *next_cap++ =
                compute_run_cap(get_item_cap, items, first, RK_MIN(first + run_length, index->item_count));
}

static bool are_caps_disjoint(rk_cap a, rk_cap b) {
    return rk_get_squared_chord_km2(a.center, b.center) >
           (a.radius_km + b.radius_km) * (a.radius_km + b.radius_km);
}

size_t rk_cap_index_find_next(const rk_cap_index *index, size_t start, size_t end, rk_cap cap) {
    const rk_cap *long_run_caps = index->caps + rk_divide_up(index->item_count, SHORT_RUN_LENGTH);
    while (start < end && start % SHORT_RUN_LENGTH == 0) {
        if (start % LONG_RUN_LENGTH == 0 && are_caps_disjoint(long_run_caps[start / LONG_RUN_LENGTH], cap))
            start += LONG_RUN_LENGTH;
        else if (are_caps_disjoint(index->caps[start / SHORT_RUN_LENGTH], cap))
            start += SHORT_RUN_LENGTH;
        else
            break;
    }
    return start;
}
