/* Reads realm hints from a row's taxonomy, habitat, depth and source columns. */
#pragma once

#include "data/realm_hints.h"
#include "io/table/header.h"

constexpr size_t RK_REALM_COLUMN_COUNT = 11;
constexpr size_t RK_HINT_CACHE_SIZE = 512;

/* The state for one table. It has a cache, so each thread needs its own copy. */
typedef struct {
    bool has_columns;                      /* if not set, no row has a hint */
    size_t columns[RK_REALM_COLUMN_COUNT]; /* indexes in the table, or RK_NO_COLUMN */
    struct {
        uint64_t key; /* a hash of a column and a value */
        rk_realm_hint hint;
    } cache[RK_HINT_CACHE_SIZE];
} rk_realm_reader;

void rk_realm_reader_init(rk_realm_reader *reader, const rk_header *header);
/* Returns the hints of the current row of `block`. */
rk_realm_hints rk_realm_reader_read_row(rk_realm_reader *reader, const rk_row_block *block);
