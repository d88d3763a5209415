#include "commands/stages/fit_inputs.h"

#include "commands/stages/background_inputs.h"
#include "io/raster/layers/layers.h"
#include "io/records/read_records.h"
#include "io/records/sites/read_sites.h"

rk_status rk_fit_inputs_read(rk_context *ctx, const rk_settings *settings, bool needs_background,
                             rk_files files, const char *dropped_path, rk_fit_inputs *out) {
    bool is_swd = needs_background && settings->layers.paths.count == 0;
    if (is_swd)
        RK_TRY(rk_read_swd_inputs(ctx, settings, files, &out->table_predictors, &out->records,
                                  &out->background));
    else
        RK_TRY(rk_records_read(ctx, &settings->records, files, dropped_path, &out->records,
                               &out->cleaning_summary));
    RK_TRY(rk_select_species(ctx, settings->command.species, settings->records.encoding,
                             &out->records.species, "the usable records", &out->selection));
    RK_TRY(rk_layers_open(ctx, &settings->layers, nullptr, &out->layers));
    RK_TRY(rk_layers_check_record_coverage(ctx, out->layers, &out->records));
    if (needs_background && !is_swd)
        RK_TRY(
            rk_background_config_open(ctx, settings, out->layers, &out->records.species, &out->background));
    out->request = (rk_fit_request){
        .records = &out->records,
        .selected_species = out->selection.indexes,
        .selected_count = out->selection.count,
        .layers = is_swd ? &out->table_predictors : out->layers,
        .options = &settings->model,
        .network = &settings->network,
        .learner = &settings->learner,
        .background = &out->background,
        .seed = settings->run.seed,
        .resolution = settings->command.resolution,
    };
    return RK_OK;
}

void rk_fit_inputs_free(rk_fit_inputs *inputs) {
    json_decref(inputs->input_files);
    rk_species_selection_free(&inputs->selection);
    rk_layers_free(inputs->layers);
    rk_table_predictors_free(&inputs->table_predictors);
    rk_background_config_free(&inputs->background, inputs->records.species.count);
    rk_cleaning_summary_free(&inputs->cleaning_summary);
    rk_records_free(&inputs->records);
}

rk_status rk_note_cleaning_summary(rk_context *ctx, const rk_cleaning_summary *summary) {
    RK_AUTO(rk_string_buffer) message = {};
    RK_TRY(rk_cleaning_summary_format(ctx, summary, &message));
    rk_emit_note(ctx, "%s", message.chars);
    return RK_OK;
}
