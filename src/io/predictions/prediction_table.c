#include "io/predictions/prediction_table.h"

#include "base/memory.h"
#include "io/records/coordinates/point_table.h"
#include "io/records/species/species_name.h"

#include <math.h>
#include <stdcountof.h>
#include <stdio.h>
#include <string.h>

#define CLASS_COLUMNS                                                                                        \
    RK_SPECIES_COLUMN_NAMES "|scientificName|class|class_name|prediction|predicted|predicted_species|"       \
                            "predicted_class|pred|taxon|taxon_name|taxon_id|label|top"
#define PROBABILITY_COLUMNS "probability|prob|confidence|conf|score|p"

enum { PHOTO = RK_POINT_REQUEST_COUNT, TRUTH, CLASS, PROBABILITY };
static const rk_column_request COLUMNS[] = {
    {RK_PHOTO_COLUMNS, false},
    {"true_species|truth|true_class|true_label|true_name|true_taxon|true_taxon_id|ground_truth|actual",
     false},
    {CLASS_COLUMNS, false},
    {PROBABILITY_COLUMNS, false}};

/* The highest N in a column name such as species_N. */
constexpr size_t MAX_RANK = 1000;

typedef struct {
    size_t class_column, probability_column;
} column_pair;

typedef struct {
    uint32_t photo, class_id;
    float probability;
} candidate_row;

typedef struct {
    rk_prediction_builder *builder;
    rk_point_table points;
    column_pair pairs[MAX_RANK + 1];
    size_t pair_count;
    rk_hash_map photo_indexes; /* by photo id */
    candidate_row *entries;
    size_t entry_count, entry_capacity;
} table_reader;

static void table_reader_free(table_reader *reader) {
    rk_point_table_free(&reader->points);
    rk_hash_map_free(&reader->photo_indexes);
    free(reader->entries);
}

/* Splits a column name such as species_2 or top2_prob into its number, *rank, and the remaining text, `stem`.
 * Returns false if it has no number. */
static bool split_column_name(const char *name, size_t *rank, char *stem, size_t stem_size) {
    size_t prefix_length = strcspn(name, "0123456789");
    char *suffix = nullptr;
    if (!name[prefix_length])
        return false;
    *rank = strtoul(name + prefix_length, &suffix, 10);
    bool is_prefixed = *suffix && rk_field_match((rk_field){name, prefix_length}, "top|rank");
    snprintf(stem, stem_size, "%.*s%s", is_prefixed ? 0 : (int)prefix_length, name, suffix);
    return true;
}

static rk_status fail_pairing(rk_context *ctx, const rk_table *table, size_t column) {
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s: the column %s has no partner, or is duplicated; each rank needs one pair such as "
                   "species_2 and probability_2",
                   rk_table_get_name(table), rk_table_get_header(table)->items[column]);
}

static rk_status find_numbered_pairs(rk_context *ctx, table_reader *reader) {
    const rk_table *table = reader->points.table;
    const rk_string_list *column_names = rk_table_get_header(table);
    for (size_t rank = 0; rank <= MAX_RANK; rank++)
        reader->pairs[rank] = (column_pair){RK_NO_COLUMN, RK_NO_COLUMN};
    for (size_t column = 0, rank = 0; column < column_names->count; column++) {
        char stem[64];
        if (!split_column_name(column_names->items[column], &rank, stem, sizeof stem))
            continue;
        bool is_class = rk_field_match(rk_field_from_string(stem), CLASS_COLUMNS);
        if (!is_class && !rk_field_match(rk_field_from_string(stem), PROBABILITY_COLUMNS))
            continue;
        if (rank > MAX_RANK)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s has columns numbered above %zu; give a row for each class",
                           rk_table_get_name(table), MAX_RANK);
        size_t *slot = is_class ? &reader->pairs[rank].class_column : &reader->pairs[rank].probability_column;
        if (*slot != RK_NO_COLUMN)
            return fail_pairing(ctx, table, column);
        *slot = column;
    }
    for (size_t rank = 0; rank <= MAX_RANK; rank++) {
        column_pair pair = reader->pairs[rank];
        if ((pair.class_column == RK_NO_COLUMN) != (pair.probability_column == RK_NO_COLUMN))
            return fail_pairing(ctx, table, RK_MIN(pair.class_column, pair.probability_column));
        if (pair.class_column != RK_NO_COLUMN)
            reader->pairs[reader->pair_count++] = pair;
    }
    return RK_OK;
}

static rk_status find_column_pairs(rk_context *ctx, table_reader *reader) {
    const rk_table *table = reader->points.table;
    RK_TRY(find_numbered_pairs(ctx, reader));
    if (reader->pair_count)
        return RK_OK;
    if (!rk_table_has_column(table, PHOTO) || !rk_table_has_column(table, CLASS) ||
        !rk_table_has_column(table, PROBABILITY))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has no column called %s. Predictions need the columns photo, species and "
                       "probability, or else species_1, probability_1, species_2 and so on",
                       rk_table_get_name(table),
                       !rk_table_has_column(table, CLASS)   ? "species"
                       : !rk_table_has_column(table, PHOTO) ? "photo"
                                                            : "probability");
    reader->pairs[reader->pair_count++] =
        (column_pair){rk_table_get_column(table, CLASS), rk_table_get_column(table, PROBABILITY)};
    return RK_OK;
}

static rk_status fail_conflict(rk_context *ctx, const rk_table *table, const char *attribute) {
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s:%zu: photo '%.*s' has another %s in an earlier row; give each "
                   "photo an id of its own",
                   rk_table_get_name(table), rk_table_get_line(table),
                   RK_FIELD_FORMAT_ARGS(rk_table_get_field(table, PHOTO)), attribute);
}

/* Finds or adds the current row's photo. Its location and true class may appear in any of its rows, but must
 * agree. */
static rk_status read_photo(rk_context *ctx, table_reader *reader, size_t *photo) {
    const rk_table *table = reader->points.table;
    rk_predictions *out = reader->builder->predictions;
    rk_field id = rk_table_get_field(table, PHOTO);
    rk_point location;
    uint32_t true_class = RK_NO_CLASS;
    if (!id.length && rk_table_has_column(table, PHOTO))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s:%zu: the photo has no id; give it in every row",
                       rk_table_get_name(table), rk_table_get_line(table));
    RK_TRY(rk_point_table_read_point(ctx, &reader->points, &location));
    RK_TRY(rk_prediction_builder_find_class(ctx, reader->builder, rk_table_get_field(table, TRUTH),
                                            &true_class));
    const size_t *existing_index =
        id.length ? rk_hash_map_find(&reader->photo_indexes, id.chars, id.length) : nullptr;
    *photo = existing_index ? *existing_index : out->photo_ids.count;
    if (!existing_index) {
        RK_TRY(rk_hash_map_insert(ctx, &reader->photo_indexes, id.chars, id.length, *photo, nullptr));
        RK_TRY(rk_prediction_builder_add_photo(ctx, reader->builder, id, location));
    }
    rk_point *stored_location = &out->points[*photo];
    if (isnan(stored_location->longitude))
        *stored_location = location;
    else if (!isnan(location.longitude) && (location.longitude != stored_location->longitude ||
                                            location.latitude != stored_location->latitude))
        return fail_conflict(ctx, table, "location");
    if (out->true_classes[*photo] == RK_NO_CLASS)
        out->true_classes[*photo] = true_class;
    return true_class == RK_NO_CLASS || true_class == out->true_classes[*photo]
               ? RK_OK
               : fail_conflict(ctx, table, "true class");
}

static rk_status read_candidate(rk_context *ctx, table_reader *reader, column_pair pair, size_t photo) {
    rk_table *table = reader->points.table;
    uint32_t class_id = 0;
    double probability = 0;
    RK_TRY(rk_prediction_builder_find_class(ctx, reader->builder,
                                            rk_table_get_column_field(table, pair.class_column), &class_id));
    RK_TRY(rk_table_parse_column_number(ctx, table, pair.probability_column, &probability));
    if (class_id == RK_NO_CLASS && !(probability > 0))
        return RK_OK;
    if (class_id == RK_NO_CLASS || isnan(probability))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: a class and its probability must both be given, or neither",
                       rk_table_get_name(table), rk_table_get_line(table));
    if (!rk_is_probability(probability))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: %g is outside 0..1; give probabilities, not logits or percentages",
                       rk_table_get_name(table), rk_table_get_line(table), probability);
    RK_TRY(RK_RESERVE(reader->entries, reader->entry_capacity, reader->entry_count + 1));
    reader->entries[reader->entry_count++] = (candidate_row){(uint32_t)photo, class_id, (float)probability};
    return RK_OK;
}

/* Counting sort of the rows by photo, which keeps their order within each photo. */
static rk_status group_by_photo(rk_context *ctx, const table_reader *reader, rk_predictions *out) {
    const candidate_row *end = reader->entries + reader->entry_count;
    RK_TRY(RK_NEW(out->offsets, out->photo_ids.count + 2));
    RK_TRY(RK_NEW(out->candidates, reader->entry_count));
    size_t *next = out->offsets + 1;
    for (const candidate_row *row = reader->entries; row < end; row++)
        next[row->photo + 1]++;
    for (size_t photo = 0; photo < out->photo_ids.count; photo++)
        next[photo + 1] += next[photo];
    for (const candidate_row *row = reader->entries; row < end; row++)
        out->candidates[next[row->photo]++] =
            (rk_candidate){.class_index = row->class_id, .probability = row->probability};
    return RK_OK;
}

rk_status rk_read_prediction_table(rk_context *ctx, const rk_record_options *options, const char *path,
                                   rk_prediction_builder *builder) {
    RK_AUTO(table_reader) reader = {.builder = builder};
    RK_TRY(rk_point_table_open(ctx, options, path, COLUMNS, countof(COLUMNS), &reader.points));
    RK_TRY(find_column_pairs(ctx, &reader));
    for (bool has_row;;) {
        RK_TRY(rk_table_read_row(ctx, reader.points.table, &has_row));
        if (!has_row)
            return group_by_photo(ctx, &reader, builder->predictions);
        size_t photo = 0;
        RK_TRY(read_photo(ctx, &reader, &photo));
        for (size_t i = 0; i < reader.pair_count; i++)
            RK_TRY(read_candidate(ctx, &reader, reader.pairs[i], photo));
    }
}
