/* rk_classify_with_network: a multilayer perceptron with a softmax output, trained with Adam. */
#include "models/classifier.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "kernels/kernels.h"
#include "models/network/encoder.h"

#include <math.h>
#include <string.h>

constexpr size_t HIDDEN_UNITS = 100;
constexpr size_t BATCH_ROWS = 200;
constexpr size_t EPOCH_COUNT = 200;
constexpr double LEARNING_RATE = 1e-3;

/* Borrowed parameters, or their gradients. Each hidden layer is an encoder without residual blocks. */
typedef struct {
    rk_encoder first, second;
    float *head, *bias; /* [label_count][HIDDEN_UNITS] and [label_count] */
} network;

typedef struct {
    const rk_classification_problem *problem;
    uint8_t *predictions;
    rk_moments *moments; /* of each feature, over the training rows */
    uint32_t *order;
    size_t parameter_count;
    float *values; /* the parameters, their gradient, and Adam's means and variances */
    network weights, gradient;
    float *inputs; /* [BATCH_ROWS][feature_count] */
    float first_output[BATCH_ROWS * HIDDEN_UNITS], second_output[BATCH_ROWS * HIDDEN_UNITS],
        upstream[BATCH_ROWS * HIDDEN_UNITS];
    float logits[BATCH_ROWS * RK_MAX_LABELS];
} classifier_job;

static void classifier_job_free(classifier_job *job) {
    free(job->values);
    free(job->inputs);
    free(job->order);
    free(job->moments);
    free(job);
}
RK_DEFINE_CLEANUP(classifier_job, classifier_job_free);

static network make_network_view(const rk_classification_problem *problem, float *parameters) {
    rk_encoder first =
        rk_encoder_make_view((rk_encoder_shape){problem->feature_count, HIDDEN_UNITS, 0}, parameters);
    rk_encoder second = rk_encoder_make_view((rk_encoder_shape){HIDDEN_UNITS, HIDDEN_UNITS, 0},
                                             first.biases[0] + HIDDEN_UNITS);
    float *head = second.biases[0] + HIDDEN_UNITS;
    return (network){
        .first = first, .second = second, .head = head, .bias = head + problem->label_count * HIDDEN_UNITS};
}

/* Standardizes row number `row` of the problem into row `batch_row` of job->inputs. */
static void load_row(classifier_job *job, size_t row, size_t batch_row) {
    size_t feature_count = job->problem->feature_count;
    for (size_t i = 0; i < feature_count; i++) {
        rk_moments moments = job->moments[i];
        float centered = job->problem->rows[row * feature_count + i] - moments.mean;
        job->inputs[batch_row * feature_count + i] =
            moments.standard_deviation > 0 ? centered / moments.standard_deviation : 0;
    }
}

static rk_encoder_pass make_first_pass(classifier_job *job, size_t row_count, bool is_training) {
    return (rk_encoder_pass){.row_count = row_count,
                             .inputs = rk_operand_plain(job->inputs, job->problem->feature_count),
                             .features = job->first_output,
                             .is_training = is_training};
}

static rk_encoder_pass make_second_pass(classifier_job *job, size_t row_count, bool is_training) {
    return (rk_encoder_pass){.row_count = row_count,
                             .inputs = rk_operand_plain(job->first_output, HIDDEN_UNITS),
                             .features = job->second_output,
                             .is_training = is_training};
}

static void run_forward(classifier_job *job, size_t row_count, bool is_training) {
    size_t label_count = job->problem->label_count;
    rk_encoder_pass first = make_first_pass(job, row_count, is_training),
                    second = make_second_pass(job, row_count, is_training);
    rk_encoder_forward(&job->weights.first, &first);
    rk_encoder_forward(&job->weights.second, &second);
    for (size_t row = 0; row < row_count; row++)
        memcpy(job->logits + row * label_count, job->weights.bias, label_count * sizeof(float));
    rk_get_kernels()->multiply_sparse(
        row_count, label_count, HIDDEN_UNITS, rk_operand_plain(job->second_output, HIDDEN_UNITS),
        rk_operand_transposed(job->weights.head, HIDDEN_UNITS), RK_ACCUMULATE, job->logits);
}

/* Replaces the logits by `weight` times the gradient of the cross-entropy of their softmax. */
static void compute_softmax_gradient(float *logits, size_t count, size_t label, float weight) {
    float max_logit = logits[rk_find_best_label(logits, count)], total = 0;
    for (size_t i = 0; i < count; i++) /* The floor of -30 avoids subnormal numbers, which are slow. */
        total += logits[i] = expf(RK_MAX(logits[i] - max_logit, -30));
    for (size_t i = 0; i < count; i++)
        logits[i] = weight * (logits[i] / total - (float)(i == label));
}

static void run_backward(classifier_job *job, const uint32_t *batch, size_t row_count) {
    size_t label_count = job->problem->label_count;
    rk_encoder_pass first = make_first_pass(job, row_count, true),
                    second = make_second_pass(job, row_count, true);
    for (size_t row = 0; row < row_count; row++) {
        compute_softmax_gradient(job->logits + row * label_count, label_count,
                                 job->problem->labels[batch[row]], 1 / (float)row_count);
        rk_add_scaled(1, job->logits + row * label_count, label_count, job->gradient.bias);
    }
    rk_multiply(label_count, HIDDEN_UNITS, row_count, rk_operand_transposed(job->logits, label_count),
                rk_operand_plain(job->second_output, HIDDEN_UNITS), RK_OVERWRITE, job->gradient.head);
    rk_multiply(row_count, HIDDEN_UNITS, label_count, rk_operand_plain(job->logits, label_count),
                rk_operand_plain(job->weights.head, HIDDEN_UNITS), RK_OVERWRITE, job->upstream);
    rk_encoder_backward(&job->weights.second, &second, job->upstream, &job->gradient.second);
    rk_encoder_compute_input_gradient(&job->weights.second, &second, job->upstream);
    rk_encoder_backward(&job->weights.first, &first, job->upstream, &job->gradient.first);
}

static rk_status train_network(rk_context *ctx, classifier_job *job) {
    const rk_classification_problem *problem = job->problem;
    size_t parameter_count = job->parameter_count, step_count = 0;
    rk_random random = problem->random;
    rk_encoder_initialize(&job->weights.first, rk_random_fork(random, 1));
    rk_encoder_initialize(&job->weights.second, rk_random_fork(random, 2));
    rk_initialize_weights(job->weights.head, problem->label_count * (HIDDEN_UNITS + 1), HIDDEN_UNITS,
                          &random);
    for (size_t epoch = 0; epoch < EPOCH_COUNT; epoch++) {
        RK_TRY(rk_poll_cancel(ctx));
        rk_random_shuffle(&random, job->order, problem->training_row_count);
        for (size_t first = 0; first < problem->training_row_count; first += BATCH_ROWS) {
            size_t row_count = RK_MIN(BATCH_ROWS, problem->training_row_count - first);
            for (size_t i = 0; i < row_count; i++)
                load_row(job, problem->training_rows[job->order[first + i]], i);
            run_forward(job, row_count, true);
            run_backward(job, job->order + first, row_count);
            rk_get_kernels()->adam(job->values, job->values + parameter_count,
                                   job->values + 2 * parameter_count, job->values + 3 * parameter_count,
                                   parameter_count, rk_compute_adam_step(++step_count, LEARNING_RATE));
        }
    }
    return RK_OK;
}

static rk_status train_and_predict(rk_context *ctx, void *data, size_t, size_t) {
    classifier_job *job = data;
    size_t row_count = job->problem->row_count, label_count = job->problem->label_count;
    RK_TRY(train_network(ctx, job));
    for (size_t first = 0; first < row_count; first += BATCH_ROWS) {
        size_t batch_size = RK_MIN(BATCH_ROWS, row_count - first);
        for (size_t i = 0; i < batch_size; i++)
            load_row(job, first + i, i);
        run_forward(job, batch_size, false);
        for (size_t i = 0; i < batch_size; i++)
            job->predictions[first + i] = rk_find_best_label(job->logits + i * label_count, label_count);
    }
    return RK_OK;
}

static rk_status compute_input_moments(rk_context *ctx, classifier_job *job) {
    const rk_classification_problem *problem = job->problem;
    RK_AUTO_FREE float *column = nullptr;
    RK_TRY(RK_NEW(job->moments, problem->feature_count));
    RK_TRY(RK_NEW(column, problem->training_row_count));
    for (size_t input = 0; input < problem->feature_count; input++) {
        for (size_t i = 0; i < problem->training_row_count; i++)
            column[i] = problem->rows[problem->training_rows[i] * problem->feature_count + input];
        job->moments[input] = rk_compute_moments(column, problem->training_row_count, sizeof *column);
    }
    return RK_OK;
}

rk_status rk_classify_with_network(rk_context *ctx, const rk_classification_problem *problem,
                                   uint8_t *predictions) {
    RK_AUTO_PTR(classifier_job) job = nullptr;
    RK_TRY(RK_NEW(job, 1));
    job->problem = problem;
    job->predictions = predictions;
    job->parameter_count = HIDDEN_UNITS * (problem->feature_count + 1) +
                           (HIDDEN_UNITS + problem->label_count) * (HIDDEN_UNITS + 1);
    RK_TRY(RK_NEW(job->values, 4 * job->parameter_count));
    RK_TRY(RK_NEW(job->inputs, BATCH_ROWS * problem->feature_count));
    RK_TRY(RK_NEW(job->order, problem->training_row_count));
    RK_TRY(compute_input_moments(ctx, job));
    for (uint32_t i = 0; i < problem->training_row_count; i++)
        job->order[i] = i;
    job->weights = make_network_view(problem, job->values);
    job->gradient = make_network_view(problem, job->values + job->parameter_count);
    /* Inside a parallel loop, BLAS uses one thread, which makes the result independent of the thread count.
     */
    return rk_parallel_for(ctx, nullptr, 1, train_and_predict, job);
}
