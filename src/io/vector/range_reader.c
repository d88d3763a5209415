#include "io/vector/range_reader.h"

#include "base/memory.h"
#include "io/records/red_list_codes.h"
#include "io/records/species/species_dictionary.h"
#include "io/vector/polygon_source.h"

#include <stdcountof.h>
#include <string.h>

/* The species fields in order of preference: some IUCN files have only the epithet in `species`. GDAL matches
 * them case-insensitively. */
static const char *const NAME_FIELDS[] = {"sci_name",        "binomial",       "sciname",    "species",
                                          "scientific_name", "scientificname", "scientific", "sci_nam",
                                          "binomil",         "scntfcN",        "scntfc_"};

typedef struct {
    char *species;
    size_t layer_index;
    GIntBig feature_id;
    OGRFeatureH cached_feature; /* only if the layer cannot fetch it by `feature_id` */
    bool is_kept;
} range_row;

typedef struct {
    int name, codes[RK_CODE_KIND_COUNT]; /* field indexes, or -1 */
    bool must_cache; /* the layer has no usable random access, so its features are kept in memory */
} range_fields;

typedef struct {
    size_t by_code[RK_CODE_KIND_COUNT], unnamed;
} exclusion_counts;

struct rk_range_reader {
    rk_polygon_source source;
    rk_record_options options; /* borrowed */
    rk_species_dictionary dictionary;
    range_row *rows;
    size_t row_count, row_capacity;
    exclusion_counts excluded;
    rk_string_list species;
    size_t *row_offsets; /* species i has the rows from row_offsets[i] up to row_offsets[i + 1] */
};

static range_fields find_fields(OGRLayerH layer, const char *name_field) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    range_fields fields = {.name = name_field ? OGR_FD_GetFieldIndex(definition, name_field) : -1};
    for (size_t i = 0; i < countof(NAME_FIELDS) && fields.name < 0; i++)
        fields.name = OGR_FD_GetFieldIndex(definition, NAME_FIELDS[i]);
    for (rk_red_list_code_kind i = 0; i < RK_CODE_KIND_COUNT; i++)
        fields.codes[i] = rk_find_red_list_code_field(definition, i);
    return fields;
}

static rk_status index_feature(rk_context *ctx, rk_range_reader *reader, size_t layer_index,
                               const range_fields *fields, OGRFeatureH feature) {
    const char *raw_name = OGR_F_GetFieldAsString(feature, fields->name);
    RK_TRY(RK_RESERVE(reader->rows, reader->row_capacity, reader->row_count + 1));
    RK_AUTO(rk_string_buffer) name = {};
    RK_TRY(rk_species_dictionary_get_accepted_name(ctx, &reader->dictionary, rk_field_from_string(raw_name),
                                                   &name));
    if (!name.length) {
        reader->excluded.unnamed++;
        return RK_OK;
    }
    range_row *row = &reader->rows[reader->row_count++];
    *row = (range_row){.species = RK_MOVE(name.chars),
                       .layer_index = layer_index,
                       .feature_id = OGR_F_GetFID(feature),
                       .cached_feature = fields->must_cache ? OGR_F_Clone(feature) : nullptr,
                       .is_kept = true};
    for (rk_red_list_code_kind i = 0; i < RK_CODE_KIND_COUNT && row->is_kept; i++) {
        row->is_kept =
            reader->source.requested_layer || fields->codes[i] < 0 ||
            rk_is_red_list_code_accepted(
                i, rk_field_trim(rk_field_from_string(OGR_F_GetFieldAsString(feature, fields->codes[i]))));
        reader->excluded.by_code[i] += !row->is_kept;
    }
    return RK_OK;
}

/* Indexes the layer's features. If their ids do not increase, as GeoJSON allows, sets fields->must_cache and
 * stops. */
static rk_status scan_layer(rk_context *ctx, rk_range_reader *reader, size_t layer_index,
                            range_fields *fields) {
    for (GIntBig previous_id = -1;;) {
        RK_AUTO_HANDLE(OGRFeatureH) feature = nullptr;
        RK_TRY(rk_polygon_source_read_feature(ctx, &reader->source, layer_index, &feature));
        if (!feature)
            return RK_OK;
        if (!fields->must_cache && OGR_F_GetFID(feature) <= previous_id) {
            fields->must_cache = true;
            return RK_OK;
        }
        previous_id = OGR_F_GetFID(feature);
        RK_TRY(index_feature(ctx, reader, layer_index, fields, feature));
    }
}

static void truncate_rows(rk_range_reader *reader, size_t first) {
    for (; reader->row_count > first; reader->row_count--) {
        free(reader->rows[reader->row_count - 1].species);
        OGR_F_Destroy(reader->rows[reader->row_count - 1].cached_feature);
    }
}

/* Indexes by feature id without reading geometries if possible; otherwise starts again, and caches the
 * features. */
static rk_status index_layer(rk_context *ctx, rk_range_reader *reader, size_t layer_index,
                             range_fields *fields) {
    OGRLayerH handle = reader->source.layers[layer_index].handle;
    size_t first = reader->row_count;
    exclusion_counts initial_counts = reader->excluded;
    fields->must_cache = !OGR_L_TestCapability(handle, OLCRandomRead);
    if (!fields->must_cache) {
        OGR_L_SetIgnoredFields(handle, (const char *[]){"OGR_GEOMETRY", nullptr});
        RK_TRY(scan_layer(ctx, reader, layer_index, fields));
        OGR_L_SetIgnoredFields(handle, nullptr);
    }
    if (!fields->must_cache)
        return RK_OK;
    truncate_rows(reader, first);
    reader->excluded = initial_counts;
    OGR_L_ResetReading(handle);
    return scan_layer(ctx, reader, layer_index, fields);
}

static rk_status fail_missing_name_field(rk_context *ctx, const rk_polygon_source *source) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(source->layers[0].handle);
    RK_AUTO(rk_string_list) names = {};
    RK_AUTO(rk_string_buffer) summary = {};
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); i++) {
        const char *name = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i));
        RK_TRY(rk_string_list_add(ctx, &names, name, strlen(name)));
    }
    RK_TRY(rk_string_list_summarize(ctx, &names, 30, &summary));
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s has no field with the species' names (its fields: %s). Call that field species, "
                   "binomial, sci_name or sciname.",
                   source->path, summary.chars);
}

static rk_status index_layers(rk_context *ctx, rk_range_reader *reader) {
    size_t indexed_count = 0;
    for (size_t layer_index = 0; layer_index < reader->source.layer_count; layer_index++) {
        range_fields fields =
            find_fields(reader->source.layers[layer_index].handle, reader->options.species_column);
        indexed_count += fields.name >= 0;
        if (fields.name >= 0)
            RK_TRY(index_layer(ctx, reader, layer_index, &fields));
    }
    if (indexed_count > 1)
        rk_emit_note(ctx, "%s: joined the ranges of its %zu layers", reader->source.path, indexed_count);
    return indexed_count ? RK_OK : fail_missing_name_field(ctx, &reader->source);
}

static int compare_rows(const void *a, const void *b) {
    const range_row *left = a, *right = b;
    int order = strcmp(left->species, right->species);
    if (order == 0)
        order = RK_COMPARE(left->layer_index, right->layer_index);
    return order ? order : RK_COMPARE(left->feature_id, right->feature_id);
}

/* Sorts the rows by species. Species whose rows are all excluded go to `excluded_species`, and the others to
 * reader->species. */
static rk_status group_rows(rk_context *ctx, rk_range_reader *reader, rk_string_list *excluded_species) {
    if (reader->row_count)
        qsort(reader->rows, reader->row_count, sizeof *reader->rows, compare_rows);
    RK_TRY(RK_NEW(reader->row_offsets, reader->row_count + 1));
    for (size_t first = 0, end = 0; first < reader->row_count; first = end) {
        const char *name = reader->rows[first].species;
        bool is_kept = false;
        for (end = first; end < reader->row_count && strcmp(reader->rows[end].species, name) == 0; end++)
            is_kept |= reader->rows[end].is_kept;
        RK_TRY(rk_string_list_add(ctx, is_kept ? &reader->species : excluded_species, name, strlen(name)));
        if (is_kept)
            reader->row_offsets[reader->species.count - 1] = first;
    }
    reader->row_offsets[reader->species.count] = reader->row_count;
    return RK_OK;
}

static rk_status report_exclusions(rk_context *ctx, const rk_range_reader *reader,
                                   const rk_string_list *excluded_species) {
    const char *path = reader->source.path;
    const size_t *counts = reader->excluded.by_code;
    if (reader->excluded.unnamed)
        rk_emit_note(ctx, "%s: left out %zu row%s without a species' name", path, reader->excluded.unnamed,
                     reader->excluded.unnamed == 1 ? "" : "s");
    if (counts[0] + counts[1] + counts[2])
        rk_emit_note(
            ctx,
            "%s: left out %zu of %zu rows: %zu for presence (kept: 1, 2), %zu for origin (kept: 1, 2, 6) "
            "and %zu for seasonal (kept: 1 to 4)",
            path, counts[0] + counts[1] + counts[2], reader->row_count, counts[0], counts[1], counts[2]);
    if (!excluded_species->count)
        return RK_OK;
    RK_AUTO(rk_string_buffer) summary = {};
    RK_TRY(rk_string_list_summarize(ctx, excluded_species, 10, &summary));
    rk_emit_note(ctx, "%s: no row is left for %s", path, summary.chars);
    return RK_OK;
}

static rk_status fail_missing_layer(rk_context *ctx, const rk_polygon_source *source) {
    RK_AUTO(rk_string_list) names = {};
    RK_AUTO(rk_string_buffer) summary = {};
    for (size_t i = 0; i < source->layer_count; i++) {
        const char *name = OGR_L_GetName(source->layers[i].handle);
        RK_TRY(rk_string_list_add(ctx, &names, name, strlen(name)));
    }
    RK_TRY(rk_string_list_summarize(ctx, &names, 30, &summary));
    return rk_fail(ctx, RK_ERROR_INPUT, "%s has no layer '%s'; name one of its layers: %s", source->path,
                   source->requested_layer, summary.chars);
}

rk_status rk_range_reader_open_layer(rk_context *ctx, const rk_record_options *options, const char *path,
                                     const char *layer_name, rk_range_reader **out) {
    RK_AUTO_PTR(rk_range_reader) reader = nullptr;
    RK_AUTO(rk_string_list) excluded_species = {};
    RK_TRY(RK_NEW(reader, 1));
    *reader = (rk_range_reader){.source.requested_layer = layer_name,
                                .options = options ? *options : (rk_record_options){},
                                .dictionary = RK_SPECIES_DICTIONARY_INITIALIZER};
    RK_TRY(rk_polygon_source_open(ctx, path, &reader->source));
    if (layer_name && !GDALDatasetGetLayerByName(reader->source.dataset, layer_name))
        return fail_missing_layer(ctx, &reader->source);
    RK_TRY(rk_species_dictionary_read_synonyms(ctx, &reader->dictionary, &reader->options));
    RK_TRY(index_layers(ctx, reader));
    RK_TRY(group_rows(ctx, reader, &excluded_species));
    RK_TRY(report_exclusions(ctx, reader, &excluded_species));
    *out = RK_MOVE(reader);
    return RK_OK;
}

rk_status rk_range_reader_open(rk_context *ctx, const rk_record_options *options, const char *path,
                               rk_range_reader **out) {
    return rk_range_reader_open_layer(ctx, options, path, nullptr, out);
}

bool rk_range_reader_is_rangekit_output(const rk_range_reader *reader) {
    return reader->source.layers[0].area_field >= 0;
}

bool rk_range_reader_has_layer(const rk_range_reader *reader, const char *layer_name) {
    return rk_range_reader_is_rangekit_output(reader) &&
           GDALDatasetGetLayerByName(reader->source.dataset, "ranges") &&
           GDALDatasetGetLayerByName(reader->source.dataset, layer_name);
}

rk_status rk_range_reader_open_sibling_layer(rk_context *ctx, const rk_range_reader *reader,
                                             const char *layer_name, rk_range_reader **out) {
    return rk_range_reader_has_layer(reader, layer_name)
               ? rk_range_reader_open_layer(ctx, &reader->options, reader->source.path, layer_name, out)
               : RK_OK;
}

void rk_range_reader_free(rk_range_reader *reader) {
    if (!reader)
        return;
    truncate_rows(reader, 0);
    rk_polygon_source_free(&reader->source);
    rk_species_dictionary_free(&reader->dictionary);
    rk_string_list_free(&reader->species);
    free(reader->rows);
    free(reader->row_offsets);
    free(reader);
}

const rk_string_list *rk_range_reader_get_species(const rk_range_reader *reader) {
    return &reader->species;
}

static rk_status append_row_polygons(rk_context *ctx, rk_polygon_source *source, const range_row *row,
                                     rk_shape *shape) {
    rk_gdal_begin();
    pthread_mutex_lock(&source->mutex);
    RK_AUTO_HANDLE(OGRFeatureH)
    feature = row->cached_feature
                  ? OGR_F_Clone(row->cached_feature)
                  : OGR_L_GetFeature(source->layers[row->layer_index].handle, row->feature_id);
    pthread_mutex_unlock(&source->mutex);
    if (!feature || rk_gdal_get_first_error())
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: cannot read the range of %s, so the file may be damaged or incomplete: %s",
                       source->path, row->species, CPLGetLastErrorMsg());
    return rk_polygon_source_append_polygons(ctx, source, row->layer_index, feature, shape);
}

rk_status rk_range_reader_read_shape(rk_context *ctx, rk_range_reader *reader, size_t species_index,
                                     rk_shape *out) {
    RK_AUTO(rk_shape) shape = {};
    *out = (rk_shape){};
    for (size_t i = reader->row_offsets[species_index]; i < reader->row_offsets[species_index + 1]; i++)
        if (reader->rows[i].is_kept)
            RK_TRY(append_row_polygons(ctx, &reader->source, &reader->rows[i], &shape));
    *out = RK_MOVE(shape);
    return RK_OK;
}

void rk_range_reader_report_repairs(rk_context *ctx, rk_range_reader *reader) {
    rk_polygon_source_report_repairs(ctx, &reader->source);
}
