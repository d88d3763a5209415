#include "models/maxent/view.h"

#include "base/memory.h"
#include "models/maxent/maxent.h"
#include "models/maxent/parameters.h"

rk_status rk_maxent_view_open(rk_context *ctx, const rk_model *model, rk_maxent_view *view) {
    view->model = model;
    RK_TRY(RK_NEW(view->variables, model->predictors.count));
    return rk_submodels_open_unchecked(ctx, model, model->kind->name, &rk_maxent_learner, &view->submodels);
}

const rk_parameter *rk_maxent_view_select_species(rk_maxent_view *view, size_t species) {
    if (rk_submodels_get_status(&view->submodels, species) == RK_SUBMODEL_FAILED)
        return nullptr;
    return view->submodels.parameters +
           rk_submodels_read_schema(&view->submodels, view->model, species, view->variables);
}

rk_status rk_maxent_get_gain(rk_context *ctx, const rk_model *model, size_t species, double *out) {
    *out = NAN;
    if (model->kind->learner != &rk_maxent_learner)
        return RK_OK;
    RK_AUTO(rk_maxent_view) view = {};
    RK_TRY(rk_maxent_view_open(ctx, model, &view));
    const rk_parameter *parameters = rk_maxent_view_select_species(&view, species);
    if (parameters)
        *out = rk_maxent_get_header(parameters).gain;
    return RK_OK;
}
