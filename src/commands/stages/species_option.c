#include "commands/stages/species_option.h"

#include "io/records/species/species_list.h"
#include "io/records/species/species_name.h"
#include "rangekit/settings.h"

#include <stdio.h>
#include <string.h>

static rk_status read_requested_names(rk_context *ctx, const char *option_value, const char *encoding,
                                      const rk_string_list *species, rk_string_list *names) {
    /* A single name may contain a comma. */
    if (rk_string_list_find(species, option_value, &(size_t){}))
        return rk_string_list_add(ctx, names, option_value, strlen(option_value));
    return option_value[0] == '@' ? rk_species_list_read(ctx, option_value + 1, encoding, names)
                                  : rk_string_list_split(ctx, names, option_value);
}

static rk_status fail_without_match(rk_context *ctx, const rk_string_list *unknown_names,
                                    const rk_string_list *species, const char *list_name) {
    if (unknown_names->count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "--species names no species");
    const char *name = unknown_names->items[0];
    const char *nearest = rk_nearest_name(name, (const char *const *)species->items, species->count);
    if (!nearest)
        return rk_fail(ctx, RK_ERROR_INPUT, "--species: '%s' is not in %s", name, list_name);
    return rk_fail(ctx, RK_ERROR_INPUT, "--species: '%s' is not in %s; did you mean '%s'?", name, list_name,
                   nearest);
}

rk_status rk_select_species(rk_context *ctx, const char *option_value, const char *encoding,
                            const rk_string_list *species, const char *list_name, rk_species_selection *out) {
    if (!option_value)
        return rk_select_all_species(ctx, species->count, out);
    RK_AUTO_FREE bool *is_selected = nullptr;
    RK_AUTO(rk_string_list) requested_names = {};
    RK_AUTO(rk_string_list) unknown_names = {};
    RK_AUTO(rk_string_buffer) name = {};
    RK_TRY(RK_NEW(is_selected, species->count));
    RK_TRY(RK_NEW(out->indexes, species->count));
    RK_TRY(read_requested_names(ctx, option_value, encoding, species, &requested_names));
    for (size_t i = 0, index = 0; i < requested_names.count; i++) {
        const char *requested = requested_names.items[i];
        RK_TRY(rk_normalize_species_name(ctx, requested, strlen(requested), &name));
        if (rk_string_list_find(species, name.chars, &index))
            is_selected[index] = true;
        else
            RK_TRY(rk_string_list_add(ctx, &unknown_names, name.chars, name.length));
    }
    for (size_t s = 0; s < species->count; s++)
        if (is_selected[s])
            out->indexes[out->count++] = s;
    if (out->count == 0)
        return fail_without_match(ctx, &unknown_names, species, list_name);
    char heading[128];
    snprintf(heading, sizeof heading, "Named by --species but not in %s", list_name);
    return rk_note_names(ctx, heading, &unknown_names);
}
