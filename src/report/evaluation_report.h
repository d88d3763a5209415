/* Adds evaluation results to the species payloads of the HTML reports of evaluate and compare. */
#pragma once

#include "evaluation/comparison/survey_evaluation.h"
#include "evaluation/expert_evaluation.h"
#include "report/html/evaluation_payloads.h"

typedef struct {
    rk_species_payloads *payloads; /* by selected species */
    bool has_map;                  /* false if the sites have no geographic coordinates */
    size_t resolution;             /* of the map's cells, or RK_UNSET; limited to RK_FOOTPRINT_RESOLUTION */
} rk_survey_report;

/* The `observe` of an rk_survey_request whose user is an rk_survey_report. Adds the species' ROC curve, and a
 * map of its sites by observed and predicted presence. */
rk_status rk_survey_report_add_species(rk_context *ctx, void *report, size_t index,
                                       const rk_survey_predictions *predictions);

/* An rk_range_pair_observer whose user is an rk_species_payloads. Adds the range and the expert map. */
rk_status rk_report_range_pair(rk_context *ctx, void *payloads, size_t index, const rk_cell_set *range,
                               const rk_species_truth *truth);

/* Adds to `page` the curve and map of each row of `thresholds` whose species has an expert map in `truth`.
 * `details` is the evaluation of those rows. */
rk_status rk_report_model_on_cells(rk_context *ctx, rk_page *page, const rk_model *model,
                                   const rk_range_plan *plan, const rk_thresholds *thresholds,
                                   const rk_truth *truth, const rk_expert_evaluation *details);
