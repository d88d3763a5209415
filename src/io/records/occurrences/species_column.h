/* Selects the column that identifies a table's species, and resolves each row's species. */
#pragma once

#include "io/records/occurrences/record_columns.h"
#include "io/records/species/species_dictionary.h"
#include "io/table/container.h"

typedef struct {
    rk_species_dictionary *dictionary; /* borrowed */
    rk_record_column column;
    rk_name_kind kind;
    bool has_genus;
    bool has_fallback; /* use the scientific name if `column` is empty */
    bool is_constant;  /* the table has no species column, so every row has the species `constant` */
    rk_species_entry constant;
} rk_species_column;

/* Returns whether `columns` has one that certainly identifies species. RK_COLUMN_NAME does not. */
bool rk_has_species_column(rk_column_set columns);

/* Selects the species column of the table that `reader` reads from `member` of `container`. May load a taxa
 * file into `dictionary`. Without such a column, the species is --species-name or else the file name; returns
 * RK_ERROR_INPUT if the table nevertheless appears to have several species or absences. */
rk_status rk_species_column_select(rk_context *ctx, const rk_record_options *options,
                                   rk_species_dictionary *dictionary, const rk_container *container,
                                   size_t member, const rk_block_reader *reader, rk_column_set columns,
                                   rk_species_column *out);

/* One thread's cache of dictionary lookups, valid across tables. Zero-initialize it. */
typedef struct {
    rk_hash_map entries[RK_NAME_KIND_COUNT]; /* from raw name to a packed rk_species_entry */
    rk_string_buffer joined_name;            /* scratch */
} rk_species_cache;

void rk_species_cache_free(rk_species_cache *cache);

/* Resolves the species of `row`. Returns RK_ERROR_INPUT if its name is malformed or a limit is exceeded. */
rk_status rk_species_column_read(rk_context *ctx, const rk_species_column *species_column,
                                 rk_species_cache *cache, const rk_record_row *row, rk_species_entry *out);
