#include "io/records/species/species_dictionary.h"

#include "base/memory.h"
#include "io/records/species/species_name.h"
#include "io/records/species/taxa_json.h"
#include "io/table/table.h"

#include <stdcountof.h>
#include <stdio.h>
#include <string.h>

static constexpr size_t MAX_SYNONYM_CHAIN_LENGTH = 64;

void rk_species_dictionary_free(rk_species_dictionary *dictionary) {
    rk_hash_map *maps[] = {&dictionary->ids, &dictionary->synonyms, &dictionary->taxa,
                           &dictionary->merged_spellings};
    rk_string_list *lists[] = {&dictionary->names, &dictionary->accepted_names, &dictionary->taxon_names,
                               &dictionary->merge_descriptions};
    for (size_t i = 0; i < countof(maps); i++) {
        rk_hash_map_free(maps[i]);
        rk_string_list_free(lists[i]);
    }
    rk_string_buffer_free(&dictionary->name);
    rk_string_buffer_free(&dictionary->key);
    pthread_mutex_destroy(&dictionary->lock);
}

static rk_status assign_string(rk_context *ctx, rk_string_buffer *buffer, const char *string) {
    buffer->length = 0;
    return rk_string_buffer_append(ctx, buffer, string, strlen(string));
}

/* Sets dictionary->key to the lookup key of dictionary->name. */
static rk_status update_key(rk_context *ctx, rk_species_dictionary *dictionary) {
    RK_TRY(assign_string(ctx, &dictionary->key, dictionary->name.chars));
    for (char *c = dictionary->key.chars; *c; c++)
        *c = (char)(*c == '_' ? ' ' : rk_to_lowercase(*c));
    return RK_OK;
}

/* Returns the accepted name that is listed for dictionary->key, or nullptr. */
static const char *find_accepted_name(const rk_species_dictionary *dictionary) {
    const size_t *index =
        rk_hash_map_find(&dictionary->synonyms, dictionary->key.chars, dictionary->key.length);
    return index ? dictionary->accepted_names.items[*index] : nullptr;
}

/* Replaces dictionary->name with the end of its chain of synonyms, and updates the key. Sets *is_resolved to
 * false if the chain is a cycle. */
static rk_status resolve_synonyms(rk_context *ctx, rk_species_dictionary *dictionary, bool *is_resolved) {
    *is_resolved = false;
    for (size_t step = 0; step < MAX_SYNONYM_CHAIN_LENGTH && !*is_resolved; step++) {
        RK_TRY(update_key(ctx, dictionary));
        const char *accepted = find_accepted_name(dictionary);
        *is_resolved = !accepted || strcmp(accepted, dictionary->name.chars) == 0;
        if (!*is_resolved)
            RK_TRY(assign_string(ctx, &dictionary->name, accepted));
    }
    return RK_OK;
}

/* Adds the current row of `table`, whose requests are the synonym and the accepted name. */
static rk_status add_synonym_row(rk_context *ctx, rk_species_dictionary *dictionary, const rk_table *table) {
    rk_field synonym = rk_table_get_field(table, 0), accepted = rk_table_get_field(table, 1);
    if (!synonym.length || rk_field_is_missing(accepted))
        return RK_OK;
    RK_TRY(rk_normalize_species_name(ctx, synonym.chars, synonym.length, &dictionary->name));
    RK_TRY(update_key(ctx, dictionary));
    RK_TRY(rk_normalize_species_name(ctx, accepted.chars, accepted.length, &dictionary->name));
    const char *previous = find_accepted_name(dictionary);
    if (previous && strcmp(previous, dictionary->name.chars) != 0)
        return rk_fail(
            ctx, RK_ERROR_INPUT, "%s:%zu: '%.*s' is already a synonym of '%s'; keep one of the two rows",
            rk_table_get_name(table), rk_table_get_line(table), RK_FIELD_FORMAT_ARGS(synonym), previous);
    RK_TRY(rk_hash_map_insert(ctx, &dictionary->synonyms, dictionary->key.chars, dictionary->key.length,
                              dictionary->accepted_names.count, nullptr));
    RK_TRY(rk_string_list_add(ctx, &dictionary->accepted_names, dictionary->name.chars,
                              dictionary->name.length));
    bool is_resolved = false;
    RK_TRY(resolve_synonyms(ctx, dictionary, &is_resolved));
    if (!is_resolved)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s:%zu: the synonyms of '%.*s' form a cycle; remove a row",
                       rk_table_get_name(table), rk_table_get_line(table), RK_FIELD_FORMAT_ARGS(synonym));
    return RK_OK;
}

static rk_status add_taxon(rk_context *ctx, rk_species_dictionary *dictionary, rk_field taxon_id,
                           rk_field name) {
    RK_TRY(rk_hash_map_insert(ctx, &dictionary->taxa, taxon_id.chars, taxon_id.length,
                              dictionary->taxon_names.count, nullptr));
    return rk_string_list_add(ctx, &dictionary->taxon_names, name.chars, name.length);
}

/* Adds the current row of `table`, whose requests are the taxon ID, name and rank. A taxon above species rank
 * gets an empty name, so that its records are dropped as unidentified. */
static rk_status add_taxon_row(rk_context *ctx, rk_species_dictionary *dictionary, const rk_table *table) {
    bool is_named =
        dictionary->keeps_unidentified ||
        rk_field_match(rk_table_get_field(table, 2), "species|subspecies|variety|form|infrahybrid");
    return add_taxon(ctx, dictionary, rk_table_get_field(table, 0),
                     is_named ? rk_table_get_field(table, 1) : (rk_field){"", 0});
}

rk_status rk_species_dictionary_add_class(rk_context *ctx, rk_species_dictionary *dictionary,
                                          const char *taxon_id, const char *name) {
    dictionary->taxa_are_classes = true;
    return add_taxon(ctx, dictionary, rk_field_from_string(taxon_id), rk_field_from_string(name));
}

typedef rk_status row_callback(rk_context *ctx, rk_species_dictionary *dictionary, const rk_table *table);

static rk_status read_rows(rk_context *ctx, rk_species_dictionary *dictionary, const char *path,
                           const char *encoding, rk_column_requests requests, row_callback *add_row) {
    RK_AUTO_PTR(rk_table) table = nullptr;
    RK_TRY(rk_table_open(ctx, path, encoding, requests.items, requests.count, &table));
    for (bool has_row = true;;) {
        RK_TRY(rk_table_read_row(ctx, table, &has_row));
        if (!has_row)
            return RK_OK;
        RK_TRY(add_row(ctx, dictionary, table));
    }
}

rk_status rk_species_dictionary_read_synonyms(rk_context *ctx, rk_species_dictionary *dictionary,
                                              const rk_record_options *options) {
    static const rk_column_request COLUMNS[] = {
        {"synonym|synonyms|from|old_name|old|original|alias|name", true},
        {"accepted|accepted_name|accepted_species|to|new_name|new|valid_name|species", true}};
    const char *path = options->synonyms_path;
    if (!path)
        return RK_OK;
    RK_TRY(read_rows(ctx, dictionary, path, options->encoding,
                     (rk_column_requests){COLUMNS, countof(COLUMNS)}, add_synonym_row));
    if (!dictionary->accepted_names.count)
        rk_emit_note(ctx, "%s has no row with both a synonym and an accepted name, so it merges nothing",
                     path);
    return RK_OK;
}

rk_status rk_species_dictionary_read_taxa(rk_context *ctx, rk_species_dictionary *dictionary,
                                          const char *path) {
    static const rk_column_request COLUMNS[] = {
        {"taxon_id|id", true}, {"name|scientificName", true}, {"rank|taxonRank", true}};
    if (!rk_has_extension(path, ".json"))
        return read_rows(ctx, dictionary, path, nullptr, (rk_column_requests){COLUMNS, countof(COLUMNS)},
                         add_taxon_row);
    RK_AUTO(rk_string_list) ids = {};
    RK_AUTO(rk_string_list) names = {};
    RK_TRY(rk_taxa_json_read(ctx, path, &ids, &names));
    for (size_t i = 0; i < ids.count; i++)
        RK_TRY(rk_species_dictionary_add_class(ctx, dictionary, ids.items[i], names.items[i]));
    return RK_OK;
}

/* Records that `spelling` was read as `name`, if they differ and `spelling` is new. */
static rk_status record_merge(rk_context *ctx, rk_species_dictionary *dictionary, rk_field spelling,
                              const char *name) {
    if (rk_field_equals(spelling, rk_field_from_string(name)) ||
        rk_hash_map_find(&dictionary->merged_spellings, spelling.chars, spelling.length))
        return RK_OK;
    char description[256];
    snprintf(description, sizeof description, "'%.*s' as '%.*s'", RK_FIELD_FORMAT_ARGS(spelling),
             RK_FIELD_FORMAT_ARGS(rk_field_from_string(name)));
    RK_TRY(
        rk_hash_map_insert(ctx, &dictionary->merged_spellings, spelling.chars, spelling.length, 0, nullptr));
    return rk_string_list_add(ctx, &dictionary->merge_descriptions, description, strlen(description));
}

/* Sets *species_id to the ID of dictionary->name, adding the species if it is new. Among spellings with the
 * same key, the first in strcmp order is stored, so that row order does not matter. */
static rk_status find_or_add_species(rk_context *ctx, rk_species_dictionary *dictionary,
                                     uint32_t *species_id) {
    const rk_string_buffer *name = &dictionary->name;
    size_t id = 0;
    RK_TRY(rk_hash_map_insert(ctx, &dictionary->ids, dictionary->key.chars, dictionary->key.length,
                              dictionary->names.count, &id));
    *species_id = (uint32_t)id;
    if (id == dictionary->names.count)
        return rk_string_list_add(ctx, &dictionary->names, name->chars, name->length);
    char *stored_name = dictionary->names.items[id];
    if (strcmp(name->chars, stored_name) >= 0)
        return record_merge(ctx, dictionary, (rk_field){name->chars, name->length}, stored_name);
    RK_TRY(record_merge(ctx, dictionary, rk_field_from_string(stored_name), name->chars));
    memcpy(stored_name, name->chars, name->length);
    return RK_OK;
}

/* rk_species_dictionary_intern, for a caller that holds the lock. */
static rk_status intern_locked(rk_context *ctx, rk_species_dictionary *dictionary, rk_field raw_name,
                               rk_name_kind kind, rk_species_entry *out) {
    if (rk_field_is_missing(raw_name)) {
        out->drop_reason = RK_DROP_NO_NAME;
        return RK_OK;
    }
    bool is_taxon_id = kind == RK_NAME_TAXON_ID;
    const size_t *taxon =
        is_taxon_id ? rk_hash_map_find(&dictionary->taxa, raw_name.chars, raw_name.length) : nullptr;
    if (taxon)
        raw_name = rk_field_from_string(dictionary->taxon_names.items[*taxon]);
    if (taxon && dictionary->taxa_are_classes)
        kind = RK_NAME_VERBATIM;
    RK_TRY(rk_normalize_species_name(ctx, raw_name.chars, raw_name.length, &dictionary->name));
    RK_TRY(update_key(ctx, dictionary));
    bool is_synonym = find_accepted_name(dictionary);
    if (kind != RK_NAME_VERBATIM && !is_synonym)
        RK_TRY(rk_extract_species_name(ctx, raw_name, &dictionary->name));
    bool is_unidentified =
        rk_species_name_is_ambiguous(dictionary->name.chars) ||
        rk_field_match(raw_name, "unidentified|undetermined|indet") ||
        (kind != RK_NAME_VERBATIM && rk_species_name_is_higher_taxon(dictionary->name.chars));
    if (is_taxon_id && !taxon)
        out->drop_reason = RK_DROP_UNKNOWN_TAXON;
    else if (rk_field_match(raw_name, RK_TOTALS_LABELS))
        out->drop_reason = RK_DROP_TOTALS;
    else if (!dictionary->name.length || (is_unidentified && !is_synonym && !dictionary->keeps_unidentified))
        out->drop_reason = RK_DROP_UNIDENTIFIED;
    if (out->drop_reason != RK_NOT_DROPPED)
        return RK_OK;
    RK_TRY(resolve_synonyms(ctx, dictionary, &(bool){}));
    RK_TRY(record_merge(ctx, dictionary, raw_name, dictionary->name.chars));
    return find_or_add_species(ctx, dictionary, &out->id);
}

rk_status rk_species_dictionary_intern(rk_context *ctx, rk_species_dictionary *dictionary, rk_field raw_name,
                                       rk_name_kind kind, rk_species_entry *out) {
    *out = (rk_species_entry){};
    pthread_mutex_lock(&dictionary->lock);
    rk_status status = intern_locked(ctx, dictionary, raw_name, kind, out);
    pthread_mutex_unlock(&dictionary->lock);
    return status;
}

rk_status rk_species_dictionary_get_accepted_name(rk_context *ctx, rk_species_dictionary *dictionary,
                                                  rk_field raw_name, rk_string_buffer *name) {
    RK_TRY(rk_normalize_species_name(ctx, raw_name.chars, raw_name.length, &dictionary->name));
    RK_TRY(resolve_synonyms(ctx, dictionary, &(bool){}));
    return assign_string(ctx, name, dictionary->name.chars);
}

rk_status rk_species_dictionary_report_merges(rk_context *ctx, rk_species_dictionary *dictionary) {
    if (!dictionary->merge_descriptions.count)
        return RK_OK;
    RK_AUTO(rk_string_buffer) merges = {};
    rk_string_list_sort(&dictionary->merge_descriptions);
    RK_TRY(rk_string_list_summarize(ctx, &dictionary->merge_descriptions, 4, &merges));
    rk_emit_note(ctx, "merged names, reading %s", merges.chars);
    return RK_OK;
}
