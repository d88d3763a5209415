/* Models and maps judged on a table of presences and absences. */
#pragma once

#include "evaluation/cross_validation.h"
#include "io/records/sites/survey.h"
#include "io/table/csv_writer.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"
#include "ranges/masked_scorer.h"
#include "report/html/species_payloads.h"

/* Keeps those of the chosen species that the survey has, and notes the others. */
rk_status rk_select_surveyed_species(rk_context *ctx, const rk_survey *survey, const rk_string_list *species,
                                     rk_species_selection *chosen);

/* A report's sheets, one for each result, which get its curve and a map of the survey's sites. */
typedef struct {
    rk_species_payloads *sheets; /* or nullptr */
    int resolution;              /* of that map; 0 if the sites have no places */
} rk_survey_sheets;
rk_survey_sheets rk_survey_sheets_for(const rk_settings *settings, rk_species_payloads *sheets,
                                      bool has_places);

/* Fills the metrics of results[i] for the model's chosen species i, which is in_survey[i] of the survey.
 * `thresholds` may be nullptr, or lack some; they cut the scores as a map does, within its mask and region.
 */
rk_status rk_evaluate_model_on_survey(rk_context *ctx, const rk_model *model,
                                      const rk_species_selection *chosen, const rk_mask *mask,
                                      const rk_survey *survey, const size_t *in_survey,
                                      const rk_thresholds *thresholds, rk_survey_sheets report,
                                      rk_species_evaluation *results);

/* These end a row of a table with a result's columns. */
void rk_write_result_header(rk_csv *csv);
void rk_write_result(rk_csv *csv, const rk_species_evaluation *result);

/* Over the results where the metric is defined. */
typedef struct {
    size_t count;
    double mean, standard_deviation;
} rk_metric_summary;
rk_metric_summary rk_summarize_metric(const rk_species_evaluation *results, size_t count, rk_metric metric);

/* rk_evaluate, for such a table. */
rk_status rk_evaluate_on_survey(rk_context *ctx, const rk_settings *settings, const char *ranges_or_model,
                                const char *table, rk_page *page, rk_evaluation *out);
