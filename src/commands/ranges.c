/* The command ranges: applies thresholds to a model, and writes the binary range maps. */
#include "commands/command_table.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/red_list_validation.h"
#include "commands/stages/thresholding.h"
#include "distributed/communicator.h"
#include "io/results/cell_table.h"
#include "io/results/range_output.h"
#include "io/staging/staging.h"
#include "ranges/raster_diagnostics.h"

rk_status rk_ranges(rk_context *ctx, const rk_settings *settings, const char *model_path,
                    const char *output_path) {
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_range_plan) plan = {};
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_thresholds) thresholds = {};
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_RANGES, settings, model_path, (rk_files){}));
    RK_TRY(rk_range_output_check_extension(ctx, output_path));
    bool is_cell_table = rk_has_extension(output_path, ".csv");
    RK_TRY(rk_validate_red_list_options(ctx, settings, output_path));
    RK_TRY(rk_staging_open_file(ctx, output_path, settings->run.force, &staging));
    RK_TRY(rk_range_plan_open(ctx, settings, &plan));
    RK_TRY(rk_loaded_model_open(ctx, settings, model_path, &loaded));
    RK_TRY(rk_validate_native_origin(ctx, settings, &loaded.model));
    RK_TRY(rk_load_thresholds(ctx, settings, &loaded, &loaded.selection, &plan.mask, &thresholds));
    rk_inherit_map_resolution(ctx, &thresholds, &plan);
    /* The other formats have one layer. */
    plan.includes_habitat = loaded.model.has_habitat && rk_has_extension(output_path, ".gpkg");
    RK_TRY(rk_range_plan_open_outlines(ctx, settings, &loaded.model, thresholds.outline, &plan));

    RK_AUTO(rk_range_results) results = {.model = &loaded.model, .plan = &plan, .thresholds = &thresholds};
    const char *staged_path = rk_staging_get_path(staging, 0);
    if (is_cell_table)
        RK_TRY(rk_cell_table_write(ctx, staged_path, &results));
    else
        RK_TRY(rk_range_output_write(ctx, &(rk_range_output_options){.red_list = &settings->red_list},
                                     staged_path, &results));
    RK_TRY(rk_comm_release_workers(ctx));
    if (loaded.score_rasters && !is_cell_table)
        RK_TRY(rk_note_raster_resampling_loss(ctx, loaded.score_rasters, &results));
    if (!loaded.score_rasters && !loaded.model.footprints.offsets &&
        plan.mask.realm == RK_REALM_UNSPECIFIED && !loaded.model.predictors.count)
        rk_emit_note(
            ctx,
            "The model contains no records from which to choose a mask, so none was applied; --mask land "
            "excludes the sea.");
    RK_TRY(rk_staging_commit(ctx, staging));
    rk_emit_completion(ctx, output_path, "Generated the ranges of %zu species", thresholds.count);
    return RK_OK;
}
