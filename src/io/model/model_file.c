#include "io/model/model_file.h"

#include "base/memory.h"
#include "io/checksum.h"
#include "io/file.h"
#include "io/json.h"
#include "io/model/lambdas_model.h"
#include "io/model/model_error.h"
#include "io/model/safetensors.h"
#include "io/raster/scores/imported_scores.h"

#include <stdcountof.h>
#include <string.h>
#include <sys/stat.h>

static const char FORMAT_NAME[] = "rangekit-model";
static const char *const CHECKSUMMED_KEYS[] = {"model", "species", "predictors", "settings",
                                               "rangekit_version"};

static int compare_tensor_names(const void *a, const void *b) {
    return strcmp((*(const rk_tensor *const *)a)->name, (*(const rk_tensor *const *)b)->name);
}

/* Hashes the metadata and tensors rather than the file's bytes, so the checksum survives another library
 * rewriting the container. */
static rk_status compute_model_checksum(rk_context *ctx, json_t *metadata, const rk_tensors *tensors,
                                        rk_checksum *out) {
    RK_AUTO_FREE const rk_tensor **sorted = nullptr;
    RK_AUTO_FREE rk_byte_span *spans = nullptr;
    RK_AUTO(rk_string_buffer) manifest = {};
    RK_TRY(RK_NEW(sorted, tensors->count));
    RK_TRY(RK_NEW(spans, tensors->count + 1));
    for (size_t i = 0; i < countof(CHECKSUMMED_KEYS); i++) {
        const char *value = json_string_value(json_object_get(metadata, CHECKSUMMED_KEYS[i]));
        RK_TRY(rk_string_buffer_printf(ctx, &manifest, "%s\n", value ? value : ""));
    }
    for (size_t i = 0; i < tensors->count; i++)
        sorted[i] = &tensors->items[i];
    qsort(sorted, tensors->count, sizeof(const rk_tensor *), compare_tensor_names);
    for (size_t i = 0; i < tensors->count; i++) {
        const rk_tensor *tensor = sorted[i];
        RK_TRY(rk_string_buffer_printf(ctx, &manifest, "%s %s %zu %zu\n", tensor->name,
                                       rk_tensor_type_get_name(tensor->type), tensor->row_count,
                                       tensor->column_count));
        spans[i + 1] =
            (rk_byte_span){tensor->values, tensor->row_count * tensor->column_count * RK_TENSOR_ITEM_SIZE};
    }
    spans[0] = (rk_byte_span){manifest.chars, manifest.length};
    return rk_checksum_compute(ctx, spans, tensors->count + 1, out);
}

rk_status rk_model_save(rk_context *ctx, const rk_model *model, const char *path) {
    RK_AUTO_FREE char *species = nullptr;
    RK_AUTO_FREE char *predictors = nullptr;
    RK_AUTO_PTR(json_t) metadata = nullptr;
    RK_AUTO_PTR(FILE) file = nullptr;
    rk_checksum checksum;
    RK_TRY(rk_json_dump(ctx, rk_json_from_string_list(&model->species), JSON_COMPACT, &species));
    RK_TRY(rk_json_dump(ctx, rk_json_from_string_list(&model->predictors), JSON_COMPACT, &predictors));
    metadata = json_pack("{s:s, s:o, s:s, s:s, s:s, s:s, s:s}", "format", FORMAT_NAME, "format_version",
                         json_sprintf("%d", RK_MODEL_FORMAT_VERSION), "rangekit_version", rk_version(),
                         "model", rk_model_get_name(model), "species", species, "predictors", predictors,
                         "settings", model->settings_json ? model->settings_json : "{}");
    RK_TRY(compute_model_checksum(ctx, metadata, &model->tensors, &checksum));
    if (json_object_set_new(metadata, "sha256", json_string(checksum.hex)))
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for the model's header");
    RK_TRY(rk_file_open(ctx, path, "wb", &file));
    RK_TRY(rk_safetensors_write(ctx, file, metadata, &model->tensors));
    return rk_file_finish(ctx, path, &file);
}

/* Parses a JSON array of strings. With `must_be_sorted`, it must be non-empty and strictly ascending. */
static rk_status read_names(rk_context *ctx, const char *json, bool must_be_sorted, rk_string_list *names) {
    RK_AUTO_PTR(json_t) array = json_loads(json, 0, nullptr);
    bool is_valid = json_is_array(array);
    for (size_t i = 0; is_valid && i < json_array_size(array); i++) {
        const char *name = json_string_value(json_array_get(array, i));
        is_valid = name && (!must_be_sorted || i == 0 || strcmp(names->items[i - 1], name) < 0);
        if (is_valid)
            RK_TRY(rk_string_list_add(ctx, names, name, strlen(name)));
    }
    if (!is_valid || (must_be_sorted && names->count == 0))
        return rk_fail(ctx, RK_ERROR_INPUT, "its list of species or predictors is damaged");
    return RK_OK;
}

static rk_status check_format(rk_context *ctx, json_t *metadata, int *format_version) {
    const char *format = nullptr, *version_string = nullptr;
    char *end = nullptr;
    if (json_unpack(metadata, "{s:s, s:s}", "format", &format, "format_version", &version_string) ||
        strcmp(format, FORMAT_NAME) != 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "rangekit did not write it, or its header is damaged");
    long version = strtol(version_string, &end, 10);
    if (*end || version < 1)
        return rk_fail(ctx, RK_ERROR_INPUT, "its header is damaged");
    if (version > RK_MODEL_FORMAT_VERSION)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "its format is version %ld, and this rangekit reads up to %d; upgrade rangekit",
                       version, RK_MODEL_FORMAT_VERSION);
    *format_version = (int)version;
    return RK_OK;
}

/* Stores the JSON object `json`, and extracts the options of the fit that later commands check. */
static rk_status read_settings(rk_context *ctx, const char *json, rk_model *model) {
    RK_AUTO_PTR(json_t) settings = json_loads(json, 0, nullptr);
    rk_background_sources *sources = &model->background_sources;
    const struct {
        const char *key;
        char **destination;
    } fields[] = {{"background", &sources->background},
                  {"absences", &sources->absences},
                  {"bias", &sources->bias},
                  {"groups", &sources->groups},
                  {"region-km", &sources->region_km}};
    for (size_t i = 0; i < countof(fields); i++) {
        const char *value = json_string_value(json_object_get(settings, fields[i].key));
        if (value)
            RK_TRY(rk_format_string(ctx, fields[i].destination, "%s", value));
    }
    /* The key is recorded only if introduced records were kept. */
    model->uses_introduced_records = json_object_get(settings, "drop-introduced");
    return rk_format_string(ctx, &model->settings_json, "%s", json);
}

static rk_status read_metadata(rk_context *ctx, json_t *metadata, rk_model *model, bool *is_intact) {
    const char *kind = nullptr, *species = nullptr, *predictors = nullptr, *settings = nullptr,
               *stored_checksum = nullptr;
    if (json_unpack(metadata, "{s:s, s:s, s:s, s:s, s:s}", "model", &kind, "species", &species, "predictors",
                    &predictors, "settings", &settings, "sha256", &stored_checksum))
        return rk_fail(ctx, RK_ERROR_INPUT, "its header is damaged");
    rk_checksum checksum;
    RK_TRY(compute_model_checksum(ctx, metadata, &model->tensors, &checksum));
    *is_intact = strcmp(stored_checksum, checksum.hex) == 0;
    if (rk_model_kind_find(ctx, kind, &model->kind) != RK_OK) {
        rk_clear_error(ctx);
        return *is_intact ? rk_fail(ctx, RK_ERROR_INPUT,
                                    "this rangekit has no model called '%.60s'; upgrade rangekit", kind)
                          : rk_fail(ctx, RK_ERROR_INPUT, "its header is damaged");
    }
    RK_TRY(read_names(ctx, species, true, &model->species));
    RK_TRY(read_names(ctx, predictors, false, &model->predictors));
    return read_settings(ctx, settings, model);
}

rk_status rk_model_read(rk_context *ctx, FILE *file, size_t size, rk_model *model, bool *is_intact) {
    RK_AUTO(rk_safetensors_header) header = {};
    int format_version = 0;
    RK_TRY(rk_safetensors_read_header(ctx, file, size, &header));
    /* Check the format first: another program's tensors, or a later version's, may have any data type. */
    RK_TRY(check_format(ctx, header.metadata, &format_version));
    RK_TRY(rk_safetensors_read_tensors(ctx, file, &header, &model->tensors));
    RK_TRY(read_metadata(ctx, header.metadata, model, is_intact));
    return rk_model_migrate(ctx, format_version, model);
}

static rk_status load_safetensors_model(rk_context *ctx, const char *path, rk_model *model) {
    RK_AUTO_PTR(FILE) file = nullptr;
    struct stat metadata;
    bool is_intact = false;
    RK_TRY(rk_file_open(ctx, path, "rb", &file));
    if (fstat(fileno(file), &metadata) != 0)
        return rk_fail_system(ctx, "read", path);
    if (!S_ISREG(metadata.st_mode))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "it is a directory or a pipe; expected a regular file such as model.safetensors");
    RK_TRY(rk_model_read(ctx, file, (size_t)metadata.st_size, model, &is_intact));
    if (!is_intact)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "it is damaged, as its checksum differs; copy it or fit it again");
    return rk_model_open(ctx, model);
}

rk_status rk_model_load(rk_context *ctx, const char *path, rk_model *model) {
    return rk_is_lambdas_path(path)
               ? rk_lambdas_load(ctx, path, model)
               : rk_prefix_model_error(ctx, path, load_safetensors_model(ctx, path, model));
}

bool rk_is_model_file(const char *path) {
    char prefix[10] = {};
    struct stat metadata;
    /* Reading from a pipe would consume its first bytes. */
    RK_AUTO_PTR(FILE) file =
        stat(path, &metadata) == 0 && S_ISREG(metadata.st_mode) ? fopen(path, "rb") : nullptr;
    /* A safetensors file starts with a 64-bit header length below 2^32, followed by a JSON object. */
    bool has_signature =
        file && fread(prefix, sizeof prefix, 1, file) == 1 && memcmp(prefix + 4, "\0\0\0\0{\"", 6) == 0;
    return has_signature || rk_has_extension(path, ".safetensors") || rk_is_lambdas_path(path) ||
           rk_path_has_rasters(path);
}
