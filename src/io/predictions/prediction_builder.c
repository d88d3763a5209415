#include "io/predictions/prediction_builder.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void rk_prediction_builder_free(rk_prediction_builder *builder) {
    rk_species_dictionary_free(&builder->dictionary);
    rk_hash_map_free(&builder->class_by_spelling);
}

/* pandas writes integers as 41964.0 if their column has a missing value. */
static rk_field strip_zero_fraction(rk_field label) {
    size_t digit_count = 0;
    while (digit_count < label.length && rk_is_digit(label.chars[digit_count]))
        digit_count++;
    bool has_zero_fraction =
        digit_count > 0 && digit_count + 2 == label.length && memcmp(label.chars + digit_count, ".0", 2) == 0;
    return has_zero_fraction ? (rk_field){label.chars, digit_count} : label;
}

rk_status rk_prediction_builder_find_class(rk_context *ctx, rk_prediction_builder *builder, rk_field label,
                                           uint32_t *out) {
    const size_t *cached = rk_hash_map_find(&builder->class_by_spelling, label.chars, label.length);
    if (cached) {
        *out = (uint32_t)*cached;
        return RK_OK;
    }
    rk_field name = strip_zero_fraction(label);
    rk_species_entry entry;
    bool is_taxon_id = rk_hash_map_find(&builder->dictionary.taxa, name.chars, name.length);
    RK_TRY(rk_species_dictionary_intern(ctx, &builder->dictionary, name,
                                        is_taxon_id ? RK_NAME_TAXON_ID : RK_NAME_VERBATIM, &entry));
    *out = entry.drop_reason == RK_NOT_DROPPED ? entry.id : RK_NO_CLASS;
    return rk_hash_map_insert(ctx, &builder->class_by_spelling, label.chars, label.length, *out, nullptr);
}

rk_status rk_prediction_builder_add_photo(rk_context *ctx, rk_prediction_builder *builder, rk_field id,
                                          rk_point location) {
    rk_predictions *predictions = builder->predictions;
    size_t photo = predictions->photo_ids.count;
    char default_id[32];
    RK_TRY(RK_RESERVE(predictions->points, builder->location_capacity, photo + 1));
    RK_TRY(RK_RESERVE(predictions->true_classes, builder->truth_capacity, photo + 1));
    predictions->points[photo] = location;
    predictions->true_classes[photo] = RK_NO_CLASS;
    if (!id.length)
        id = (rk_field){default_id, (size_t)snprintf(default_id, sizeof default_id, "%zu", photo + 1)};
    return rk_string_list_add(ctx, &predictions->photo_ids, id.chars, id.length);
}

rk_status rk_prediction_builder_finish(rk_context *ctx, rk_prediction_builder *builder) {
    const rk_string_list *names = &builder->dictionary.names;
    rk_predictions *predictions = builder->predictions;
    RK_AUTO_FREE size_t *index_by_id = nullptr;
    for (size_t i = 0; i < names->count; i++)
        RK_TRY(rk_string_list_add(ctx, &predictions->classes, names->items[i], strlen(names->items[i])));
    rk_string_list_sort(&predictions->classes);
    RK_TRY(RK_NEW(index_by_id, names->count));
    for (size_t i = 0; i < names->count; i++)
        rk_string_list_find(&predictions->classes, names->items[i], &index_by_id[i]);
    for (size_t i = 0; i < rk_predictions_get_candidate_count(predictions); i++)
        predictions->candidates[i].class_index =
            (uint32_t)index_by_id[predictions->candidates[i].class_index];
    for (size_t photo = 0; photo < predictions->photo_ids.count; photo++)
        if (predictions->true_classes[photo] != RK_NO_CLASS)
            predictions->true_classes[photo] = (uint32_t)index_by_id[predictions->true_classes[photo]];
    return RK_OK;
}
