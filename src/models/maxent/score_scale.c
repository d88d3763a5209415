#include "models/maxent/score_scale.h"

#include "models/maxent/maxent.h"
#include "models/maxent/options.h"
#include "models/maxent/parameters.h"
#include "models/maxent/view.h"

#include <math.h>
#include <stdio.h>

rk_status rk_model_get_score_name(rk_context *ctx, const rk_model *model, rk_score_name *out) {
    static const char *const FORMAT_SUFFIXES[RK_OUTPUT_FORMAT_COUNT] = {"", " logistic", " raw",
                                                                        " cumulative"};
    const char *name = rk_model_has_species_layers(model) ? "NA" : rk_model_get_name(model);
    RK_AUTO(rk_maxent_view) view = {};
    const rk_parameter *parameters = nullptr;
    if (rk_model_has_maxent_coefficients(model))
        RK_TRY(rk_maxent_view_open(ctx, model, &view));
    /* All species share one scale, so the first that was fitted gives it. */
    for (size_t species = 0; view.model && species < model->species.count && !parameters; species++)
        parameters = rk_maxent_view_select_species(&view, species);
    rk_maxent_header header = parameters ? rk_maxent_get_header(parameters)
                                         : (rk_maxent_header){.output_format = RK_CLOGLOG_OUTPUT};
    const char *suffix = FORMAT_SUFFIXES[header.output_format];
    if (header.output_format == RK_LOGISTIC_OUTPUT)
        snprintf(out->chars, sizeof out->chars, "%s%s %.0f%%", name, suffix, 100 * header.prevalence);
    else
        snprintf(out->chars, sizeof out->chars, "%s%s", name, suffix);
    return RK_OK;
}

rk_status rk_maxent_override_scores(rk_context *ctx, rk_model *model, rk_maxent_score_overrides overrides) {
    RK_AUTO(rk_maxent_view) view = {};
    RK_TRY(rk_maxent_view_open(ctx, model, &view));
    for (size_t species = 0; species < model->species.count; species++) {
        rk_parameter *parameters = (rk_parameter *)rk_maxent_view_select_species(&view, species);
        if (!parameters)
            continue;
        rk_maxent_header header = rk_maxent_get_header(parameters);
        header.output_format =
            (uint32_t)rk_get_count_or_default(overrides.output_format, header.output_format);
        header.clamping = (uint32_t)rk_get_count_or_default(overrides.clamping, header.clamping);
        header.prevalence = isnan(overrides.prevalence) ? header.prevalence : overrides.prevalence;
        if (header.output_format == RK_CUMULATIVE_OUTPUT && header.curve_length == 0)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "cumulative output for %s needs Maxent's complete NAME_omission.csv beside NAME.lambdas",
                model->species.items[species]);
        rk_maxent_set_header(parameters, &header);
    }
    return RK_OK;
}
