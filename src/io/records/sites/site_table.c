#include "io/records/sites/site_table.h"

#include "base/hash_map.h"
#include "base/memory.h"
#include "io/records/species/species_name.h"
#include "options/parsing.h"

#include <float.h>
#include <math.h>
#include <stdcountof.h>
#include <string.h>
#include <strings.h>

/* The column requests that follow the coordinate columns. */
enum { SPECIES_REQUEST = RK_POINT_REQUEST_COUNT, PRESENCE_REQUEST, FIRST_PREDICTOR_REQUEST, REQUEST_COUNT };

static constexpr size_t MAX_LISTED_NAMES = 40;
/* Maxent's missing-value marker. */
static constexpr double NO_DATA = -9999;
/* Fewer names than for occurrence tables, because short ones such as pb and pres may be predictor names. */
static const char PRESENCE_COLUMN_NAMES[] =
    "occurrenceStatus|presence|present|presence_absence|pres_abs|pa|pr_ab|occurrence|occ|detected";

static rk_status open_point_table(rk_context *ctx, const char *path, rk_site_request request,
                                  rk_site_table *table) {
    const rk_record_options *options = table->options;
    bool has_predictors = request.predictors && request.predictors->names.count;
    rk_column_request requests[REQUEST_COUNT] = {
        [SPECIES_REQUEST] = {options->species_column ? options->species_column : RK_SPECIES_COLUMN_NAMES,
                             request.needs_species && !options->species_name},
        [PRESENCE_REQUEST] = {options->presence_column ? options->presence_column : PRESENCE_COLUMN_NAMES,
                              false},
        /* If coordinates are ignored, requiring this column distinguishes the header from title lines. */
        [FIRST_PREDICTOR_REQUEST] = {has_predictors ? request.predictors->names.items[0]
                                                    : RK_SPECIES_COLUMN_NAMES,
                                     has_predictors && request.coordinate_mode == RK_COORDINATES_IGNORED}};
    if (request.coordinate_mode == RK_COORDINATES_GEOGRAPHIC)
        return rk_point_table_open(ctx, options, path, requests + SPECIES_REQUEST,
                                   FIRST_PREDICTOR_REQUEST - SPECIES_REQUEST, &table->points);
    rk_init_point_requests(options, requests);
    requests[RK_POINT_COLUMN_X].is_required = requests[RK_POINT_COLUMN_Y].is_required =
        request.coordinate_mode != RK_COORDINATES_IGNORED;
    return rk_table_open(ctx, path, options->encoding, requests, REQUEST_COUNT, &table->points.table);
}

static int compare_names(const void *a, const void *b) {
    return strcasecmp(*(char *const *)a, *(char *const *)b);
}

/* Lists every named column as a predictor, except coordinates, species, presence and a data frame's index. */
static rk_status list_predictor_columns(rk_context *ctx, rk_site_table *table) {
    static const size_t RESERVED_REQUESTS[] = {RK_POINT_COLUMN_X, RK_POINT_COLUMN_Y, SPECIES_REQUEST,
                                               PRESENCE_REQUEST};
    const rk_string_list *header = rk_table_get_header(table->points.table);
    for (size_t column = 0; column < header->count; column++) {
        bool is_predictor =
            *header->items[column] && !rk_data_frame_get_column(table->frame, column).is_index;
        for (size_t i = 0; i < countof(RESERVED_REQUESTS); i++)
            is_predictor &= rk_table_get_column(table->points.table, RESERVED_REQUESTS[i]) != column;
        if (is_predictor)
            RK_TRY(rk_string_list_add(ctx, &table->predictors, header->items[column],
                                      strlen(header->items[column])));
    }
    if (table->predictors.count == 0)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s has no predictor columns besides species and coordinates; add them, or pass --layers",
            rk_table_get_name(table->points.table));
    qsort((void *)table->predictors.items, table->predictors.count, sizeof(char *), compare_names);
    return RK_OK;
}

static rk_status fail_missing_predictor(rk_context *ctx, const rk_site_table *table, const char *name) {
    RK_AUTO(rk_string_buffer) expected = {};
    RK_AUTO(rk_string_buffer) found = {};
    RK_TRY(rk_string_list_summarize(ctx, &table->predictors, MAX_LISTED_NAMES, &expected));
    RK_TRY(rk_string_list_summarize(ctx, rk_table_get_header(table->points.table), MAX_LISTED_NAMES, &found));
    return rk_fail(ctx, RK_ERROR_INPUT, "%s has no column for the predictor %s. Expected: %s. Found: %s",
                   rk_table_get_name(table->points.table), name, expected.chars, found.chars);
}

/* Sets *out to the index of the only column called `name`. Ignores case if there is no exact match. */
static rk_status find_column(rk_context *ctx, const rk_site_table *table, const char *name, size_t *out) {
    const rk_string_list *header = rk_table_get_header(table->points.table);
    size_t match_count = 0;
    for (int pass = 0; pass < 2 && match_count == 0; pass++)
        for (size_t column = 0; column < header->count; column++)
            if ((pass ? strcasecmp : strcmp)(header->items[column], name) == 0) {
                *out = column;
                match_count++;
            }
    if (match_count > 1)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has two columns named %s; rename or remove one",
                       rk_table_get_name(table->points.table), name);
    return match_count ? RK_OK : fail_missing_predictor(ctx, table, name);
}

static rk_data_frame_column get_frame_column(const rk_site_table *table, size_t predictor) {
    return rk_data_frame_get_column(table->frame, table->columns[predictor]);
}

static rk_status set_categorical_flags(rk_context *ctx, rk_site_table *table, rk_site_request request) {
    RK_AUTO(rk_string_list) names = {};
    const rk_string_list *predictors = &table->predictors;
    for (size_t predictor = 0; predictor < predictors->count; predictor++)
        table->is_categorical[predictor] = request.predictors ? request.predictors->is_categorical[predictor]
                                                              : get_frame_column(table, predictor).is_factor;
    RK_TRY(rk_string_list_split(ctx, &names, request.categorical ? request.categorical : ""));
    for (size_t i = 0; i < names.count; i++) {
        RK_TRY(rk_match_name(ctx, "predictor for --categorical", names.items[i],
                             (const char *const *)predictors->items, predictors->count, &(size_t){}));
        for (size_t predictor = 0; predictor < predictors->count; predictor++)
            table->is_categorical[predictor] |= strcasecmp(names.items[i], predictors->items[predictor]) == 0;
    }
    return RK_OK;
}

rk_status rk_site_table_open(rk_context *ctx, const rk_record_options *options, const char *path,
                             rk_site_request request, rk_site_table *table) {
    table->options = options;
    table->coordinate_mode = request.coordinate_mode;
    RK_TRY(open_point_table(ctx, path, request, table));
    table->frame = rk_table_get_data_frame(table->points.table);
    if (request.predictors)
        table->legend = request.predictors->legend;
    else
        RK_TRY(list_predictor_columns(ctx, table));
    for (size_t i = 0; request.predictors && i < request.predictors->names.count; i++) {
        const char *name = request.predictors->names.items[i];
        RK_TRY(rk_string_list_add(ctx, &table->predictors, name, strlen(name)));
    }
    size_t count = table->predictors.count;
    RK_TRY(RK_NEW(table->columns, count));
    RK_TRY(RK_NEW(table->is_categorical, count));
    RK_TRY(RK_NEW(table->values, count));
    table->presence_column = rk_table_get_column(table->points.table, PRESENCE_REQUEST);
    for (size_t i = 0; i < count; i++) {
        RK_TRY(find_column(ctx, table, table->predictors.items[i], &table->columns[i]));
        if (table->columns[i] == table->presence_column)
            table->presence_column = RK_NO_COLUMN;
    }
    return set_categorical_flags(ctx, table, request);
}

void rk_site_table_free(rk_site_table *table) {
    rk_point_table_free(&table->points);
    rk_string_list_free(&table->predictors);
    free(table->columns);
    free(table->is_categorical);
    free(table->values);
    *table = (rk_site_table){};
}

/* Adds `name` to `names` in lowercase, because "Sand" and "sand" in a text file are one class. `seen` is the
 * set of spellings already added. */
static rk_status add_class_name(rk_context *ctx, rk_field name, rk_hash_map *seen, rk_string_list *names) {
    if (rk_hash_map_find(seen, name.chars, name.length))
        return RK_OK;
    RK_TRY(rk_string_list_add(ctx, names, name.chars, name.length));
    for (char *c = names->items[names->count - 1]; *c; c++)
        *c = rk_to_lowercase(*c);
    return rk_hash_map_insert(ctx, seen, name.chars, name.length, 0, nullptr);
}

/* The class names found so far, by predictor. */
typedef struct {
    struct {
        rk_hash_map seen;
        rk_string_list names;
    } *items;
    size_t count;
} class_name_sets;

static void class_name_sets_free(class_name_sets *sets) {
    for (size_t i = 0; sets->items && i < sets->count; i++) {
        rk_hash_map_free(&sets->items[i].seen);
        rk_string_list_free(&sets->items[i].names);
    }
    free(sets->items);
}

rk_status rk_site_table_list_classes(rk_context *ctx, rk_site_table *table, rk_legend *legend) {
    RK_AUTO(class_name_sets) sets = {.count = table->predictors.count};
    RK_TRY(RK_NEW(sets.items, sets.count));
    /* A data frame lists its levels. A text table has to be read. */
    for (bool has_row = !table->frame && memchr(table->is_categorical, true, sets.count); has_row;) {
        RK_TRY(rk_site_table_read_row(ctx, table, &has_row));
        for (size_t predictor = 0; predictor < sets.count && has_row; predictor++)
            if (table->is_categorical[predictor] && rk_is_hashed_class_code(table->values[predictor]))
                RK_TRY(add_class_name(
                    ctx, rk_table_get_column_field(table->points.table, table->columns[predictor]),
                    &sets.items[predictor].seen, &sets.items[predictor].names));
    }
    for (size_t predictor = 0; predictor < sets.count; predictor++) {
        rk_string_list names =
            table->frame ? get_frame_column(table, predictor).levels : sets.items[predictor].names;
        if (table->is_categorical[predictor])
            RK_TRY(rk_legend_add_classes(ctx, legend, table->predictors.items[predictor], &names, nullptr));
    }
    return RK_OK;
}

rk_status rk_site_table_check_factors(rk_context *ctx, const rk_site_table *table) {
    for (size_t predictor = 0; predictor < table->predictors.count; predictor++)
        if (get_frame_column(table, predictor).is_factor && !table->is_categorical[predictor])
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s: %s is categorical here, but is continuous elsewhere. Use the same type in every table",
                rk_table_get_name(table->points.table), table->predictors.items[predictor]);
    return RK_OK;
}

/* Sets *out to the class code for a categorical predictor's `field`. Returns false if the field is instead a
 * number or a missing-value marker, which the caller must parse. */
static bool parse_class_name(const rk_site_table *table, size_t predictor, rk_field field, float *out) {
    const char *name = table->predictors.items[predictor];
    /* A data frame encodes missing values explicitly, so every string in it is a class name. */
    if (get_frame_column(table, predictor).levels.count) {
        const char *level = rk_data_frame_get_string(table->frame, table->columns[predictor],
                                                     rk_table_get_line(table->points.table));
        *out = level && field.length ? rk_legend_get_code(&table->legend, name, level) : NAN;
        return true;
    }
    bool is_blank = !field.length || rk_field_equals(field, rk_field_from_string("NA"));
    if (!is_blank && rk_legend_find_code(&table->legend, name, field.chars, field.length, out))
        return true;
    *out = rk_hash_class_name(field.chars, field.length);
    /* "none" and "+" are classes in cover-abundance scales, although they look like missing values. */
    if (rk_field_match(field, "none") || rk_field_equals(field, rk_field_from_string("+")))
        return true;
    return !rk_field_is_missing(field) && !rk_field_parse_number(field, '.', &(double){});
}

static rk_status parse_predictor_value(rk_context *ctx, rk_site_table *table, size_t predictor) {
    rk_table *source = table->points.table;
    rk_field field = rk_table_get_column_field(source, table->columns[predictor]);
    double value = 0;
    if (table->is_categorical[predictor] &&
        parse_class_name(table, predictor, field, &table->values[predictor]))
        return RK_OK;
    if (field.length && (rk_is_letter(field.chars[0]) || (signed char)field.chars[0] < 0) &&
        !rk_field_is_missing(field) && !rk_field_parse_number(field, '.', &value))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: %s '%.*s' is not a number. List the column in --categorical if it is "
                       "categorical, or remove it if it is not a predictor",
                       rk_table_get_name(source), rk_table_get_line(source),
                       table->predictors.items[predictor], RK_FIELD_FORMAT_ARGS(field));
    RK_TRY(rk_table_parse_column_number(ctx, source, table->columns[predictor], &value));
    /* Values near FLT_MAX are raster nodata markers. Adding zero converts -0 to 0. */
    bool is_missing = value == NO_DATA || !(fabs(value) < 0.99 * FLT_MAX);
    table->values[predictor] = is_missing ? NAN : (float)value + 0.0F;
    return RK_OK;
}

rk_status rk_site_table_read_row(rk_context *ctx, rk_site_table *table, bool *has_row) {
    rk_table *source = table->points.table;
    RK_TRY(rk_table_read_row(ctx, source, has_row));
    if (!*has_row)
        return RK_OK;
    if (table->coordinate_mode == RK_COORDINATES_GEOGRAPHIC)
        RK_TRY(rk_point_table_read_point(ctx, &table->points, &table->point));
    if (table->coordinate_mode == RK_COORDINATES_ANY_UNITS) {
        RK_TRY(rk_table_parse_number(ctx, source, RK_POINT_COLUMN_X, &table->point.longitude));
        RK_TRY(rk_table_parse_number(ctx, source, RK_POINT_COLUMN_Y, &table->point.latitude));
        if (isnan(table->point.latitude))
            table->point.longitude = NAN;
    }
    for (size_t i = 0; i < table->predictors.count; i++)
        RK_TRY(parse_predictor_value(ctx, table, i));
    return RK_OK;
}

bool rk_site_table_is_totals_row(const rk_site_table *table) {
    bool starts_with_class = false;
    for (size_t predictor = 0; table->frame && predictor < table->predictors.count; predictor++)
        starts_with_class |= table->columns[predictor] == 0 && table->is_categorical[predictor];
    return (!starts_with_class &&
            rk_field_match(rk_table_get_column_field(table->points.table, 0), RK_TOTALS_LABELS)) ||
           rk_field_match(rk_table_get_field(table->points.table, SPECIES_REQUEST), RK_TOTALS_LABELS);
}

bool rk_site_table_has_species(const rk_site_table *table) {
    return rk_table_has_column(table->points.table, SPECIES_REQUEST);
}

rk_status rk_site_table_get_species(rk_context *ctx, const rk_site_table *table, rk_string_buffer *name) {
    rk_field raw_name = rk_table_get_field(table->points.table, SPECIES_REQUEST);
    if (!rk_site_table_has_species(table) && table->options->species_name)
        raw_name = rk_field_from_string(table->options->species_name);
    return rk_normalize_species_name(ctx, raw_name.chars, rk_field_is_missing(raw_name) ? 0 : raw_name.length,
                                     name);
}

rk_status rk_site_table_get_detection(rk_context *ctx, const rk_site_table *table, size_t column,
                                      rk_detection *out) {
    const rk_table *source = table->points.table;
    rk_field field = rk_table_get_column_field(source, column);
    double number = 0;
    if (rk_field_parse_number(field, '\0', &number) && (number >= 0 || number == NO_DATA))
        *out = number > 0 ? RK_PRESENT : number == 0 ? RK_ABSENT : RK_UNSURVEYED;
    else if (rk_field_match(field, "present|presence|p|detected|true|t|yes|y"))
        *out = RK_PRESENT;
    else if (rk_field_match(field, "absent|absence|a|none|not detected|false|f|no|n"))
        *out = RK_ABSENT;
    else if (rk_field_is_missing(field))
        *out = RK_UNSURVEYED;
    else
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: %s '%.*s' is neither present nor absent; expected 1 or 0",
                       rk_table_get_name(source), rk_table_get_line(source),
                       rk_table_get_header(source)->items[column], RK_FIELD_FORMAT_ARGS(field));
    return RK_OK;
}
