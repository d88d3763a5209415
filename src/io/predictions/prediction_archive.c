#include "io/predictions/prediction_archive.h"

#include "base/memory.h"
#include "io/predictions/npy.h"
#include "io/records/coordinates/point_table.h"
#include "io/table/container.h"

#include <string.h>
#include <unistd.h>

enum { PROBABILITIES, INDEXES, CLASSES, LABELS, ARRAY_COUNT };
static const char *const MEMBER_NAMES[ARRAY_COUNT] = {"probs.npy", "inds.npy", "model_to_taxa.npy",
                                                      "labels.npy"};
static const char DEFAULT_LOCATIONS_NAME[] = "geo_prior_model_meta.csv";

typedef struct {
    const char *path;
    rk_npy_array arrays[ARRAY_COUNT];
    uint32_t *classes; /* the class id of each classifier output */
} prediction_archive;

static void prediction_archive_free(prediction_archive *file) {
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        rk_npy_array_free(&file->arrays[i]);
    free(file->classes);
}

static rk_status read_arrays(rk_context *ctx, prediction_archive *file) {
    RK_AUTO_PTR(rk_container) container = nullptr;
    RK_TRY(rk_container_open(ctx, file->path, &container));
    for (size_t member = 0; member < container->members.count; member++)
        for (size_t i = 0; i < ARRAY_COUNT; i++) {
            if (strcmp(container->members.items[member], MEMBER_NAMES[i]) != 0 || file->arrays[i].kind)
                continue;
            RK_AUTO_PTR(rk_stream) stream = nullptr;
            RK_TRY(rk_container_open_member(ctx, container, member, nullptr, &stream));
            RK_TRY(rk_npy_read(ctx, stream, &file->arrays[i]));
        }
    return RK_OK;
}

static rk_status check_shapes(rk_context *ctx, const prediction_archive *file) {
    const rk_npy_array *arrays = file->arrays, *indexes = &arrays[INDEXES], *labels = &arrays[LABELS];
    for (size_t i = 0; i < LABELS; i++)
        if (!arrays[i].kind)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s lacks %s; it needs the arrays probs, inds and model_to_taxa, and may have labels",
                file->path, MEMBER_NAMES[i]);
    if (indexes->row_count != arrays[PROBABILITIES].row_count ||
        indexes->column_count != arrays[PROBABILITIES].column_count || arrays[CLASSES].column_count != 1 ||
        (labels->kind && (labels->row_count != indexes->row_count || labels->column_count != 1)))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: probs and inds must both be photos by k, labels one a photo, and model_to_taxa "
                       "one a class",
                       file->path);
    return RK_OK;
}

static rk_status resolve_classes(rk_context *ctx, rk_prediction_builder *builder, prediction_archive *file) {
    RK_AUTO(rk_string_buffer) name = {};
    RK_TRY(RK_NEW(file->classes, file->arrays[CLASSES].row_count));
    for (size_t i = 0; i < file->arrays[CLASSES].row_count; i++) {
        RK_TRY(rk_npy_get_string(ctx, &file->arrays[CLASSES], i, &name));
        RK_TRY(rk_prediction_builder_find_class(ctx, builder, (rk_field){name.chars, name.length},
                                                &file->classes[i]));
        if (file->classes[i] == RK_NO_CLASS)
            return rk_fail(ctx, RK_ERROR_INPUT, "%s: model_to_taxa[%zu] names no class", file->path, i);
    }
    return RK_OK;
}

static rk_status read_locations(rk_context *ctx, const rk_record_options *options, const char *path,
                                const prediction_archive *file, rk_prediction_builder *builder) {
    RK_AUTO(rk_point_table) table = {};
    RK_TRY(rk_point_table_open(ctx, options, path, &(rk_column_request){RK_PHOTO_COLUMNS, false}, 1, &table));
    for (bool has_row;;) {
        RK_TRY(rk_table_read_row(ctx, table.table, &has_row));
        if (!has_row)
            break;
        rk_point location;
        RK_TRY(rk_point_table_read_point(ctx, &table, &location));
        RK_TRY(rk_prediction_builder_add_photo(
            ctx, builder, rk_table_get_field(table.table, RK_POINT_REQUEST_COUNT), location));
    }
    size_t row_count = builder->predictions->photo_ids.count, photo_count = file->arrays[INDEXES].row_count;
    if (row_count != photo_count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has %zu rows for the %zu photos of %s; it needs one for each, in order, with NA "
                       "for an unknown location",
                       path, row_count, photo_count, file->path);
    return RK_OK;
}

/* Sets *out to the path of the default location table in the archive's directory. The caller frees it. */
static rk_status find_default_locations(rk_context *ctx, const char *archive_path, char **out) {
    const char *slash = strrchr(archive_path, '/');
    RK_TRY(rk_format_string(ctx, out, "%.*s%s", slash ? (int)(slash + 1 - archive_path) : 0, archive_path,
                            DEFAULT_LOCATIONS_NAME));
    if (access(*out, F_OK) != 0)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "%s has no locations, and there is no %s; give their table with --points",
                       archive_path, *out);
    return RK_OK;
}

/* Reads a classifier output index from arrays[array], validates it, and sets *out to its class id. */
static rk_status read_class_id(rk_context *ctx, const prediction_archive *file, size_t array, size_t photo,
                               size_t column, uint32_t *out) {
    double index = rk_npy_get_number(&file->arrays[array], photo, column);
    size_t class_count = file->arrays[CLASSES].row_count;
    if (!(index >= 0 && index < (double)class_count) || index != (double)(size_t)index)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s: row %zu of %s contains %g, which is not an index into the %zu classes of model_to_taxa",
            file->path, photo, MEMBER_NAMES[array], index, class_count);
    *out = file->classes[(size_t)index];
    return RK_OK;
}

static rk_status fill_candidates(rk_context *ctx, const prediction_archive *file, rk_predictions *out) {
    size_t photo_count = out->photo_ids.count, top_k = file->arrays[INDEXES].column_count;
    RK_TRY(RK_NEW(out->offsets, photo_count + 1));
    RK_TRY(RK_NEW(out->candidates, photo_count * top_k));
    for (size_t photo = 0; photo < photo_count; photo++) {
        out->offsets[photo + 1] = (photo + 1) * top_k;
        /* The label -1 means that the true class is unknown. */
        if (file->arrays[LABELS].kind && rk_npy_get_number(&file->arrays[LABELS], photo, 0) != -1)
            RK_TRY(read_class_id(ctx, file, LABELS, photo, 0, &out->true_classes[photo]));
        for (size_t i = 0; i < top_k; i++) {
            rk_candidate *candidate = &out->candidates[photo * top_k + i];
            double probability = rk_npy_get_number(&file->arrays[PROBABILITIES], photo, i);
            if (!rk_is_probability(probability))
                return rk_fail(
                    ctx, RK_ERROR_INPUT,
                    "%s: row %zu of probs contains %g, outside 0..1; give probabilities, not logits "
                    "or percentages",
                    file->path, photo, probability);
            candidate->probability = (float)probability;
            RK_TRY(read_class_id(ctx, file, INDEXES, photo, i, &candidate->class_index));
        }
    }
    return RK_OK;
}

rk_status rk_read_prediction_archive(rk_context *ctx, const rk_record_options *options, const char *path,
                                     const char *locations_path, rk_prediction_builder *builder) {
    RK_AUTO(prediction_archive) file = {.path = path};
    RK_AUTO_FREE char *default_path = nullptr;
    RK_TRY(read_arrays(ctx, &file));
    RK_TRY(check_shapes(ctx, &file));
    RK_TRY(resolve_classes(ctx, builder, &file));
    if (!locations_path)
        RK_TRY(find_default_locations(ctx, path, &default_path));
    RK_TRY(read_locations(ctx, options, locations_path ? locations_path : default_path, &file, builder));
    return fill_candidates(ctx, &file, builder->predictions);
}
