#include "models/realms/inference.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "geodata/realm.h"
#include "models/realms/ecology.h"

#include <stdcountof.h>

/* The prior of a species that is alone in its input. */
static const rk_ecology_weights BASE_PRIOR = {{[RK_ECOLOGY_TERRESTRIAL] = 0.67,
                                               [RK_ECOLOGY_STREAM] = 0.03,
                                               [RK_ECOLOGY_RIVER] = 0.003,
                                               [RK_ECOLOGY_LAKE] = 0.007,
                                               [RK_ECOLOGY_MARINE] = 0.27,
                                               [RK_ECOLOGY_AMPHIBIOUS] = 0.02}};
/* Peers are the species whose posteriors update that prior. It weighs as much as BASE_PEER_COUNT of them,
 * and at least MIN_BASE_WEIGHT of the total, so that a species can differ from all its peers. */
constexpr size_t MAX_PEER_COUNT = 1024;
constexpr double BASE_PEER_COUNT = 5;
constexpr double MIN_BASE_WEIGHT = 0.01;
constexpr int PRIOR_ITERATION_COUNT = 10;

/* The first realm whose ecologies have this posterior probability is selected. */
constexpr double MIN_REALM_PROBABILITY = 2.0 / 3;
static const struct {
    rk_realm realm;
    rk_ecology first, last;
} CANDIDATES[] = {
    {RK_REALM_LAKE, RK_ECOLOGY_LAKE, RK_ECOLOGY_LAKE},
    {RK_REALM_FRESHWATER, RK_ECOLOGY_RIVER, RK_ECOLOGY_LAKE},
    {RK_REALM_LAND, RK_ECOLOGY_TERRESTRIAL, RK_ECOLOGY_LAKE},
    {RK_REALM_SEA, RK_ECOLOGY_MARINE, RK_ECOLOGY_MARINE},
};

typedef struct {
    const rk_records *records;
    rk_zone_map zone_map;
    size_t peer_stride; /* the peers are the species whose index is a multiple of this */
    /* By species of `records`. Likelihoods are computed only for peers and selected species. */
    bool *is_selected;
    rk_ecology_weights *likelihoods;
} inference_job;

static void inference_job_free(inference_job *job) {
    free(job->is_selected);
    free(job->likelihoods);
}

static rk_status compute_likelihoods(rk_context *, void *data, size_t species, size_t) {
    const inference_job *job = data;
    const rk_records *records = job->records;
    if (!job->is_selected[species] && species % job->peer_stride)
        return RK_OK;
    rk_zone_counts counts = rk_count_sites_by_zone(
        &job->zone_map, records->points + records->offsets[species], rk_records_get_count(records, species));
    job->likelihoods[species] =
        rk_compute_ecology_likelihoods(&counts, records->realm_hints ? records->realm_hints[species] : 0);
    return RK_OK;
}

static rk_status serialize_likelihoods(rk_context *ctx, void *data, size_t species,
                                       rk_serializer *serializer) {
    const inference_job *job = data;
    return RK_SERIALIZE(serializer, job->likelihoods[species]);
}

/* Returns the sum of the weights from `first` to `last` inclusive. */
static double sum_weights(rk_ecology_weights weights, rk_ecology first, rk_ecology last) {
    double sum = 0;
    for (rk_ecology ecology = first; ecology <= last; ecology++)
        sum += weights.values[ecology];
    return sum;
}

/* Returns a + scale * b. */
static rk_ecology_weights add_scaled(rk_ecology_weights a, double scale, rk_ecology_weights b) {
    for (rk_ecology ecology = 0; ecology < RK_ECOLOGY_COUNT; ecology++)
        a.values[ecology] += scale * b.values[ecology];
    return a;
}

/* `prior` need not sum to 1. */
static rk_ecology_weights compute_posterior(rk_ecology_weights prior, rk_ecology_weights likelihoods) {
    for (rk_ecology ecology = 0; ecology < RK_ECOLOGY_COUNT; ecology++)
        likelihoods.values[ecology] *= prior.values[ecology];
    return add_scaled((rk_ecology_weights){}, 1 / sum_weights(likelihoods, 0, RK_ECOLOGY_COUNT - 1),
                      likelihoods);
}

/* One step of expectation-maximization: returns the peers' posteriors under `prior`, summed with the weighted
 * base prior. */
static rk_ecology_weights update_prior(const inference_job *job, rk_ecology_weights prior) {
    size_t species_count = job->records->species.count;
    double base_weight =
        BASE_PEER_COUNT + MIN_BASE_WEIGHT * (double)rk_divide_up(species_count, job->peer_stride);
    rk_ecology_weights sum = add_scaled((rk_ecology_weights){}, base_weight, BASE_PRIOR);
    for (size_t peer = 0; peer < species_count; peer += job->peer_stride)
        sum = add_scaled(sum, 1, compute_posterior(prior, job->likelihoods[peer]));
    return sum;
}

static rk_realm select_realm(rk_ecology_weights posterior) {
    for (size_t i = 0; i < countof(CANDIDATES); i++)
        if (sum_weights(posterior, CANDIDATES[i].first, CANDIDATES[i].last) >= MIN_REALM_PROBABILITY)
            return CANDIDATES[i].realm;
    return RK_REALM_ANY;
}

rk_status rk_infer_realms(rk_context *ctx, const rk_records *records, const size_t *selected_species,
                          size_t selected_count, uint32_t *realms) {
    size_t species_count = records->species.count;
    RK_AUTO(inference_job) job = {.records = records, .peer_stride = species_count / MAX_PEER_COUNT + 1};
    RK_TRY(rk_zone_map_open(ctx, &job.zone_map));
    RK_TRY(RK_NEW(job.is_selected, species_count));
    RK_TRY(RK_NEW(job.likelihoods, species_count));
    for (size_t i = 0; i < selected_count; i++)
        job.is_selected[selected_species ? selected_species[i] : i] = true;
    RK_TRY(rk_distributed_for(ctx, nullptr, species_count, compute_likelihoods, serialize_likelihoods, &job,
                              RK_TO_ALL));

    rk_ecology_weights previous = BASE_PRIOR, prior = BASE_PRIOR;
    for (int iteration = 0; iteration < PRIOR_ITERATION_COUNT; iteration++) {
        previous = prior;
        prior = update_prior(&job, previous);
    }
    for (size_t i = 0; i < selected_count; i++) {
        size_t species = selected_species ? selected_species[i] : i;
        rk_ecology_weights likelihoods = job.likelihoods[species], own_prior = prior;
        /* A species is not evidence about itself. */
        if (species % job.peer_stride == 0)
            own_prior = add_scaled(prior, -1, compute_posterior(previous, likelihoods));
        realms[i] = select_realm(compute_posterior(own_prior, likelihoods));
    }
    return RK_OK;
}
