/* The thresholds of a model's species, and the request from which rules compute them. To apply a rule, call
 * rk_select_thresholds in evaluation/threshold_selection.h. */
#pragma once

#include "models/model.h"
#include "thresholds/rules.h"

/* How much of a species' own expert map went into its threshold, which decides how the threshold is
 * evaluated. */
typedef enum {
    RK_REFERENCE_UNUSED,
    RK_REFERENCE_OPTIMIZED, /* all of it; still evaluated on it, because the rule is an upper bound */
    RK_REFERENCE_SAMPLED,   /* a sample of cells; evaluated on the other cells */
    RK_REFERENCE_TRAINED    /* all of it, to train a classifier; not evaluated */
} rk_reference_usage;

/* The thresholds of one species. */
typedef struct {
    size_t species;               /* index in the model */
    float levels[RK_LEVEL_COUNT]; /* NaN for a level without a threshold */
    size_t presence_count;        /* the number of presence cells that the rule used */
    bool has_no_answer;           /* the rule found no threshold; see rk_rule.no_answer_status */
    rk_reference_usage reference_usage;
} rk_threshold_row;

/* The thresholds from one rule or one file. Zero-initialize it. */
typedef struct {
    const rk_rule *rule;     /* nullptr if read from a file */
    rk_rule_options options; /* if read from a file, only truth_percent is set */
    size_t seed;
    rk_threshold_row *rows; /* in the model's species order */
    size_t count;
    size_t resolution; /* the H3 resolution that a file states, if it is not the default; otherwise 0 */
    size_t outline;    /* the RK_OUTLINE_ value that a file states; otherwise RK_OUTLINE_AUTO */
} rk_thresholds;

/* The presence and pseudo-absence cells that one rule compared for one species. */
typedef struct {
    size_t set_index;     /* among the threshold sets being computed */
    size_t species_index; /* in rk_threshold_request.species */
    int resolution;
    const rk_cell *presences, *absences; /* may contain duplicates; absences are in pool order */
    size_t presence_count, absence_count;
    rk_pool pool;
} rk_rule_cells;

/* Receives the cells that rules use, so that a report can plot them. */
typedef struct {
    rk_status (*observe)(rk_context *ctx, void *user, const rk_rule_cells *cells); /* called on any thread */
    void *user;
    int resolution; /* the H3 resolution at which sites are reported */
} rk_rule_observer;

/* The inputs of threshold selection. All pointers are borrowed. */
typedef struct {
    const rk_model *model;
    const size_t *species; /* indexes in the model, ascending */
    size_t species_count;
    const rk_records *records;
    size_t resolution, seed;                       /* the values of --resolution (or RK_UNSET) and --seed */
    const rk_background_config *background_config; /* for a model thresholded at sites; may be nullptr */
    /* Only the rules that use expert maps need these two. */
    const struct rk_truth *truth;
    const struct rk_mask *mask;
    const rk_rule_observer *observer; /* or nullptr */
} rk_threshold_request;

/* Initializes *out for `rule`, with a row of NaN thresholds for each requested species. The caller frees
 * *out. */
rk_status rk_thresholds_init(rk_context *ctx, const rk_threshold_request *request, const rk_rule *rule,
                             const rk_rule_options *options, rk_thresholds *out);
/* Releases the rows. The rule and its options are borrowed. */
void rk_thresholds_free(rk_thresholds *thresholds);

/* Returns RK_LEVEL_COUNT if any species has a core or possible level, and otherwise 1. */
size_t rk_thresholds_count_levels(const rk_thresholds *thresholds);
