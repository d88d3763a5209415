/* The binary format of a page's data items, which page/data.js decodes on demand.
 *
 * A payload is a sequence of entries. Each has a null-terminated name, a type letter and its content.
 * Integers are LEB128 varints. c  cell set: the resolution, then (gap, run length) pairs of cell ids, ending
 * with a run length of 0 w  integers: the count, then the values r  doubles: the count, then the values in
 * little-endian order */
#pragma once

#include "base/strings.h"
#include "grid/cell_set.h"

/* Zero-initialize it. */
typedef rk_string_buffer rk_payload;

static inline void rk_payload_free(rk_payload *payload) {
    rk_string_buffer_free(payload);
}

/* Appends the entry `name`. The tiles of `set` must be sorted. */
rk_status rk_payload_add_cell_set(rk_context *ctx, rk_payload *payload, const char *name,
                                  const rk_cell_set *set);
/* Returns the approximate size in bytes of the entry for `set`. */
size_t rk_payload_estimate_cell_set_size(const rk_cell_set *set);

/* Each appends the entry `name`, with `count` values. */
rk_status rk_payload_add_integers(rk_context *ctx, rk_payload *payload, const char *name,
                                  const uint32_t *values, size_t count);
rk_status rk_payload_add_doubles(rk_context *ctx, rk_payload *payload, const char *name, const double *values,
                                 size_t count);
