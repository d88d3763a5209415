/* Model kinds: the algorithms that --model names, and what each can do.
 *
 * A kind is an opaque, statically allocated descriptor. Code outside src/models asks for a capability, and
 * never for a kind's identity. Queries that need a fitted model are in models/model.h. */
#pragma once

#include "base/context.h"
#include "options/values.h"

typedef struct rk_model_kind rk_model_kind;

/* Sets *out to the kind called `name`, ignoring case. Returns RK_ERROR_USAGE if there is none. */
rk_status rk_model_kind_find(rk_context *ctx, const char *name, const rk_model_kind **out);

/* Returns the kind to fit in place of `kind` when the inputs are predictor tables: ensemble for auto, and
 * otherwise `kind`. */
const rk_model_kind *rk_model_kind_resolve_for_tables(const rk_model_kind *kind);

/* Returns the value of --model that selects `kind`. */
const char *rk_model_kind_get_name(const rk_model_kind *kind);
/* Returns the name of the threshold rule that --rule auto selects. */
const char *rk_model_kind_get_default_rule(const rk_model_kind *kind);

/* Whether it can use raster layers as predictors. */
bool rk_model_kind_accepts_layers(const rk_model_kind *kind);
/* Whether it can fit and score predictor (SWD) tables, without layers. */
bool rk_model_kind_accepts_tables(const rk_model_kind *kind);
/* Whether it is fitted against background or absence sites, and so reads rk_fit_request.background. */
bool rk_model_kind_needs_background(const rk_model_kind *kind);
/* Whether its scores are calibrated against expert maps, so that one threshold suits all species. */
bool rk_model_kind_is_calibrated(const rk_model_kind *kind);
/* Whether a fit consists of single-threaded tasks, one for each species. */
bool rk_model_kind_fits_species_independently(const rk_model_kind *kind);
/* Whether it overfits its training rows so much that it must be evaluated on held-out rows. */
bool rk_model_kind_needs_heldout_rows(const rk_model_kind *kind);
/* Whether a fit reads rk_fit_request.learner. */
bool rk_model_kind_uses_learner_options(const rk_model_kind *kind);
/* Whether a fit reads rk_fit_request.network. */
bool rk_model_kind_uses_network_options(const rk_model_kind *kind);

/* Fails if options->device is a GPU that `kind`, this machine or a multi-rank job cannot use. `options` may
 * be nullptr, which selects the CPU. */
rk_status rk_model_kind_check_device(rk_context *ctx, const rk_network_options *options,
                                     const rk_model_kind *kind);
