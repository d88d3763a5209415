#include "io/records/occurrences/species_column.h"

#include "base/memory.h"
#include "io/records/occurrences/column_inference.h"
#include "io/records/species/species_name.h"

#include <stdcountof.h>
#include <string.h>
#include <unistd.h>

/* A cached rk_species_entry has its drop reason in the low bits, and its ID above them. */
static constexpr int CACHED_REASON_BITS = 8;

bool rk_has_species_column(rk_column_set columns) {
    /* Tests the bits from RK_COLUMN_SPECIES up to, but excluding, RK_COLUMN_NAME. */
    return columns >> RK_COLUMN_SPECIES & ((1U << (RK_COLUMN_NAME - RK_COLUMN_SPECIES)) - 1);
}

static const char *get_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Loads the taxa file `file_name` from the container's directory, if it exists and no taxa are loaded. */
static rk_status load_sibling_taxa(rk_context *ctx, const rk_container *container, const char *file_name,
                                   rk_species_dictionary *dictionary) {
    RK_AUTO_FREE char *path = nullptr;
    RK_TRY(rk_format_string(ctx, &path, "%.*s%s", (int)(get_base_name(container->path) - container->path),
                            container->path, file_name));
    bool is_piped = container->hash;
    return !is_piped && !dictionary->taxa.count && access(path, F_OK) == 0
               ? rk_species_dictionary_read_taxa(ctx, dictionary, path)
               : RK_OK;
}

/* iNaturalist's open data includes taxa.csv, in the same archive or directory as the observations. */
static rk_status load_inaturalist_taxa(rk_context *ctx, const rk_container *container,
                                       rk_species_dictionary *dictionary) {
    static const char *const FILE_NAMES[] = {"taxa.csv", "taxa.csv.gz"};
    for (size_t i = 0; i < countof(FILE_NAMES) && !dictionary->taxa.count; i++) {
        for (size_t member = 0; member < container->members.count && !container->hash; member++)
            if (strcmp(get_base_name(container->members.items[member]), FILE_NAMES[i]) == 0)
                return rk_species_dictionary_read_taxa(ctx, dictionary, container->path);
        RK_TRY(load_sibling_taxa(ctx, container, FILE_NAMES[i], dictionary));
    }
    return RK_OK;
}

/* Sets out->constant to the species named by the member's or file's name, without its extension. */
static rk_status use_file_name_as_species(rk_context *ctx, const rk_container *container, size_t member,
                                          rk_species_column *out) {
    const char *member_name = container->members.items[member];
    rk_field stem = rk_field_from_string(*member_name      ? get_base_name(member_name)
                                         : container->hash ? "species"
                                                           : get_base_name(container->path));
    stem.length -= rk_has_extension(stem.chars, ".gz") ? strlen(".gz") : 0;
    const char *dot = stem.chars + stem.length - (stem.length > 0);
    while (dot > stem.chars && *dot != '.')
        dot--;
    if (dot > stem.chars && dot[1] != ' ')
        stem.length = (size_t)(dot - stem.chars);
    RK_TRY(rk_species_dictionary_intern(ctx, out->dictionary, stem, RK_NAME_VERBATIM, &out->constant));
    if (out->constant.drop_reason != RK_NOT_DROPPED)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has no species column; specify it with --species-column, or the one species with "
                       "--species-name",
                       container->labels.items[member]);
    rk_emit_note(ctx,
                 "%s has no species column, so all its rows are assigned to '%s'; --species-column or "
                 "--species-name changes that",
                 container->labels.items[member], out->dictionary->names.items[out->constant.id]);
    return RK_OK;
}

static rk_status select_without_column(rk_context *ctx, const rk_record_options *options,
                                       const rk_container *container, size_t member,
                                       const rk_block_reader *reader, rk_species_column *out) {
    rk_inferred_columns inferred;
    out->is_constant = true;
    if (options->species_name)
        return rk_species_dictionary_intern(ctx, out->dictionary, rk_field_from_string(options->species_name),
                                            RK_NAME_VERBATIM, &out->constant);
    RK_TRY(rk_infer_columns(ctx, reader, &inferred));
    size_t column = inferred.binomial_column;
    if (column == RK_NO_COLUMN && inferred.presence_column != RK_NO_COLUMN)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s:%zu: no column is called species, and the zeros in '%s' may be absences. If so, specify that "
            "column with --presence-column, or reshape the table to one row per species and site; if every "
            "row is a presence, specify the species with --species-name",
            reader->stream->name, reader->header.line, reader->header.names.items[inferred.presence_column]);
    if (column == RK_NO_COLUMN)
        return use_file_name_as_species(ctx, container, member, out);
    *out = (rk_species_column){
        .dictionary = out->dictionary, .column = RK_COLUMN_NAME, .kind = RK_NAME_SCIENTIFIC};
    if (column == reader->columns[RK_COLUMN_NAME])
        return RK_OK;
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s:%zu: no column is called species, but '%s' may contain species names. Select it with "
                   "--species-column or, if the file has one species, specify that with --species-name",
                   reader->stream->name, reader->header.line, reader->header.names.items[column]);
}

rk_status rk_species_column_select(rk_context *ctx, const rk_record_options *options,
                                   rk_species_dictionary *dictionary, const rk_container *container,
                                   size_t member, const rk_block_reader *reader, rk_column_set columns,
                                   rk_species_column *out) {
    *out = (rk_species_column){.dictionary = dictionary,
                               .column = RK_COLUMN_SPECIES,
                               .has_genus = rk_column_set_contains(columns, RK_COLUMN_GENUS)};
    /* In a publisher's download, an empty species means a genus or species complex. In a hand-made table it
     * is just an omission. */
    out->has_fallback =
        dictionary->keeps_unidentified || !rk_column_set_contains(columns, RK_COLUMN_PUBLISHER_MARKER);
    if (!rk_has_species_column(columns))
        return select_without_column(ctx, options, container, member, reader, out);
    while (!rk_column_set_contains(columns, out->column))
        out->column++;
    if (out->column == RK_COLUMN_SCIENTIFIC_NAME)
        out->kind = RK_NAME_SCIENTIFIC;
    if (out->column != RK_COLUMN_TAXON_ID)
        return RK_OK;
    if (rk_column_set_contains(columns, RK_COLUMN_QUALITY_GRADE))
        RK_TRY(load_inaturalist_taxa(ctx, container, dictionary));
    /* The taxon names of SINR's training table. */
    RK_TRY(load_sibling_taxa(ctx, container, "geo_prior_train_meta.json", dictionary));
    if (dictionary->taxa.count)
        out->kind = RK_NAME_TAXON_ID;
    else
        rk_emit_note(ctx, "%s has only taxon ids, which are used as names; --taxa loads iNaturalist's names",
                     reader->stream->name);
    return RK_OK;
}

void rk_species_cache_free(rk_species_cache *cache) {
    for (size_t kind = 0; kind < RK_NAME_KIND_COUNT; kind++)
        rk_hash_map_free(&cache->entries[kind]);
    rk_string_buffer_free(&cache->joined_name);
}

/* Handles a cache miss: validates `raw_name`, interns it, and adds the result to `entries`. */
static rk_status intern_and_cache(rk_context *ctx, rk_species_dictionary *dictionary, rk_hash_map *entries,
                                  const rk_record_row *row, rk_field raw_name, rk_name_kind kind,
                                  rk_species_entry *out) {
    const char *table_name = row->reader->stream->name;
    RK_TRY(rk_block_reader_check_utf8(ctx, row->reader, row->block, raw_name));
    if (raw_name.length > RK_MAX_SPECIES_NAME_BYTES)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s:%zu: the name '%.*s...' is longer than the limit of %zu bytes; look for a stray quote",
            table_name, row->block->line, RK_FIELD_FORMAT_ARGS(raw_name), RK_MAX_SPECIES_NAME_BYTES);
    if (row->reader->header.dialect.allows_stray_quotes && raw_name.length && *raw_name.chars == '"' &&
        !memchr(raw_name.chars + 1, '"', raw_name.length - 1))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: a quote opens the name %.*s and is not closed; remove it", table_name,
                       row->block->line, RK_FIELD_FORMAT_ARGS(raw_name));
    RK_TRY(rk_species_dictionary_intern(ctx, dictionary, raw_name, kind, out));
    if (out->id >= RK_MAX_SPECIES_COUNT)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s:%zu: there are more species than the limit of %zu; check --species-column, or split "
            "the file",
            table_name, row->block->line, RK_MAX_SPECIES_COUNT);
    return rk_hash_map_insert(ctx, entries, raw_name.chars, raw_name.length,
                              (size_t)out->id << CACHED_REASON_BITS | out->drop_reason, nullptr);
}

static rk_status look_up_species(rk_context *ctx, const rk_species_column *species_column,
                                 rk_species_cache *cache, const rk_record_row *row, rk_field raw_name,
                                 rk_name_kind kind, rk_species_entry *out) {
    const size_t *cached = rk_hash_map_find(&cache->entries[kind], raw_name.chars, raw_name.length);
    if (!cached)
        return intern_and_cache(ctx, species_column->dictionary, &cache->entries[kind], row, raw_name, kind,
                                out);
    *out = (rk_species_entry){(uint32_t)(*cached >> CACHED_REASON_BITS),
                              (rk_drop_reason)(*cached & ((1U << CACHED_REASON_BITS) - 1))};
    return RK_OK;
}

/* If *raw_name is a bare epithet and the row has a genus, points it at "GENUS EPITHET" in `joined`. */
static rk_status prepend_genus(rk_context *ctx, rk_string_buffer *joined, const rk_record_row *row,
                               rk_field *raw_name) {
    if (!raw_name->length || memchr(raw_name->chars, ' ', raw_name->length) ||
        memchr(raw_name->chars, '_', raw_name->length))
        return RK_OK;
    rk_field genus = rk_record_row_get_field(row, RK_COLUMN_GENUS);
    if (!rk_is_letter(*raw_name->chars) || rk_field_is_missing(genus) || rk_field_is_missing(*raw_name) ||
        rk_is_digit(raw_name->chars[raw_name->length - 1]))
        return RK_OK;
    joined->length = 0;
    RK_TRY(rk_string_buffer_append(ctx, joined, genus.chars, genus.length));
    RK_TRY(rk_string_buffer_append(ctx, joined, " ", 1));
    RK_TRY(rk_string_buffer_append(ctx, joined, raw_name->chars, raw_name->length));
    *raw_name = (rk_field){joined->chars, joined->length};
    return RK_OK;
}

rk_status rk_species_column_read(rk_context *ctx, const rk_species_column *species_column,
                                 rk_species_cache *cache, const rk_record_row *row, rk_species_entry *out) {
    *out = species_column->constant;
    if (species_column->is_constant)
        return RK_OK;
    rk_field raw_name = rk_record_row_get_field(row, species_column->column);
    if (species_column->has_genus &&
        (species_column->column == RK_COLUMN_SPECIES || species_column->column == RK_COLUMN_EPITHET))
        RK_TRY(prepend_genus(ctx, &cache->joined_name, row, &raw_name));
    RK_TRY(look_up_species(ctx, species_column, cache, row, raw_name, species_column->kind, out));
    if (out->drop_reason != RK_DROP_NO_NAME)
        return RK_OK;
    raw_name = rk_record_row_get_field(row, RK_COLUMN_SCIENTIFIC_NAME);
    if (species_column->has_fallback)
        return look_up_species(ctx, species_column, cache, row, raw_name, RK_NAME_SCIENTIFIC, out);
    if (!rk_field_is_missing(raw_name))
        out->drop_reason = RK_DROP_UNIDENTIFIED;
    return RK_OK;
}
