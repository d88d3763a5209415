/* Saves and loads models as safetensors files, in the format that docs/model-files.md describes. */
#pragma once

#include "models/model.h"

#include <stdio.h>

constexpr int RK_MODEL_FORMAT_VERSION = 2;

/* Writes the model's names, settings and tensors to `path`, with a checksum. Returns RK_ERROR_SYSTEM if a
 * write fails. */
rk_status rk_model_save(rk_context *ctx, const rk_model *model, const char *path);

/* Loads and opens a model from a safetensors file or from Maxent's .lambdas files; the caller attaches its
 * layers. Returns RK_ERROR_INPUT if the file is corrupt or of a later version. `model` starts zeroed, and the
 * caller frees it, also on failure. */
rk_status rk_model_load(rk_context *ctx, const char *path, rk_model *model);

/* The parsing step of rk_model_load, for a safetensors file of `size` bytes. Sets the model's kind, names,
 * settings and tensors in the current format, without opening it. A checksum mismatch is reported in
 * *is_intact, not as an error. */
rk_status rk_model_read(rk_context *ctx, FILE *file, size_t size, rk_model *model, bool *is_intact);

/* Whether the name or the first bytes of `path` identify a model: a safetensors file, .lambdas files or score
 * rasters. */
bool rk_is_model_file(const char *path);
