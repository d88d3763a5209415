/* The fits of one learner to all of a model's species. Each species' submodel is an array of parameters: its
 * rk_submodel_status; for each categorical predictor, the class count and the classes; then the learner's own
 * parameters. A failed submodel has only the status. */
#pragma once

#include "models/interface.h"
#include "models/per_species/learner.h"
#include "models/per_species/samples.h"

typedef enum { RK_SUBMODEL_OK, RK_SUBMODEL_CONSTANT, RK_SUBMODEL_FAILED } rk_submodel_status;

/* Borrowed from a model's tensors. The submodel of species s starts at parameters[offsets[s]]. */
typedef struct {
    const rk_learner *learner;
    const uint32_t *offsets;
    const rk_parameter *parameters;
} rk_submodels;

typedef struct {
    const char *name; /* the prefix of the tensor names, and the key of the random streams */
    const rk_learner *learner;
    const rk_learner_options *options;
    rk_negative_source negative_source;
    const bool *is_enabled;      /* by selected species, or nullptr for all; disabled ones count as failed */
    size_t min_other_site_count; /* the minimum count of target-group sites that are not presences */
} rk_submodel_config;

/* Fits the selected species in parallel, and adds their submodels to `tensors`. Sets reasons[i] to the
 * failure reason, constant reason or warning of selected species i, or nullptr. All ranks must call it. */
rk_status rk_submodels_fit(rk_context *ctx, const rk_samples *samples, rk_submodel_config config,
                           rk_tensors *tensors, const char **reasons);
/* Adds to `tensors` the submodels of `count` species, each a result of rk_submodel_prepend_header. Returns
 * RK_ERROR_INPUT if they exceed 16 GB. */
rk_status rk_submodels_store(rk_context *ctx, const char *name, const rk_learner_fit *fits, size_t count,
                             rk_tensors *tensors);
/* Converts fit->parameters to a submodel, by prepending the status and the classes of `schema`. */
rk_status rk_submodel_prepend_header(rk_context *ctx, rk_schema schema, rk_learner_fit *fit);
/* Points *out at the tensors with the prefix `name`, without validating each submodel. Use it only on tensors
 * that were just fitted, or have been validated. */
rk_status rk_submodels_open_unchecked(rk_context *ctx, const rk_model *model, const char *name,
                                      const rk_learner *learner, rk_submodels *out);
/* Like rk_submodels_open_unchecked, but returns RK_ERROR_INPUT if any submodel is invalid. */
rk_status rk_submodels_open(rk_context *ctx, const rk_model *model, const char *name,
                            const rk_learner *learner, rk_submodels *out);

/* Fills `variables`, one per predictor, for a `species` whose fit did not fail. Returns the offset of the
 * learner's parameters in submodels->parameters, which is past the submodel's end if it is truncated. */
size_t rk_submodels_read_schema(const rk_submodels *submodels, const rk_model *model, size_t species,
                                rk_variable *variables);

static inline rk_submodel_status rk_submodels_get_status(const rk_submodels *submodels, size_t species) {
    return (rk_submodel_status)submodels->parameters[submodels->offsets[species]].integer;
}

/* The predictor values at the points of a block, stored at the start of rk_block.scratch. `values` and
 * `encoded_values` are [predictor][RK_BLOCK_POINTS], with 0 for a missing value. */
typedef struct {
    bool is_missing[RK_BLOCK_POINTS];
    float *values, *encoded_values; /* with classes as indexes, for the species being scored */
    rk_variable *variables;
} rk_block_predictors;

/* Returns the scratch size that rk_block_predictors_fill needs, in bytes: a multiple of 64. */
size_t rk_block_predictors_get_size(const rk_model *model);
/* Implements rk_model_kind.prepare_block, from block->values or else from the model's layers. */
rk_status rk_block_predictors_fill(rk_context *ctx, const rk_model *model, rk_block *block);
/* Fills scores[RK_BLOCK_POINTS] for `species` on a block that rk_block_predictors_fill has prepared. It does
 * nothing if the species' fit failed. */
void rk_submodels_score(const rk_submodels *submodels, const rk_model *model, const rk_block *block,
                        size_t species, float *scores);

/* Returns the index of `value` in variable->classes, or variable->class_count if it is absent. */
size_t rk_variable_find_class(const rk_variable *variable, float value);
/* Sorts `values`, removes duplicates in place, and returns the new count. */
size_t rk_deduplicate_classes(float *values, size_t count);
