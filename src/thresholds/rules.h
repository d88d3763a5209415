/* Threshold rules, which binarize habitat suitability scores. To add one, write a function and a row of RULES
 * in rules.c. */
#pragma once

#include "models/classifier.h"
#include "models/kind.h"
#include "options/parsing.h"

/* A species' nested ranges. A cell is in a level if its score is at least that level's threshold. */
enum { RK_LEVEL_RANGE, RK_LEVEL_CORE, RK_LEVEL_POSSIBLE, RK_LEVEL_COUNT };

/* The pools of pseudo-absence cells that a rule can compare with a species' presence cells. All except
 * RK_POOL_BACKGROUND exclude the presence cells. */
typedef enum {
    RK_POOL_BACKGROUND,   /* all cells, in random order */
    RK_POOL_UNOCCUPIED,   /* all other cells, in random order */
    RK_POOL_RECORDED,     /* cells with a record of any species, in random order */
    RK_POOL_TARGET_GROUP, /* cells with enough records that the species would have been detected */
    RK_POOL_COUNT
} rk_pool;

/* Requests the first `count` cells of `pool`, or all of them if it has fewer. */
typedef struct {
    rk_pool pool;
    size_t count;
} rk_sample_request;

/* The scores of one species, from which a rule computes thresholds. */
typedef struct {
    const float *presence_scores; /* ascending; one for each presence cell */
    size_t presence_count;
    float *pool_scores; /* of the requested sample, which is not empty; the rule may overwrite them */
    size_t pool_count;
} rk_rule_input;

/* How a rule uses expert range maps. evaluation/expert_evaluation.c implements these methods. */
typedef enum {
    RK_EXPERT_NONE,
    RK_EXPERT_ORACLE,      /* each species' best threshold on its own map */
    RK_EXPERT_SINGLE_BEST, /* the best threshold that all species share */
    RK_EXPERT_SUBSAMPLE,   /* the best threshold on a random sample of the map's cells */
    RK_EXPERT_LEARNED      /* predicted by a classifier that is trained on other species' maps */
} rk_expert_method;

typedef struct {
    const char *name;
    const rk_option *parameter_option; /* the option that NAME:VALUE sets, or nullptr */
    const char *no_answer_status;      /* the status of a species that gets no threshold, or nullptr */
    bool needs_calibration, ignores_records;
    /* nullptr for a rule that needs no pseudo-absences. */
    rk_sample_request (*request_sample)(const rk_rule_options *options, size_t presence_count);
    /* Sets the levels that the rule defines; the others stay NaN. nullptr for a rule that uses expert maps.
     */
    void (*compute_levels)(const rk_rule_options *options, const rk_rule_input *input,
                           float levels[RK_LEVEL_COUNT]);
    rk_expert_method expert_method;
    rk_classifier *classify; /* for RK_EXPERT_LEARNED */
} rk_rule;

/* Finds the rule options->name, where "auto" means the default rule of `kind`. Returns RK_ERROR_USAGE if the
 * name is unknown, or if the rule needs calibrated scores and `kind` has none. */
rk_status rk_find_rule(rk_context *ctx, const rk_rule_options *options, const rk_model_kind *kind,
                       const rk_rule **out);

/* Like rk_find_rule for a `specification` of the form NAME or NAME:VALUE, such as lpt-r:10 or random:5x.
 * Stores VALUE in `options`. */
rk_status rk_parse_rule(rk_context *ctx, const char *specification, const rk_model_kind *kind,
                        rk_rule_options *options, const rk_rule **out);

/* Replaces NaN core and possible levels by thresholds at five times and a fifth of the range level's odds. A
 * report's threshold slider moves between the two. */
void rk_fill_missing_levels(float levels[RK_LEVEL_COUNT]);
