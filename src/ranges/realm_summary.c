#include "ranges/realm_summary.h"

rk_status rk_note_realms(rk_context *ctx, const rk_model *model, const rk_mask *mask) {
    if (mask->realm != RK_REALM_UNSPECIFIED || !model->footprints.offsets)
        return RK_OK;
    size_t species_counts[RK_REALM_LIMIT] = {};
    for (size_t species = 0; species < model->species.count; species++)
        species_counts[model->footprints.realms[species]]++;
    RK_AUTO(rk_string_buffer) counts = {};
    for (rk_realm realm = 0; realm < RK_REALM_LIMIT; realm++)
        if (species_counts[realm])
            RK_TRY(rk_string_buffer_printf(ctx, &counts, "%s%s %zu", counts.length ? ", " : "",
                                           realm == RK_REALM_ANY ? "land and sea" : rk_realm_get_name(realm),
                                           species_counts[realm]));
    rk_emit_note(ctx, "Species by realm: %s. --mask overrides the realm.", counts.chars);
    return RK_OK;
}
