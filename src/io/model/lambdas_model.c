#include "io/model/lambdas_model.h"

#include "base/memory.h"
#include "io/file.h"
#include "io/model/model_error.h"
#include "io/records/species/species_name.h"
#include "models/maxent/maxent.h"
#include "models/per_species/submodels.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static float clamp_to_float(double value) {
    return (float)RK_CLAMP(value, -FLT_MAX, FLT_MAX);
}

/* Derives each predictor's range and type from the features. The files omit classes of weight 0, so a
 * categorical predictor's range is unbounded. */
static rk_status summarize_predictors(rk_context *ctx, const rk_lambdas_file *files, size_t file_count,
                                      rk_predictors *out) {
    for (size_t v = 0; v < out->names.count; v++)
        out->summaries[v] = (rk_layer_summary){.standard_deviation = 1, .min = FLT_MAX, .max = -FLT_MAX};
    for (const rk_lambdas_file *file = files; file < files + file_count; file++)
        for (const rk_maxent_feature *feature = file->features;
             feature < file->features + file->header.feature_count; feature++) {
            rk_layer_summary *summary = &out->summaries[feature->variable];
            if (feature->kind == RK_MAXENT_INDICATOR) {
                out->is_categorical[feature->variable] = true;
                summary->min = -FLT_MAX, summary->max = FLT_MAX;
            } else if (feature->kind == RK_MAXENT_LINEAR) {
                summary->min = RK_MIN(summary->min, clamp_to_float(feature->low));
                summary->max = RK_MAX(summary->max, clamp_to_float(feature->high));
            }
        }
    for (size_t v = 0; v < out->names.count; v++)
        if (out->summaries[v].min > out->summaries[v].max)
            return rk_fail(ctx, RK_ERROR_INPUT, "it lacks the line that gives the range of %s",
                           out->names.items[v]);
    return RK_OK;
}

/* Collects the class codes of a variable's indicator features into `classes`, and replaces each feature's
 * code by its index there. A variable without indicators gets one unused class. */
static void index_classes(rk_lambdas_file *file, size_t variable, float *classes, rk_variable *out) {
    rk_maxent_feature *end = file->features + file->header.feature_count;
    size_t class_count = 0;
    for (rk_maxent_feature *feature = file->features; feature < end; feature++)
        if (feature->kind == RK_MAXENT_INDICATOR && feature->variable == variable)
            classes[class_count++] = (float)feature->low;
    out->classes = classes;
    out->class_count = class_count ? rk_deduplicate_classes(classes, class_count) : 1;
    for (rk_maxent_feature *feature = file->features; feature < end; feature++)
        if (feature->kind == RK_MAXENT_INDICATOR && feature->variable == variable)
            feature->low = (double)rk_variable_find_class(out, (float)feature->low);
}

/* Converts one species' coefficients to submodel parameters, omitting features of weight 0. */
static rk_status make_submodel(rk_context *ctx, rk_lambdas_file *file, const rk_predictors *predictors,
                               rk_learner_fit *out) {
    size_t variable_count = predictors->names.count, class_offset = 0, nonzero_count = 0;
    RK_AUTO_FREE rk_variable *variables = nullptr;
    RK_AUTO_FREE rk_variable_limits *limits = nullptr;
    RK_AUTO_FREE float *classes = nullptr;
    RK_TRY(RK_NEW(variables, variable_count));
    RK_TRY(RK_NEW(limits, variable_count));
    RK_TRY(RK_NEW(classes, file->header.feature_count + variable_count));
    for (size_t v = 0; v < variable_count; v++) {
        limits[v] = (rk_variable_limits){-FLT_MAX, FLT_MAX};
        if (predictors->is_categorical[v])
            index_classes(file, v, classes + class_offset, &variables[v]);
        class_offset += variables[v].class_count;
    }
    for (size_t i = 0; i < file->header.feature_count; i++) {
        rk_maxent_feature feature = file->features[i];
        if (feature.kind == RK_MAXENT_LINEAR)
            limits[feature.variable] =
                (rk_variable_limits){clamp_to_float(feature.low), clamp_to_float(feature.high)};
        if (feature.weight != 0)
            file->features[nonzero_count++] = feature;
    }
    file->header.feature_count = (uint32_t)nonzero_count;
    rk_schema schema = {variables, variable_count};
    RK_TRY(rk_maxent_store_parameters(ctx, &file->header, variable_count, limits, file->features, file->curve,
                                      out));
    if (!rk_maxent_learner.is_valid(schema, out->parameters, out->parameter_count))
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "it has an out-of-range number, or uses a predictor as both continuous and categorical");
    out->constant_reason = nonzero_count ? nullptr : "every weight is 0";
    return rk_submodel_prepend_header(ctx, schema, out);
}

static rk_status store_submodels(rk_context *ctx, rk_lambdas_file *files, const rk_predictors *predictors,
                                 rk_model *model) {
    size_t species_count = model->species.count;
    RK_AUTO_FREE rk_learner_fit *submodels = nullptr;
    RK_TRY(RK_NEW(submodels, species_count));
    rk_status status = RK_OK;
    for (size_t i = 0; i < species_count && status == RK_OK; i++)
        status = make_submodel(ctx, &files[i], predictors, &submodels[i]);
    if (status == RK_OK)
        status = rk_submodels_store(ctx, rk_model_get_name(model), submodels, species_count, &model->tensors);
    for (size_t i = 0; i < species_count; i++)
        rk_learner_fit_free(&submodels[i]);
    return status;
}

rk_status rk_lambdas_build_model(rk_context *ctx, rk_lambdas_file *files, rk_model *model) {
    RK_AUTO(rk_string_list) names = RK_MOVE(model->predictors);
    RK_AUTO_FREE rk_layer_summary *summaries = nullptr;
    RK_AUTO_FREE bool *is_categorical = nullptr;
    RK_TRY(RK_NEW(summaries, names.count));
    RK_TRY(RK_NEW(is_categorical, names.count));
    rk_predictors predictors = {.names = names, .summaries = summaries, .is_categorical = is_categorical};
    RK_TRY(rk_model_kind_find(ctx, "maxent", &model->kind));
    RK_TRY(rk_format_string(ctx, &model->settings_json, "{}"));
    RK_TRY(summarize_predictors(ctx, files, model->species.count, &predictors));
    RK_TRY(rk_model_store_predictors(ctx, &predictors, model));
    RK_TRY(store_submodels(ctx, files, &predictors, model));
    return rk_model_open(ctx, model);
}

/* Excludes hidden files, such as the AppleDouble files that macOS writes to removable drives. */
static bool is_lambdas_file_name(const char *name) {
    return *name != '.' && rk_has_extension(name, RK_LAMBDAS_EXTENSION);
}

bool rk_is_lambdas_path(const char *path) {
    return rk_is_directory(path) ? rk_directory_has_entry(path, is_lambdas_file_name)
                                 : rk_has_extension(path, RK_LAMBDAS_EXTENSION);
}

typedef struct {
    rk_string_buffer species;
    char *path;
} lambdas_source;

typedef struct {
    lambdas_source *items;
    rk_lambdas_file *files; /* parallel to `items`; nullptr until all are listed */
    size_t count, capacity;
} source_list;

static void source_list_free(source_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        rk_string_buffer_free(&list->items[i].species);
        free(list->items[i].path);
        if (list->files)
            rk_lambdas_file_free(&list->files[i]);
    }
    free(list->items);
    free(list->files);
}

static rk_status add_source(rk_context *ctx, const char *directory, const char *name, source_list *list) {
    RK_TRY(RK_RESERVE(list->items, list->capacity, list->count + 1));
    lambdas_source *added = &list->items[list->count++];
    *added = (lambdas_source){};
    RK_TRY(rk_format_string(ctx, &added->path, "%s%s%s", directory, *directory ? "/" : "", name));
    const char *stem = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    RK_TRY(
        rk_normalize_species_name(ctx, stem, strlen(stem) - strlen(RK_LAMBDAS_EXTENSION), &added->species));
    if (added->species.length == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "name it after its species, as in Puma_concolor.lambdas");
    return RK_OK;
}

static int compare_sources(const void *a, const void *b) {
    return strcmp(((const lambdas_source *)a)->species.chars, ((const lambdas_source *)b)->species.chars);
}

/* Lists the .lambdas files at `path`, sorted by the species that their names give. */
static rk_status list_sources(rk_context *ctx, const char *path, source_list *list) {
    RK_AUTO(rk_string_list) names = {};
    if (!rk_is_directory(path))
        return add_source(ctx, "", path, list);
    RK_TRY(rk_list_directory(ctx, path, &names));
    for (size_t i = 0; i < names.count; i++)
        if (is_lambdas_file_name(names.items[i]))
            RK_TRY(add_source(ctx, path, names.items[i], list));
    if (list->count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "it contains no .lambdas file");
    qsort(list->items, list->count, sizeof *list->items, compare_sources);
    for (size_t i = 1; i < list->count; i++)
        if (compare_sources(&list->items[i - 1], &list->items[i]) == 0)
            return rk_fail(ctx, RK_ERROR_INPUT, "two of its files are for the species %s",
                           list->items[i].species.chars);
    return RK_OK;
}

/* Parses a .lambdas file, and its omission curve if that file exists. */
static rk_status read_source(rk_context *ctx, const char *path, rk_string_list *names, rk_lambdas_file *out) {
    RK_AUTO_FREE void *text = nullptr;
    RK_AUTO_FREE void *curve = nullptr;
    RK_AUTO_FREE char *curve_path = nullptr;
    size_t size = 0;
    RK_TRY(rk_file_read(ctx, path, &text, &size));
    RK_TRY(rk_lambdas_parse(ctx, text, size, names, out));
    RK_TRY(rk_format_string(ctx, &curve_path, "%.*s" RK_OMISSION_CURVE_SUFFIX,
                            (int)(strlen(path) - strlen(RK_LAMBDAS_EXTENSION)), path));
    if (access(curve_path, R_OK) == 0) {
        RK_TRY(rk_file_read(ctx, curve_path, &curve, &size));
        return rk_lambdas_parse_curve(ctx, curve, size, out);
    }
    return RK_OK;
}

rk_status rk_lambdas_load(rk_context *ctx, const char *path, rk_model *model) {
    RK_AUTO(source_list) sources = {};
    RK_TRY(rk_prefix_model_error(ctx, path, list_sources(ctx, path, &sources)));
    RK_TRY(RK_NEW(sources.files, sources.count));
    for (size_t i = 0; i < sources.count; i++) {
        const lambdas_source *item = &sources.items[i];
        RK_TRY(rk_string_list_add(ctx, &model->species, item->species.chars, item->species.length));
        RK_TRY(rk_prefix_model_error(ctx, item->path,
                                     read_source(ctx, item->path, &model->predictors, &sources.files[i])));
    }
    return rk_prefix_model_error(ctx, path, rk_lambdas_build_model(ctx, sources.files, model));
}
