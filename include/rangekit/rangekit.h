/* rangekit: species occurrence records in, binary range maps out.
 *
 * Each function here is one command of the program. These rules apply to all of them.
 *
 * Ownership: arguments are borrowed until the call returns, and none may be NULL unless its comment says so.
 * The caller has something to free only where a comment says so, and never after a failure.
 *
 * Errors: RK_ERROR_USAGE if a required setting is missing, or conflicts with another or with the model;
 * RK_ERROR_INPUT if a file's content is invalid; RK_ERROR_SYSTEM if a file cannot be read or written;
 * RK_ERROR_MEMORY; and RK_CANCELLED. rk_context_error then returns the message. A species that cannot be
 * fitted or mapped is not an error: it gets a note, or a status in the output table.
 *
 * Outputs: each is written atomically. An existing output is RK_ERROR_SYSTEM, unless the setting "force" is
 * true. An output that is also an input of the call is RK_ERROR_USAGE, even with "force". */
#pragma once

#include "rangekit/commands.h"
#include "rangekit/context.h"
#include "rangekit/settings.h"

RK_BEGIN_API

/* The paths of `count` files that are read as one data set; "-" is standard input. A `count` of 0 is
 * RK_ERROR_USAGE, unless the function's comment allows it. */
typedef struct {
    const char *const *paths;
    size_t count;
} rk_files;

/* Cleans `records`, fits a model, selects thresholds and generates range maps, into `output_directory`. */
rk_status rk_map(rk_context *ctx, const rk_settings *settings, rk_files records,
                 const char *output_directory);

/* Writes the records that pass the filters as a sorted csv table of species, longitude, latitude and any
 * record flags. A NULL `table_path` is standard output. */
rk_status rk_clean(rk_context *ctx, const rk_settings *settings, rk_files records, const char *table_path);

/* Fits a model for every species of `records`, and writes it to `model_path` as a .safetensors file. */
rk_status rk_fit(rk_context *ctx, const rk_settings *settings, rk_files records, const char *model_path);

/* Writes the model's scores at the setting "points" as a csv table, or else on the grid of the setting
 * "layers" as a GeoTIFF. A NULL `output_path` is a table on standard output. */
rk_status rk_predict(rk_context *ctx, const rk_settings *settings, const char *model_path,
                     const char *output_path);

/* Writes each species' threshold as a csv table. `records` may be empty if the rule needs none. A NULL
 * `table_path` is standard output. */
rk_status rk_threshold(rk_context *ctx, const rk_settings *settings, const char *model_path, rk_files records,
                       const char *table_path);

/* Generates binary range maps at the setting "thresholds". The extension of `output_path` selects the format.
 */
rk_status rk_ranges(rk_context *ctx, const rk_settings *settings, const char *model_path,
                    const char *output_path);

/* Renders figures of the ranges at `maps_path`: an output directory of rk_map, or a file of ranges. `records`
 * may be empty. `output_path` is a .png or .svg of one species, a .pdf with a page for each species, or a
 * directory with a file for each. */
rk_status rk_plot(rk_context *ctx, const rk_settings *settings, const char *maps_path, rk_files records,
                  const char *output_path);

/* Writes a csv table of each species' extent of occurrence and area of occupancy in square kilometres, and
 * the area thresholds of Red List criterion B that they meet. A NULL `table_path` is standard output. */
rk_status rk_assess(rk_context *ctx, const rk_settings *settings, rk_files records, const char *table_path);

/* Counts the species in each cell. `input_path` is a file of ranges, or a model, which also needs the setting
 * "thresholds". `output_path` is a .tif, or a .csv of H3 cells. */
rk_status rk_richness(rk_context *ctx, const rk_settings *settings, const char *input_path,
                      const char *output_path);

/* Means over the species that have both a map and reference data. They range from 0 to 1, except that `corr`,
 * `boyce`, `tss` and `kappa` range from -1. A metric that does not apply is NaN. */
typedef struct {
    size_t species, species_without_map; /* counts of the species evaluated, and of those that had no map */
    double f1, precision, recall;
    /* For a model on expert ranges: the F1 at each species' best threshold. `aupr` is then set too. */
    double oracle_f1;
    char *breakdown; /* means by group and by record count as text, or NULL; the caller frees it with free */
    bool is_on_survey; /* the reference data are presences and absences, so the next metrics apply */
    double auroc, aupr, corr, boyce, tss, kappa;
} rk_evaluation;

/* Evaluates `input_path` against the setting "truth", and fills *out. The input is a file of ranges, or a
 * model at the setting "thresholds". Unless `table_path` is NULL, it also writes a csv row for each species
 * there. The caller frees out->breakdown with free. */
rk_status rk_evaluate(rk_context *ctx, const rk_settings *settings, const char *input_path,
                      const char *table_path, rk_evaluation *out);

/* Writes each species of a maxent model as a .lambdas file into `output_directory`, with maxent.csv. */
rk_status rk_lambdas(rk_context *ctx, const rk_settings *settings, const char *model_path,
                     const char *output_directory);

/* Fits each model of the setting "models", and evaluates it on the setting "truth" or else by
 * cross-validation. With the setting "rules" it evaluates those threshold rules on each model instead. Writes
 * the tables into `output_directory`, and sets *summary to the main ones as text, which the caller frees with
 * free. */
rk_status rk_compare(rk_context *ctx, const rk_settings *settings, rk_files records,
                     const char *output_directory, char **summary);

/* Writes tables of variable importance, response curves and predictor correlations into `output_directory`.
 * `files` are records to fit, or a model followed by the records that it was fitted on. */
rk_status rk_explain(rk_context *ctx, const rk_settings *settings, rk_files files,
                     const char *output_directory);

/* Writes the change in range from the setting "layers" to the setting "onto" into `output_directory`. `files`
 * are as for rk_explain. */
rk_status rk_project(rk_context *ctx, const rk_settings *settings, rk_files files,
                     const char *output_directory);

/* Top-1 accuracies from 0 to 1; NaN if `photos` is 0. */
typedef struct {
    size_t photos; /* the number of photos whose true class is given */
    double classifier_alone, with_prior;
    double without_delta; /* with the prior, but with the setting "delta" at 0 */
} rk_prior_accuracy;

/* Re-ranks the classifier's top k classes in `predictions_path` by the model's scores or, with the setting
 * "thresholds", by its ranges. Fills *out and, unless `table_path` is NULL, writes the ranking there. */
rk_status rk_prior(rk_context *ctx, const rk_settings *settings, const char *model_path,
                   const char *predictions_path, const char *table_path, rk_prior_accuracy *out);

/* Writes a csv table of the species at the setting "at", or in the setting "area". A NULL `table_path` is
 * standard output. */
rk_status rk_checklist(rk_context *ctx, const rk_settings *settings, const char *model_path,
                       const char *table_path);

/* Writes virtual species' occurrences.csv and true ranges.gpkg into `output_directory`. */
rk_status rk_simulate(rk_context *ctx, const rk_settings *settings, const char *output_directory);

/* Sets *out to a human-readable description of the model, records or ranges at `path`. The caller frees it
 * with free. */
rk_status rk_info(rk_context *ctx, const rk_settings *settings, const char *path, char **out);

RK_END_API
