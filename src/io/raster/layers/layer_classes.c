#include "io/raster/layers/layer_classes.h"

#include "base/hash_map.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_LISTED_NAMES = 10;

typedef struct {
    rk_string_list names;
    float *codes; /* parallel to `names` */
    size_t capacity;
} named_codes;

static void named_codes_free(named_codes *classes) {
    rk_string_list_free(&classes->names);
    free(classes->codes);
}

static rk_status add_class(rk_context *ctx, named_codes *classes, double code, const char *name) {
    if (!name || !*name)
        return RK_OK;
    RK_TRY(RK_RESERVE(classes->codes, classes->capacity, classes->names.count + 1));
    classes->codes[classes->names.count] = (float)code;
    return rk_string_list_add(ctx, &classes->names, name, strlen(name));
}

/* Reads class names from one `column` of an attribute table. */
static rk_status read_name_column(rk_context *ctx, const rk_layer *layer, GDALRasterAttributeTableH table,
                                  int column, named_codes *classes) {
    int code_column = GDALRATGetColOfUsage(table, GFU_MinMax);
    double first = 0, step = 1;
    bool is_binned = GDALRATGetLinearBinning(table, &first, &step);
    if (!is_binned)
        first = 0, step = 1;
    /* ArcGIS identifies the code column only by its name, and terra by making it the first. */
    for (int i = 0; i < GDALRATGetColumnCount(table) && code_column < 0; i++)
        if (EQUAL(GDALRATGetNameOfCol(table, i), "value") && GDALRATGetTypeOfCol(table, i) != GFT_String)
            code_column = i;
    if (code_column < 0 && !is_binned && GDALRATGetUsageOfCol(table, 0) == GFU_Generic &&
        GDALRATGetTypeOfCol(table, 0) != GFT_String)
        code_column = 0;
    /* Rows that describe intervals of values are not classes. */
    if (code_column < 0 && (step != 1 || GDALRATGetColOfUsage(table, GFU_Min) >= 0))
        return RK_OK;
    for (int row = 0; row < GDALRATGetRowCount(table); row++) {
        double code = code_column < 0 ? first + row : GDALRATGetValueAsDouble(table, row, code_column);
        if (fabs(code) < 1e30 && (float)code != layer->nodata)
            RK_TRY(add_class(ctx, classes, code, GDALRATGetValueAsString(table, row, column)));
    }
    return RK_OK;
}

static rk_status detect_duplicates(rk_context *ctx, const rk_string_list *names, bool *out) {
    RK_AUTO(rk_hash_map) distinct = {};
    for (size_t i = 0; i < names->count; i++)
        RK_TRY(rk_hash_map_insert(ctx, &distinct, names->items[i], strlen(names->items[i]), 0, nullptr));
    *out = distinct.count < names->count;
    return RK_OK;
}

/* Reads class names from the only column of usage GFU_Name, or else from the first string column without
 * duplicates. */
static rk_status read_attribute_table(rk_context *ctx, const rk_layer *layer, GDALRasterAttributeTableH table,
                                      named_codes *classes) {
    int name_column_count = 0, column_count = GDALRATGetColumnCount(table);
    for (int column = 0; column < column_count; column++)
        name_column_count += GDALRATGetUsageOfCol(table, column) == GFU_Name;
    if (name_column_count == 1)
        return read_name_column(ctx, layer, table, GDALRATGetColOfUsage(table, GFU_Name), classes);
    for (int column = 0; column < column_count && !classes->names.count; column++) {
        bool has_duplicates = false;
        if (GDALRATGetTypeOfCol(table, column) == GFT_String)
            RK_TRY(read_name_column(ctx, layer, table, column, classes));
        RK_TRY(detect_duplicates(ctx, &classes->names, &has_duplicates));
        if (has_duplicates)
            rk_string_list_free(&classes->names);
    }
    return RK_OK;
}

static rk_status read_band_classes(rk_context *ctx, const rk_layer *layer, named_codes *classes) {
    GDALRasterBandH band = GDALGetRasterBand(layer->file->dataset, layer->band);
    char **categories = GDALGetRasterCategoryNames(band);
    for (int code = 0; categories && categories[code]; code++)
        if ((float)code != layer->nodata)
            RK_TRY(add_class(ctx, classes, code, categories[code]));
    return !classes->names.count && GDALGetDefaultRAT(band)
               ? read_attribute_table(ctx, layer, GDALGetDefaultRAT(band), classes)
               : RK_OK;
}

/* Reads the layer's class names, with their codes scaled as its pixels are. */
static rk_status read_classes(rk_context *ctx, const rk_layer *layer, named_codes *classes) {
    RK_TRY(rk_raster_file_acquire(ctx, layer->file));
    rk_status status = read_band_classes(ctx, layer, classes);
    rk_raster_file_release(layer->file);
    for (size_t i = 0; i < classes->names.count; i++)
        classes->codes[i] = (float)(classes->codes[i] * layer->scale + layer->offset);
    return status;
}

static rk_status build_class_mappings(rk_context *ctx, rk_layer *layer, const named_codes *classes,
                                      const rk_legend *legend) {
    size_t named_count = classes->names.count, mapping_count = named_count;
    RK_TRY(RK_NEW(layer->class_mappings, named_count + legend->count));
    for (size_t i = 0; i < named_count; i++)
        layer->class_mappings[i] = (rk_class_mapping){
            classes->codes[i], rk_legend_get_code(legend, layer->name, classes->names.items[i])};
    rk_sort_class_mappings(layer->class_mappings, named_count);
    /* An unnamed code that equals a named class's value must not be mistaken for that class. */
    for (size_t i = 0; i < legend->count; i++) {
        float value = legend->entries[i].code;
        if (rk_legend_entry_has_predictor(&legend->entries[i], layer->name) &&
            !rk_find_class_mapping(layer->class_mappings, named_count, value))
            layer->class_mappings[mapping_count++] = (rk_class_mapping){value, rk_hash_class_name("", 0)};
    }
    rk_sort_class_mappings(layer->class_mappings, mapping_count);
    layer->class_mapping_count = mapping_count;
    return RK_OK;
}

rk_status rk_layer_register_classes(rk_context *ctx, rk_layer *layer, rk_legend *legend, bool *is_named) {
    RK_AUTO(named_codes) classes = {};
    RK_TRY(read_classes(ctx, layer, &classes));
    *is_named = classes.names.count > 0;
    /* The same layer may have been registered from another file format. */
    if (!rk_legend_has_predictor(legend, layer->name))
        RK_TRY(rk_legend_add_classes(ctx, legend, layer->name, &classes.names, classes.codes));
    if (*is_named)
        return build_class_mappings(ctx, layer, &classes, legend);
    return RK_OK;
}

/* Fails if the legend has none of `names`, and emits a note if it lacks some. */
static rk_status check_class_names(rk_context *ctx, const rk_layer *layer, const rk_string_list *names,
                                   const rk_legend *legend) {
    RK_AUTO(rk_string_list) unknown = {};
    RK_AUTO(rk_string_buffer) summary = {};
    for (size_t i = 0; i < names->count; i++)
        if (!rk_legend_find_code(legend, layer->name, names->items[i], strlen(names->items[i]), &(float){}))
            RK_TRY(rk_string_list_add(ctx, &unknown, names->items[i], strlen(names->items[i])));
    RK_TRY(rk_string_list_summarize(ctx, &unknown, MAX_LISTED_NAMES, &summary));
    if (unknown.count == names->count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: the model knows none of the classes of layer %s: %s. Give them the names that "
                       "they had when it was fitted.",
                       layer->file->path, layer->name, summary.chars);
    if (unknown.count)
        rk_emit_note(
            ctx,
            "Layer %s names classes that the model has not seen: %s. They count as none of those it knows.",
            layer->name, summary.chars);
    return RK_OK;
}

/* Whether the class names are numbers that differ from their codes, which is ambiguous for a model without a
 * legend. */
static bool has_ambiguous_numeric_names(const named_codes *classes) {
    bool differs = false;
    for (size_t i = 0; i < classes->names.count; i++)
        differs |= rk_legend_get_code(&(rk_legend){}, "", classes->names.items[i]) != classes->codes[i];
    return differs && rk_are_class_names_numeric(&classes->names);
}

rk_status rk_layer_match_classes(rk_context *ctx, rk_layer *layer, const rk_legend *legend,
                                 double fitted_min) {
    RK_AUTO(named_codes) classes = {};
    bool has_legend = rk_legend_has_predictor(legend, layer->name),
         has_hashed_names = rk_is_hashed_class_code(fitted_min);
    RK_TRY(read_classes(ctx, layer, &classes));
    if (!classes.names.count && has_hashed_names)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: the model knows the classes of %s by name, and this layer has only numbers. Give "
                       "it category names or an attribute table, or fit on the numbers.",
                       layer->file->path, layer->name);
    if (!has_legend && !has_hashed_names && has_ambiguous_numeric_names(&classes))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: the classes of %s are named with numbers that differ from their codes, and the "
                       "model may mean either. Give a layer of plain numbers, or fit on this one.",
                       layer->file->path, layer->name);
    if (classes.names.count && has_legend)
        RK_TRY(check_class_names(ctx, layer, &classes.names, legend));
    if (classes.names.count && (has_legend || has_hashed_names))
        return build_class_mappings(ctx, layer, &classes, legend);
    return RK_OK;
}
