#include "io/raster/layers/layers.h"

#include "base/memory.h"
#include "io/raster/layers/layer_classes.h"
#include "io/raster/layers/layer_discovery.h"
#include "io/raster/layers/layer_sampling.h"
#include "io/raster/layers/layer_screening.h"
#include "io/raster/layers/layer_statistics.h"
#include "io/raster/layers/pixel_centers.h"
#include "options/parsing.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_LISTED_NAMES = 40;

static int compare_layers(const void *a, const void *b) {
    const rk_layer *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->file->path, right->file->path);
}

static rk_status list_layer_names(rk_context *ctx, const rk_layer_set *set, rk_string_list *names) {
    for (size_t i = 0; i < set->layer_count; i++)
        RK_TRY(rk_string_list_add(ctx, names, set->layers[i].name, strlen(set->layers[i].name)));
    return RK_OK;
}

/* Returns the index of `name` in an unsorted list, or list->count if it is absent. */
static size_t find_name_index(const rk_string_list *list, const char *name) {
    size_t index = 0;
    while (index < list->count && strcmp(list->items[index], name) != 0)
        index++;
    return index;
}

/* Returns RK_ERROR_USAGE, with a suggestion, unless `name` matches a layer case-sensitively. */
static rk_status check_categorical_name(rk_context *ctx, const char *name,
                                        const rk_string_list *found_names) {
    static const char DESCRIPTION[] = "layer for --categorical";
    size_t index = find_name_index(found_names, name);
    if (index < found_names->count)
        return RK_OK;
    if (rk_match_name(ctx, DESCRIPTION, name, (const char *const *)found_names->items, found_names->count,
                      &index) == RK_OK &&
        index < found_names->count)
        rk_set_error(ctx, "unknown %s '%s'; did you mean '%s'?", DESCRIPTION, name,
                     found_names->items[index]);
    return RK_ERROR_USAGE;
}

/* Splits the value of --categorical, which may be nullptr, and validates each name. */
static rk_status parse_categorical_option(rk_context *ctx, const char *value,
                                          const rk_string_list *found_names,
                                          rk_string_list *categorical_names) {
    if (value)
        RK_TRY(rk_string_list_split(ctx, categorical_names, value));
    for (size_t i = 0; i < categorical_names->count; i++)
        RK_TRY(check_categorical_name(ctx, categorical_names->items[i], found_names));
    return RK_OK;
}

/* Adds to `categorical_names` the layers that were categorical in `fitted`; or, if that is nullptr, those
 * that name their classes. */
static rk_status resolve_categorical_layers(rk_context *ctx, rk_layer_set *set, const rk_predictors *fitted,
                                            rk_string_list *categorical_names) {
    for (rk_layer *layer = set->layers; layer < set->layers + set->layer_count; layer++) {
        size_t fitted_index = fitted ? find_name_index(&fitted->names, layer->name) : 0;
        bool is_categorical = fitted && fitted->is_categorical[fitted_index];
        if (!fitted)
            RK_TRY(rk_layer_register_classes(ctx, layer, &set->predictors.legend, &is_categorical));
        else if (is_categorical)
            RK_TRY(rk_layer_match_classes(ctx, layer, &fitted->legend, fitted->summaries[fitted_index].min));
        if (!is_categorical || find_name_index(categorical_names, layer->name) < categorical_names->count)
            continue;
        RK_TRY(rk_string_list_add(ctx, categorical_names, layer->name, strlen(layer->name)));
        if (!fitted)
            rk_emit_note(ctx, "layer %s has class labels, so it is treated as categorical", layer->name);
    }
    return RK_OK;
}

static rk_status check_required_layers(rk_context *ctx, const char *option_name,
                                       const rk_string_list *required_names,
                                       const rk_string_list *found_names) {
    RK_AUTO(rk_string_list) missing_names = {};
    for (size_t i = 0; i < required_names->count; i++)
        if (find_name_index(found_names, required_names->items[i]) == found_names->count)
            RK_TRY(rk_string_list_add(ctx, &missing_names, required_names->items[i],
                                      strlen(required_names->items[i])));
    if (!missing_names.count)
        return RK_OK;
    RK_AUTO(rk_string_buffer) missing = {};
    RK_AUTO(rk_string_buffer) expected = {};
    RK_AUTO(rk_string_buffer) actual = {};
    RK_TRY(rk_string_list_summarize(ctx, &missing_names, MAX_LISTED_NAMES, &missing));
    RK_TRY(rk_string_list_summarize(ctx, required_names, MAX_LISTED_NAMES, &expected));
    RK_TRY(rk_string_list_summarize(ctx, found_names, MAX_LISTED_NAMES, &actual));
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "the model needs layers that are missing: %s. Give them with --%s, under the names "
                   "they had when it was fitted.\nExpected: %s\nFound: %s",
                   missing.chars, option_name ? option_name : "layers", expected.chars, actual.chars);
}

static void keep_required_layers(rk_layer_set *set, const rk_string_list *required_names) {
    for (size_t i = set->layer_count; i-- > 0;)
        if (find_name_index(required_names, set->layers[i].name) == required_names->count)
            rk_layer_set_remove(set, i);
}

/* Permutes the layers into the order of `required_names`, each of which must name exactly one layer. */
static void reorder_layers(rk_layer_set *set, const rk_string_list *required_names) {
    for (size_t i = 0; i < set->layer_count; i++)
        for (size_t target_index; (target_index = find_name_index(required_names, set->layers[i].name)) > i &&
                                  target_index < set->layer_count;) {
            rk_layer moved = set->layers[target_index];
            set->layers[target_index] = set->layers[i];
            set->layers[i] = moved;
        }
}

static const rk_layer *find_layer_on_grid(const rk_layer_set *set, const rk_raster_grid *grid) {
    for (size_t i = 0; i < set->layer_count; i++)
        if (set->layers[i].grid == grid)
            return &set->layers[i];
    return nullptr;
}

static void drop_unused_grids(rk_layer_set *set) {
    size_t kept_count = 0;
    for (size_t i = 0; i < set->grid_count; i++)
        if (find_layer_on_grid(set, set->grids[i]))
            set->grids[kept_count++] = set->grids[i];
        else
            rk_raster_grid_free(set->grids[i]);
    set->grid_count = kept_count;
}

static rk_status check_overlap(rk_context *ctx, const rk_layer_set *set) {
    for (size_t i = 1; i < set->grid_count; i++)
        for (size_t j = 0; j < i; j++) {
            const rk_raster_grid *a = set->grids[i], *b = set->grids[j];
            if (!rk_raster_grids_overlap(a, b))
                return rk_fail(
                    ctx, RK_ERROR_INPUT,
                    "%s (%s) does not overlap %s (%s). Check their coordinate systems; if they are "
                    "pieces of one layer, join them with gdalbuildvrt.",
                    find_layer_on_grid(set, a)->file->path, rk_format_extent(a->extent).chars,
                    find_layer_on_grid(set, b)->file->path, rk_format_extent(b->extent).chars);
        }
    return RK_OK;
}

/* If the layers are on several grids, emits a note that describes each. */
static rk_status report_grids(rk_context *ctx, const rk_layer_set *set) {
    if (set->grid_count < 2)
        return RK_OK;
    RK_AUTO(rk_string_buffer) text = {};
    for (size_t grid_index = 0; grid_index < set->grid_count; grid_index++) {
        const rk_raster_grid *grid = set->grids[grid_index];
        const char *crs_name = OSRGetName(grid->crs);
        size_t count = 0;
        for (size_t i = 0; i < set->layer_count; i++)
            count += set->layers[i].grid == grid;
        RK_TRY(rk_string_buffer_printf(ctx, &text, "\n  %s", find_layer_on_grid(set, grid)->name));
        if (count > 1)
            RK_TRY(rk_string_buffer_printf(ctx, &text, " and %zu more", count - 1));
        RK_TRY(rk_string_buffer_printf(ctx, &text, ": cells of %.6g x %.6g in %s; %s",
                                       hypot(grid->pixel_to_map[1], grid->pixel_to_map[4]),
                                       hypot(grid->pixel_to_map[2], grid->pixel_to_map[5]),
                                       crs_name ? crs_name : "an unnamed system",
                                       rk_format_extent(grid->extent).chars));
    }
    rk_emit_note(ctx,
                 "the layers lie on %zu grids; they are aligned by reading each in its own, classes from the "
                 "nearest cell:%s",
                 set->grid_count, text.chars);
    return RK_OK;
}

/* Fills in the rk_predictors interface, and creates the tile cache. */
static rk_status init_predictors(rk_context *ctx, rk_layer_set *set,
                                 const rk_string_list *categorical_names) {
    rk_predictors *predictors = &set->predictors;
    RK_TRY(list_layer_names(ctx, set, &predictors->names));
    RK_TRY(RK_NEW(predictors->summaries, set->layer_count));
    RK_TRY(RK_NEW(predictors->is_categorical, set->layer_count));
    for (size_t i = 0; i < set->layer_count; i++) {
        predictors->summaries[i] = set->layers[i].summary;
        predictors->is_categorical[i] =
            find_name_index(categorical_names, set->layers[i].name) < categorical_names->count;
    }
    predictors->sample = rk_layer_set_sample;
    predictors->snap_to_cell_centers = rk_layer_set_snap_to_centers;
    predictors->visit_cell_centers = rk_layer_set_visit_centers;
    predictors->extent = rk_raster_grid_get_normalized_extent(rk_layer_set_find_finest(set)->grid);
    return rk_tile_cache_new(ctx, set->layers, set->layer_count, rk_get_memory_budget(ctx) / 2, &set->cache);
}

rk_status rk_layers_open(rk_context *ctx, const rk_layer_options *options,
                         const rk_string_list *required_names, rk_predictors **out) {
    *out = nullptr;
    if (required_names ? !required_names->count : !options->paths.count)
        return RK_OK;
    RK_AUTO_PTR(rk_layer_set) set = nullptr;
    RK_AUTO(rk_string_list) found_names = {};
    RK_AUTO(rk_string_list) categorical_names = {};
    RK_TRY(rk_layer_set_new(ctx, &set));
    RK_TRY(rk_layer_set_discover(ctx, set, &options->paths));
    if (set->layer_count)
        qsort(set->layers, set->layer_count, sizeof *set->layers, compare_layers);
    RK_TRY(list_layer_names(ctx, set, &found_names));
    if (required_names) {
        RK_TRY(check_required_layers(ctx, options->option_name, required_names, &found_names));
        keep_required_layers(set, required_names);
    }
    RK_TRY(parse_categorical_option(ctx, options->categorical, &found_names, &categorical_names));
    RK_TRY(resolve_categorical_layers(ctx, set, options->fitted_predictors, &categorical_names));
    RK_TRY(rk_layer_set_summarize(ctx, set));
    RK_TRY(rk_layer_set_screen(ctx, set, required_names));
    if (required_names)
        reorder_layers(set, required_names);
    drop_unused_grids(set);
    RK_TRY(check_overlap(ctx, set));
    RK_TRY(report_grids(ctx, set));
    RK_TRY(init_predictors(ctx, set, &categorical_names));
    *out = &RK_MOVE(set)->predictors;
    return RK_OK;
}

void rk_layers_free(rk_predictors *layers) {
    rk_layer_set_free((rk_layer_set *)layers);
}

bool rk_layers_has_named_classes(const rk_predictors *layers, size_t layer_index) {
    return ((const rk_layer_set *)layers)->layers[layer_index].class_mappings;
}

const rk_string_list *rk_layers_get_source_paths(const rk_predictors *layers) {
    return &((const rk_layer_set *)layers)->source_paths;
}
