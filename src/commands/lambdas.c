/* The command lambdas: exports a Maxent model as .lambdas files. */
#include "commands/command_table.h"
#include "commands/stages/species_option.h"
#include "io/model/model_file.h"
#include "io/results/lambdas_export.h"

rk_status rk_lambdas(rk_context *ctx, const rk_settings *settings, const char *model_path,
                     const char *output_directory) {
    RK_AUTO(rk_model) model = {};
    RK_AUTO(rk_species_selection) selection = {};
    RK_AUTO(rk_string_list) file_names = {};
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_LAMBDAS, settings, model_path, (rk_files){}));
    RK_TRY(rk_model_load(ctx, model_path, &model));
    if (!rk_model_has_maxent_coefficients(&model))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s is a model of --model %s, and only maxent has .lambdas",
                       model_path, rk_model_get_name(&model));
    RK_TRY(rk_select_species(ctx, settings->command.species, settings->records.encoding, &model.species,
                             "the model", &selection));

    RK_TRY(rk_lambdas_list_file_names(ctx, &model, &selection, &file_names));
    RK_TRY(rk_staging_open_directory(ctx, output_directory, (const char *const *)file_names.items,
                                     file_names.count, settings->run.force, &staging));
    RK_TRY(rk_lambdas_export(ctx, &model, &selection, &file_names, staging));
    return rk_staging_commit(ctx, staging);
}
