#include "evaluation/expert_evaluation.h"

#include "base/memory.h"
#include "evaluation/histogram_builder.h"
#include "evaluation/learned_thresholds.h"

#include <string.h>

/* The number of candidate thresholds of the rule single-best, and of the learned rules' bin centers. */
constexpr size_t GRID_SIZE = RK_THRESHOLD_BIN_COUNT;

/* One species' overlaps at the thresholds that are selected only after all species have been scored. */
typedef struct {
    rk_overlap at_candidates[GRID_SIZE], at_bin_centers[GRID_SIZE];
} grid_overlaps;

typedef struct {
    const rk_threshold_request *request;
    rk_thresholds *sets;
    size_t set_count;
    rk_expert_evaluation *evaluation;

    float candidates[GRID_SIZE], bin_centers[GRID_SIZE];
    double subsample_percents[RK_MAX_SUBSAMPLES];
    size_t subsample_count, subsample_seed;

    /* The arrays below have an entry for each requested species that has an expert map. */
    size_t histogram_count;
    rk_histogram_request *histogram_requests;
    size_t *species_indexes; /* in request->species */
    float *thresholds;       /* [histogram_count][set_count + 2 * GRID_SIZE] */
    grid_overlaps *grids;
} evaluation_job;

static void evaluation_job_free(evaluation_job *job) {
    free(job->histogram_requests);
    free(job->species_indexes);
    free(job->thresholds);
    free(job->grids);
}

static rk_expert_method get_expert_method(const rk_thresholds *set) {
    return set->rule ? set->rule->expert_method : RK_EXPERT_NONE;
}

static bool uses_subsample(const rk_thresholds *set) {
    return set->rule ? get_expert_method(set) == RK_EXPERT_SUBSAMPLE : set->options.truth_percent > 0;
}

static bool has_learned_rule(const evaluation_job *job) {
    for (size_t i = 0; i < job->set_count; i++)
        if (get_expert_method(&job->sets[i]) == RK_EXPERT_LEARNED)
            return true;
    return false;
}

static rk_overlap *get_overlap(const evaluation_job *job, const rk_thresholds *set, size_t species_index) {
    return &job->evaluation
                ->overlaps[(size_t)(set - job->sets) * job->request->species_count + species_index];
}

static size_t count_subsamples_up_to(const evaluation_job *job, double max_percent) {
    size_t count = 0;
    while (count < job->subsample_count && job->subsample_percents[count] <= max_percent)
        count++;
    return count;
}

/* Fills subsample_percents with the sets' distinct subsample sizes, ascending. */
static rk_status collect_subsample_sizes(rk_context *ctx, evaluation_job *job) {
    for (const rk_thresholds *set = job->sets; set < job->sets + job->set_count; set++) {
        double percent = set->options.truth_percent, *percents = job->subsample_percents;
        size_t index = count_subsamples_up_to(job, percent);
        if (!uses_subsample(set) || (index && percents[index - 1] == percent))
            continue;
        if (job->subsample_count == RK_MAX_SUBSAMPLES)
            return rk_fail(ctx, RK_ERROR_USAGE, "at most %zu subsample sizes can be compared",
                           RK_MAX_SUBSAMPLES);
        memmove(percents + index + 1, percents + index, (job->subsample_count++ - index) * sizeof percent);
        percents[index] = percent;
        job->subsample_seed = set->seed;
    }
    return RK_OK;
}

static rk_status create_histogram_requests(rk_context *ctx, evaluation_job *job) {
    const rk_threshold_request *request = job->request;
    size_t threshold_count = job->set_count + 2 * GRID_SIZE;
    size_t max_count = RK_MIN(request->species_count, request->truth->species->count);
    RK_TRY(RK_NEW(job->histogram_requests, max_count));
    RK_TRY(RK_NEW(job->species_indexes, max_count));
    RK_TRY(RK_NEW(job->grids, max_count));
    RK_TRY(RK_NEW(job->thresholds, max_count * threshold_count));
    for (size_t i = 0, truth_index = 0; i < request->species_count; i++) {
        if (!rk_string_list_find(request->truth->species, request->model->species.items[request->species[i]],
                                 &truth_index))
            continue;
        float *thresholds = job->thresholds + job->histogram_count * threshold_count;
        rk_histogram_request histogram_request = {.species = request->species[i],
                                                  .truth_index = truth_index,
                                                  .thresholds = thresholds,
                                                  .threshold_count = threshold_count};
        for (size_t set = 0; set < job->set_count; set++) {
            thresholds[set] = job->sets[set].rows[i].levels[RK_LEVEL_RANGE];
            histogram_request.includes_zero_scores |= thresholds[set] <= 0;
        }
        memcpy(thresholds + job->set_count, job->candidates, sizeof job->candidates);
        memcpy(thresholds + job->set_count + GRID_SIZE, job->bin_centers, sizeof job->bin_centers);
        job->species_indexes[job->histogram_count] = i;
        job->histogram_requests[job->histogram_count++] = histogram_request;
    }
    if (job->histogram_count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "the model has none of the truth's species; they are matched by name");
    return RK_OK;
}

/* A NaN threshold gives an empty range. */
static rk_overlap compute_overlap(const rk_histogram *histogram, rk_stratum_range strata, float threshold) {
    rk_overlap overlap;
    rk_histogram_compute_overlaps(histogram, strata, &(float){isnan(threshold) ? INFINITY : threshold}, 1,
                                  &overlap);
    return overlap;
}

/* Evaluates one species in one set, unless the set's rule must first see all species. */
static void evaluate_set(const evaluation_job *job, const rk_thresholds *set, size_t species_index,
                         const rk_histogram *histogram) {
    rk_threshold_row *row = &set->rows[species_index];
    float *threshold = &row->levels[RK_LEVEL_RANGE];
    size_t sampled_strata = count_subsamples_up_to(job, set->options.truth_percent);
    if (get_expert_method(set) == RK_EXPERT_ORACLE) {
        *threshold = job->evaluation->species[species_index].oracle_threshold;
        row->reference_usage = RK_REFERENCE_OPTIMIZED;
    } else if (get_expert_method(set) == RK_EXPERT_SUBSAMPLE) {
        *threshold =
            rk_histogram_summarize(histogram, (rk_stratum_range){0, sampled_strata}, nullptr).best_threshold;
        row->reference_usage = RK_REFERENCE_SAMPLED;
    } else if (get_expert_method(set) != RK_EXPERT_NONE || row->reference_usage == RK_REFERENCE_TRAINED) {
        return;
    }
    rk_stratum_range held_out = {row->reference_usage == RK_REFERENCE_SAMPLED ? sampled_strata : 0,
                                 histogram->stratum_count};
    *get_overlap(job, set, species_index) = compute_overlap(histogram, held_out, *threshold);
}

static void evaluate_species(void *user, size_t histogram_index, const rk_histogram *histogram) {
    const evaluation_job *job = user;
    size_t species_index = job->species_indexes[histogram_index];
    rk_stratum_range all_strata = {0, histogram->stratum_count};
    rk_roc_curve curve = {};
    rk_histogram_summary summary = rk_histogram_summarize(histogram, all_strata, &curve);
    rk_overlap oracle_overlap = compute_overlap(histogram, all_strata, summary.best_threshold);
    if (oracle_overlap.actual_count == 0)
        return;
    job->evaluation->species[species_index] =
        (rk_expert_metrics){.has_truth = true,
                            .is_subcell = histogram->is_subcell,
                            .oracle_threshold = summary.best_threshold,
                            .oracle_overlap = oracle_overlap,
                            .average_precision = summary.average_precision,
                            .curve = curve};
    rk_histogram_compute_overlaps(histogram, all_strata, job->candidates, GRID_SIZE,
                                  job->grids[histogram_index].at_candidates);
    rk_histogram_compute_overlaps(histogram, all_strata, job->bin_centers, GRID_SIZE,
                                  job->grids[histogram_index].at_bin_centers);
    for (size_t i = 0; i < job->set_count; i++)
        evaluate_set(job, &job->sets[i], species_index, histogram);
}

/* Gives every species the candidate threshold that maximizes the mean F1. */
static void apply_single_best_rule(const evaluation_job *job, rk_thresholds *set) {
    double f1_sums[GRID_SIZE] = {};
    size_t best = 0;
    for (size_t i = 0; i < job->histogram_count; i++)
        for (size_t candidate = 0;
             job->evaluation->species[job->species_indexes[i]].has_truth && candidate < GRID_SIZE;
             candidate++)
            f1_sums[candidate] += rk_compute_f1(job->grids[i].at_candidates[candidate]);
    for (size_t candidate = 1; candidate < GRID_SIZE; candidate++)
        best = f1_sums[candidate] > f1_sums[best] ? candidate : best;
    for (size_t i = 0; i < set->count; i++) {
        set->rows[i].levels[RK_LEVEL_RANGE] = job->candidates[best];
        set->rows[i].reference_usage =
            job->evaluation->species[i].has_truth ? RK_REFERENCE_OPTIMIZED : RK_REFERENCE_UNUSED;
    }
    for (size_t i = 0; i < job->histogram_count; i++)
        *get_overlap(job, set, job->species_indexes[i]) = job->grids[i].at_candidates[best];
}

static rk_status apply_learned_rule(rk_context *ctx, const evaluation_job *job, const float *descriptors,
                                    rk_thresholds *set) {
    RK_TRY(rk_learn_thresholds(ctx, job->request, job->evaluation->species, descriptors, set));
    for (size_t i = 0; i < job->histogram_count; i++) {
        const rk_threshold_row *row = &set->rows[job->species_indexes[i]];
        float threshold = row->levels[RK_LEVEL_RANGE];
        if (row->reference_usage != RK_REFERENCE_TRAINED && !isnan(threshold))
            *get_overlap(job, set, job->species_indexes[i]) =
                job->grids[i].at_bin_centers[rk_get_threshold_bin(job->request->model, threshold)];
    }
    return RK_OK;
}

/* Applies the set's rule if it needs all species, and flags the species for which an expert rule has no
 * threshold. */
static rk_status finish_set(rk_context *ctx, const evaluation_job *job, const float *descriptors,
                            rk_thresholds *set) {
    if (get_expert_method(set) == RK_EXPERT_LEARNED)
        return apply_learned_rule(ctx, job, descriptors, set);
    if (get_expert_method(set) == RK_EXPERT_SINGLE_BEST)
        apply_single_best_rule(job, set);
    for (size_t i = 0; get_expert_method(set) != RK_EXPERT_NONE && i < set->count; i++)
        set->rows[i].has_no_answer = isnan(set->rows[i].levels[RK_LEVEL_RANGE]);
    return RK_OK;
}

rk_status rk_evaluate_against_experts(rk_context *ctx, const rk_threshold_request *request,
                                      rk_thresholds *sets, size_t set_count, rk_expert_evaluation *out) {
    RK_AUTO(evaluation_job) job = {
        .request = request, .sets = sets, .set_count = set_count, .evaluation = out};
    RK_AUTO_FREE float (*descriptors)[RK_SPECIES_DESCRIPTOR_LENGTH] = nullptr;
    for (size_t i = 0; i < GRID_SIZE; i++) {
        job.candidates[i] = (float)rk_model_denormalize_score(request->model, (double)i / (GRID_SIZE - 1));
        job.bin_centers[i] = rk_get_threshold_bin_center(request->model, i);
    }
    RK_TRY(RK_NEW(out->species, request->species_count));
    RK_TRY(RK_NEW(out->overlaps, set_count * request->species_count));
    if (has_learned_rule(&job) && !request->model->heads) {
        RK_TRY(RK_NEW(descriptors, request->species_count));
        for (size_t i = 0; i < request->species_count; i++)
            descriptors[i][0] = NAN;
        rk_emit_note(
            ctx,
            "The model has no single vector of head weights for a species, so the learned rules describe "
            "each by percentiles of its presence scores, and its counts of cells and records.");
    }
    RK_TRY(rk_apply_record_rules(ctx, request, sets, set_count, descriptors));
    RK_TRY(collect_subsample_sizes(ctx, &job));
    RK_TRY(create_histogram_requests(ctx, &job));
    rk_histogram_plan plan = {.requests = job.histogram_requests,
                              .request_count = job.histogram_count,
                              .subsample_percents = job.subsample_percents,
                              .subsample_count = job.subsample_count,
                              .subsample_seed = job.subsample_seed,
                              .consume = evaluate_species,
                              .user = &job};
    RK_TRY(rk_build_histograms(ctx, request, &plan));
    for (size_t i = 0; i < set_count; i++)
        RK_TRY(finish_set(ctx, &job, (const float *)descriptors, &sets[i]));
    return RK_OK;
}

void rk_expert_evaluation_free(rk_expert_evaluation *evaluation) {
    free(evaluation->species);
    free(evaluation->overlaps);
    *evaluation = (rk_expert_evaluation){};
}
