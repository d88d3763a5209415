#include "evaluation/comparison/rule_comparison.h"

#include <stdio.h>
#include <strings.h>

/* The expansion of "all": the rows of tables 1, A2 and A3 of Dorm et al., and Maxent's rules. */
static const char ALL_RULES[] =
    "fixed,lpt,lpt-r:2.5,lpt-r,lpt-r:7.5,lpt-r:10,lpt-r:12.5,lpt-r:15,p10,mean,"
    "random:1x,random:5x,random:10x,random:100,random:1000,random:10000,target,max-sss,equal-ss,"
    "single-best,learned-forest,learned-mlp,subsample:1,subsample:5,subsample:10,oracle";

static rk_status list_rule_names(rk_context *ctx, const rk_rule_comparison_options *options,
                                 const rk_model_kind *kind, rk_string_list *names) {
    RK_AUTO(rk_string_list) percentiles = {};
    bool is_all = strcasecmp(options->rules, "all") == 0;
    RK_TRY(rk_string_list_split(ctx, names, is_all && rk_model_kind_is_calibrated(kind) ? "calibrated" : ""));
    RK_TRY(rk_string_list_split(ctx, names, is_all ? ALL_RULES : options->rules));
    RK_TRY(rk_string_list_split(ctx, &percentiles, options->percentiles ? options->percentiles : ""));
    for (size_t i = 0; i < percentiles.count; i++) {
        char name[64];
        snprintf(name, sizeof name, "lpt-r:%s", percentiles.items[i]);
        RK_TRY(rk_string_list_add(ctx, names, name, strlen(name)));
    }
    return names->count ? RK_OK
                        : rk_fail(ctx, RK_ERROR_USAGE, "--rules is empty; expected rule names, or all");
}

rk_status rk_rule_comparison_init(rk_context *ctx, const rk_rule_comparison_options *options,
                                  const rk_rule_options *rule_options, const rk_model_kind *kind,
                                  rk_rule_comparison *out) {
    out->seed_count = options->seed_count;
    RK_TRY(list_rule_names(ctx, options, kind, &out->rule_names));
    RK_TRY(RK_NEW(out->rules, out->rule_names.count));
    for (size_t i = 0; i < out->rule_names.count; i++) {
        out->rules[i].options = *rule_options;
        RK_TRY(
            rk_parse_rule(ctx, out->rule_names.items[i], kind, &out->rules[i].options, &out->rules[i].rule));
    }
    return RK_OK;
}

void rk_rule_comparison_free(rk_rule_comparison *comparison) {
    for (size_t i = 0; comparison->rules && i < comparison->rule_names.count; i++)
        rk_thresholds_free(&comparison->rules[i]);
    rk_string_list_free(&comparison->rule_names);
    free(comparison->rules);
    free(comparison->scores);
}

rk_status rk_select_species_in_truth(rk_context *ctx, const rk_truth *truth, const rk_string_list *species,
                                     rk_species_selection *selection) {
    size_t kept_count = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (rk_string_list_find(truth->species, species->items[selection->indexes[i]], &(size_t){}))
            selection->indexes[kept_count++] = selection->indexes[i];
    selection->count = kept_count;
    return kept_count
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_INPUT, "the truth has none of the species that --species selects");
}

/* Returns the unevaluated score of species `index` of `request`. It borrows nothing from the model. */
static rk_range_score make_species_score(const rk_threshold_request *request, const rk_string_list *groups,
                                         size_t index) {
    const char *name = request->model->species.items[request->species[index]];
    size_t truth_index = 0, record_index = 0;
    (void)rk_string_list_find(request->truth->species, name, &truth_index);
    bool has_records = rk_string_list_find(&request->records->species, name, &record_index);
    return rk_make_empty_range_score(request->truth->species->items[truth_index],
                                     groups->count ? groups->items[truth_index] : nullptr,
                                     has_records ? rk_records_get_count(request->records, record_index) : 0);
}

rk_status rk_rule_comparison_evaluate(rk_context *ctx, rk_rule_comparison *comparison,
                                      const rk_threshold_request *request, const rk_string_list *groups,
                                      size_t seed_index, rk_expert_evaluation *details) {
    size_t rule_count = comparison->rule_names.count;
    comparison->species_count = request->species_count;
    if (!comparison->scores)
        RK_TRY(RK_NEW(comparison->scores, rule_count * comparison->seed_count * comparison->species_count));
    for (size_t rule = 0; rule < rule_count; rule++) {
        RK_AUTO(rk_thresholds) previous = RK_MOVE(comparison->rules[rule]);
        RK_TRY(rk_thresholds_init(ctx, request, previous.rule, &previous.options, &comparison->rules[rule]));
    }
    RK_TRY(rk_evaluate_against_experts(ctx, request, comparison->rules, rule_count, details));
    for (size_t rule = 0; rule < rule_count; rule++) {
        rk_range_score *scores =
            rk_rule_comparison_get_scores(comparison, rule) + seed_index * comparison->species_count;
        for (size_t i = 0; i < comparison->species_count; i++) {
            scores[i] = make_species_score(request, groups, i);
            rk_range_score_fill(&scores[i], details, comparison->rules, rule, i);
        }
    }
    return RK_OK;
}

/* Welford's online algorithm. */
double rk_rule_comparison_compute_f1_deviation(const rk_rule_comparison *comparison, size_t rule) {
    const rk_range_score *scores = rk_rule_comparison_get_scores(comparison, rule);
    double mean = 0, sum_of_squares = 0;
    for (size_t seed = 0; seed < comparison->seed_count; seed++) {
        double f1 =
            rk_compute_range_means(scores + seed * comparison->species_count, comparison->species_count).f1;
        double delta = f1 - mean;
        mean += delta / (double)(seed + 1);
        sum_of_squares += delta * (f1 - mean);
    }
    return sqrt(sum_of_squares * rk_compute_fraction(1, comparison->seed_count - 1));
}
