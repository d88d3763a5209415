#include "thresholds/rules.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "thresholds/sweep.h"

#include <math.h>
#include <stdcountof.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static rk_sample_request request_background(const rk_rule_options *options, size_t) {
    return (rk_sample_request){RK_POOL_BACKGROUND, options->sample_cell_count};
}

static rk_sample_request request_random_absences(const rk_rule_options *options, size_t presence_count) {
    size_t count_by_ratio = (size_t)llround(options->absence_ratio * (double)presence_count);
    return (rk_sample_request){options->absence_cells ? RK_POOL_RECORDED : RK_POOL_UNOCCUPIED,
                               options->absence_count == RK_UNSET ? RK_MAX(count_by_ratio, 1)
                                                                  : options->absence_count};
}

static rk_sample_request request_target_group(const rk_rule_options *, size_t) {
    return (rk_sample_request){RK_POOL_TARGET_GROUP, SIZE_MAX};
}

static void select_fixed(const rk_rule_options *options, const rk_rule_input *, float *levels) {
    levels[RK_LEVEL_RANGE] = (float)options->fixed_threshold;
}

static void select_min_presence(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] = input->presence_scores[0];
}

static void select_percentile(const rk_rule_options *options, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] =
        rk_compute_quantile(input->presence_scores, input->presence_count, options->percentile / 100);
}

/* As in Maxent, the result is an actual presence score, without interpolation. */
static void select_tenth_percentile(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] = input->presence_scores[input->presence_count / 10];
}

static void select_pool_mean(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] = rk_compute_moments(input->pool_scores, input->pool_count, sizeof(float)).mean;
}

/* No optimal threshold is below the minimum presence score, so pool scores below it are dropped before
 * sorting. */
static rk_sweep sweep_against_pool(const rk_rule_input *input) {
    float *absence_scores = input->pool_scores;
    size_t kept_count = 0;
    for (size_t i = 0; i < input->pool_count; i++) {
        absence_scores[kept_count] = absence_scores[i];
        kept_count += absence_scores[i] >= input->presence_scores[0];
    }
    rk_sort_floats(absence_scores, kept_count);
    rk_sweep sweep = rk_sweep_start(input->presence_count, input->pool_count);
    rk_sweep_add_scores(&sweep, input->presence_scores, input->presence_count, absence_scores, kept_count);
    return sweep;
}

static void select_max_f1(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] = sweep_against_pool(input).best_f1.threshold;
}

static void select_max_tss(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] = sweep_against_pool(input).best_tss.threshold;
}

static void select_balanced_errors(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    levels[RK_LEVEL_RANGE] = sweep_against_pool(input).best_balance.threshold;
}

/* Returns the probability whose odds are `odds_ratio` times those of `probability`. */
static float scale_odds(float probability, float odds_ratio) {
    return odds_ratio * probability / (1 - probability + odds_ratio * probability);
}

/* Calibration puts the optimal threshold at 0.5. It is lowered if it would omit over 18% of the presence
 * cells. Cells that score 0.1 or less are probably errors or vagrants, and do not count. */
static void select_calibrated(const rk_rule_options *, const rk_rule_input *input, float *levels) {
    constexpr float optimal_threshold = 0.5F;
    constexpr float core_threshold = 0.9F;
    constexpr float possible_odds_ratio = 0.2F;
    constexpr float max_outlier_score = 0.1F;
    size_t first = 0;
    RK_BISECT(first, 0, input->presence_count - 1, input->presence_scores[first] <= max_outlier_score);
    float omission_threshold = input->presence_scores[first + (input->presence_count - first) * 18 / 100];
    levels[RK_LEVEL_RANGE] = RK_CLAMP(omission_threshold, 0.001F, optimal_threshold);
    levels[RK_LEVEL_CORE] = core_threshold;
    levels[RK_LEVEL_POSSIBLE] = scale_odds(levels[RK_LEVEL_RANGE], possible_odds_ratio);
}

static const char EMPTY_POOL_STATUS[] = "no answer: there is no other cell to draw";

static const rk_rule RULES[] = {
    {.name = "calibrated", .needs_calibration = true, .compute_levels = select_calibrated},
    {.name = "fixed",
     .parameter_option = &RK_OPTIONS[RK_OPT_VALUE],
     .ignores_records = true,
     .compute_levels = select_fixed},
    {.name = "lpt", .compute_levels = select_min_presence},
    {.name = "lpt-r",
     .parameter_option = &RK_OPTIONS[RK_OPT_PERCENTILE],
     .compute_levels = select_percentile},
    {.name = "p10", .compute_levels = select_tenth_percentile},
    {.name = "mean",
     .parameter_option = &RK_OPTIONS[RK_OPT_SAMPLE_CELLS],
     .no_answer_status = EMPTY_POOL_STATUS,
     .request_sample = request_background,
     .compute_levels = select_pool_mean},
    {.name = "random",
     .parameter_option = &RK_OPTIONS[RK_OPT_ABSENCE_COUNT],
     .no_answer_status = EMPTY_POOL_STATUS,
     .request_sample = request_random_absences,
     .compute_levels = select_max_f1},
    {.name = "target",
     .no_answer_status = "no answer: no cell without the species holds enough records of others",
     .request_sample = request_target_group,
     .compute_levels = select_max_f1},
    {.name = "max-sss",
     .parameter_option = &RK_OPTIONS[RK_OPT_SAMPLE_CELLS],
     .no_answer_status = EMPTY_POOL_STATUS,
     .request_sample = request_background,
     .compute_levels = select_max_tss},
    {.name = "equal-ss",
     .parameter_option = &RK_OPTIONS[RK_OPT_SAMPLE_CELLS],
     .no_answer_status = EMPTY_POOL_STATUS,
     .request_sample = request_background,
     .compute_levels = select_balanced_errors},
    {.name = "single-best", .ignores_records = true, .expert_method = RK_EXPERT_SINGLE_BEST},
    {.name = "oracle",
     .no_answer_status = "no answer: there is no expert map, or the mask allows none of it",
     .ignores_records = true,
     .expert_method = RK_EXPERT_ORACLE},
    {.name = "subsample",
     .parameter_option = &RK_OPTIONS[RK_OPT_TRUTH_PERCENT],
     .no_answer_status = "no answer: there is no expert map, or the sample missed it",
     .ignores_records = true,
     .expert_method = RK_EXPERT_SUBSAMPLE},
    {.name = "learned-forest",
     .ignores_records = true,
     .expert_method = RK_EXPERT_LEARNED,
     .classify = rk_classify_with_forest},
    {.name = "learned-mlp",
     .ignores_records = true,
     .expert_method = RK_EXPERT_LEARNED,
     .classify = rk_classify_with_network},
};

rk_status rk_find_rule(rk_context *ctx, const rk_rule_options *options, const rk_model_kind *kind,
                       const rk_rule **out) {
    /* "auto" is listed only so that it is suggested for a misspelling. */
    const char *names[countof(RULES) + 1] = {[countof(RULES)] = "auto"};
    size_t index = 0;
    for (size_t i = 0; i < countof(RULES); i++)
        names[i] = RULES[i].name;
    const char *name =
        strcasecmp(options->name, "auto") == 0 ? rk_model_kind_get_default_rule(kind) : options->name;
    RK_TRY(rk_match_name(ctx, "rule", name, names, countof(names), &index));
    *out = &RULES[index];
    if ((*out)->needs_calibration && !rk_model_kind_is_calibrated(kind))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--rule %s needs calibrated scores, which --model %s does not give", name,
                       rk_model_kind_get_name(kind));
    return RK_OK;
}

rk_status rk_parse_rule(rk_context *ctx, const char *specification, const rk_model_kind *kind,
                        rk_rule_options *options, const rk_rule **out) {
    char name[64], value[64];
    const char *colon = strchr(specification, ':');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(specification, ":"), specification);
    RK_TRY(rk_find_rule(ctx, &(rk_rule_options){.name = name}, kind, out));
    if (!colon)
        return RK_OK;
    const rk_option *option = (*out)->parameter_option;
    if (!option)
        return rk_fail(ctx, RK_ERROR_USAGE, "%s: the rule %s takes no value", specification, (*out)->name);
    snprintf(value, sizeof value, "%s", colon + 1);
    /* In random:5x, the suffix makes the value a ratio to the number of presence cells. */
    if (option == &RK_OPTIONS[RK_OPT_ABSENCE_COUNT] && rk_has_extension(value, "x")) {
        value[strlen(value) - 1] = '\0';
        options->absence_count = RK_UNSET;
        option = &RK_OPTIONS[RK_OPT_ABSENCE_RATIO];
    }
    return rk_option_parse(ctx, option, value, options);
}

void rk_fill_missing_levels(float levels[RK_LEVEL_COUNT]) {
    /* Near 1, a fifth of the odds is barely lower, so the possible level is also limited to 80% of the
     * threshold. */
    float threshold = levels[RK_LEVEL_RANGE], possible = fminf(scale_odds(threshold, 0.2F), 0.8F * threshold);
    if (isnan(levels[RK_LEVEL_POSSIBLE]) && possible > 0)
        levels[RK_LEVEL_POSSIBLE] = possible;
    if (isnan(levels[RK_LEVEL_CORE]) && scale_odds(threshold, 5) > threshold)
        levels[RK_LEVEL_CORE] = scale_odds(threshold, 5);
}
