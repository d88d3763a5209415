#include "io/truth/listed_truth.h"

#include "base/memory.h"

#include <string.h>

static rk_status read_listed_cells(rk_context *ctx, const rk_truth *self, size_t species,
                                   rk_species_truth *out) {
    const rk_listed_truth *listed = (const rk_listed_truth *)self;
    const rk_listed_species *entry = &listed->entries[listed->entry_indexes[species]];
    out->present.resolution = self->resolution;
    out->surveyed = listed->surveyed_for_all.tile_count ? &listed->surveyed_for_all : &entry->surveyed;
    if (rk_cell_set_count_cells(out->surveyed) == rk_get_cell_count(self->resolution))
        out->surveyed = nullptr;
    for (size_t i = 0; i < entry->present.tile_count; i++)
        RK_TRY(rk_cell_set_append_tile(ctx, &out->present, entry->present.tiles[i]));
    return RK_OK;
}

static void destroy_listed_truth(rk_truth *self) {
    rk_listed_truth *listed = (rk_listed_truth *)self;
    for (size_t i = 0; i < listed->entry_count; i++) {
        rk_cell_set_free(&listed->entries[i].present);
        rk_cell_set_free(&listed->entries[i].surveyed);
    }
    rk_cell_set_free(&listed->surveyed_for_all);
    rk_species_dictionary_free(&listed->dictionary);
    rk_string_list_free(&listed->species);
    free(listed->entries);
    free(listed->entry_indexes);
}

rk_status rk_listed_truth_new(rk_context *ctx, const rk_record_options *options, int resolution,
                              rk_listed_truth **out) {
    RK_TRY(RK_NEW(*out, 1));
    **out = (rk_listed_truth){.truth = {.species = &(*out)->species,
                                        .resolution = resolution,
                                        .read = read_listed_cells,
                                        .destroy = destroy_listed_truth},
                              .dictionary = RK_SPECIES_DICTIONARY_INITIALIZER,
                              .surveyed_for_all.resolution = resolution};
    (*out)->dictionary.keeps_unidentified = true;
    RK_TRY(rk_species_dictionary_read_synonyms(ctx, &(*out)->dictionary, options));
    return options->taxa_path ? rk_species_dictionary_read_taxa(ctx, &(*out)->dictionary, options->taxa_path)
                              : RK_OK;
}

rk_status rk_listed_truth_find_or_add(rk_context *ctx, rk_listed_truth *listed, rk_field label,
                                      rk_listed_species **out) {
    rk_species_entry found;
    /* A taxon id that the dictionary lacks is used as the name, so that it can be reported. */
    rk_name_kind kind = rk_hash_map_find(&listed->dictionary.taxa, label.chars, label.length)
                            ? RK_NAME_TAXON_ID
                            : RK_NAME_VERBATIM;
    *out = nullptr;
    RK_TRY(rk_species_dictionary_intern(ctx, &listed->dictionary, label, kind, &found));
    if (found.drop_reason != RK_NOT_DROPPED)
        return RK_OK;
    RK_TRY(RK_RESERVE(listed->entries, listed->entry_capacity, (size_t)found.id + 1));
    for (int resolution = listed->truth.resolution; listed->entry_count <= found.id;)
        listed->entries[listed->entry_count++] =
            (rk_listed_species){.present.resolution = resolution, .surveyed.resolution = resolution};
    *out = &listed->entries[found.id];
    return RK_OK;
}

rk_status rk_listed_truth_finish(rk_context *ctx, rk_listed_truth *listed, const char *path) {
    const rk_string_list *names = &listed->dictionary.names;
    if (names->count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s lists no species", path);
    RK_TRY(RK_NEW(listed->entry_indexes, names->count));
    for (size_t i = 0; i < names->count; i++)
        RK_TRY(rk_string_list_add(ctx, &listed->species, names->items[i], strlen(names->items[i])));
    rk_string_list_sort(&listed->species);
    for (size_t id = 0, index = 0; id < names->count; id++)
        if (rk_string_list_find(&listed->species, names->items[id], &index))
            listed->entry_indexes[index] = id;
    return RK_OK;
}
