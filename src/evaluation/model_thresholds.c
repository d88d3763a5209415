#include "evaluation/model_thresholds.h"

#include "data/name_notes.h"
#include "data/species_selection.h"

#include <stdio.h>
#include <string.h>

rk_status rk_select_model_thresholds(rk_context *ctx, rk_threshold_request request, const rk_rule *rule,
                                     const rk_rule_options *options, rk_thresholds *out) {
    if (!rk_rule_is_cross_species(rule))
        return rk_select_thresholds(ctx, &request, options, out);
    RK_AUTO(rk_species_selection) all_species = {};
    RK_TRY(rk_select_all_species(ctx, request.model->species.count, &all_species));
    rk_threshold_request full_request = request;
    full_request.species = all_species.indexes;
    full_request.species_count = all_species.count;
    RK_TRY(rk_select_thresholds(ctx, &full_request, options, out));
    for (out->count = 0; out->count < request.species_count; out->count++)
        out->rows[out->count] = out->rows[request.species[out->count]];
    return RK_OK;
}

rk_status rk_check_truth_species(rk_context *ctx, const rk_truth *truth, const rk_string_list *species,
                                 const char *list_name) {
    RK_AUTO(rk_string_list) unknown_names = {};
    for (size_t i = 0; i < truth->species->count; i++) {
        const char *name = truth->species->items[i];
        if (!rk_string_list_find(species, name, &(size_t){}))
            RK_TRY(rk_string_list_add(ctx, &unknown_names, name, strlen(name)));
    }
    if (unknown_names.count && unknown_names.count == truth->species->count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "none of the truth's species, such as %s, is in %s. They are matched by name, and "
                       "--taxa names taxon ids",
                       unknown_names.items[0], list_name);
    char heading[96];
    snprintf(heading, sizeof heading, "In the truth but not in %s", list_name);
    return rk_note_names(ctx, heading, &unknown_names);
}

rk_status rk_check_missing_thresholds(rk_context *ctx, const rk_model *model, const rk_thresholds *thresholds,
                                      const char *source_name) {
    RK_AUTO(rk_string_list) names = {};
    for (const rk_threshold_row *row = thresholds->rows; row < thresholds->rows + thresholds->count; row++) {
        const char *name = model->species.items[row->species];
        if (isnan(row->levels[RK_LEVEL_RANGE]) && !row->has_no_answer)
            RK_TRY(rk_string_list_add(ctx, &names, name, strlen(name)));
    }
    if (names.count && names.count == thresholds->count)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no record of the model's species, such as %s",
                       source_name, names.items[0]);
    return rk_note_names(ctx, "In the model but failed or not in the records, so without a threshold",
                         &names);
}

rk_status rk_note_rule_caveats(rk_context *ctx, const rk_model *model, const rk_thresholds *thresholds) {
    const rk_rule *rule = thresholds->rule;
    RK_AUTO(rk_string_list) names = {};
    if (rule->expert_method)
        rk_emit_note(
            ctx,
            "The rule %s used expert maps. The column expert_map says how it used each, and evaluate "
            "MODEL --thresholds takes that into account.",
            rule->name);
    for (const rk_threshold_row *row = thresholds->rows; row < thresholds->rows + thresholds->count; row++) {
        const char *name = model->species.items[row->species];
        if (row->has_no_answer)
            RK_TRY(rk_string_list_add(ctx, &names, name, strlen(name)));
    }
    if (names.count == 0)
        return RK_OK;
    char heading[160];
    snprintf(heading, sizeof heading, "The rule %s has %s", rule->name, rule->no_answer_status);
    return rk_note_names(ctx, heading, &names);
}
