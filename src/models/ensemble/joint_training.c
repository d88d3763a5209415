/* Trains the joint networks. Each species is modeled as a Poisson process over its group's sites and the
 * background: its loss is the mean of exp(score) there, minus its mean score at its presences. Batches sample
 * all species with equal probability. */
#include "base/memory.h"
#include "base/statistics.h"
#include "distributed/communicator.h"
#include "kernels/kernels.h"
#include "models/ensemble/joint_network.h"

#include <math.h>
#include <string.h>

constexpr size_t WIDTH = RK_JOINT_WIDTH;
/* A batch has presences, then group sites, then background sites; or more group sites if there is no
 * background. */
constexpr size_t BATCH_ROWS = 256;
constexpr size_t PRESENCE_ROWS = 128;
constexpr size_t GROUP_ROWS = 112;
constexpr size_t MIN_STEPS = 60;
constexpr size_t MAX_STEPS = 2000;
constexpr size_t PRESENCES_PER_STEP = 2;
constexpr float PEAK_LEARNING_RATE = 3e-3F;
constexpr float WARMUP_FRACTION = 0.1F;
constexpr float WEIGHT_DECAY = 1;
constexpr float DROPOUT = 0.2F;
constexpr float INPUT_NOISE = 0.1F; /* standard deviation of the uniform noise that is added to inputs */
constexpr float MAX_LOG_INTENSITY = 10;

typedef struct {
    const rk_samples *samples;
    const size_t *groups; /* for each species of the records */
    const rk_sites *background;
    size_t *included_species; /* ascending indexes into the species of the records */
    size_t included_count;
    size_t *group_sizes;   /* for each group, its number of included species */
    rk_sites *group_sites; /* for each group, the presences of those species */
    rk_joint_input *inputs;
    size_t input_capacity, step_count;
    rk_encoder_shape shape;
    size_t parameter_count; /* of one network */
    float *parameters; /* for each network: the encoder, a head for each included species, and their biases */
} training_job;

static void training_job_free(training_job *job) {
    free(job->included_species);
    free(job->group_sizes);
    rk_sites_free_array(job->group_sites, job->samples->request->records->species.count);
    free(job->inputs);
    free(job->parameters);
}

static rk_status collect_group_sites(rk_context *ctx, training_job *job, const bool *is_included) {
    const rk_fit_request *request = job->samples->request;
    size_t species_count = request->records->species.count, presence_count = 0;
    RK_TRY(RK_NEW(job->included_species, species_count));
    RK_TRY(RK_NEW(job->group_sizes, species_count));
    RK_TRY(RK_NEW(job->group_sites, species_count));
    for (size_t s = 0; s < species_count; s++) {
        job->group_sites[job->groups[s]].predictor_count = request->layers->names.count;
        if (!is_included[s])
            continue;
        job->included_species[job->included_count++] = s;
        job->group_sizes[job->groups[s]]++;
        presence_count += job->samples->presences[s].count;
        RK_TRY(rk_sites_append(ctx, &job->group_sites[job->groups[s]], &job->samples->presences[s]));
    }
    for (size_t group = 0; group < species_count; group++)
        RK_TRY(
            rk_sites_sort(ctx, &job->group_sites[group], rk_records_get_duplicate_policy(request->records)));
    job->step_count = RK_CLAMP(presence_count / PRESENCES_PER_STEP, MIN_STEPS, MAX_STEPS);
    return RK_OK;
}

static rk_status add_input(rk_context *ctx, training_job *job, size_t predictor, float center, float scale) {
    RK_TRY(RK_RESERVE(job->inputs, job->input_capacity, job->shape.input_count + 1));
    job->inputs[job->shape.input_count++] = (rk_joint_input){(float)predictor, center, scale};
    return RK_OK;
}

/* Adds a standardized input for each numeric predictor, and an indicator for each class of the others. */
static rk_status build_inputs(rk_context *ctx, training_job *job) {
    const rk_fit_request *request = job->samples->request;
    RK_AUTO_FREE float *values = nullptr;
    size_t species_count = request->records->species.count, site_count = 0;
    for (size_t group = 0; group < species_count; group++)
        site_count += job->group_sites[group].count;
    RK_TRY(RK_NEW(values, site_count));
    for (size_t predictor = 0; predictor < request->layers->names.count; predictor++) {
        for (size_t group = 0, next = 0; group < species_count; group++)
            for (size_t i = 0; i < job->group_sites[group].count; i++)
                values[next++] = rk_sites_get_values(&job->group_sites[group], i)[predictor];
        rk_moments moments = rk_compute_moments(values, site_count, sizeof *values);
        size_t class_count =
            request->layers->is_categorical[predictor] ? rk_deduplicate_classes(values, site_count) : 0;
        for (size_t c = 0; c < class_count; c++)
            RK_TRY(add_input(ctx, job, predictor, values[c], 0));
        if (!class_count)
            RK_TRY(add_input(ctx, job, predictor, moments.mean,
                             isfinite(1 / moments.standard_deviation) ? 1 / moments.standard_deviation : 1));
    }
    return RK_OK;
}

/* The buffers for training one network. `mean` and `variance` are Adam's moment estimates. */
typedef struct {
    float *gradient, *mean, *variance, *inputs, *features, *feature_gradient, *scratch, *scores;
    size_t
        row_species[BATCH_ROWS]; /* for each row, the index into included_species that it was sampled for */
} workspace;

static size_t get_first_background_row(const training_job *job) {
    return job->background->count ? PRESENCE_ROWS + GROUP_ROWS : BATCH_ROWS;
}

static void sample_batch(const training_job *job, workspace *work, rk_random *random) {
    const float max_noise = INPUT_NOISE * sqrtf(3);
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        size_t species =
            job->included_species[work->row_species[row] = rk_random_below(random, job->included_count)];
        const rk_sites *sites = row < PRESENCE_ROWS ? &job->samples->presences[species]
                                : row < get_first_background_row(job)
                                    ? &job->group_sites[job->groups[species]]
                                    : job->background;
        const float *values = rk_sites_get_values(sites, rk_random_below(random, sites->count));
        for (size_t k = 0; k < job->shape.input_count; k++)
            work->inputs[row * job->shape.input_count + k] =
                rk_joint_input_encode(job->inputs[k], values[(size_t)job->inputs[k].predictor]) +
                (float)rk_random_between(random, -max_noise, max_noise);
    }
}

/* Replaces work->scores[row][species], which exclude `biases`, with the gradient of the loss, and adds to
 * `bias_gradient`. */
static void compute_score_gradient(const training_job *job, const workspace *work, const float *biases,
                                   float *bias_gradient) {
    size_t species_count = job->included_count;
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        float *scores = work->scores + row * species_count;
        if (row < PRESENCE_ROWS) {
            memset(scores, 0, species_count * sizeof *scores);
            bias_gradient[work->row_species[row]] += scores[work->row_species[row]] =
                -1 / (float)PRESENCE_ROWS;
            continue;
        }
        size_t group = job->groups[job->included_species[work->row_species[row]]];
        bool is_background = row >= get_first_background_row(job);
        float weight = 1 / (float)((BATCH_ROWS - PRESENCE_ROWS) *
                                   (is_background ? species_count : job->group_sizes[group]));
        for (size_t m = 0; m < species_count; m++) {
            bool contributes = is_background || job->groups[job->included_species[m]] == group;
            scores[m] = contributes ? weight * expf(fminf(scores[m] + biases[m], MAX_LOG_INTENSITY)) : 0;
            bias_gradient[m] += scores[m];
        }
    }
}

/* Samples a batch, and computes work->gradient for `parameters`. */
static void compute_gradient(const training_job *job, float *parameters, workspace *work, rk_random *random) {
    size_t species_count = job->included_count, head_offset = rk_encoder_count_parameters(job->shape),
           bias_offset = head_offset + species_count * WIDTH;
    rk_encoder encoder = rk_encoder_make_view(job->shape, parameters),
               gradient = rk_encoder_make_view(job->shape, work->gradient);
    rk_encoder_pass pass = {.row_count = BATCH_ROWS,
                            .inputs = rk_operand_plain(work->inputs, job->shape.input_count),
                            .features = work->features,
                            .scratch = work->scratch,
                            .is_training = true,
                            .dropout = DROPOUT,
                            .random = {rk_random_next_bits(random)}};
    sample_batch(job, work, random);
    rk_encoder_forward(&encoder, &pass);
    rk_multiply(BATCH_ROWS - PRESENCE_ROWS, species_count, WIDTH,
                rk_operand_plain(work->features + PRESENCE_ROWS * WIDTH, WIDTH),
                rk_operand_transposed(parameters + head_offset, WIDTH), RK_OVERWRITE,
                work->scores + PRESENCE_ROWS * species_count);
    compute_score_gradient(job, work, parameters + bias_offset, work->gradient + bias_offset);
    rk_multiply(species_count, WIDTH, BATCH_ROWS, rk_operand_transposed(work->scores, species_count),
                rk_operand_plain(work->features, WIDTH), RK_OVERWRITE, work->gradient + head_offset);
    rk_multiply(BATCH_ROWS, WIDTH, species_count, rk_operand_plain(work->scores, species_count),
                rk_operand_plain(parameters + head_offset, WIDTH), RK_OVERWRITE, work->feature_gradient);
    rk_encoder_backward(&encoder, &pass, work->feature_gradient, &gradient);
}

/* Trains network number `index` with AdamW, and a learning rate that rises and then decays linearly. */
static rk_status train_network(rk_context *ctx, void *data, size_t index, size_t thread) {
    const training_job *job = data;
    size_t parameter_count = job->parameter_count, layer_size = BATCH_ROWS * WIDTH,
           scratch_size = rk_encoder_count_scratch_floats(job->shape, BATCH_ROWS, true);
    float *parameters = job->parameters + index * parameter_count;
    rk_random random =
        rk_random_fork(rk_random_stream(job->samples->request->seed, "", "joint network"), index);
    rk_encoder encoder = rk_encoder_make_view(job->shape, parameters);
    RK_AUTO_FREE float *storage = nullptr;
    RK_TRY(RK_NEW_ALIGNED(storage, 3 * parameter_count + 2 * layer_size + scratch_size +
                                       BATCH_ROWS * (job->shape.input_count + job->included_count)));
    workspace work = {.gradient = storage};
    work.mean = work.gradient + parameter_count;
    work.variance = work.mean + parameter_count;
    work.features = work.variance + parameter_count;
    work.feature_gradient = work.features + layer_size;
    work.scratch = work.feature_gradient + layer_size;
    work.inputs = work.scratch + scratch_size;
    work.scores = work.inputs + BATCH_ROWS * job->shape.input_count;
    rk_encoder_initialize(&encoder, rk_random_fork(random, 0));
    for (size_t step = 1; step <= job->step_count; step++) {
        float progress = (float)step / (float)(job->step_count + 1);
        float learning_rate =
            PEAK_LEARNING_RATE * fminf(progress / WARMUP_FRACTION, (1 - progress) / (1 - WARMUP_FRACTION));
        compute_gradient(job, parameters, &work, &random);
        for (size_t i = 0; i < parameter_count; i++)
            parameters[i] *= 1 - learning_rate * WEIGHT_DECAY;
        rk_get_kernels()->adam(parameters, work.gradient, work.mean, work.variance, parameter_count,
                               (rk_adam_step){learning_rate / (1 - powf(0.9F, (float)step)),
                                              1 / sqrtf(1 - powf(0.999F, (float)step))});
        if (thread == 0)
            RK_TRY(rk_poll_cancel(ctx));
    }
    return RK_OK;
}

static rk_status serialize_network(rk_context *ctx, void *data, size_t index, rk_serializer *serializer) {
    const training_job *job = data;
    return rk_serialize_bytes(ctx, serializer, job->parameters + index * job->parameter_count,
                              job->parameter_count * sizeof(float));
}

/* Adds the tensors. A selected species' head concatenates its heads in all networks, scaled to give the mean
 * of their logits. */
static rk_status store_networks(rk_context *ctx, const training_job *job, rk_tensors *tensors) {
    const rk_fit_request *request = job->samples->request;
    RK_AUTO_FREE float (*heads)[RK_JOINT_FEATURE_COUNT + 1] = nullptr;
    RK_TRY(RK_NEW(heads, request->selected_count));
    rk_joint_network network = {
        .inputs = job->inputs, .input_count = job->shape.input_count, .heads = (const void *)heads};
    for (size_t n = 0; n < RK_JOINT_NETWORK_COUNT; n++) {
        float *parameters = job->parameters + n * job->parameter_count;
        const float *weights = parameters + rk_encoder_count_parameters(job->shape);
        network.encoders[n] = rk_encoder_make_view(job->shape, parameters);
        for (size_t m = 0, s = 0; m < job->included_count; m++) {
            while (s < request->selected_count && request->selected_species[s] < job->included_species[m])
                s++;
            if (s == request->selected_count || request->selected_species[s] != job->included_species[m])
                continue;
            for (size_t f = 0; f < WIDTH; f++)
                heads[s][n * WIDTH + f] = weights[m * WIDTH + f] / (float)RK_JOINT_NETWORK_COUNT;
            heads[s][RK_JOINT_FEATURE_COUNT] +=
                weights[job->included_count * WIDTH + m] / (float)RK_JOINT_NETWORK_COUNT;
        }
    }
    return rk_joint_network_store(ctx, &network, request->selected_count, tensors);
}

rk_status rk_joint_network_fit(rk_context *ctx, const rk_samples *samples, const bool *is_included,
                               const rk_sites *background, rk_tensors *tensors) {
    RK_AUTO(training_job) job = {.samples = samples,
                                 .groups = samples->request->background->groups,
                                 .background = background,
                                 .shape = {.width = WIDTH, .block_count = 1}};
    RK_TRY(collect_group_sites(ctx, &job, is_included));
    RK_TRY(build_inputs(ctx, &job));
    job.parameter_count = rk_encoder_count_parameters(job.shape) + job.included_count * (WIDTH + 1);
    RK_TRY(RK_NEW(job.parameters, RK_JOINT_NETWORK_COUNT * job.parameter_count));
    RK_TRY(rk_distributed_for(ctx, "Training the joint network", RK_JOINT_NETWORK_COUNT, train_network,
                              serialize_network, &job, RK_TO_ALL));
    return store_networks(ctx, &job, tensors);
}
