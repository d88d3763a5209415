/* The list of model kinds, and the functions of models/kind.h that search it. */
#include "models/interface.h"
#include "models/kind.h"
#include "models/linear/learners.h"
#include "models/maxent/maxent.h"
#include "models/per_species/per_species.h"
#include "models/trees/trees.h"
#include "options/parsing.h"

#include <stdcountof.h>

static const rk_model_kind *const KINDS[] = {
    &rk_auto_kind,
    &rk_sinr_kind,
    &rk_hull_kind,
    &rk_buffer_kind,
    &rk_ensemble_kind,
    RK_KIND_FROM_LEARNER("maxent", &rk_maxent_learner),
    RK_KIND_FROM_LEARNER("hddt", &rk_hddt_learner),
    RK_KIND_FROM_LEARNER("c45", &rk_c45_learner),
    RK_KIND_FROM_LEARNER("cart", &rk_cart_learner),
    RK_KIND_FROM_LEARNER("forest", &rk_forest_learner),
    RK_KIND_FROM_LEARNER("forest-smote", &rk_smote_forest_learner),
    RK_KIND_FROM_LEARNER("forest-balanced", &rk_balanced_forest_learner),
    RK_KIND_FROM_LEARNER("logistic", &rk_logistic_learner),
    RK_KIND_FROM_LEARNER("bayes", &rk_bayes_learner),
};

rk_status rk_model_kind_find(rk_context *ctx, const char *name, const rk_model_kind **out) {
    const char *names[countof(KINDS)];
    size_t index = 0;
    for (size_t i = 0; i < countof(KINDS); i++)
        names[i] = KINDS[i]->name;
    RK_TRY(rk_match_name(ctx, "model", name, names, countof(KINDS), &index));
    *out = KINDS[index];
    return RK_OK;
}

const rk_model_kind *rk_model_kind_resolve_for_tables(const rk_model_kind *kind) {
    return kind == &rk_auto_kind ? &rk_ensemble_kind : kind;
}
