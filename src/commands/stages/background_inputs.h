/* Reads the inputs of models that are fitted against background points or absences. */
#pragma once

#include "data/records.h"
#include "models/per_species/background_config.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"

/* Fills the zeroed `config` from --background, --absences, --bias, --groups and --region. `predictors` are
 * layers to sample or table columns to read, and `species` are those of the records. Returns RK_ERROR_USAGE
 * if the options conflict. The caller frees `config`, even on failure. */
rk_status rk_background_config_open(rk_context *ctx, const rk_settings *settings,
                                    const rk_predictors *predictors, const rk_string_list *species,
                                    rk_background_config *config);
/* `species_count` is the length of the list with which `config` was opened. */
void rk_background_config_free(rk_background_config *config, size_t species_count);

/* Reads samples-with-data (SWD) tables, whose rows contain their predictors, and the background that goes
 * with them. Constant and duplicate predictors are removed. The caller frees the three zeroed outputs, even
 * on failure. */
rk_status rk_read_swd_inputs(rk_context *ctx, const rk_settings *settings, rk_files files,
                             rk_predictors *predictors, rk_records *records, rk_background_config *config);

/* Returns RK_ERROR_USAGE if an option that filters or converts records was given, as SWD rows are used
 * unchanged. */
rk_status rk_reject_swd_filters(rk_context *ctx, const rk_settings *settings);
