/* Fits a model from files, with checkpoints. */
#pragma once

#include "commands/stages/fit_inputs.h"
#include "io/staging/staging.h"
#include "rangekit/commands.h"

/* Reads `inputs` as rk_fit_inputs_read does, and fits the model that `settings` names into `model`, which
 * borrows the layers of `inputs`. Checkpoints are kept in `staging`, and are tied to the options that
 * `command` records. Species whose fit is unreliable get a note; if all fail, returns RK_ERROR_INPUT. All
 * ranks must call it. The caller frees the zeroed `inputs` and `model`, even on failure. */
rk_status rk_fit_model_from_files(rk_context *ctx, const rk_settings *settings, rk_command_id command,
                                  rk_files files, rk_staging *staging, const char *dropped_path,
                                  rk_fit_inputs *inputs, rk_model *model);
