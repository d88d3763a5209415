/* The ensemble kind: a weighted mean of Maxent, the balanced forest and a joint network.
 * docs/classic-models.md describes it. */
#include "base/memory.h"
#include "models/ensemble/joint_network.h"
#include "models/interface.h"
#include "models/maxent/maxent.h"
#include "models/per_species/per_species.h"
#include "models/trees/trees.h"
#include "options/parsing.h"

/* Group members are fitted against a target-group background, which corrects for sampling bias. Plain members
 * are fitted against the background that the options select. */
enum { GROUP_MAXENT, GROUP_FOREST, PLAIN_MAXENT, PLAIN_FOREST, MEMBER_COUNT };
static const struct {
    const char *name;
    const rk_learner *learner;
    float weight;
} MEMBERS[MEMBER_COUNT] = {{"group-maxent", &rk_maxent_learner, 1},
                           {"group-forest", &rk_balanced_forest_learner, 1},
                           {"plain-maxent", &rk_maxent_learner, 0.5F},
                           {"plain-forest", &rk_balanced_forest_learner, 0.5F}};
constexpr float NETWORK_WEIGHT = 2;
constexpr size_t TREE_COUNT = 300;

/* Below these counts, a group's sites reflect its species' ranges more than the sampling effort. */
constexpr size_t MIN_GROUP_SPECIES = 5;
constexpr size_t MIN_OTHER_SITES = 20;

typedef struct {
    rk_buffers buffers;
    rk_submodels submodels[MEMBER_COUNT];
    rk_joint_network network;
} ensemble_model;

typedef struct {
    rk_samples samples;
    rk_learner_options options;
    rk_negative_source plain_source;
    bool has_plain_members;
    bool *is_correctable; /* for each species of the records: its group can correct for sampling bias */
    bool *is_enabled;     /* for each selected species: the current member is fitted to it */
    const char **reasons; /* [member][selected species] */
    rk_submodels submodels[MEMBER_COUNT];
} fit_job;

static void fit_job_free(fit_job *job) {
    rk_option_group_free(RK_GROUP_MAXENT, &job->options.maxent);
    rk_samples_free(&job->samples);
    free(job->is_correctable);
    free(job->is_enabled);
    free((void *)job->reasons);
}

/* Whether `species` has a target-group Maxent fit. The joint network scores exactly those species. */
static bool is_bias_corrected(const rk_submodels *submodels, size_t species) {
    return rk_submodels_get_status(&submodels[GROUP_MAXENT], species) != RK_SUBMODEL_FAILED;
}

static rk_status find_correctable_species(rk_context *ctx, const fit_job *job) {
    const rk_background_config *background = job->samples.request->background;
    size_t species_count = job->samples.request->records->species.count;
    RK_AUTO_FREE size_t *group_sizes = nullptr;
    /* With absences or a bias layer, there is no sampling bias left to correct. */
    if (background->negative_source == RK_NEGATIVES_ABSENCES || background->bias)
        return RK_OK;
    RK_TRY(RK_NEW(group_sizes, species_count));
    for (size_t s = 0; s < species_count; s++)
        group_sizes[background->groups[s]] += job->samples.presences[s].count > 0;
    for (size_t s = 0; s < species_count; s++)
        job->is_correctable[s] =
            job->samples.presences[s].count &&
            (group_sizes[background->groups[s]] >= MIN_GROUP_SPECIES || !job->has_plain_members);
    return RK_OK;
}

static rk_status fit_member(rk_context *ctx, fit_job *job, size_t member, rk_model *model) {
    const rk_fit_request *request = job->samples.request;
    bool is_plain = member >= PLAIN_MAXENT;
    for (size_t s = 0; s < request->selected_count; s++)
        job->is_enabled[s] =
            is_plain
                ? job->has_plain_members && (member == PLAIN_FOREST || !is_bias_corrected(job->submodels, s))
                : job->is_correctable[request->selected_species[s]] || !job->has_plain_members;
    rk_submodel_config config = {.name = MEMBERS[member].name,
                                 .learner = MEMBERS[member].learner,
                                 .options = &job->options,
                                 .negative_source = is_plain ? job->plain_source : RK_NEGATIVES_TARGET_GROUP,
                                 .is_enabled = job->is_enabled,
                                 .min_other_site_count = job->has_plain_members ? MIN_OTHER_SITES : 1};
    RK_TRY(rk_submodels_fit(ctx, &job->samples, config, &model->tensors,
                            job->reasons + member * request->selected_count));
    return rk_submodels_open_unchecked(ctx, model, config.name, config.learner, &job->submodels[member]);
}

static rk_status fit_network(rk_context *ctx, const fit_job *job, rk_model *model) {
    bool is_needed = false;
    for (size_t s = 0; s < model->species.count; s++)
        is_needed |= is_bias_corrected(job->submodels, s);
    if (!is_needed)
        return RK_OK;
    RK_AUTO(rk_sites) background = {};
    bool is_background_shared = job->plain_source == RK_NEGATIVES_USER_BACKGROUND ||
                                (job->plain_source == RK_NEGATIVES_RANDOM && !job->samples.buffers.offsets);
    if (job->has_plain_members && is_background_shared)
        RK_TRY(rk_samples_collect_negatives(ctx, &job->samples, job->plain_source, 0, &background));
    return rk_joint_network_fit(ctx, &job->samples, job->is_correctable, &background, &model->tensors);
}

/* Gives `species` the status of its best member. Ties go to the forest that is fitted for every species, so a
 * failure always has a reason. */
static rk_status record_fit_status(rk_context *ctx, const fit_job *job, size_t species, rk_model *model) {
    size_t best = job->has_plain_members ? PLAIN_FOREST : GROUP_FOREST;
    for (size_t member = 0; member < MEMBER_COUNT; member++)
        if (rk_submodels_get_status(&job->submodels[member], species) <
            rk_submodels_get_status(&job->submodels[best], species))
            best = member;
    return rk_per_species_record_status(ctx, model, species,
                                        rk_submodels_get_status(&job->submodels[best], species),
                                        job->reasons[best * model->species.count + species]);
}

static rk_status fit_model(rk_context *ctx, const rk_fit_request *request, rk_model *model) {
    bool is_target_group = request->background->negative_source == RK_NEGATIVES_TARGET_GROUP;
    RK_AUTO(fit_job) job = {.plain_source =
                                is_target_group ? RK_NEGATIVES_RANDOM : request->background->negative_source,
                            .has_plain_members = !(is_target_group && request->records->sites)};
    RK_TRY(rk_option_group_init(ctx, RK_GROUP_MAXENT, &job.options.maxent));
    RK_TRY(rk_option_group_init(ctx, RK_GROUP_MAXENT_SCORES, &job.options.maxent));
    RK_TRY(rk_option_group_init(ctx, RK_GROUP_TREES, &job.options.trees));
    job.options.trees.tree_count = TREE_COUNT;
    RK_TRY(RK_NEW(job.is_correctable, request->records->species.count));
    RK_TRY(RK_NEW(job.is_enabled, request->selected_count));
    RK_TRY(RK_NEW(job.reasons, MEMBER_COUNT * request->selected_count));
    RK_TRY(rk_samples_collect(ctx, request, &model->tensors, &job.samples));
    RK_TRY(rk_samples_pool_groups(ctx, &job.samples));
    RK_TRY(find_correctable_species(ctx, &job));
    for (size_t member = 0; member < MEMBER_COUNT; member++)
        RK_TRY(fit_member(ctx, &job, member, model));
    RK_TRY(fit_network(ctx, &job, model));
    for (size_t s = 0; s < request->selected_count; s++)
        RK_TRY(record_fit_status(ctx, &job, s, model));
    return RK_OK;
}

static rk_status open_model(rk_context *ctx, rk_model *model) {
    ensemble_model *state = nullptr;
    RK_TRY(RK_NEW(state, 1));
    model->state = state;
    RK_TRY(rk_buffers_open(ctx, &model->tensors, model->species.count, &state->buffers));
    for (size_t member = 0; member < MEMBER_COUNT; member++)
        RK_TRY(rk_submodels_open(ctx, model, MEMBERS[member].name, MEMBERS[member].learner,
                                 &state->submodels[member]));
    RK_TRY(rk_joint_network_open(ctx, model, &state->network));
    model->scratch_bytes =
        rk_block_predictors_get_size(model) + rk_joint_network_get_scratch_bytes(&state->network);
    return RK_OK;
}

/* Whether the joint network contributes to the score of `species`. */
static bool uses_network(const ensemble_model *state, size_t species) {
    return state->network.input_count && is_bias_corrected(state->submodels, species);
}

/* Whether `species` is scored only by constant members. */
static bool is_constant(const rk_model *model, size_t species) {
    const ensemble_model *state = model->state;
    rk_submodel_status best_status = RK_SUBMODEL_FAILED;
    for (size_t member = 0; member < MEMBER_COUNT; member++)
        best_status = RK_MIN(best_status, rk_submodels_get_status(&state->submodels[member], species));
    return best_status == RK_SUBMODEL_CONSTANT && !uses_network(state, species);
}

static float *get_network_scratch(const rk_model *model, const rk_block *block) {
    return (void *)((char *)block->scratch + rk_block_predictors_get_size(model));
}

static rk_status prepare_block(rk_context *ctx, const rk_model *model, rk_block *block) {
    const ensemble_model *state = model->state;
    RK_TRY(rk_block_predictors_fill(ctx, model, block));
    if (state->network.input_count)
        rk_joint_network_prepare(&state->network, block, get_network_scratch(model, block));
    return RK_OK;
}

/* Fills mean[block->point_count] with the weighted mean score of the members that were fitted for
 * `species`. */
static void score_species(const rk_model *model, const rk_block *block, size_t species, float *mean) {
    const ensemble_model *state = model->state;
    float scores[RK_BLOCK_POINTS] = {}, total_weight = 0;
    if (uses_network(state, species)) {
        rk_joint_network_score(&state->network, get_network_scratch(model, block), species, scores);
        total_weight = NETWORK_WEIGHT;
    }
    for (size_t i = 0; i < block->point_count; i++)
        mean[i] = total_weight * scores[i];
    for (size_t member = 0; member < MEMBER_COUNT; member++) {
        if (rk_submodels_get_status(&state->submodels[member], species) == RK_SUBMODEL_FAILED)
            continue;
        rk_submodels_score(&state->submodels[member], model, block, species, scores);
        total_weight += MEMBERS[member].weight;
        for (size_t i = 0; i < block->point_count; i++)
            mean[i] += MEMBERS[member].weight * scores[i];
    }
    for (size_t i = 0; i < block->point_count && total_weight > 0; i++)
        mean[i] /= total_weight;
    rk_per_species_finalize_scores(block, total_weight == 0, mean);
}

static rk_status score_block(rk_context *, const rk_model *model, rk_block *block, const size_t *species,
                             size_t species_count) {
    for (size_t i = 0; i < species_count; i++)
        score_species(model, block, species[i], block->scores[i]);
    return RK_OK;
}

const rk_model_kind rk_ensemble_kind = {
    .name = "ensemble",
    RK_PER_SPECIES_KIND_MEMBERS,
    .fit = fit_model,
    .open = open_model,
    .prepare_block = prepare_block,
    .score_block = score_block,
    .is_constant = is_constant,
};
