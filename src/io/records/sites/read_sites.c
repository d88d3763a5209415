#include "io/records/sites/read_sites.h"

#include "base/memory.h"
#include "io/records/species/species_name.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>
#include <strings.h>

rk_status rk_table_predictors_read(rk_context *ctx, const rk_record_options *options, const char *path,
                                   const char *categorical, rk_predictors *out) {
    RK_AUTO(rk_site_table) table = {};
    RK_TRY(rk_site_table_open(
        ctx, options, path,
        (rk_site_request){.coordinate_mode = RK_COORDINATES_ANY_UNITS, .categorical = categorical}, &table));
    RK_TRY(RK_NEW(out->summaries, table.predictors.count));
    RK_TRY(rk_site_table_list_classes(ctx, &table, &out->legend));
    out->names = RK_MOVE(table.predictors);
    out->is_categorical = RK_MOVE(table.is_categorical);
    return RK_OK;
}

void rk_table_predictors_free(rk_predictors *predictors) {
    rk_string_list_free(&predictors->names);
    free(predictors->summaries);
    free(predictors->is_categorical);
    rk_legend_free(&predictors->legend);
}

/* Site sets by species name. The two arrays are parallel, and sorted by name. */
typedef struct {
    rk_string_list names;
    rk_sites *sets;
    size_t capacity;
} site_set_map;

static void site_set_map_free(site_set_map *sets_by_name) {
    rk_sites_free_array(sets_by_name->sets, sets_by_name->names.count);
    rk_string_list_free(&sets_by_name->names);
}

/* Sets *out to the site set for `name`, inserting an empty one if there is none. */
static rk_status find_or_insert_set(rk_context *ctx, site_set_map *sets_by_name, const char *name,
                                    size_t predictor_count, rk_sites **out) {
    size_t index = sets_by_name->names.count;
    if (!sets_by_name->sets || !rk_string_list_find(&sets_by_name->names, name, &index)) {
        RK_TRY(RK_RESERVE(sets_by_name->sets, sets_by_name->capacity, sets_by_name->names.count + 1));
        RK_TRY(rk_string_list_add(ctx, &sets_by_name->names, name, strlen(name)));
        char **names = sets_by_name->names.items, *added_name = names[sets_by_name->names.count - 1];
        for (index = sets_by_name->names.count - 1; index > 0 && strcmp(names[index - 1], name) > 0;
             index--) {
            names[index] = names[index - 1];
            sets_by_name->sets[index] = sets_by_name->sets[index - 1];
        }
        names[index] = added_name;
        sets_by_name->sets[index] = (rk_sites){.predictor_count = predictor_count};
    }
    *out = &sets_by_name->sets[index];
    return RK_OK;
}

typedef struct {
    size_t total, unnamed, other_detection, incomplete;
} row_counts;

/* Adds the current row to its species' set if its detection is `expected`. For a background table, `expected`
 * is RK_UNSURVEYED, and all rows go into the set named "". `name` is scratch. */
static rk_status add_row(rk_context *ctx, rk_site_source source, rk_site_table *table, rk_detection expected,
                         rk_string_buffer *name, site_set_map *sets_by_name, row_counts *counts) {
    rk_detection detection = expected;
    rk_sites *sites = nullptr;
    counts->total++;
    if (rk_site_table_is_totals_row(table)) {
        counts->unnamed++;
        return RK_OK;
    }
    if (expected != RK_UNSURVEYED) {
        RK_TRY(rk_site_table_get_species(ctx, table, name));
        if (table->presence_column != RK_NO_COLUMN)
            RK_TRY(rk_site_table_get_detection(ctx, table, table->presence_column, &detection));
        if (name->length == 0 || detection != expected) {
            ++*(name->length ? &counts->other_detection : &counts->unnamed);
            return RK_OK;
        }
    }
    RK_TRY(find_or_insert_set(ctx, sets_by_name, name->length ? name->chars : "",
                              source.predictors->names.count, &sites));
    size_t initial_count = sites->count;
    bool has_coordinates = !isnan(table->point.longitude);
    if (has_coordinates && source.predictors->sample)
        RK_TRY(rk_sites_add_from_layers(ctx, sites, source.predictors, RK_SAMPLE_NEAREST, &table->point, 1));
    else if (has_coordinates &&
             rk_sites_is_complete(
                 &(rk_sites){.predictor_count = sites->predictor_count, .values = table->values}, 0))
        RK_TRY(rk_sites_add(ctx, sites, table->point, table->values));
    counts->incomplete += sites->count == initial_count;
    return RK_OK;
}

/* Adds the rows of the table at `path` to `sets_by_name`, as add_row does. */
static rk_status read_site_sets(rk_context *ctx, rk_site_source source, const char *path,
                                rk_detection expected, site_set_map *sets_by_name) {
    RK_AUTO(rk_site_table) table = {};
    RK_AUTO(rk_string_buffer) name = {};
    bool is_sampled = source.predictors->sample;
    rk_site_request request = {.coordinate_mode =
                                   is_sampled ? RK_COORDINATES_GEOGRAPHIC : RK_COORDINATES_ANY_UNITS,
                               .needs_species = expected != RK_UNSURVEYED,
                               .predictors = is_sampled ? &(rk_predictors){} : source.predictors};
    RK_TRY(rk_site_table_open(ctx, source.options, path, request, &table));
    if (expected == RK_PRESENT && source.options->presence_column && table.presence_column == RK_NO_COLUMN)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no column %s, which --presence-column names", path,
                       source.options->presence_column);
    RK_TRY(rk_site_table_check_factors(ctx, &table));
    row_counts counts = {};
    for (bool has_row = true;;) {
        RK_TRY(rk_site_table_read_row(ctx, &table, &has_row));
        if (!has_row)
            break;
        RK_TRY(add_row(ctx, source, &table, expected, &name, sets_by_name, &counts));
    }
    size_t skipped_count = counts.unnamed + counts.other_detection + counts.incomplete;
    if (skipped_count)
        rk_emit_note(ctx,
                     "%s: used %zu of %zu rows. Without coordinates or a predictor's value: %zu; without a "
                     "species: %zu; not marked %s: %zu.",
                     path, counts.total - skipped_count, counts.total, counts.incomplete, counts.unnamed,
                     expected == RK_ABSENT ? "absent" : "present", counts.other_detection);
    if (skipped_count == counts.total)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no usable row%s", path,
                       counts.incomplete ? "; each needs coordinates and a value of every predictor" : "");
    return RK_OK;
}

rk_status rk_site_records_read(rk_context *ctx, rk_site_source source, rk_files files, rk_records *out) {
    RK_AUTO(site_set_map) sets_by_name = {};
    for (size_t i = 0; i < files.count; i++)
        RK_TRY(read_site_sets(ctx, source, files.paths[i], RK_PRESENT, &sets_by_name));
    out->species = RK_MOVE(sets_by_name.names);
    out->sites = RK_MOVE(sets_by_name.sets);
    return RK_OK;
}

rk_status rk_background_read(rk_context *ctx, rk_site_source source, const char *path, rk_sites *out) {
    RK_AUTO(site_set_map) sets_by_name = {};
    RK_TRY(read_site_sets(ctx, source, path, RK_UNSURVEYED, &sets_by_name));
    if (sets_by_name.sets)
        *out = RK_MOVE(sets_by_name.sets[0]);
    return RK_OK;
}

rk_status rk_absences_read(rk_context *ctx, rk_site_source source, const char *path,
                           const rk_string_list *species, rk_sites **out) {
    RK_AUTO(site_set_map) sets_by_name = {};
    RK_TRY(RK_NEW(*out, species->count));
    RK_TRY(read_site_sets(ctx, source, path, RK_ABSENT, &sets_by_name));
    for (size_t i = 0, set_index = 0; i < species->count; i++) {
        (*out)[i].predictor_count = source.predictors->names.count;
        if (sets_by_name.sets && rk_string_list_find(&sets_by_name.names, species->items[i], &set_index))
            RK_TRY(rk_sites_append(ctx, &(*out)[i], &sets_by_name.sets[set_index]));
    }
    return RK_OK;
}

enum { SPECIES_REQUEST, GROUP_REQUEST };

/* Sets labels[i] to the group name of species i, for each species in `table`. `group_names` owns the strings.
 */
static rk_status read_group_labels(rk_context *ctx, rk_table *table, const rk_string_list *species,
                                   rk_string_list *group_names, const char **labels) {
    RK_AUTO(rk_string_buffer) name = {};
    for (bool has_row = true;;) {
        RK_TRY(rk_table_read_row(ctx, table, &has_row));
        if (!has_row)
            return RK_OK;
        rk_field raw_name = rk_table_get_field(table, SPECIES_REQUEST),
                 group = rk_table_get_field(table, GROUP_REQUEST);
        size_t index = 0;
        RK_TRY(rk_normalize_species_name(ctx, raw_name.chars, raw_name.length, &name));
        if (!rk_string_list_find(species, name.chars, &index) || rk_field_is_missing(group))
            continue;
        RK_TRY(rk_string_list_add(ctx, group_names, group.chars, group.length));
        const char *label = group_names->items[group_names->count - 1];
        if (labels[index] && strcasecmp(labels[index], label) != 0)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s:%zu: %s is already in the group %s; keep one row per species",
                           rk_table_get_name(table), rk_table_get_line(table), name.chars, labels[index]);
        labels[index] = label;
    }
}

rk_status rk_read_group_names(rk_context *ctx, const char *path, const char *encoding,
                              const rk_string_list *species, rk_string_list *out) {
    static const rk_column_request COLUMNS[] = {{RK_SPECIES_COLUMN_NAMES, true}, {"group", true}};
    RK_AUTO_PTR(rk_table) table = nullptr;
    RK_AUTO(rk_string_list) names = {};
    RK_AUTO_FREE const char **labels = nullptr;
    size_t ungrouped_count = 0;
    RK_TRY(RK_NEW(labels, species->count));
    RK_TRY(rk_table_open(ctx, path, encoding, COLUMNS, countof(COLUMNS), &table));
    RK_TRY(read_group_labels(ctx, table, species, &names, labels));
    for (size_t i = 0; i < species->count; i++) {
        const char *label = labels[i] ? labels[i] : "(no group)";
        ungrouped_count += !labels[i];
        RK_TRY(rk_string_list_add(ctx, out, label, strlen(label)));
    }
    if (ungrouped_count == species->count)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s assigns a group to none of the species, such as %s", path,
                       species->items[0]);
    if (ungrouped_count)
        rk_emit_note(ctx, "%s assigns no group to %zu species, which count as one group.", path,
                     ungrouped_count);
    return RK_OK;
}

rk_status rk_read_group_indexes(rk_context *ctx, const char *path, const char *encoding,
                                const rk_string_list *species, size_t *groups) {
    RK_AUTO(rk_string_list) labels = {};
    RK_TRY(rk_read_group_names(ctx, path, encoding, species, &labels));
    /* Advance each species to the first species that starts a group with the same label. */
    for (size_t i = 0; i < labels.count; i++)
        while (groups[i] < i &&
               (groups[groups[i]] != groups[i] || strcasecmp(labels.items[groups[i]], labels.items[i]) != 0))
            groups[i]++;
    return RK_OK;
}
