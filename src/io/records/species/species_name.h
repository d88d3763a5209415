/* Normalizes and classifies species names. */
#pragma once

#include "base/strings.h"
#include "io/table/field.h"

/* The rk_column_request names of columns that contain only a species name or code. */
#define RK_SPECIES_COLUMN_NAMES                                                                              \
    "species|taxon_species_name|species_name|binomial|sci_name|sp|spp|spid|species_id|species_code"

/* The rk_field_match terms that label a spreadsheet's totals row. */
#define RK_TOTALS_LABELS "total|totals|grand total|sum"

/* Replaces the contents of `name` with the canonical spelling of the `length` bytes at `chars`, by which
 * species are matched in all input files. "PUMA_concolor" becomes "Puma concolor"; a code such as nsw36 only
 * loses redundant whitespace. */
rk_status rk_normalize_species_name(rk_context *ctx, const char *chars, size_t length,
                                    rk_string_buffer *name);

/* The same, but also removes the subgenus, subspecies and authors from `scientific_name`. */
rk_status rk_extract_species_name(rk_context *ctx, rk_field scientific_name, rk_string_buffer *name);

/* Returns whether `name` identifies no single species, as with "Larus sp.", "Aythya marila/affinis" or a
 * hybrid formula. */
bool rk_species_name_is_ambiguous(const char *name);
/* Returns whether `name` is one capitalized word, with or without authors. */
bool rk_species_name_is_higher_taxon(const char *name);
/* Returns whether `name` starts with a capitalized word and a lowercase word. */
bool rk_species_name_is_binomial(rk_field name);
