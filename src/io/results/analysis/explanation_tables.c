#include "io/results/analysis/explanation_tables.h"

#include "analysis/explanation/jackknife.h"

#include <float.h>

constexpr int SIGNIFICANT_DIGITS = 6;

/* Writes the species and predictor fields. */
static void begin_row(rk_csv *csv, const rk_explanation_batch *batch, size_t index, size_t term) {
    rk_csv_write_string(csv, rk_explanation_batch_get_species_name(batch, index));
    rk_csv_write_string(csv, rk_get_term_name(batch->model, term));
}

static void write_importance(rk_csv *csv, const void *data, size_t index) {
    const rk_explanation_batch *batch = data;
    const rk_explanation *species = &batch->species[index];
    size_t term_count = rk_get_term_count(batch->model);
    for (size_t term = 0; term < term_count; term++) {
        begin_row(csv, batch, index, term);
        rk_csv_write_number(csv, rk_compute_importance_percent(species, term_count, term),
                            SIGNIFICANT_DIGITS);
        rk_csv_write_number(csv, species->auroc, SIGNIFICANT_DIGITS);
        rk_csv_write_number(csv, species->auroc - species->permuted_aurocs[term], SIGNIFICANT_DIGITS);
        rk_csv_write_count(csv, species->rows.presence_count);
        rk_csv_end_row(csv);
    }
}

static void write_curves(rk_csv *csv, const void *data, size_t index) {
    const rk_explanation_batch *batch = data;
    for (size_t predictor = 0; predictor < batch->model->predictors.count; predictor++) {
        const rk_response_curves *curves = &batch->species[index].curves[predictor];
        for (size_t kind = 0; kind < RK_CURVE_KIND_COUNT; kind++)
            for (size_t i = 0; i < curves->count && !isnan(curves->scores[kind][i]); i++) {
                begin_row(csv, batch, index, predictor);
                rk_csv_write_string(csv, RK_CURVE_NAMES[kind]);
                rk_csv_write_number(csv, curves->values[i],
                                    batch->model->is_categorical[predictor] ? FLT_DECIMAL_DIG
                                                                            : SIGNIFICANT_DIGITS + 1);
                rk_csv_write_number(csv, curves->scores[kind][i], SIGNIFICANT_DIGITS);
                rk_csv_end_row(csv);
            }
    }
}

static void write_correlations(rk_csv *csv, const void *data, size_t index) {
    const rk_explanation_batch *batch = data;
    const rk_correlation *pair = batch->species[index].correlations;
    for (size_t remaining_count = rk_count_predictor_pairs(batch->model->predictors.count);
         remaining_count > 0; remaining_count--, pair++) {
        begin_row(csv, batch, index, pair->first_predictor);
        rk_csv_write_string(csv, rk_get_term_name(batch->model, pair->second_predictor));
        rk_csv_write_string(csv, pair->measure);
        rk_csv_write_number(csv, pair->value, SIGNIFICANT_DIGITS);
        rk_csv_write_number(csv, pair->spearman, SIGNIFICANT_DIGITS);
        rk_csv_end_row(csv);
    }
}

static void end_refit_row(rk_csv *csv, const char *fit_name, rk_refit_metrics refit) {
    rk_csv_write_string(csv, fit_name);
    rk_csv_write_number(csv, refit.gain, SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, refit.training_auroc, SIGNIFICANT_DIGITS);
    rk_csv_write_number(csv, refit.heldout_auroc, SIGNIFICANT_DIGITS);
    rk_csv_end_row(csv);
}

static void write_jackknife(rk_csv *csv, const void *data, size_t index) {
    const rk_explanation_batch *batch = data;
    const rk_refit_metrics *refits = batch->species[index].refits;
    rk_csv_write_string(csv, rk_explanation_batch_get_species_name(batch, index));
    rk_csv_write_string(csv, "(all)");
    end_refit_row(csv, "all", refits[RK_REFIT_ALL]);
    for (size_t term = 0; term < rk_get_term_count(batch->model); term++) {
        if (term < batch->model->predictors.count) {
            begin_row(csv, batch, index, term);
            end_refit_row(csv, "without", refits[rk_get_refit_index_without(term)]);
        }
        begin_row(csv, batch, index, term);
        end_refit_row(csv, "alone", refits[rk_get_refit_index_alone(batch->model, term)]);
    }
}

/* In the order of RK_EXPLANATION_TABLE_NAMES. `write_species` takes a batch and the index of a species in it.
 */
static const struct {
    const char *header;
    void (*write_species)(rk_csv *csv, const void *batch, size_t index);
} TABLES[RK_EXPLANATION_TABLE_COUNT] = {
    {"species,predictor,importance,auroc,auroc_drop,presences", write_importance},
    {"species,predictor,curve,value,score", write_curves},
    {"species,predictor,other,measure,correlation,spearman", write_correlations},
    {"species,predictor,fit,gain,training_auroc,heldout_auroc", write_jackknife},
};

rk_status rk_explanation_tables_open(rk_context *ctx, const rk_staging *staging, bool has_jackknife,
                                     rk_explanation_tables *out) {
    out->count = RK_EXPLANATION_TABLE_COUNT - !has_jackknife;
    for (size_t i = 0; i < out->count; i++)
        RK_TRY(rk_csv_open(ctx, rk_staging_get_path(staging, i), TABLES[i].header, &out->files[i]));
    return RK_OK;
}

rk_status rk_explanation_tables_add(rk_context *ctx, rk_explanation_tables *tables,
                                    const rk_explanation_batch *batch) {
    for (size_t i = 0; i < tables->count; i++)
        RK_TRY(rk_csv_write_blocks(ctx, tables->files[i], nullptr, batch->count, TABLES[i].write_species,
                                   batch));
    return RK_OK;
}

rk_status rk_explanation_tables_finish(rk_context *ctx, rk_explanation_tables *tables) {
    for (size_t i = 0; i < tables->count; i++)
        RK_TRY(rk_csv_finish(ctx, tables->files[i]));
    return RK_OK;
}

void rk_explanation_tables_free(rk_explanation_tables *tables) {
    for (size_t i = 0; i < tables->count; i++)
        rk_csv_free(tables->files[i]);
}
