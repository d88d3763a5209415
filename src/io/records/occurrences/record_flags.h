/* Determines from a row's columns whether its record is extant, introduced or obscured. The Red List's EOO
 * and AOO depend on these properties. */
#pragma once

#include "data/point.h"
#include "io/records/occurrences/record_columns.h"

#define RK_TRUE_TERMS "true|t|yes|y|1"

/* The last value that matched no term. Consecutive rows usually repeat it. Zero-initialize it. */
typedef struct {
    char chars[32];
    size_t length;
} rk_term_cache;

/* A cached rk_field_has_term. Always use one `cache` with the same `terms`. */
bool rk_term_cache_match(rk_term_cache *cache, rk_field value, const char *terms);

constexpr size_t RK_FLAG_INDICATOR_COUNT = 14;

/* The state for one table. It has caches, so each thread needs its own copy. */
typedef struct {
    bool has_flag_columns;        /* if not set, the three predicates below are false for every row */
    bool has_red_list_codes;      /* the table has both the presence and origin columns */
    bool has_private_coordinates; /* the coordinates are iNaturalist's unobscured ones */
    rk_term_cache caches[RK_FLAG_INDICATOR_COUNT];
} rk_flag_reader;

/* `columns` includes inherited ones. */
rk_flag_reader rk_make_flag_reader(const rk_block_reader *block_reader, rk_column_set columns);

/* Returns whether the Red List presence code is other than extant or probably extant. */
bool rk_row_is_not_extant(const rk_flag_reader *reader, const rk_record_row *row);

/* Returns whether the record is introduced, vagrant or, by its Red List code, of uncertain origin. */
bool rk_row_is_introduced(rk_flag_reader *reader, const rk_record_row *row);

/* Returns whether the publisher displaced `point` to protect the species. `uncertainty_m` is 0 if unknown. */
bool rk_row_is_obscured(rk_flag_reader *reader, const rk_record_row *row, rk_point point,
                        double uncertainty_m);
