/* A spatial index of items whose order is spatially coherent. It stores the bounding caps of runs of
 * consecutive items, so that a search can skip most runs. */
#pragma once

#include "grid/sphere.h"

typedef struct {
    size_t item_count;
    rk_cap *caps; /* rk_cap_index_count_caps(item_count) elements, which the caller allocates and owns */
} rk_cap_index;

size_t rk_cap_index_count_caps(size_t item_count);

/* Returns the bounding cap of item number `item_index`. */
typedef rk_cap rk_item_cap_callback(const void *items, size_t item_index);
/* Fills index->caps. `items` is passed to `get_item_cap`. */
void rk_cap_index_build(const rk_cap_index *index, rk_item_cap_callback *get_item_cap, const void *items);

/* Returns the first item in [start, end) that may intersect `cap`, or a value of at least `end` if there is
 * none. To iterate, call it again with `start` one past each result. */
size_t rk_cap_index_find_next(const rk_cap_index *index, size_t start, size_t end, rk_cap cap);
