#include "io/records/sites/survey.h"

#include "base/memory.h"
#include "io/records/species/species_dictionary.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

bool rk_is_survey_file(const char *path) {
    static const char *const EXTENSIONS[] = {".csv",    ".tsv",    ".txt", ".csv.gz",
                                             ".tsv.gz", ".txt.gz", ".xlsx"};
    for (size_t i = 0; i < countof(EXTENSIONS); i++)
        if (rk_has_extension(path, EXTENSIONS[i]))
            return true;
    return false;
}

typedef struct {
    rk_site_table table;
    const rk_string_list *species;
    size_t *columns; /* for a wide table, each species' column or RK_NO_COLUMN; nullptr for a long table */
    rk_species_dictionary dictionary;
    rk_string_buffer name;        /* scratch */
    rk_string_list unknown_names; /* the table's names that are not in `species` */
    rk_hash_map unknown_name_set;
    rk_survey *survey;
} survey_reader;

static void survey_reader_free(survey_reader *reader) {
    rk_site_table_free(&reader->table);
    free(reader->columns);
    rk_species_dictionary_free(&reader->dictionary);
    rk_string_buffer_free(&reader->name);
    rk_string_list_free(&reader->unknown_names);
    rk_hash_map_free(&reader->unknown_name_set);
}

static rk_status find_species_columns(rk_context *ctx, survey_reader *reader) {
    const rk_string_list *header = rk_table_get_header(reader->table.points.table);
    RK_TRY(RK_NEW(reader->columns, reader->species->count));
    for (size_t species_index = 0; species_index < reader->species->count; species_index++)
        reader->columns[species_index] = RK_NO_COLUMN;
    for (size_t column = 0, species_index = 0; column < header->count; column++) {
        RK_TRY(rk_species_dictionary_get_accepted_name(
            ctx, &reader->dictionary, rk_field_from_string(header->items[column]), &reader->name));
        if (!rk_string_list_find(reader->species, reader->name.chars, &species_index))
            continue;
        if (reader->columns[species_index] != RK_NO_COLUMN)
            return rk_fail(ctx, RK_ERROR_INPUT, "%s has two columns for %s; remove one",
                           rk_table_get_name(reader->table.points.table), reader->name.chars);
        reader->columns[species_index] = column;
    }
    return RK_OK;
}

/* Adds the current row's observation of `species`, unless `column` is RK_NO_COLUMN or its field is missing.
 */
static rk_status add_observation(rk_context *ctx, const survey_reader *reader, size_t species,
                                 size_t column) {
    rk_survey_observations *observations = &reader->survey->observations[species];
    rk_detection detection = RK_UNSURVEYED;
    if (column != RK_NO_COLUMN)
        RK_TRY(rk_site_table_get_detection(ctx, &reader->table, column, &detection));
    if (detection == RK_UNSURVEYED)
        return RK_OK;
    RK_TRY(RK_RESERVE(observations->items, observations->capacity, observations->count + 1));
    observations->items[observations->count++] =
        (rk_survey_observation){(uint32_t)reader->survey->sites.count, detection == RK_PRESENT};
    return RK_OK;
}

static rk_status add_unknown_name(rk_context *ctx, survey_reader *reader) {
    rk_field name = {reader->name.chars, reader->name.length};
    if (!name.length || rk_hash_map_find(&reader->unknown_name_set, name.chars, name.length))
        return RK_OK;
    RK_TRY(rk_hash_map_insert(ctx, &reader->unknown_name_set, name.chars, name.length, 0, nullptr));
    return rk_string_list_add(ctx, &reader->unknown_names, name.chars, name.length);
}

static rk_status report_unknown_names(rk_context *ctx, const char *path, rk_string_list *names) {
    constexpr size_t MAX_LISTED_NAMES = 10;
    RK_AUTO(rk_string_buffer) description = {};
    rk_string_list_sort(names);
    RK_TRY(rk_string_list_summarize(ctx, names, MAX_LISTED_NAMES, &description));
    rk_emit_note(ctx, "%s: the rows of other names are left out, unless --synonyms merges them: %s", path,
                 description.chars);
    return RK_OK;
}

static rk_status add_row(rk_context *ctx, survey_reader *reader) {
    size_t species_index = 0;
    if (reader->columns) {
        for (; species_index < reader->species->count; species_index++)
            RK_TRY(add_observation(ctx, reader, species_index, reader->columns[species_index]));
    } else {
        RK_TRY(rk_site_table_get_species(ctx, &reader->table, &reader->name));
        RK_TRY(rk_species_dictionary_get_accepted_name(
            ctx, &reader->dictionary, rk_field_from_string(reader->name.chars), &reader->name));
        RK_TRY(rk_string_list_find(reader->species, reader->name.chars, &species_index)
                   ? add_observation(ctx, reader, species_index, reader->table.presence_column)
                   : add_unknown_name(ctx, reader));
    }
    return rk_sites_add(ctx, &reader->survey->sites, reader->table.point, reader->table.values);
}

rk_status rk_survey_read(rk_context *ctx, const rk_record_options *options, const char *path,
                         rk_site_request request, const rk_string_list *species, rk_survey *out) {
    RK_AUTO(survey_reader) reader = {
        .species = species, .dictionary = RK_SPECIES_DICTIONARY_INITIALIZER, .survey = out};
    RK_TRY(RK_NEW(out->observations, species->count));
    out->species_count = species->count;
    RK_TRY(rk_species_dictionary_read_synonyms(ctx, &reader.dictionary, options));
    RK_TRY(rk_site_table_open(ctx, options, path, request, &reader.table));
    out->sites.predictor_count = reader.table.predictors.count;
    if (reader.table.presence_column == RK_NO_COLUMN ||
        !(rk_site_table_has_species(&reader.table) || options->species_name))
        RK_TRY(find_species_columns(ctx, &reader));
    size_t skipped_count = 0;
    for (bool has_row = true;;) {
        RK_TRY(rk_site_table_read_row(ctx, &reader.table, &has_row));
        if (!has_row)
            break;
        if (isnan(reader.table.point.longitude) || rk_site_table_is_totals_row(&reader.table))
            skipped_count++;
        else
            RK_TRY(add_row(ctx, &reader));
    }
    if (reader.unknown_names.count)
        RK_TRY(report_unknown_names(ctx, path, &reader.unknown_names));
    if (skipped_count)
        rk_emit_note(ctx, "%s: skipped %zu rows that have no coordinates or are totals.", path,
                     skipped_count);
    for (size_t i = 0; i < species->count; i++)
        if (out->observations[i].count)
            return RK_OK;
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s has no presence or absence of any species such as %s. It needs a column of 0 and 1 "
                   "named after each, or the columns species and presence",
                   path, species->count ? species->items[0] : "");
}
