#include "commands/stages/background_checks.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

static bool is_keyword(const char *value, const char *keyword) {
    return value && strcmp(value, keyword) == 0;
}

rk_status rk_check_background_options(rk_context *ctx, const rk_settings *settings, const rk_model *model) {
    const rk_background_options *given = &settings->background;
    const rk_background_sources *fitted = &model->background_sources;
    bool has_negatives = given->source || given->absences_path;
    bool uses_groups =
        is_keyword(fitted->background, "target-group") && is_keyword(given->source, "target-group");
    const struct {
        rk_option_id option;
        const char *fitted_value;
        bool is_missing;
    } checks[] = {
        {RK_OPT_BACKGROUND, fitted->background, !has_negatives && !is_keyword(fitted->background, "random")},
        {RK_OPT_ABSENCES, fitted->absences, !has_negatives},
        {RK_OPT_BIAS, fitted->bias, !has_negatives && !given->bias_path},
        {RK_OPT_GROUPS, fitted->groups, uses_groups && !given->groups_path},
        {RK_OPT_REGION_KM, fitted->region_km,
         model->layers && !settings->command.region_path && isnan(given->region_buffer_km)},
    };
    for (size_t i = 0; i < countof(checks); i++)
        if (checks[i].fitted_value && checks[i].is_missing)
            return rk_fail(ctx, RK_ERROR_USAGE, "the model was fitted with --%s %s; give that again",
                           RK_OPTIONS[checks[i].option].name, checks[i].fitted_value);
    return RK_OK;
}

rk_status rk_check_region_option(rk_context *ctx, const rk_settings *settings, const rk_model *model) {
    /* A fit on layers stores buffers around the records, unless --region replaced them. */
    bool was_fitted_with_region = rk_model_kind_needs_background(model->kind) && model->footprints.offsets &&
                                  model->layers && !rk_model_has_study_buffers(model);
    if (was_fitted_with_region && !settings->command.region_path)
        return rk_fail(ctx, RK_ERROR_USAGE, "the model was fitted with --region; give that again");
    return RK_OK;
}
