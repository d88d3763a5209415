/* The parsed values of the options, in one struct for each part of the library. options.def maps each option
 * to a member, and gives its meaning, limits and default. The strings belong to the enclosing rk_settings.
 * An option that has no default and was not given is RK_UNSET, NaN, nullptr or an empty list, by its type. */
#pragma once

#include "base/strings.h"

#include <stdint.h>

constexpr size_t RK_UNSET = SIZE_MAX;

static inline size_t rk_get_count_or_default(size_t count, size_t default_count) {
    return count == RK_UNSET ? default_count : count;
}

/* Upper limits of options, which the models and the grid also rely on. */
constexpr size_t RK_MAX_TREES = 65535;
constexpr size_t RK_MAX_NETWORKS = 25;
constexpr size_t RK_MAX_NETWORK_WIDTH = 4096;
constexpr size_t RK_MAX_RESIDUAL_BLOCKS = 32;
constexpr int RK_MAX_MAP_RESOLUTION = 8;

typedef struct {
    size_t seed, thread_count, memory_bytes;
    bool force;
} rk_run_options;

enum { RK_OUTLINE_AUTO, RK_OUTLINE_SMOOTH, RK_OUTLINE_CELLS };

/* The options that the commands read themselves. */
typedef struct {
    char *species, *models, *mask, *location, *dispersal, *range_layer;
    char *region_path, *thresholds_path, *points_path, *truth_path, *area_path;
    rk_string_list scenario_paths;
    char *dropped_path, *outliers_path, *per_species_path, *report_path;
    size_t resolution, outline, record_count, top_count, shuffle_count;
    double checkpoint_seconds, delta;
    bool jackknife, extrapolate, exhaustive, suitability, holdout, no_report;
} rk_command_options;

/* How to read occurrence records, and which to keep. */
typedef struct {
    char *species_column, *species_name, *presence_column, *longitude_column, *latitude_column;
    char *crs, *encoding, *sheet, *synonyms_path, *taxa_path;
    bool trust_coordinates;

    char *years, *months, *bbox, *within_path;
    double max_uncertainty_m, thinning_km;
    bool drop_obscured, drop_introduced;
    rk_string_list disabled_filters;
} rk_record_options;

typedef struct {
    rk_string_list paths;
    char *categorical;

    /* Not options: the caller of the layer reader may set these two. */
    const struct rk_predictors *fitted_predictors; /* a model's names and categorical flags, or nullptr */
    const char *option_name; /* the source of `paths`, for messages; nullptr for --layers */
} rk_layer_options;

/* How to read score rasters that another tool wrote. */
typedef struct {
    char *name_pattern;
    double max_score;
} rk_score_raster_options;

typedef struct {
    char *name;
    double alpha, buffer_km;
} rk_model_options;

/* The choices of --inputs and of --device. */
enum { RK_INPUTS_AUTO, RK_INPUTS_COORDINATES, RK_INPUTS_LAYERS, RK_INPUTS_BOTH };
enum { RK_DEVICE_CPU, RK_DEVICE_CUDA };

typedef struct {
    size_t loss, inputs, epoch_count, batch_size, record_cap, width, block_count, network_count, device;
    double learning_rate, learning_rate_decay, dropout, positive_weight;
} rk_network_options;

/* The background points or absences of per-species models. */
typedef struct {
    char *source, *absences_path, *bias_path, *groups_path;
    size_t max_point_count;
    double region_buffer_km;
    bool exact_sites;
} rk_background_options;

/* `output_format`, `prevalence` and `clamping` are stored in the model, and can be overridden for scoring. */
typedef struct {
    char *features;
    double regularization, convergence_tolerance, prevalence;
    size_t max_iterations, output_format, clamping;
    bool tune;
} rk_maxent_options;

/* A count that is RK_UNSET takes the learner's own default. */
typedef struct {
    size_t tree_count, split_predictor_count, min_leaf_size, min_split_size, bagged_tree_count;
    size_t smote_percent, smote_neighbor_count;
    double pruning_confidence;
    bool prune, no_collapse;
} rk_tree_options;

typedef struct {
    double ridge; /* of logistic regression */
    rk_maxent_options maxent;
    rk_tree_options trees;
} rk_learner_options;

typedef struct {
    size_t scheme, fold_count;
    double block_size;
} rk_fold_options;

typedef struct {
    char *name;
    double fixed_threshold, percentile, absence_ratio, truth_percent;
    size_t absence_count, absence_cells, sample_cell_count;
} rk_rule_options;

typedef struct {
    char *rules, *percentiles, *losses, *input_kinds;
    size_t seed_count;
    rk_string_list model_paths;
} rk_rule_comparison_options;

typedef struct {
    bool is_enabled;
    char *compiler, *citation;
    size_t seasonal_code;
} rk_red_list_options;

typedef struct {
    size_t format, dpi;
    double width_mm;
    char *title, *extent;
    bool no_records;
} rk_figure_options;
