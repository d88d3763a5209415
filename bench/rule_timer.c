/* Times threshold rules and metrics for rules.py. It excludes the model's prepare_block, which all species
 * share.
 *
 *     bench-rule_timer MODEL RECORDS [TRUTH]
 *
 * It prints JSON with the CPU seconds per species on one thread, excluding input. Rules report their fastest
 * run.
 */
#include "base/memory.h"
#include "cleaning/cleaning_summary.h"
#include "commands/command_table.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/thresholding.h"
#include "evaluation/expert_evaluation.h"
#include "evaluation/threshold_selection.h"
#include "io/model/model_file.h"
#include "io/records/read_records.h"
#include "models/interface.h"
#include "rangekit/rangekit.h"
#include "ranges/range_generation.h"

#include <string.h>
#include <time.h>

constexpr size_t THRESHOLD_RUN_COUNT = 3;

static const rk_model_kind *wrapped_kind;
static double preparation_seconds;

static double get_cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static double get_seconds_excluding_preparation(void) {
    return get_cpu_seconds() - preparation_seconds;
}

static rk_status time_prepare_block(rk_context *ctx, const rk_model *model, rk_block *block) {
    double start = get_cpu_seconds();
    rk_status status = wrapped_kind->prepare_block(ctx, model, block);
    preparation_seconds += get_cpu_seconds() - start;
    return status;
}

/* Expert ranges converted to cells in advance, as they are for the reference implementation. */
typedef struct {
    rk_truth truth;
    rk_species_truth *species;
} cached_truth;

static rk_status read_cached_truth(rk_context *ctx, const rk_truth *self, size_t species,
                                   rk_species_truth *out) {
    const rk_cell_set *present = &((const cached_truth *)self)->species[species].present;
    out->present.resolution = present->resolution;
    for (size_t i = 0; i < present->tile_count; i++)
        RK_TRY(rk_cell_set_append_tile(ctx, &out->present, present->tiles[i]));
    return RK_OK;
}

/* The benchmark's state, which is not released before the program exits. */
static struct {
    rk_settings *settings;
    rk_model model;
    rk_model_kind kind;
    rk_records records;
    rk_cleaning_summary cleaning_summary;
    rk_range_plan plan;
    rk_truth *truth_file;
    cached_truth cached;
    rk_species_selection all_species, expert_species;
    rk_thresholds thresholds;
    rk_expert_evaluation evaluation;
    rk_range *ranges;
} run;

static rk_status read_inputs(rk_context *ctx, char **paths) {
    RK_TRY(rk_settings_new(ctx, &run.settings));
    RK_TRY(rk_settings_set(ctx, run.settings, "threads", "1"));
    RK_TRY(rk_settings_set(ctx, run.settings, "mask", "none"));
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_THRESHOLD, run.settings, nullptr, (rk_files){}));
    RK_TRY(rk_model_load(ctx, paths[0], &run.model));
    wrapped_kind = run.model.kind;
    run.kind = *wrapped_kind;
    if (wrapped_kind->prepare_block)
        run.kind.prepare_block = time_prepare_block;
    run.model.kind = &run.kind;
    RK_TRY(rk_records_read(ctx, &run.settings->records, (rk_files){(const char *const *)paths + 1, 1},
                           nullptr, &run.records, &run.cleaning_summary));
    RK_TRY(rk_range_plan_open(ctx, run.settings, &run.plan));
    return rk_select_species(ctx, nullptr, nullptr, &run.model.species, "the model", &run.all_species);
}

static rk_status read_truth(rk_context *ctx, const char *path) {
    RK_TRY(rk_settings_set(ctx, run.settings, "truth", path));
    RK_TRY(rk_open_truth_option(ctx, run.settings, &run.truth_file));
    RK_TRY(RK_NEW(run.expert_species.indexes, run.truth_file->species->count));
    RK_TRY(RK_NEW(run.cached.species, run.truth_file->species->count));
    run.cached.truth = (rk_truth){.species = run.truth_file->species,
                                  .resolution = run.truth_file->resolution,
                                  .read = read_cached_truth};
    for (size_t i = 0; i < run.truth_file->species->count; i++) {
        RK_TRY(run.truth_file->read(ctx, run.truth_file, i, &run.cached.species[i]));
        run.expert_species.count +=
            rk_string_list_find(&run.model.species, run.truth_file->species->items[i],
                                &run.expert_species.indexes[run.expert_species.count]);
    }
    return RK_OK;
}

static rk_threshold_request make_request(rk_species_selection species) {
    return (rk_threshold_request){.model = &run.model,
                                  .species = species.indexes,
                                  .species_count = species.count,
                                  .records = &run.records,
                                  .resolution = RK_UNSET,
                                  .seed = 1,
                                  .truth = &run.cached.truth,
                                  .mask = &run.plan.mask};
}

static rk_status select_thresholds(rk_context *ctx, const char *rule, rk_species_selection species) {
    rk_threshold_request request = make_request(species);
    rk_thresholds_free(&run.thresholds);
    RK_TRY(rk_settings_set(ctx, run.settings, "rule", rule));
    return rk_select_thresholds(ctx, &request, &run.settings->rule, &run.thresholds);
}

static rk_status time_rule(rk_context *ctx, const char *rule) {
    double min_seconds = INFINITY;
    for (size_t i = 0; i < THRESHOLD_RUN_COUNT; i++) {
        double start = get_seconds_excluding_preparation();
        RK_TRY(select_thresholds(ctx, rule, run.all_species));
        min_seconds = fmin(min_seconds, get_seconds_excluding_preparation() - start);
    }
    printf("\"%s\": %g, ", rule, min_seconds / (double)run.all_species.count);
    return RK_OK;
}

/* Returns the seconds spent computing cell centers. They are excluded, as the reference implementation
 * precomputes them. */
static double time_cell_centers(void) {
    int resolution = run.truth_file->resolution;
    rk_point centers[RK_TILE_CELL_COUNT];
    double start = get_cpu_seconds();
    for (rk_cell tile = 0; tile < rk_get_cell_id_limit(resolution - RK_TILE_DEPTH); tile++)
        if (rk_cell_is_valid(tile, resolution - RK_TILE_DEPTH))
            rk_tile_get_centers(tile, resolution, centers);
    return get_cpu_seconds() - start;
}

static rk_status time_f1(rk_context *ctx, double center_seconds) {
    size_t count = run.expert_species.count;
    double f1_sum = 0, start = get_seconds_excluding_preparation() + center_seconds;
    RK_TRY(RK_NEW(run.ranges, count));
    RK_TRY(rk_generate_ranges(ctx, &run.model, &run.plan, run.thresholds.rows, count, nullptr, run.ranges));
    for (size_t i = 0, truth_index = 0; i < count; i++)
        if (rk_string_list_find(run.truth_file->species,
                                run.model.species.items[run.expert_species.indexes[i]], &truth_index))
            f1_sum += rk_compute_f1(rk_compute_overlap(&run.ranges[i].levels[RK_LEVEL_RANGE],
                                                       &run.cached.species[truth_index].present));
    printf("\"f1\": %g, \"mean_f1\": %g, ", (get_seconds_excluding_preparation() - start) / (double)count,
           f1_sum / (double)count);
    return RK_OK;
}

/* One pass gives F1, the oracle and average precision. */
static rk_status time_oracle(rk_context *ctx, double center_seconds) {
    rk_threshold_request request = make_request(run.expert_species);
    double start = get_seconds_excluding_preparation() + center_seconds;
    run.thresholds.rule = nullptr;
    run.thresholds.options.truth_percent = 0;
    RK_TRY(rk_evaluate_against_experts(ctx, &request, &run.thresholds, 1, &run.evaluation));
    printf("\"oracle\": %g, \"oracle_f1\": [",
           (get_seconds_excluding_preparation() - start) / (double)request.species_count);
    for (size_t i = 0; i < request.species_count; i++)
        printf("%s%g", i ? ", " : "",
               run.evaluation.species[i].has_truth ? rk_compute_f1(run.evaluation.species[i].oracle_overlap)
                                                   : 0);
    printf("], ");
    return RK_OK;
}

static rk_status time_all(rk_context *ctx, char **paths) {
    RK_TRY(read_inputs(ctx, paths));
    printf("{");

    RK_TRY(time_rule(ctx, "lpt-r"));
    RK_TRY(time_rule(ctx, "random"));
    RK_TRY(time_rule(ctx, "target"));
    if (paths[2]) {
        RK_TRY(read_truth(ctx, paths[2]));
        RK_TRY(select_thresholds(ctx, "lpt-r", run.expert_species));
        double center_seconds = time_cell_centers();
        RK_TRY(time_f1(ctx, center_seconds));
        RK_TRY(time_oracle(ctx, center_seconds));
    }
    printf("\"species\": %zu}\n", run.all_species.count);
    return RK_OK;
}

int main(int argc, char **argv) {
    rk_context *ctx = argc == 3 || argc == 4 ? rk_context_new() : nullptr;
    if (!ctx) {
        fputs("Usage: bench-rule_timer MODEL RECORDS [TRUTH]\n", stderr);
        return 2;
    }
    rk_status status = time_all(ctx, argv + 1);
    if (status != RK_OK)
        fprintf(stderr, "%s\n", rk_context_error(ctx));
    rk_context_free(ctx);
    return status != RK_OK;
}
