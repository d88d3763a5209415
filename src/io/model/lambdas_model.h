/* Loads Maxent's .lambdas files as a model. */
#pragma once

#include "io/model/lambdas.h"
#include "models/model.h"

#define RK_LAMBDAS_EXTENSION ".lambdas"
/* Replaces the extension in the name of the file that has the cumulative output curve. */
#define RK_OMISSION_CURVE_SUFFIX "_omission.csv"

/* Whether `path` has the extension .lambdas, or is a directory with such a file. */
bool rk_is_lambdas_path(const char *path);

/* Loads and opens a model with one species per file; `path` is a file or a directory. Returns RK_ERROR_INPUT
 * for a malformed file. `model` starts zeroed, and the caller frees it, also on failure. */
rk_status rk_lambdas_load(rk_context *ctx, const char *path, rk_model *model);

/* Builds and opens a model from parsed `files`, one for each of model->species; model->predictors must be
 * their variable names. Modifies the files' features. */
rk_status rk_lambdas_build_model(rk_context *ctx, rk_lambdas_file *files, rk_model *model);
