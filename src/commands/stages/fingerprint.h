/* Identifies a fit by its inputs, so that a checkpoint is resumed only by an identical job. */
#pragma once

#include "commands/stages/fit_inputs.h"
#include "io/checksum.h"

/* Sets inputs->input_files to an array with the path and checksum of each file that was read: the records in
 * `record_files`, the layers, and the files that `settings` names. */
rk_status rk_list_input_files(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                              rk_fit_inputs *inputs);

/* Hashes the library version, the values of `options`, the listed input files and the parsed rows. The
 * directories of the input files do not affect the result. */
rk_status rk_compute_fingerprint(rk_context *ctx, const rk_settings *settings, rk_option_set options,
                                 const rk_fit_inputs *inputs, rk_checksum *out);
