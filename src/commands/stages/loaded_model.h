/* Opens a command's MODEL operand: a model file, .lambdas files, score rasters, or the output directory of
 * map. Every `out` must be zeroed, and the caller frees it even on failure. */
#pragma once

#include "cleaning/cleaning_summary.h"
#include "commands/stages/species_option.h"
#include "data/score_rasters.h"
#include "io/records/sites/site_table.h"
#include "models/extrapolation.h"
#include "models/model.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"

typedef struct {
    rk_model model;
    rk_predictors *layers; /* those that the model needs or, if it needs none, those of --layers */
    rk_predictors
        table_predictors; /* a borrowed view of the model's predictors, for reading them from tables */
    rk_species_selection selection;  /* by --species */
    rk_score_rasters *score_rasters; /* if the model consists of another tool's scores; otherwise nullptr */
    char *species_table_path; /* of species.csv, if the operand was a map directory; otherwise nullptr */
} rk_loaded_model;

/* Whether the predictors come from the columns of samples-with-data (SWD) tables, and not from layers. */
static inline bool rk_loaded_model_is_swd(const rk_loaded_model *loaded) {
    return rk_model_kind_accepts_tables(loaded->model.kind) && !loaded->layers;
}

/* Reads only the model at `path`, without opening layers or selecting species. */
rk_status rk_loaded_model_read(rk_context *ctx, const rk_settings *settings, const char *path,
                               rk_loaded_model *out);
/* Reads the model, and prepares it for scoring points: applies --device, --species and Maxent's scoring
 * options, and opens --layers. */
rk_status rk_loaded_model_open(rk_context *ctx, const rk_settings *settings, const char *path,
                               rk_loaded_model *out);
/* Like rk_loaded_model_open, but a model that accepts SWD tables does not require --layers. */
rk_status rk_loaded_model_open_allowing_swd(rk_context *ctx, const rk_settings *settings, const char *path,
                                            rk_loaded_model *out);
void rk_loaded_model_free(rk_loaded_model *loaded);

/* Opens the model's predictors at `paths`, the value of the option `option_name`, and checks their values
 * with rk_check_layer_range. *out stays nullptr if the model has no predictors and `paths` is empty. */
rk_status rk_open_model_layers(rk_context *ctx, const rk_settings *settings, const rk_model *model,
                               const char *option_name, rk_string_list paths, rk_predictors **out);

/* Reads `files` as a fit of the model would: as SWD tables, which leave `summary` empty, or as occurrence
 * records. The caller frees both outputs, even on failure. */
rk_status rk_loaded_model_read_records(rk_context *ctx, const rk_settings *settings,
                                       const rk_loaded_model *loaded, rk_files files, rk_records *records,
                                       rk_cleaning_summary *summary);
/* Calls rk_background_config_open with the model's layers or, if it has none, its table predictors. */
rk_status rk_loaded_model_open_background(rk_context *ctx, const rk_settings *settings,
                                          const rk_loaded_model *loaded, const rk_string_list *species,
                                          rk_background_config *out);

/* Returns the columns to read from a table of sites to score: the model's predictors if `is_swd`, and
 * otherwise geographic coordinates. */
rk_site_request rk_loaded_model_get_site_request(const rk_loaded_model *loaded, bool is_swd);
