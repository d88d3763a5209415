/* The inputs of explain and project: a model, fitted now or loaded, with its presences and background points.
 */
#pragma once

#include "commands/stages/fit_inputs.h"
#include "commands/stages/loaded_model.h"
#include "io/staging/staging.h"
#include "models/per_species/samples.h"
#include "rangekit/commands.h"

/* Zero-initialize it, and do not move it once it is open. */
typedef struct {
    rk_loaded_model loaded; /* after a new fit, only its `model` is set */
    rk_fit_inputs inputs;
    rk_species_selection selection; /* the species of inputs.selection, as indexes in the model */
    rk_background_options background_options;
    rk_tensors study_areas; /* storage for `samples` */
    rk_samples samples;
} rk_training_data;

/* Returns whether the first of `files` is a model file, or a directory that map wrote. */
bool rk_is_first_file_model(rk_files files);

/* `files` are records to fit, or a model followed by its records. A fit saves its checkpoints in `staging`. A
 * model that is fitted without a background gets a random one, of at most `max_background_size` points unless
 * --background-size is given. Returns RK_ERROR_USAGE for a model without predictors. The caller frees *out,
 * even on failure. */
rk_status rk_training_data_open(rk_context *ctx, rk_command_id command, const rk_settings *settings,
                                rk_files files, rk_staging *staging, size_t max_background_size,
                                rk_training_data *out);
void rk_training_data_free(rk_training_data *data);
