/* Tests the trainer against a direct double-precision implementation of the published formulas. */
#include "support/support.h"

#include "kernels/kernels.h"
#include "models/network/trainer.h"

#include <math.h>

constexpr size_t INPUT_COUNT = 3;
constexpr size_t BLOCK_COUNT = 2;
constexpr size_t NARROW_WIDTH = 9;
/* Layers this wide use the sparse matrix product. */
constexpr size_t WIDE_WIDTH = 131;

typedef struct {
    rk_trainer trainer;
    rk_training_batch batch;
    size_t row_count, width;
    float (*inputs)[INPUT_COUNT];
    float (*dropout_factors)[BLOCK_COUNT][WIDE_WIDTH]; /* [row][block][unit] */
    double *parameters;
} gradient_problem;

static rk_status copy_inputs(rk_context *, const void *source, size_t first, size_t count, float *out,
                             size_t stride) {
    const gradient_problem *problem = source;
    for (size_t i = 0; i < count * INPUT_COUNT; i++)
        out[i % INPUT_COUNT * stride + i / INPUT_COUNT] =
            problem->inputs[first + i / INPUT_COUNT][i % INPUT_COUNT];
    return RK_OK;
}

/* Recovers the trainer's dropout factors by applying the same masks to activations of 1. */
static void record_dropout_factors(gradient_problem *problem) {
    float ones[WIDE_WIDTH];
    for (size_t i = 0; i < WIDE_WIDTH; i++)
        ones[i] = 1;
    for (size_t first = 0; first < problem->row_count; first += RK_SHARD_ROWS)
        for (size_t block = 0; block < BLOCK_COUNT; block++) {
            float *units = allocate_test_memory(RK_SHARD_ROWS * problem->width, sizeof *units);
            rk_random key =
                rk_random_fork(rk_random_fork(problem->batch.random, first / RK_SHARD_ROWS), block);
            rk_get_kernels()->activate(units, ones, RK_SHARD_ROWS, problem->width,
                                       (rk_dropout){key.state, 0.5F});
            for (size_t row = first; row < RK_MIN(problem->row_count, first + RK_SHARD_ROWS); row++)
                memcpy(problem->dropout_factors[row][block], units + (row - first) * problem->width,
                       problem->width * sizeof *units);
        }
}

static gradient_problem *make_problem(rk_loss_kind loss, size_t width, size_t record_count,
                                      size_t species_count) {
    gradient_problem *problem = allocate_test_memory(1, sizeof *problem);
    rk_random random = {11};
    uint32_t *species = allocate_test_memory(record_count, sizeof *species);
    assert_ok(rk_trainer_init(ctx,
                              (rk_trainer_config){.shape = {INPUT_COUNT, width, BLOCK_COUNT},
                                                  .species_count = species_count,
                                                  .batch_size = record_count,
                                                  .loss = loss,
                                                  .positive_weight = 20,
                                                  .dropout = 0.5F},
                              &problem->trainer));
    problem->batch = (rk_training_batch){.record_count = record_count,
                                         .species = species,
                                         .fill_inputs = copy_inputs,
                                         .source = problem,
                                         .random = {12}};
    problem->width = width;
    problem->row_count = rk_loss_count_rows(loss, record_count);
    problem->inputs = allocate_test_memory(problem->row_count, sizeof *problem->inputs);
    problem->dropout_factors = allocate_test_memory(problem->row_count, sizeof *problem->dropout_factors);
    problem->parameters = allocate_test_memory(problem->trainer.parameter_count, sizeof *problem->parameters);
    for (size_t i = 0; i < record_count; i++)
        species[i] = (uint32_t)rk_random_below(&random, species_count);
    for (size_t i = 0; i < problem->row_count * INPUT_COUNT; i++)
        problem->inputs[i / INPUT_COUNT][i % INPUT_COUNT] = (float)rk_random_between(&random, -1, 1);
    for (size_t i = 0; i < problem->trainer.parameter_count; i++)
        problem->parameters[i] = problem->trainer.state->values[i] =
            (float)(rk_random_between(&random, -1.8, 1.8) / sqrt((double)width));
    record_dropout_factors(problem);
    return problem;
}

/* Applies the layer whose parameters start at `weights`. Returns the start of the next layer's parameters. */
static const double *apply_relu_layer(const gradient_problem *problem, const double *weights,
                                      const double *in, size_t in_count, double *out) {
    const double *biases = weights + problem->width * in_count;
    for (size_t unit = 0; unit < problem->width; unit++) {
        out[unit] = biases[unit];
        for (size_t i = 0; i < in_count; i++)
            out[unit] += weights[unit * in_count + i] * in[i];
        out[unit] = out[unit] > 0 ? out[unit] : 0;
    }
    return biases + problem->width;
}

static void encode_row(const gradient_problem *problem, size_t row, double *features) {
    double in[INPUT_COUNT] = {problem->inputs[row][0], problem->inputs[row][1], problem->inputs[row][2]},
           inner[WIDE_WIDTH], outer[WIDE_WIDTH];
    const double *next = apply_relu_layer(problem, problem->parameters, in, INPUT_COUNT, features);
    for (size_t block = 0; block < BLOCK_COUNT; block++) {
        next = apply_relu_layer(problem, next, features, problem->width, inner);
        for (size_t i = 0; i < problem->width; i++)
            inner[i] *= problem->dropout_factors[row][block][i];
        next = apply_relu_layer(problem, next, inner, problem->width, outer);
        for (size_t i = 0; i < problem->width; i++)
            features[i] += outer[i];
    }
}

static double compute_probability(const gradient_problem *problem, const double *features, size_t species) {
    double logit = 0;
    for (size_t i = 0; i < problem->width; i++)
        logit +=
            problem->parameters[problem->trainer.encoder_size + species * problem->width + i] * features[i];
    return 1 / (1 + exp(-logit));
}

static double compute_negative_log(double probability) {
    return -log(probability + 1e-5);
}

static double compute_reference_loss(const gradient_problem *problem) {
    size_t species_count = problem->trainer.config.species_count, record_count = problem->batch.record_count;
    rk_loss_kind kind = problem->trainer.config.loss;
    rk_random random = rk_random_fork(problem->batch.random, rk_divide_up(problem->row_count, RK_SHARD_ROWS));
    double sum = 0, record_features[WIDE_WIDTH], random_features[WIDE_WIDTH];
    for (size_t row = 0; row < record_count; row++) {
        size_t species = problem->batch.species[row];
        encode_row(problem, row, record_features);
        encode_row(problem, kind == RK_LOSS_SLDS ? row : record_count + row, random_features);
        if (kind == RK_LOSS_SSDL)
            sum += compute_negative_log(compute_probability(problem, record_features, species)) +
                   compute_negative_log(1 - compute_probability(problem, random_features, species));
        if (kind == RK_LOSS_SLDS)
            sum += compute_negative_log(compute_probability(problem, record_features, species)) +
                   compute_negative_log(
                       1 - compute_probability(problem, record_features,
                                               (species + 1 + rk_random_below(&random, species_count - 1)) %
                                                   species_count));
        for (size_t j = 0; kind == RK_LOSS_FULL && j < species_count; j++)
            sum +=
                ((j == species ? 20 * compute_negative_log(compute_probability(problem, record_features, j))
                               : compute_negative_log(1 - compute_probability(problem, record_features, j))) +
                 compute_negative_log(1 - compute_probability(problem, random_features, j))) /
                (double)species_count;
    }
    return sum / (double)record_count;
}

/* Compares the gradient of every `stride`th parameter with a central finite difference. */
static void check_gradient(rk_loss_kind kind, size_t width, size_t record_count, size_t species_count,
                           size_t stride) {
    gradient_problem *problem = make_problem(kind, width, record_count, species_count);
    double loss = 0;
    assert_ok(rk_trainer_backward(ctx, &problem->trainer, &problem->batch, &loss));
    assert_near(loss, compute_reference_loss(problem), 2e-6 * loss);
    for (size_t i = 0; i < problem->trainer.parameter_count; i += stride) {
        const double step = 1e-7, original = problem->parameters[i];
        problem->parameters[i] = original + step;
        double upper_loss = compute_reference_loss(problem);
        problem->parameters[i] = original - step;
        double slope = (upper_loss - compute_reference_loss(problem)) / (2 * step);
        problem->parameters[i] = original;
        assert_near(problem->trainer.gradient[i], slope, 1e-6 + 1e-4 * fabs(slope));
    }
    rk_trainer_free(&problem->trainer);
}

TEST(every_gradient_of_each_loss_matches_finite_differences) {
    check_gradient(RK_LOSS_FULL, NARROW_WIDTH, 13, 5, 1);
    check_gradient(RK_LOSS_FULL, NARROW_WIDTH, 1, 1, 1);
    check_gradient(RK_LOSS_SSDL, NARROW_WIDTH, 13, 5, 1);
    check_gradient(RK_LOSS_SLDS, NARROW_WIDTH, 13, 5, 1);
}

TEST(gradients_match_across_shards_partitions_and_tiles) {
    check_gradient(RK_LOSS_FULL, NARROW_WIDTH, 601, 7, 11);
    check_gradient(RK_LOSS_FULL, NARROW_WIDTH, 9, 4199, 499);
    check_gradient(RK_LOSS_SSDL, NARROW_WIDTH, 601, 7, 11);
    check_gradient(RK_LOSS_SLDS, NARROW_WIDTH, 601, 7, 11);
}

TEST(gradients_match_in_wide_layers) {
    check_gradient(RK_LOSS_FULL, WIDE_WIDTH, 6, 5, 499);
}

static size_t count_heads_with_gradient(const gradient_problem *problem) {
    size_t count = 0;
    for (size_t s = 0; s < problem->trainer.config.species_count; s++) {
        const float *row = problem->trainer.gradient + problem->trainer.encoder_size + s * problem->width;
        count += rk_dot_product(row, row, problem->width) > 0;
    }
    return count;
}

/* Compares 20 steps, each with different species, with a reference that updates every parameter at every
 * step. */
static void check_adam(rk_loss_kind loss, size_t record_count, size_t species_count,
                       size_t max_heads_with_gradient) {
    gradient_problem *problem = make_problem(loss, NARROW_WIDTH, record_count, species_count);
    size_t parameter_count = problem->trainer.parameter_count;
    uint32_t *species = allocate_test_memory(record_count, sizeof *species);
    problem->batch.species = species;
    double *mean = allocate_test_memory(parameter_count, sizeof *mean),
           *variance = allocate_test_memory(parameter_count, sizeof *variance);
    for (int step = 1; step <= 20; step++) {
        for (size_t i = 0; i < record_count; i++)
            species[i] = (uint32_t)rk_random_below(&problem->batch.random, species_count);
        assert_ok(rk_trainer_backward(ctx, &problem->trainer, &problem->batch, nullptr));
        assert_uint_in_range(count_heads_with_gradient(problem), 1, max_heads_with_gradient);
        for (size_t i = 0; i < parameter_count; i++) {
            double gradient = problem->trainer.gradient[i];
            mean[i] = 0.9 * mean[i] + 0.1 * gradient;
            variance[i] = 0.999 * variance[i] + 0.001 * gradient * gradient;
            problem->parameters[i] -=
                0.01 * mean[i] / (1 - pow(0.9, step)) / (sqrt(variance[i] / (1 - pow(0.999, step))) + 1e-8);
        }
        assert_ok(rk_trainer_update(ctx, &problem->trainer, 0.01));
        for (size_t i = 0; i < parameter_count; i++) {
            assert_near(problem->trainer.state->values[i], problem->parameters[i], 1e-6);
            assert_true(problem->trainer.gradient[i] == 0);
        }
    }
    rk_trainer_free(&problem->trainer);
}

TEST(adam_matches_the_published_update_over_many_steps) {
    check_adam(RK_LOSS_FULL, 13, 5, 5);
}

TEST(heads_with_zero_gradient_still_get_dense_adam_updates) {
    check_adam(RK_LOSS_SSDL, 3, 40, 3);
    check_adam(RK_LOSS_SLDS, 3, 40, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_gradient_of_each_loss_matches_finite_differences),
        SCRATCH_TEST(gradients_match_across_shards_partitions_and_tiles),
        SCRATCH_TEST(gradients_match_in_wide_layers),
        SCRATCH_TEST(adam_matches_the_published_update_over_many_steps),
        SCRATCH_TEST(heads_with_zero_gradient_still_get_dense_adam_updates),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
