#include "evaluation/comparison/cell_evaluation.h"

#include "base/parallel.h"
#include "data/name_notes.h"
#include "grid/polyfill.h"

rk_status rk_cell_evaluation_init(rk_context *ctx, const rk_truth *truth,
                                  const rk_species_selection *selection, const rk_string_list *groups,
                                  rk_cell_evaluation *out) {
    *out = (rk_cell_evaluation){.truth = truth, .selection = selection};
    RK_TRY(RK_NEW(out->scores, selection->count));
    for (size_t i = 0; i < selection->count; i++)
        out->scores[i] =
            rk_make_empty_range_score(truth->species->items[selection->indexes[i]],
                                      groups->count ? groups->items[selection->indexes[i]] : nullptr, 0);
    return RK_NEW(out->outcomes, selection->count);
}

void rk_cell_evaluation_free(rk_cell_evaluation *evaluation) {
    free(evaluation->scores);
    free(evaluation->outcomes);
}

static rk_species_outcome get_outcome(rk_overlap_sizes sizes, bool is_subcell) {
    return sizes.actual == 0 ? RK_OUTCOME_NO_PRESENCE
           : is_subcell      ? RK_OUTCOME_SUBCELL
                             : RK_OUTCOME_EVALUATED;
}

typedef struct {
    rk_cell_evaluation *evaluation;
    const rk_truth *ranges;
    rk_range_pair_observer *observe;
    void *user;
} range_job;

/* `index` is in the selection, and `range_index` in the species of job->ranges. */
static rk_status compare_cells(rk_context *ctx, const range_job *job, size_t index, size_t range_index) {
    const rk_cell_evaluation *evaluation = job->evaluation;
    RK_AUTO(rk_species_truth) range = {};
    RK_AUTO(rk_species_truth) truth = {};
    RK_TRY(job->ranges->read(ctx, job->ranges, range_index, &range));
    RK_TRY(evaluation->truth->read(ctx, evaluation->truth, evaluation->selection->indexes[index], &truth));
    rk_overlap overlap = rk_compute_overlap(&range.present, &truth.present);
    if (truth.surveyed)
        overlap.predicted_count = rk_cell_set_count_intersection(&range.present, truth.surveyed);
    evaluation->scores[index].sizes = rk_overlap_to_sizes(overlap);
    evaluation->outcomes[index] = get_outcome(evaluation->scores[index].sizes, truth.is_subcell);
    return job->observe ? job->observe(ctx, job->user, index, &range.present, &truth) : RK_OK;
}

static rk_status compare_areas(rk_context *ctx, const range_job *job, size_t index, size_t range_index) {
    const rk_cell_evaluation *evaluation = job->evaluation;
    RK_AUTO(rk_shape) range_shape = {};
    RK_AUTO(rk_shape) truth_shape = {};
    RK_TRY(job->ranges->read_shape(ctx, job->ranges, range_index, &range_shape));
    RK_TRY(evaluation->truth->read_shape(ctx, evaluation->truth, evaluation->selection->indexes[index],
                                         &truth_shape));
    RK_TRY(rk_compute_shape_overlap(ctx, &range_shape, &truth_shape, &evaluation->scores[index].sizes));
    evaluation->outcomes[index] = get_outcome(evaluation->scores[index].sizes, false);
    if (!job->observe)
        return RK_OK;
    RK_AUTO(rk_species_truth) range = {.present.resolution = job->ranges->resolution};
    RK_AUTO(rk_species_truth) truth = {.present.resolution = job->ranges->resolution};
    RK_TRY(rk_polyfill_shape(ctx, &range_shape, &range.present, &range.is_subcell));
    RK_TRY(rk_polyfill_shape(ctx, &truth_shape, &truth.present, &truth.is_subcell));
    return job->observe(ctx, job->user, index, &range.present, &truth);
}

static rk_status evaluate_species_range(rk_context *ctx, void *data, size_t index, size_t) {
    const range_job *job = data;
    size_t range_index = 0;
    if (!rk_string_list_find(job->ranges->species, job->evaluation->scores[index].name, &range_index))
        return RK_OK;
    return (job->evaluation->is_by_area ? compare_areas : compare_cells)(ctx, job, index, range_index);
}

rk_status rk_evaluate_ranges(rk_context *ctx, rk_cell_evaluation *evaluation, const rk_truth *ranges,
                             rk_range_pair_observer *observe, void *user) {
    return rk_parallel_for(
        ctx, "Evaluating", evaluation->selection->count, evaluate_species_range,
        &(range_job){.evaluation = evaluation, .ranges = ranges, .observe = observe, .user = user});
}

static size_t count_training_records(const rk_model *model, size_t species) {
    rk_footprint footprint = rk_footprints_get(&model->footprints, species);
    size_t record_count = 0;
    for (size_t i = 0; i < footprint.cell_count; i++)
        record_count += footprint.record_counts[i];
    return record_count;
}

/* Joins the selected species to the rows of `thresholds`. Both are sorted by species name. */
static void fill_model_scores(const rk_cell_evaluation *evaluation, const rk_model *model,
                              const rk_thresholds *thresholds, const rk_expert_evaluation *details) {
    for (size_t i = 0, row = 0, species = 0; i < evaluation->selection->count; i++) {
        rk_range_score *score = &evaluation->scores[i];
        if (!rk_string_list_find(&model->species, score->name, &species)) {
            evaluation->outcomes[i] = RK_OUTCOME_NOT_IN_MODEL;
            continue;
        }
        while (row < thresholds->count && thresholds->rows[row].species < species)
            row++;
        if (row == thresholds->count || thresholds->rows[row].species != species)
            continue;
        score->record_count = count_training_records(model, species);
        rk_range_score_fill(score, details, thresholds, 0, row);
        evaluation->outcomes[i] = thresholds->rows[row].reference_usage == RK_REFERENCE_TRAINED
                                      ? RK_OUTCOME_TRAINING_MAP
                                      : get_outcome(score->sizes, details->species[row].is_subcell);
    }
}

static void note_reference_usage(rk_context *ctx, const rk_thresholds *thresholds) {
    bool is_optimized = false;
    for (size_t i = 0; i < thresholds->count; i++)
        is_optimized |= thresholds->rows[i].reference_usage == RK_REFERENCE_OPTIMIZED;
    if (is_optimized)
        rk_emit_note(
            ctx,
            "These thresholds were optimized on expert maps, so scores on the same maps are an upper bound.");
    if (thresholds->options.truth_percent > 0)
        rk_emit_note(ctx,
                     "These thresholds were selected on %g%% of each expert map's cells, and are evaluated "
                     "on the rest.",
                     thresholds->options.truth_percent);
}

rk_status rk_evaluate_model_on_cells(rk_context *ctx, rk_cell_evaluation *evaluation, const rk_model *model,
                                     const rk_mask *mask, rk_thresholds *thresholds,
                                     rk_expert_evaluation *details) {
    RK_AUTO_FREE size_t *species = nullptr;
    RK_TRY(RK_NEW(species, thresholds->count));
    for (size_t i = 0; i < thresholds->count; i++)
        species[i] = thresholds->rows[i].species;
    rk_threshold_request request = {.model = model,
                                    .species = species,
                                    .species_count = thresholds->count,
                                    .truth = evaluation->truth,
                                    .mask = mask};
    RK_TRY(rk_evaluate_against_experts(ctx, &request, thresholds, 1, details));
    fill_model_scores(evaluation, model, thresholds, details);
    note_reference_usage(ctx, thresholds);
    return RK_OK;
}

rk_status rk_note_species_outcomes(rk_context *ctx, const rk_cell_evaluation *evaluation,
                                   size_t *unmapped_count) {
    static const char *const HEADINGS[RK_OUTCOME_COUNT] = {
        [RK_OUTCOME_NO_RANGE] = "In the truth but without a map",
        [RK_OUTCOME_SUBCELL] =
            "Expert ranges that contain no cell center, replaced by the cells that they touch",
        [RK_OUTCOME_TRAINING_MAP] = "Not evaluated, because the rule was trained on their expert maps",
        [RK_OUTCOME_NO_PRESENCE] = "Not evaluated, because the truth has no presence of them",
        [RK_OUTCOME_NOT_IN_MODEL] = "In the truth but not in the model"};
    *unmapped_count = 0;
    for (rk_species_outcome outcome = 0; outcome < RK_OUTCOME_COUNT; outcome++) {
        RK_AUTO(rk_string_list) names = {};
        for (size_t i = 0; HEADINGS[outcome] && i < evaluation->selection->count; i++)
            if (evaluation->outcomes[i] == outcome)
                RK_TRY(rk_string_list_add(ctx, &names, evaluation->scores[i].name,
                                          strlen(evaluation->scores[i].name)));
        RK_TRY(rk_note_names(ctx, HEADINGS[outcome], &names));
        if (outcome == RK_OUTCOME_NO_RANGE || outcome == RK_OUTCOME_NOT_IN_MODEL)
            *unmapped_count += names.count;
    }
    return RK_OK;
}
