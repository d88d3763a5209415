/* Interns species names: maps each spelling, synonym or taxon ID in the input to a species ID. */
#pragma once

#include "base/hash_map.h"
#include "cleaning/drop_reason.h"
#include "io/table/field.h"
#include "options/values.h"

#include <pthread.h>

constexpr size_t RK_MAX_SPECIES_COUNT = 2000000;
constexpr size_t RK_MAX_SPECIES_NAME_BYTES = 1000;

typedef enum {
    RK_NAME_VERBATIM,   /* the entire text is the species name */
    RK_NAME_SCIENTIFIC, /* may include authors, and may be above or below species rank */
    RK_NAME_TAXON_ID,   /* is looked up in the taxa file */
    RK_NAME_KIND_COUNT
} rk_name_kind;

/* Species IDs are assigned in order of first use, which varies between multithreaded runs. A name's lookup
 * key is its normalized spelling in lowercase. */
typedef struct {
    rk_string_list names; /* by species ID */
    rk_hash_map ids;      /* from lookup key to species ID */
    rk_hash_map synonyms; /* from lookup key to an index in accepted_names */
    rk_string_list accepted_names;
    rk_hash_map taxa; /* from taxon ID to an index in taxon_names */
    rk_string_list taxon_names;
    rk_hash_map merged_spellings; /* the set of spellings that have an entry in merge_descriptions */
    rk_string_list merge_descriptions;
    bool keeps_unidentified;    /* accept names that identify no single species */
    bool taxa_are_classes;      /* taxon names are a model's class labels, so are RK_NAME_VERBATIM */
    rk_string_buffer name, key; /* scratch: the name being resolved, and its lookup key */
    pthread_mutex_t lock;
} rk_species_dictionary;

#define RK_SPECIES_DICTIONARY_INITIALIZER {.lock = PTHREAD_MUTEX_INITIALIZER}
void rk_species_dictionary_free(rk_species_dictionary *dictionary);

/* Reads options->synonyms_path, if it is set. Returns RK_ERROR_INPUT if synonyms conflict or form a cycle. */
rk_status rk_species_dictionary_read_synonyms(rk_context *ctx, rk_species_dictionary *dictionary,
                                              const rk_record_options *options);
/* Reads taxon names from iNaturalist's taxa.csv, an archive that contains it, or SINR's JSON file. */
rk_status rk_species_dictionary_read_taxa(rk_context *ctx, rk_species_dictionary *dictionary,
                                          const char *path);
/* Maps `taxon_id`, a class of a model, to `name`. An ID that is added twice keeps its first name. */
rk_status rk_species_dictionary_add_class(rk_context *ctx, rk_species_dictionary *dictionary,
                                          const char *taxon_id, const char *name);

typedef struct {
    uint32_t id; /* valid if drop_reason is RK_NOT_DROPPED */
    rk_drop_reason drop_reason;
} rk_species_entry;

/* Resolves `raw_name` to a species, which is added if it is new. Thread-safe, but slow: cache the results. */
rk_status rk_species_dictionary_intern(rk_context *ctx, rk_species_dictionary *dictionary, rk_field raw_name,
                                       rk_name_kind kind, rk_species_entry *out);

/* Sets `name` to `raw_name` after normalization and synonym resolution. Adds no species. Not thread-safe. */
rk_status rk_species_dictionary_get_accepted_name(rk_context *ctx, rk_species_dictionary *dictionary,
                                                  rk_field raw_name, rk_string_buffer *name);

/* Emits a note that lists the spellings that were changed or merged, if there are any. */
rk_status rk_species_dictionary_report_merges(rk_context *ctx, rk_species_dictionary *dictionary);
