#include "thresholds/record_rules.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "thresholds/score_samples.h"

#include <stdcountof.h>
#include <string.h>

typedef struct {
    rk_thresholds *sets;
    size_t set_count;
    float (*descriptors)[RK_SPECIES_DESCRIPTOR_LENGTH];
    const rk_rule_observer *observer;
} rule_job;

static bool uses_records(const rk_thresholds *set) {
    return set->rule && !set->rule->ignores_records;
}

/* Returns the sample that the set's rule requests, which is empty if it needs no pseudo-absences. */
static rk_sample_request get_sample_request(const rk_thresholds *set, size_t presence_count) {
    return uses_records(set) && set->rule->request_sample
               ? set->rule->request_sample(&set->options, presence_count)
               : (rk_sample_request){};
}

static size_t get_max_sample_size(const void *user, rk_pool pool, size_t presence_count) {
    const rule_job *job = user;
    size_t max_size = 0;
    for (size_t i = 0; i < job->set_count; i++) {
        rk_sample_request sample = get_sample_request(&job->sets[i], presence_count);
        if (sample.pool == pool)
            max_size = RK_MAX(max_size, sample.count);
    }
    return max_size;
}

static void compute_descriptor(const rk_score_samples *samples, float *descriptor) {
    static const double QUANTILES[RK_SPECIES_DESCRIPTOR_LENGTH - 2] = {0, 0.05, 0.1, 0.25, 0.5, 0.75, 1};
    for (size_t i = 0; i < countof(QUANTILES); i++)
        *descriptor++ =
            rk_compute_quantile(samples->presences.values, samples->presences.count, QUANTILES[i]);
    descriptor[0] = logf((float)samples->presences.count);
    descriptor[1] = logf((float)samples->record_count);
}

/* Fills one species' row in one set, and reports the cells that it used to the observer. */
static rk_status apply_rule(rk_context *ctx, const rule_job *job, size_t set_index, size_t species_index,
                            const rk_score_samples *samples) {
    const rk_thresholds *set = &job->sets[set_index];
    rk_threshold_row *row = &set->rows[species_index];
    rk_sample_request sample = get_sample_request(set, samples->presences.count);
    const rk_score_list *pool = &samples->pools[sample.pool];
    size_t pool_count = RK_MIN(sample.count, pool->count);
    RK_AUTO_FREE float *pool_scores = nullptr;
    if (pool_count) {
        RK_TRY(RK_NEW(pool_scores, pool_count));
        memcpy(pool_scores, pool->values, pool_count * sizeof *pool_scores);
    }
    rk_rule_input input = {.presence_scores = samples->presences.values,
                           .presence_count = samples->presences.count,
                           .pool_scores = pool_scores,
                           .pool_count = pool_count};
    row->presence_count = samples->presences.count;
    row->has_no_answer = set->rule->request_sample && pool_count == 0;
    if (!row->has_no_answer)
        set->rule->compute_levels(&set->options, &input, row->levels);
    if (!job->observer)
        return RK_OK;
    rk_rule_cells cells = {.set_index = set_index,
                           .species_index = species_index,
                           .resolution = samples->resolution,
                           .presences = samples->presences.cells,
                           .absences = set->rule->request_sample ? pool->cells : nullptr,
                           .presence_count = samples->presences.count,
                           .absence_count = pool_count,
                           .pool = sample.pool};
    return job->observer->observe(ctx, job->observer->user, &cells);
}

static rk_status apply_rules(rk_context *ctx, const void *user, size_t species_index,
                             const rk_score_samples *samples) {
    const rule_job *job = user;
    for (size_t i = 0; i < job->set_count; i++)
        if (uses_records(&job->sets[i]))
            RK_TRY(apply_rule(ctx, job, i, species_index, samples));
    if (job->descriptors)
        compute_descriptor(samples, job->descriptors[species_index]);
    return RK_OK;
}

/* The fixed threshold is given as a fraction of the model's score scale. */
static void apply_rule_without_records(const rk_model *model, const rk_thresholds *set) {
    rk_rule_options options = set->options;
    options.fixed_threshold = rk_model_denormalize_score(model, options.fixed_threshold);
    for (size_t i = 0; i < set->count; i++)
        set->rule->compute_levels(&options, &(rk_rule_input){}, set->rows[i].levels);
}

rk_status rk_apply_record_rules(rk_context *ctx, const rk_threshold_request *request, rk_thresholds *sets,
                                size_t set_count, float (*descriptors)[RK_SPECIES_DESCRIPTOR_LENGTH]) {
    const char *records_purpose = descriptors ? "describing species without head weights" : nullptr;
    for (rk_thresholds *set = sets; set < sets + set_count; set++)
        if (uses_records(set))
            records_purpose = set->rule->name;
        else if (set->rule && set->rule->compute_levels)
            apply_rule_without_records(request->model, set);
    if (!records_purpose)
        return RK_OK;
    if (!request->records)
        return rk_fail(ctx, RK_ERROR_USAGE, "give the records too: %s needs them", records_purpose);
    rule_job job = {
        .sets = sets, .set_count = set_count, .descriptors = descriptors, .observer = request->observer};
    rk_sample_consumer consumer = {get_max_sample_size, apply_rules, &job};
    return rk_model_is_thresholded_at_sites(request->model) ? rk_sample_site_scores(ctx, request, &consumer)
                                                            : rk_sample_cell_scores(ctx, request, &consumer);
}
