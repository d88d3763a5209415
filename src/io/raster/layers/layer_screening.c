#include "io/raster/layers/layer_screening.h"

#include "io/raster/layers/layer_statistics.h"

#include <math.h>
#include <string.h>

/* A layer may be present in two file formats, but two different layers must not share a name. */
static rk_status merge_duplicate_names(rk_context *ctx, rk_layer_set *set) {
    for (size_t i = set->layer_count; i-- > 1;) {
        const rk_layer *kept = &set->layers[i - 1], *other = &set->layers[i];
        bool are_equal = false;
        if (strcmp(kept->name, other->name) != 0)
            continue;
        RK_TRY(rk_layer_compare_pixels(ctx, kept, other, &are_equal));
        if (!are_equal)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s and %s both contain a layer called %s, with different values. Rename or remove one.",
                kept->file->path, other->file->path, kept->name);
        rk_emit_note(ctx, "layer %s is in both %s and %s; it is used once", kept->name, kept->file->path,
                     other->file->path);
        rk_layer_set_remove(set, i);
    }
    return RK_OK;
}

/* Sets *is_redundant, and emits a note, if layers[index] is empty, constant or equal to an earlier layer. */
static rk_status detect_redundancy(rk_context *ctx, const rk_layer_set *set, size_t index,
                                   bool *is_redundant) {
    const rk_layer *layer = &set->layers[index];
    *is_redundant = !(layer->summary.min < layer->summary.max);
    if (isnan(layer->summary.min))
        rk_emit_note(ctx, "layer %s is left out: no cell of %s has a value", layer->name, layer->file->path);
    else if (*is_redundant)
        rk_emit_note(ctx, "layer %s is left out: it is %g everywhere", layer->name, layer->summary.min);
    for (size_t i = 0; i < index && !*is_redundant; i++) {
        RK_TRY(rk_layer_compare_pixels(ctx, &set->layers[i], layer, is_redundant));
        if (*is_redundant)
            rk_emit_note(ctx, "layer %s is left out: it is the same as %s", layer->name, set->layers[i].name);
    }
    return RK_OK;
}

static rk_status remove_redundant_layers(rk_context *ctx, rk_layer_set *set) {
    for (size_t i = 0; i < set->layer_count;) {
        bool is_redundant = false;
        RK_TRY(detect_redundancy(ctx, set, i, &is_redundant));
        if (is_redundant)
            rk_layer_set_remove(set, i);
        else
            i++;
    }
    if (set->layer_count)
        return RK_OK;
    return rk_fail(
        ctx, RK_ERROR_INPUT,
        "%s: every layer is constant or empty, so none can distinguish locations. Give other --layers.",
        set->files[0]->path);
}

static rk_status check_not_empty(rk_context *ctx, const rk_layer_set *set) {
    for (const rk_layer *layer = set->layers; layer < set->layers + set->layer_count; layer++)
        if (isnan(layer->summary.mean))
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s: no cell of layer %s has a value, and the model needs it. "
                           "Check the file's NoData value.",
                           layer->file->path, layer->name);
    return RK_OK;
}

rk_status rk_layer_set_screen(rk_context *ctx, rk_layer_set *set, bool are_all_required) {
    RK_TRY(merge_duplicate_names(ctx, set));
    return are_all_required ? check_not_empty(ctx, set) : remove_redundant_layers(ctx, set);
}
