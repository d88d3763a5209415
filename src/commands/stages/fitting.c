#include "commands/stages/fitting.h"

#include "commands/command_table.h"
#include "commands/stages/fingerprint.h"
#include "commands/stages/option_validation.h"
#include "distributed/communicator.h"
#include "io/json.h"
#include "io/settings_json.h"
#include "models/per_species/snapping.h"

#include <string.h>

constexpr size_t MAX_SPECIES_WARNINGS = 20;

/* Returns the options that a model file of this kind records. */
static rk_option_set get_model_options(const rk_model_kind *kind) {
    if (rk_model_kind_uses_learner_options(kind))
        return RK_OPTION_SET(RK_GROUP_MODEL, RK_GROUP_RESOLUTION, RK_PER_SPECIES_ONLY);
    if (rk_model_kind_needs_background(kind))
        return RK_OPTION_SET(RK_GROUP_MODEL, RK_GROUP_RESOLUTION, RK_GROUP_BACKGROUND);
    if (rk_model_kind_uses_network_options(kind))
        return RK_OPTION_SET(RK_GROUP_MODEL, RK_GROUP_RESOLUTION, RK_GROUP_SINR);
    return RK_OPTION_SET(RK_GROUP_MODEL, RK_GROUP_RESOLUTION);
}

static bool has_introduced_records(const rk_records *records, const rk_species_selection *selection) {
    for (size_t i = 0; records->flags && i < selection->count; i++) {
        size_t species = selection->indexes[i];
        if (memchr(records->flags + records->offsets[species], RK_RECORD_INTRODUCED,
                   rk_records_get_count(records, species)))
            return true;
    }
    return false;
}

static rk_status store_settings_json(rk_context *ctx, const rk_settings *settings,
                                     const rk_fit_inputs *inputs, rk_model *model) {
    RK_AUTO_PTR(json_t) values = nullptr;
    RK_TRY(rk_settings_to_json(ctx, settings, get_model_options(model->kind), &values));
    /* A later --red-list rejects a model that has this key. */
    if (has_introduced_records(&inputs->records, &inputs->selection) &&
        json_object_set_new(values, RK_OPTIONS[RK_OPT_DROP_INTRODUCED].name, json_string("false")))
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for the model's settings");
    return rk_json_dump(ctx, RK_MOVE(values), JSON_COMPACT, &model->settings_json);
}

static rk_status check_fit_statuses(rk_context *ctx, const rk_model *model) {
    size_t failed_count = 0, warning_count = 0;
    for (size_t species = 0; species < model->species.count; species++)
        failed_count += rk_model_get_fit_status(model, species) == RK_FIT_STATUS_FAILED;
    if (failed_count && failed_count == model->species.count)
        return rk_fail(ctx, RK_ERROR_INPUT, "no species could be fitted; %s %s", model->species.items[0],
                       rk_model_get_fit_message(model, 0));
    for (size_t species = 0; species < model->species.count; species++) {
        const char *message = rk_model_get_fit_message(model, species);
        if (message && warning_count++ < MAX_SPECIES_WARNINGS)
            rk_emit_note(ctx, "Warning: %s: %s.", model->species.items[species], message);
    }
    if (warning_count > MAX_SPECIES_WARNINGS)
        rk_emit_note(ctx, "Warning: %zu more species are constant or failed.",
                     warning_count - MAX_SPECIES_WARNINGS);
    return RK_OK;
}

rk_status rk_fit_model_from_files(rk_context *ctx, const rk_settings *settings, rk_command_id command,
                                  rk_files files, rk_staging *staging, const char *dropped_path,
                                  rk_fit_inputs *inputs, rk_model *model) {
    const rk_model_kind *kind = nullptr;
    RK_TRY(rk_resolve_model_option(ctx, settings, &kind));
    RK_TRY(rk_fit_inputs_read(ctx, settings, rk_model_kind_needs_background(kind), files,
                              rk_comm_is_root(ctx) ? dropped_path : nullptr, inputs));
    RK_TRY(rk_list_input_files(ctx, settings, files, inputs));
    RK_TRY(rk_compute_fingerprint(ctx, settings, rk_command_get_recorded_options(command), inputs,
                                  &inputs->fingerprint));
    RK_TRY(rk_comm_check_fingerprint(ctx, inputs->fingerprint.hex));
    inputs->request.kind = kind;
    inputs->request.checkpoints =
        rk_staging_get_checkpoints(staging, inputs->fingerprint.hex, settings->command.checkpoint_seconds);
    RK_TRY(rk_model_fit(ctx, &inputs->request, model));
    if (model->fit_warning)
        rk_emit_note(ctx, "Warning: the model is %s.", model->fit_warning);
    RK_TRY(rk_emit_snapping_note(ctx, &inputs->request));
    RK_TRY(check_fit_statuses(ctx, model));
    return store_settings_json(ctx, settings, inputs, model);
}
