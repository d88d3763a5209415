/* A fitted species distribution model of any kind: fitting, opening and queries. models/scorer.h scores it.
 *
 * A model's persistent state is its named tensors. rk_model_fit adds them, and rk_model_open reads them,
 * whether they come from a fit or from a file. A `species` parameter is an index into rk_model.species. */
#pragma once

#include "data/predictors.h"
#include "distributed/checkpoint.h"
#include "grid/cell_set.h"
#include "kernels/spatial.h"
#include "models/footprints.h"
#include "models/kind.h"
#include "models/per_species/background_config.h"

/* The inputs of rk_model_fit. All pointers are borrowed. */
typedef struct rk_fit_request {
    const rk_model_kind *kind; /* nullptr selects the kind that options->name names */
    const rk_records *records;
    /* Ascending indexes of the species of `records` to fit. The others still count as sampling effort. */
    const size_t *selected_species;
    size_t selected_count;
    const rk_predictors *layers; /* may be nullptr; must outlive the model */
    const rk_model_options *options;
    const rk_network_options *network;
    const rk_learner_options *learner;
    const rk_background_config *background;
    size_t seed;
    size_t resolution;           /* H3 resolution of the maps, or RK_UNSET */
    rk_checkpoints *checkpoints; /* may be nullptr */
} rk_fit_request;

/* How threshold rules turn a species' records into presence cells. */
typedef struct {
    int resolution;          /* H3 resolution; 0 selects that of the species' map */
    size_t max_record_count; /* more records than this are subsampled, using `seed` */
    size_t seed;
} rk_presence_sampling;

/* The outcome of fitting one species. */
typedef enum {
    RK_FIT_STATUS_OK,
    RK_FIT_STATUS_SUSPECT,  /* usable, but with a warning */
    RK_FIT_STATUS_CONSTANT, /* the score is the same everywhere */
    RK_FIT_STATUS_FAILED    /* every score is NaN */
} rk_fit_status;

typedef struct {
    rk_fit_status status;
    char *message; /* owned; nullptr for RK_FIT_STATUS_OK */
} rk_fit_result;

/* The values that --background, --absences, --bias, --groups and --region-km had when a loaded model was
 * fitted. Each is nullptr if the model file does not record it. */
typedef struct {
    char *background, *absences, *bias, *groups, *region_km;
} rk_background_sources;

/* Starts zeroed, and is released with rk_model_free. */
typedef struct rk_model rk_model;
struct rk_model {
    const rk_model_kind *kind;
    rk_string_list species; /* sorted by strcmp */
    rk_string_list predictors;
    rk_tensors tensors;
    char *settings_json; /* the options of the fit, for display */
    rk_background_sources background_sources;
    bool uses_introduced_records; /* the model file says that it was fitted on records of introduced
                                     populations */

    /* Set by rk_model_fit, and not saved. */
    const char *fit_warning;    /* a static message that applies to all species, or nullptr */
    rk_fit_result *fit_results; /* for each species; nullptr if all are RK_FIT_STATUS_OK */

    /* Set by rk_model_open. */
    rk_footprints footprints;
    rk_layer_summary *summaries; /* for each predictor, in the training data */
    bool *is_categorical;        /* for each predictor */
    bool has_categorical;        /* whether any predictor is */
    rk_legend legend;
    const uint32_t *taxon_ids;  /* for each species of a converted SINR checkpoint; otherwise nullptr */
    float min_score, max_score; /* the scale of score rasters; otherwise both 0 */
    size_t max_batch_species;   /* how many score rasters fit in memory; 0 means no limit */
    bool ignores_location;      /* it was fitted without coordinates, although its kind can use them */
    rk_presence_sampling presence_sampling;
    const float *heads; /* [species][head_width] output weights of a single network; otherwise nullptr */
    size_t head_width;
    bool has_habitat;     /* rk_scorer_find_habitat applies */
    size_t scratch_bytes; /* for each scoring thread */
    void *state;          /* private to the kind */

    const rk_predictors *layers; /* borrowed; required for scoring points if there are predictors */

    /* Set by rk_model_make_view in a view that extends beyond the study areas of `confined_model`. */
    const rk_model *confined_model;
    double support_margin_km;
};

/* Fits and opens `model`, on the device that request->network selects. The caller frees `model` even on
 * failure. */
rk_status rk_model_fit(rk_context *ctx, const rk_fit_request *request, rk_model *model);
/* Adds the names and summaries of `layers`, which may be nullptr, to a model whose kind is set. Returns
 * RK_ERROR_USAGE if a layer is categorical and the kind accepts only numeric ones. */
rk_status rk_model_store_predictors(rk_context *ctx, const rk_predictors *layers, rk_model *model);
/* Converts the tensors of a model that was read from a file of `format_version` to the current format.
 * Returns RK_ERROR_INPUT if a tensor is missing or invalid. */
rk_status rk_model_migrate(rk_context *ctx, int format_version, rk_model *model);
/* Prepares for scoring a model whose kind, names and tensors are set. Returns RK_ERROR_INPUT if a tensor is
 * missing or invalid. */
rk_status rk_model_open(rk_context *ctx, rk_model *model);
/* Makes an open model score on options->device. Fails as rk_model_kind_check_device does. */
rk_status rk_model_use_device(rk_context *ctx, const rk_network_options *options, rk_model *model);
void rk_model_free(rk_model *model);

/* Returns a shallow copy of `model` that samples `layers`. It borrows `model`, and must not be freed.
 * Unless `margin_km` is NaN, the copy has no study areas, and its support is those of `model` widened by that
 * chord length, which may be INFINITY. */
rk_model rk_model_make_view(const rk_model *model, const rk_predictors *layers, double margin_km);

/* Returns the name of the model's kind. */
const char *rk_model_get_name(const rk_model *model);

/* Returns RK_FIT_STATUS_OK for every species of a model that was loaded from a file. */
rk_fit_status rk_model_get_fit_status(const rk_model *model, size_t species);
/* Returns the status for output tables, such as "failed: REASON"; or nullptr for RK_FIT_STATUS_OK. */
const char *rk_model_get_fit_message(const rk_model *model, size_t species);
/* Whether the tensors of a per-species model or an ensemble mark `species` as scoring the same everywhere. */
bool rk_model_is_constant(const rk_model *model, size_t species);

/* Whether a score is a function of the predictor values at its point alone, and NaN if one is missing. */
bool rk_model_is_pointwise(const rk_model *model);
/* Whether scores depend on the coordinates, and not only on the predictors. */
bool rk_model_uses_location(const rk_model *model);
/* Whether threshold rules take raster cells or table rows as presences, rather than H3 cells. */
bool rk_model_is_thresholded_at_sites(const rk_model *model);
/* Whether models/maxent/view.h can read the model. */
bool rk_model_has_maxent_coefficients(const rk_model *model);

/* Whether each species has a layer of its own, whose values are its scores. */
bool rk_model_has_species_layers(const rk_model *model);
/* Returns the species' own layer if it has one, and otherwise model->layers, which may be nullptr. */
const rk_predictors *rk_model_get_species_layers(const rk_model *model, size_t species);

/* Returns the H3 resolution of the species' map: `requested`, unless that is RK_UNSET. */
int rk_model_get_map_resolution(const rk_model *model, size_t species, size_t requested);
/* Returns how many of `requested_count` species can be scored together within the memory budget. */
size_t rk_model_limit_batch_size(const rk_model *model, size_t requested_count);

/* Returns the upper end of the score scale, which is 1 except for score rasters. */
double rk_model_get_max_score(const rk_model *model);
/* These convert between a score and its fraction, from 0 to 1, of the model's scale. */
double rk_model_normalize_score(const rk_model *model, double score);
double rk_model_denormalize_score(const rk_model *model, double fraction);

/* A species' study area is the region from which its background was sampled. Confining scores sets them to 0
 * outside it. Its support is the region where its scores, confined if `is_confined`, can be nonzero. */

/* Whether scores can be confined. */
bool rk_model_has_study_area(const rk_model *model);
/* Whether the study areas are buffers around the records, rather than a --region or the layers' extent. */
bool rk_model_has_study_buffers(const rk_model *model);
/* Sets scores[i] to 0 for each points[i] outside the species' study area, if it has one. */
void rk_model_confine_scores(const rk_model *model, size_t species, const rk_point *points,
                             size_t point_count, float *scores);
/* Whether rk_model_support_intersects_cap can ever return false. */
bool rk_model_has_bounded_support(const rk_model *model, bool is_confined);
/* Returns false only if `cap` is entirely outside the species' support. */
bool rk_model_support_intersects_cap(const rk_model *model, size_t species, rk_cap cap, bool is_confined);
/* Whether points outside the support score 0. If not, they have no score at all. */
bool rk_model_is_zero_outside_support(const rk_model *model);

/* The areas of a species' three nested ranges, in km². */
typedef struct rk_range_areas {
    double core_km2, range_km2, possible_km2;
} rk_range_areas;

/* A map whose expected F1 is below this is likely to be poor. */
constexpr double RK_MIN_RELIABLE_F1 = 0.68;

/* Returns the expected F1, from 0 to 1, of the species' range against an expert's; NaN if the model has no
 * estimate. `areas` must be those at the calibrated rule's thresholds. */
double rk_model_estimate_f1(const rk_model *model, size_t species, rk_range_areas areas);
