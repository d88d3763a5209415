#include "report/explanation_report.h"

#include "base/memory.h"
#include "io/json.h"
#include "report/html/payload.h"

#include <stdio.h>

/* Limits the size of the report: one species takes about 10 kB. */
constexpr size_t MAX_SPECIES = 1000;
/* Only the most strongly correlated pairs of predictors are shown. */
constexpr size_t MAX_PAIRS = 15;
constexpr size_t NAME_SIZE = 48;
/* Adds the entry "PREFIX PREDICTOR". */
static rk_status add_floats(rk_context *ctx, rk_payload *payload, const char *prefix, size_t predictor,
                            const float *values, size_t count) {
    char name[NAME_SIZE];
    RK_AUTO_FREE double *doubles = nullptr;
    RK_TRY(RK_NEW(doubles, count));
    for (size_t i = 0; i < count; i++)
        doubles[i] = values[i];
    snprintf(name, sizeof name, "%s %zu", prefix, predictor);
    return rk_payload_add_doubles(ctx, payload, name, doubles, count);
}

static rk_status add_curves(rk_context *ctx, rk_payload *payload, size_t predictor,
                            const rk_response_curves *curves) {
    RK_TRY(add_floats(ctx, payload, "values", predictor, curves->values, curves->count));
    for (size_t kind = 0; kind < RK_CURVE_KIND_COUNT; kind++)
        if (!isnan(curves->scores[kind][0]))
            RK_TRY(add_floats(ctx, payload, RK_CURVE_NAMES[kind], predictor, curves->scores[kind],
                              curves->count));
    return RK_OK;
}

static rk_status add_correlations(rk_context *ctx, rk_payload *payload, const rk_correlation *pairs,
                                  size_t count) {
    double values[MAX_PAIRS][3];
    for (size_t i = 0; i < count; i++) {
        values[i][0] = (double)pairs[i].first_predictor;
        values[i][1] = (double)pairs[i].second_predictor;
        values[i][2] = pairs[i].value;
    }
    return rk_payload_add_doubles(ctx, payload, "pairs", (const double *)values, 3 * count);
}

static rk_status add_species(rk_context *ctx, rk_page *page, const rk_explanation_batch *batch, size_t index,
                             json_t *species_rows) {
    const rk_model *model = batch->model;
    const rk_explanation *explanation = &batch->species[index];
    const char *name = rk_explanation_batch_get_species_name(batch, index);
    size_t term_count = rk_get_term_count(model), top_term = 0;
    RK_AUTO_FREE double *importance = nullptr;
    RK_TRY(RK_NEW(importance, term_count));
    for (size_t term = 0; term < term_count; term++) {
        importance[term] = rk_compute_importance_percent(explanation, term_count, term);
        top_term = importance[term] > importance[top_term] ? term : top_term;
    }
    RK_AUTO(rk_payload) payload = {};
    RK_TRY(rk_payload_add_doubles(ctx, &payload, "importance", importance, term_count));
    for (size_t predictor = 0; predictor < model->predictors.count; predictor++)
        RK_TRY(add_curves(ctx, &payload, predictor, &explanation->curves[predictor]));
    RK_TRY(add_correlations(ctx, &payload, explanation->correlations,
                            RK_MIN(rk_count_predictor_pairs(model->predictors.count), MAX_PAIRS)));
    if (explanation->refits)
        RK_TRY(rk_payload_add_doubles(ctx, &payload, "refits", (const double *)explanation->refits,
                                      (1 + 2 * term_count) * sizeof(rk_refit_metrics) / sizeof(double)));
    RK_AUTO_FREE char *item_name = nullptr;
    RK_TRY(rk_format_string(ctx, &item_name, "0/%s", name));
    json_array_append_new(
        species_rows,
        json_pack("{s:o, s:I, s:f, s:o}", "species", rk_json_from_string(name), "presences",
                  (json_int_t)explanation->rows.presence_count, "auroc", explanation->auroc, "leading",
                  rk_json_from_string(importance[top_term] > 0 ? rk_get_term_name(model, top_term) : "")));
    return rk_page_add_data(ctx, page, item_name, payload.chars, payload.length);
}

rk_status rk_report_explanations(rk_context *ctx, rk_page *page, const rk_explanation_batch *batch,
                                 json_t *species_rows) {
    for (size_t i = 0; i < batch->count && json_array_size(species_rows) < MAX_SPECIES; i++)
        if (!isnan(batch->species[i].auroc))
            RK_TRY(add_species(ctx, page, batch, i, species_rows));
    return RK_OK;
}

json_t *rk_model_terms_to_json(const rk_model *model) {
    json_t *terms = json_array();
    for (size_t term = 0; term < rk_get_term_count(model); term++) {
        bool is_location = term == model->predictors.count;
        json_array_append_new(terms, json_pack("{s:o, s:b, s:b}", "name",
                                               rk_json_from_string(rk_get_term_name(model, term)), "isPlace",
                                               is_location, "holdsClasses",
                                               !is_location && model->is_categorical[term]));
    }
    return terms;
}
