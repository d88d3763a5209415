#include "io/results/threshold_table.h"

#include "base/memory.h"
#include "data/name_notes.h"
#include "io/records/species/species_name.h"
#include "io/table/table.h"
#include "models/maxent/score_scale.h"

#include <float.h>
#include <stdcountof.h>
#include <stdio.h>
#include <string.h>

#define HEADER                                                                                               \
    "species,rule,threshold,core_threshold,possible_threshold,presence_cells," RK_SCORE_SOURCE_COLUMN

/* Indexes into COLUMNS. The threshold columns come first, and are indexed by level. */
enum {
    SPECIES_COLUMN = RK_LEVEL_COUNT,
    USAGE_COLUMN,
    MASK_COLUMN,
    RESOLUTION_COLUMN,
    OUTLINE_COLUMN,
    SCORE_SOURCE_COLUMN
};
static const rk_column_request COLUMNS[] = {
    [RK_LEVEL_RANGE] = {"threshold", true},
    [RK_LEVEL_CORE] = {"core_threshold", false},
    [RK_LEVEL_POSSIBLE] = {"possible_threshold", false},
    [SPECIES_COLUMN] = {RK_SPECIES_COLUMN_NAMES, true},
    [USAGE_COLUMN] = {RK_REFERENCE_USAGE_COLUMN, false},
    [MASK_COLUMN] = {"mask", false},
    [RESOLUTION_COLUMN] = {"resolution", false},
    [OUTLINE_COLUMN] = {"outline", false},
    [SCORE_SOURCE_COLUMN] = {RK_SCORE_SOURCE_COLUMN, false},
};

static const char *const USAGE_NAMES[] = {[RK_REFERENCE_UNUSED] = "unseen",
                                          [RK_REFERENCE_OPTIMIZED] = "seen",
                                          [RK_REFERENCE_SAMPLED] = "sampled",
                                          [RK_REFERENCE_TRAINED] = "taught"};

void rk_write_reference_usage(rk_csv *csv, const rk_thresholds *thresholds, size_t row) {
    char sample_description[80];
    rk_reference_usage usage = thresholds->rows[row].reference_usage;
    snprintf(sample_description, sizeof sample_description, "%s %.15g%% with seed %zu",
             USAGE_NAMES[RK_REFERENCE_SAMPLED], thresholds->options.truth_percent, thresholds->seed);
    rk_csv_write_string(csv, usage == RK_REFERENCE_SAMPLED ? sample_description : USAGE_NAMES[usage]);
}

rk_status rk_threshold_table_write(rk_context *ctx, const rk_model *model, const rk_thresholds *thresholds,
                                   const char *path) {
    const rk_rule *rule = thresholds->rule;
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    rk_score_name score_name;
    RK_TRY(rk_model_get_score_name(ctx, model, &score_name));
    RK_TRY(rk_csv_open(ctx, path, rule->expert_method ? HEADER "," RK_REFERENCE_USAGE_COLUMN : HEADER, &csv));
    for (size_t i = 0; i < thresholds->count; i++) {
        const rk_threshold_row *row = &thresholds->rows[i];
        rk_csv_write_string(csv, model->species.items[row->species]);
        rk_csv_write_string(csv, rule->name);
        for (size_t level = 0; level < RK_LEVEL_COUNT; level++)
            rk_csv_write_number(csv, row->levels[level], FLT_DECIMAL_DIG);
        rk_csv_write_number(csv, rule->ignores_records ? NAN : (double)row->presence_count, DBL_DIG);
        rk_csv_write_string(csv, score_name.chars);
        if (rule->expert_method)
            rk_write_reference_usage(csv, thresholds, i);
        rk_csv_end_row(csv);
    }
    return rk_csv_finish(ctx, csv);
}

/* Parses "sampled PERCENT% with seed SEED". */
static bool parse_sample_description(rk_field field, double *percent, double *seed) {
    const char *percent_sign = memchr(field.chars, '%', field.length);
    if (!percent_sign || !rk_field_consume_prefix(&field, "sampled "))
        return false;
    rk_field rest = {percent_sign, (size_t)(field.chars + field.length - percent_sign)};
    return rk_field_parse_number((rk_field){field.chars, (size_t)(percent_sign - field.chars)}, '.',
                                 percent) &&
           *percent > 0 && *percent < 100 && rk_field_consume_prefix(&rest, "% with seed ") &&
           rk_field_parse_number(rest, '.', seed) && *seed >= 0 && *seed < 0x1p53;
}

/* All sampled rows must have the same percentage and seed, which are stored in `thresholds`. */
static rk_status read_reference_usage(rk_context *ctx, rk_table *table, rk_thresholds *thresholds,
                                      rk_reference_usage *usage) {
    rk_field field = rk_table_get_field(table, USAGE_COLUMN);
    double percent = 0, seed = 0;
    if (rk_field_is_missing(field))
        return RK_OK;
    for (*usage = 0; *usage < countof(USAGE_NAMES); ++*usage)
        if (*usage != RK_REFERENCE_SAMPLED &&
            rk_field_equals(field, rk_field_from_string(USAGE_NAMES[*usage])))
            return RK_OK;
    if (!parse_sample_description(field, &percent, &seed) ||
        (thresholds->options.truth_percent > 0 &&
         (percent != thresholds->options.truth_percent || (size_t)seed != thresholds->seed)))
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s:%zu: %s '%.*s' is not as one run of threshold writes it; expected unseen, seen, taught, "
            "or 'sampled P%% with seed N' with the same P and N in all rows",
            rk_table_get_name(table), rk_table_get_line(table), RK_REFERENCE_USAGE_COLUMN,
            RK_FIELD_FORMAT_ARGS(field));
    *usage = RK_REFERENCE_SAMPLED;
    thresholds->options.truth_percent = percent;
    thresholds->seed = (size_t)seed;
    return RK_OK;
}

static rk_status read_levels(rk_context *ctx, rk_table *table, const rk_model *model, float *levels) {
    double max_score = rk_model_get_max_score(model);
    for (size_t level = 0; level < RK_LEVEL_COUNT; level++) {
        double value = 0;
        RK_TRY(rk_table_parse_number(ctx, table, level, &value));
        /* A scale with negative scores, such as logits, is unbounded. */
        if (model->min_score < 0 ? fabs(value) > FLT_MAX : value < 0 || value > max_score * (1 + 1e-8))
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s:%zu: %s %g is outside %g..%g, the range of the model's scores",
                           rk_table_get_name(table), rk_table_get_line(table), COLUMNS[level].names, value,
                           model->min_score, max_score);
        levels[level] = (float)value;
    }
    /* The levels must stay nested, even if a user has moved the range's threshold past one of the others. */
    if (levels[RK_LEVEL_CORE] < levels[RK_LEVEL_RANGE])
        levels[RK_LEVEL_CORE] = levels[RK_LEVEL_RANGE];
    if (levels[RK_LEVEL_POSSIBLE] > levels[RK_LEVEL_RANGE])
        levels[RK_LEVEL_POSSIBLE] = levels[RK_LEVEL_RANGE];
    return RK_OK;
}

static void read_mask(rk_table *table, const rk_model *model, size_t species, rk_recorded_masks *masks) {
    rk_field name = rk_table_get_field(table, MASK_COLUMN);
    masks->has_region_option |= rk_field_consume_prefix(&name, RK_REGION_MASK_PREFIX);
    rk_realm realm = RK_REALM_UNSPECIFIED;
    for (rk_realm candidate = 0; candidate < RK_REALM_LIMIT; candidate++)
        if (rk_realm_is_valid(candidate) && rk_field_match(name, rk_realm_get_name(candidate)))
            realm = candidate;
    if (realm == RK_REALM_UNSPECIFIED && !rk_field_match(name, "file"))
        return;
    masks->has_realm[realm] = true;
    masks->has_mask_option |=
        !rk_field_match(name, rk_realm_get_name(rk_footprints_get(&model->footprints, species).realm));
}

/* Sets thresholds->resolution if the row has a valid resolution other than the species' default. */
static void read_resolution(rk_table *table, const rk_model *model, size_t species,
                            rk_thresholds *thresholds) {
    double resolution = 0;
    if (rk_field_parse_number(rk_table_get_field(table, RESOLUTION_COLUMN), '.', &resolution) &&
        resolution >= (double)RK_TILE_DEPTH && resolution <= (double)RK_MAX_RESOLUTION &&
        (int)resolution != rk_model_get_map_resolution(model, species, RK_UNSET))
        thresholds->resolution = (size_t)resolution;
}

static void read_outline(rk_table *table, rk_thresholds *thresholds) {
    static_assert(RK_OUTLINE_SMOOTH == 1 && RK_OUTLINE_CELLS == 2, "rk_field_match returns these positions");
    size_t outline = rk_field_match(rk_table_get_field(table, OUTLINE_COLUMN), "smooth|cells");
    if (outline != RK_OUTLINE_AUTO)
        thresholds->outline = outline;
}

static rk_status check_score_source(rk_context *ctx, rk_table *table, const rk_model *model,
                                    const char *expected) {
    rk_field actual = rk_table_get_field(table, SCORE_SOURCE_COLUMN);
    if (rk_field_is_missing(actual) || rk_model_has_species_layers(model) ||
        rk_field_equals(actual, rk_field_from_string(expected)))
        return RK_OK;
    return rk_fail(
        ctx, RK_ERROR_INPUT,
        "%s:%zu: the threshold is for scores of %.*s, but these are of %s. Run threshold for this model "
        "or, if this is intended, delete the column " RK_SCORE_SOURCE_COLUMN,
        rk_table_get_name(table), rk_table_get_line(table), RK_FIELD_FORMAT_ARGS(actual), expected);
}

rk_status rk_threshold_table_read(rk_context *ctx, const char *path, const char *encoding,
                                  const rk_model *model, rk_thresholds *out, rk_recorded_masks *masks) {
    RK_AUTO_PTR(rk_table) table = nullptr;
    RK_AUTO_FREE size_t *line_numbers = nullptr; /* by species; 0 until its row is read */
    RK_AUTO(rk_string_buffer) name = {};
    RK_AUTO(rk_string_list) unknown_names = {};
    rk_score_name score_name;
    RK_TRY(RK_NEW(out->rows, model->species.count));
    RK_TRY(RK_NEW(line_numbers, model->species.count));
    for (; out->count < model->species.count; out->count++)
        out->rows[out->count] = (rk_threshold_row){.species = out->count, .levels = {NAN, NAN, NAN}};
    RK_TRY(rk_table_open(ctx, path, encoding, COLUMNS, countof(COLUMNS), &table));
    RK_TRY(rk_model_get_score_name(ctx, model, &score_name));
    for (bool has_row = true;;) {
        RK_TRY(rk_table_read_row(ctx, table, &has_row));
        if (!has_row)
            return rk_note_names(ctx, "In the thresholds but not in the model", &unknown_names);
        rk_field field = rk_table_get_field(table, SPECIES_COLUMN);
        size_t species = 0;
        RK_TRY(rk_normalize_species_name(ctx, field.chars, field.length, &name));
        if (!rk_string_list_find(&model->species, name.chars, &species)) {
            RK_TRY(rk_string_list_add(ctx, &unknown_names, name.chars, name.length));
            continue;
        }
        if (line_numbers[species])
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s:%zu: %s already has a threshold on line %zu; keep one row per species",
                           rk_table_get_name(table), rk_table_get_line(table), name.chars,
                           line_numbers[species]);
        line_numbers[species] = rk_table_get_line(table);
        RK_TRY(check_score_source(ctx, table, model, score_name.chars));
        RK_TRY(read_levels(ctx, table, model, out->rows[species].levels));
        RK_TRY(read_reference_usage(ctx, table, out, &out->rows[species].reference_usage));
        read_mask(table, model, species, masks);
        read_resolution(table, model, species, out);
        read_outline(table, out);
    }
}
