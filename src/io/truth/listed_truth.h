/* An rk_truth that holds every species' cells in memory. The table and JSON readers fill it. */
#pragma once

#include "evaluation/truth.h"
#include "io/records/species/species_dictionary.h"
#include "io/table/field.h"

typedef struct {
    rk_cell_set present, surveyed;
} rk_listed_species;

typedef struct {
    rk_truth truth; /* must be first: the callbacks cast it to this struct */
    rk_species_dictionary dictionary;
    rk_listed_species *entries; /* indexed by dictionary id */
    size_t entry_count, entry_capacity;
    rk_cell_set surveyed_for_all; /* if not empty, replaces each entry's `surveyed` */

    /* Set by rk_listed_truth_finish. */
    rk_string_list species; /* the dictionary's names, sorted */
    size_t *entry_indexes;  /* parallel to `species` */
} rk_listed_truth;

/* Creates an empty truth of H3 `resolution`. The caller frees *out as an rk_truth, also on failure. */
rk_status rk_listed_truth_new(rk_context *ctx, const rk_record_options *options, int resolution,
                              rk_listed_truth **out);
/* Finds or adds the species with the name or taxon id `label`. *out is valid until the next call, and is
 * nullptr if `label` identifies no species. */
rk_status rk_listed_truth_find_or_add(rk_context *ctx, rk_listed_truth *listed, rk_field label,
                                      rk_listed_species **out);
/* Sorts the species. Returns RK_ERROR_INPUT, naming `path`, if there are none. */
rk_status rk_listed_truth_finish(rk_context *ctx, rk_listed_truth *listed, const char *path);
