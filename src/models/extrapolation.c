#include "models/extrapolation.h"

#include "base/memory.h"

/* The limits are fractions of the width of a predictor's training range. Another climate shifts a layer by a
 * small fraction of that width, and another unit often by more than all of it. */
constexpr double WARNING_EXCESS = 0.25;
constexpr double ERROR_EXCESS = 1;
/* A layer with a narrower range is in a larger unit, or covers a very small part of the training extent. */
constexpr double MIN_RELATIVE_WIDTH = 0.12;

rk_status rk_check_layer_range(rk_context *ctx, const rk_model *model, size_t predictor,
                               rk_layer_summary summary, bool allows_extrapolation) {
    rk_layer_summary training = model->summaries[predictor];
    const char *name = model->predictors.items[predictor];
    double width = training.max - training.min;
    double excess = RK_MAX(training.min - summary.min, summary.max - training.max);
    if (model->is_categorical[predictor]) {
        if (excess > 0)
            rk_emit_note(
                ctx,
                "Layer %s has classes from %g to %g, but the model was fitted on %g to %g. An unseen "
                "class matches none of the fitted classes.",
                name, summary.min, summary.max, training.min, training.max);
    } else if (excess > ERROR_EXCESS * width && !allows_extrapolation) {
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "layer %s runs from %g to %g, but the model was fitted on %g to %g. Check its "
                       "units; if they are right, add --extrapolate",
                       name, summary.min, summary.max, training.min, training.max);
    } else if (excess > WARNING_EXCESS * width || summary.max - summary.min < MIN_RELATIVE_WIDTH * width) {
        rk_emit_note(ctx,
                     "Layer %s runs from %g to %g, but the model was fitted on %g to %g. Check its units.",
                     name, summary.min, summary.max, training.min, training.max);
    }
    return RK_OK;
}

void rk_count_extrapolated_sites(const rk_model *model, const rk_sites *sites, size_t *site_counts) {
    for (size_t p = 0; p < sites->predictor_count; p++) {
        rk_layer_summary training = model->summaries[p];
        double tolerance = model->is_categorical[p] ? 0 : WARNING_EXCESS * (training.max - training.min);
        for (size_t i = 0; i < sites->count; i++) {
            float value = rk_sites_get_values(sites, i)[p];
            site_counts[p] += value < training.min - tolerance || value > training.max + tolerance;
        }
    }
}

void rk_note_extrapolated_sites(rk_context *ctx, const rk_model *model, const size_t *site_counts) {
    for (size_t p = 0; p < model->predictors.count; p++)
        if (site_counts[p] && model->is_categorical[p])
            rk_emit_note(
                ctx,
                "Rows with a class of %s that the model has not seen: %zu. It matches none of the fitted "
                "classes.",
                model->predictors.items[p], site_counts[p]);
        else if (site_counts[p])
            rk_emit_note(
                ctx,
                "Rows where %s is far outside the %g to %g that the model was fitted on: %zu. Check its "
                "units.",
                model->predictors.items[p], model->summaries[p].min, model->summaries[p].max, site_counts[p]);
}
