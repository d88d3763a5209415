#include "io/raster/scores/score_names.h"

#include "base/memory.h"
#include "io/records/species/species_name.h"

#include <stdcountof.h>
#include <string.h>

constexpr size_t MAX_LISTED_NAMES = 5;

/* The suffixes of the diagnostic rasters that Maxent writes with its scores. */
static const char *const DIAGNOSTIC_SUFFIXES[] = {"_clamping", "_novel", "_novel_limiting", "_stddev"};

/* Returns the part of `name` that the * in `pattern` matches; empty if `name` does not match. */
static rk_field match_wildcard(const char *pattern, const char *name) {
    const char *wildcard = strchr(pattern, '*');
    size_t prefix_length = (size_t)(wildcard - pattern), suffix_length = strlen(wildcard + 1),
           length = strlen(name);
    bool matches = length > prefix_length + suffix_length && strncmp(name, pattern, prefix_length) == 0 &&
                   strcmp(name + length - suffix_length, wildcard + 1) == 0;
    return matches ? (rk_field){name + prefix_length, length - prefix_length - suffix_length}
                   : (rk_field){"", 0};
}

/* Reverses R's replacement of the spaces in a name by dots. */
static void restore_spaces(char *name) {
    for (char *c = name; *c; c++)
        if (*c == '.' && c > name && rk_is_letter(c[-1]) && rk_is_letter(c[1]))
            *c = ' ';
}

static bool is_binomial(const char *text) {
    char name[64];
    snprintf(name, sizeof name, "%s", text);
    restore_spaces(name);
    return rk_species_name_is_binomial(rk_field_from_string(name));
}

bool rk_is_description_preferred(const char *pattern, const char *stem, const char *description) {
    if (pattern && strchr(pattern, '*'))
        return !match_wildcard(pattern, stem).length && match_wildcard(pattern, description).length;
    return !is_binomial(stem) && is_binomial(description);
}

/* Returns the species in a layer's name; empty if there is none. A pattern without * is itself the species.
 */
static rk_field extract_species(const char *pattern, const char *name) {
    for (size_t i = 0; i < countof(DIAGNOSTIC_SUFFIXES); i++)
        if (rk_has_extension(name, DIAGNOSTIC_SUFFIXES[i]) &&
            !(pattern && rk_has_extension(pattern, DIAGNOSTIC_SUFFIXES[i])))
            return (rk_field){"", 0};
    return !pattern               ? rk_field_from_string(name)
           : strchr(pattern, '*') ? match_wildcard(pattern, name)
                                  : rk_field_from_string(pattern);
}

static rk_status rename_layer(rk_context *ctx, rk_field species, rk_layer *layer) {
    RK_AUTO_FREE char *raw_name = nullptr;
    RK_AUTO(rk_string_buffer) name = {};
    RK_TRY(rk_format_string(ctx, &raw_name, "%.*s", (int)species.length, species.chars));
    restore_spaces(raw_name);
    RK_TRY(rk_normalize_species_name(ctx, raw_name, species.length, &name));
    free(layer->name);
    layer->name = RK_MOVE(name.chars);
    return RK_OK;
}

rk_status rk_name_score_layers(rk_context *ctx, rk_layer_set *set, const char *pattern) {
    RK_AUTO(rk_string_list) skipped_names = {};
    RK_AUTO(rk_string_buffer) summary = {};
    for (size_t i = 0; i < set->layer_count;) {
        rk_layer *layer = &set->layers[i];
        rk_field species = extract_species(pattern, layer->name);
        RK_TRY(species.length ? rename_layer(ctx, species, layer)
                              : rk_string_list_add(ctx, &skipped_names, layer->name, strlen(layer->name)));
        if (species.length)
            i++;
        else
            rk_layer_set_remove(set, i);
    }
    RK_TRY(rk_string_list_summarize(ctx, &skipped_names, MAX_LISTED_NAMES, &summary));
    if (set->layer_count == 0)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "no raster is of a species, among: %s. Give --raster-names with * where the species is",
            summary.chars);
    if (skipped_names.count)
        rk_emit_note(ctx, "Rasters not taken as a species' scores (%zu): %s.", skipped_names.count,
                     summary.chars);
    return RK_OK;
}
