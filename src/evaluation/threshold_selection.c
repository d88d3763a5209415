#include "evaluation/threshold_selection.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "evaluation/expert_evaluation.h"

/* Each rank computes the rows of its partition of the species, and then all ranks exchange them. */
static rk_status select_from_records(rk_context *ctx, rk_threshold_request request, rk_thresholds *all) {
    rk_span partition = rk_comm_get_partition(ctx, request.species_count);
    rk_thresholds local = *all;
    request.species += partition.first;
    local.rows += partition.first;
    request.species_count = local.count = partition.count;
    if (partition.count || all->count == 0)
        RK_TRY(rk_apply_record_rules(ctx, &request, &local, 1, nullptr));
    return rk_comm_gather(ctx, all->rows, all->count, sizeof *all->rows, RK_TO_ALL);
}

rk_status rk_select_thresholds(rk_context *ctx, const rk_threshold_request *request,
                               const rk_rule_options *options, rk_thresholds *out) {
    const rk_rule *rule = nullptr;
    RK_TRY(rk_find_rule(ctx, options, request->model->kind, &rule));
    RK_TRY(rk_thresholds_init(ctx, request, rule, options, out));
    if (rule->expert_method == RK_EXPERT_NONE)
        return select_from_records(ctx, *request, out);
    if (!request->truth)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--rule %s needs expert maps, so it cannot be evaluated here; use compare --rules",
                       rule->name);
    /* These rules may use all the species together, so they are not partitioned among ranks. */
    RK_AUTO(rk_expert_evaluation) evaluation = {};
    if (rk_comm_is_root(ctx))
        RK_TRY(rk_evaluate_against_experts(ctx, request, out, 1, &evaluation));
    return rk_comm_broadcast(ctx, out->rows, out->count * sizeof *out->rows);
}

rk_status rk_select_thresholds_for_fit(rk_context *ctx, const rk_fit_request *fit, const rk_model *model,
                                       const rk_rule_options *options, rk_thresholds *out) {
    RK_AUTO_FREE size_t *species = nullptr;
    RK_TRY(RK_NEW(species, model->species.count));
    for (size_t i = 0; i < model->species.count; i++)
        species[i] = i;
    rk_threshold_request request = {.model = model,
                                    .species = species,
                                    .species_count = model->species.count,
                                    .records = fit->records,
                                    .resolution = fit->resolution,
                                    .seed = fit->seed,
                                    .background_config = fit->background};
    return rk_select_thresholds(ctx, &request, options, out);
}
