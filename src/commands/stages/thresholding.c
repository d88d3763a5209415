#include "commands/stages/thresholding.h"

#include "commands/stages/background_checks.h"
#include "io/results/threshold_table.h"

#include <string.h>

/* The resolution of the published benchmarks against expert maps. */
constexpr size_t DEFAULT_TRUTH_RESOLUTION = 5;

int rk_settings_get_truth_resolution(const rk_settings *settings) {
    return (int)rk_get_count_or_default(settings->command.resolution, DEFAULT_TRUTH_RESOLUTION);
}

rk_status rk_open_truth_option(rk_context *ctx, const rk_settings *settings, rk_truth **out) {
    /* The other record options apply only to the file of records. */
    rk_record_options options = {.encoding = settings->records.encoding,
                                 .synonyms_path = settings->records.synonyms_path,
                                 .taxa_path = settings->records.taxa_path};
    return rk_truth_open(ctx, &options, settings->command.truth_path,
                         rk_settings_get_truth_resolution(settings), out);
}

rk_status rk_open_truth_for_rule(rk_context *ctx, const rk_settings *settings, const rk_rule *rule,
                                 rk_truth **out) {
    if (rule->expert_method && !settings->command.truth_path)
        return rk_fail(ctx, RK_ERROR_USAGE, "--rule %s uses expert maps; give them with --truth FILE",
                       rule->name);
    if (!rule->expert_method && settings->command.truth_path)
        return rk_fail(ctx, RK_ERROR_USAGE, "--rule %s uses no expert maps; give --truth to evaluate",
                       rule->name);
    return rule->expert_method ? rk_open_truth_option(ctx, settings, out) : RK_OK;
}

/* The --mask and --region of map may be replaced on purpose, but must not be omitted by accident. */
static rk_status inherit_map_mask(rk_context *ctx, const rk_settings *settings, const char *table_path,
                                  const rk_recorded_masks *recorded, rk_mask *mask) {
    if (recorded->has_region_option && !settings->command.region_path)
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "the ranges of %s were clipped to a --region; give that again, or delete the column mask",
            table_path);
    if (!recorded->has_mask_option || settings->is_given[RK_OPT_MASK])
        return RK_OK;
    size_t realm_count = 0;
    for (rk_realm realm = 0; realm < RK_REALM_LIMIT; realm++)
        if (recorded->has_realm[realm]) {
            mask->realm = realm;
            realm_count++;
        }
    if (realm_count > 1 || mask->realm == RK_REALM_UNSPECIFIED)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "the ranges of %s were generated with a --mask; give that again, or --mask auto",
                       table_path);
    rk_emit_note(ctx, "Using --mask %s, which map recorded in the table of thresholds.",
                 rk_realm_get_name(mask->realm));
    return RK_OK;
}

/* Reduces `thresholds`, which has a row for every species of `model`, to the selected rows that are not NaN.
 */
static rk_status keep_selected_rows(rk_context *ctx, const rk_model *model,
                                    const rk_species_selection *selection, const char *table_path,
                                    rk_thresholds *thresholds) {
    RK_AUTO(rk_string_list) missing_names = {};
    thresholds->count = 0;
    for (size_t i = 0; i < selection->count; i++) {
        rk_threshold_row row = thresholds->rows[selection->indexes[i]];
        const char *name = model->species.items[row.species];
        if (isnan(row.levels[RK_LEVEL_RANGE]))
            RK_TRY(rk_string_list_add(ctx, &missing_names, name, strlen(name)));
        else
            thresholds->rows[thresholds->count++] = row;
    }
    if (missing_names.count && thresholds->count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no threshold for the model's species, such as %s",
                       table_path, missing_names.items[0]);
    return rk_note_names(ctx, "In the model but without a threshold, so not mapped", &missing_names);
}

rk_status rk_load_thresholds(rk_context *ctx, const rk_settings *settings, const rk_loaded_model *loaded,
                             const rk_species_selection *selection, rk_mask *mask, rk_thresholds *out) {
    const char *path =
        settings->command.thresholds_path ? settings->command.thresholds_path : loaded->species_table_path;
    rk_recorded_masks recorded_masks = {};
    if (!path)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "give --thresholds FILE: the species.csv of map, or the table that threshold wrote");
    RK_TRY(rk_check_region_option(ctx, settings, &loaded->model));
    RK_TRY(
        rk_threshold_table_read(ctx, path, settings->records.encoding, &loaded->model, out, &recorded_masks));
    if (!rk_loaded_model_is_swd(loaded))
        RK_TRY(inherit_map_mask(ctx, settings, path, &recorded_masks, mask));
    return keep_selected_rows(ctx, &loaded->model, selection, path, out);
}

void rk_inherit_map_resolution(rk_context *ctx, const rk_thresholds *thresholds, rk_range_plan *plan) {
    if (plan->resolution != RK_UNSET || !thresholds->resolution)
        return;
    plan->resolution = thresholds->resolution;
    rk_emit_note(ctx, "Generating ranges at resolution %zu, which map recorded in the table of thresholds.",
                 plan->resolution);
}
