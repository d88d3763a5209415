/* The command fit: fits a model to records, and saves it. */
#include "commands/command_table.h"
#include "commands/stages/fitting.h"
#include "commands/stages/option_validation.h"
#include "distributed/communicator.h"
#include "io/model/model_file.h"

rk_status rk_fit(rk_context *ctx, const rk_settings *settings, rk_files files, const char *model_path) {
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_fit_inputs) inputs = {};
    RK_AUTO(rk_model) model = {};
    const rk_model_kind *kind = nullptr;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_FIT, settings, nullptr, files));
    RK_TRY(rk_resolve_model_option(ctx, settings, &kind));
    if (settings->command.region_path && !rk_model_kind_needs_background(kind))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--region does not change the fit of --model %s; give it to ranges",
                       rk_model_kind_get_name(kind));
    RK_TRY(rk_staging_open_file(ctx, model_path, settings->run.force, &staging));

    RK_TRY(rk_fit_model_from_files(ctx, settings, RK_COMMAND_FIT, files, staging, nullptr, &inputs, &model));
    RK_TRY(rk_comm_release_workers(ctx));
    RK_TRY(rk_model_save(ctx, &model, rk_staging_get_path(staging, 0)));
    RK_TRY(rk_staging_commit(ctx, staging));
    if (!inputs.records.sites)
        RK_TRY(rk_note_cleaning_summary(ctx, &inputs.cleaning_summary));
    rk_emit_completion(ctx, model_path, "Fitted %zu species", inputs.selection.count);
    return RK_OK;
}
