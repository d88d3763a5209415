/* Tests SINR against its published description (Cole et al. 2023). */
#include "models/network/sinr_training.h"
#include "support/command_fixtures.h"

#include <stdcountof.h>

constexpr int WIDTH = 136;
constexpr int BLOCK_COUNT = 2;

static const float *get_tensor_values(const rk_model *model, const char *layer, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "%s.%s", layer, suffix);
    const rk_tensor *found = rk_tensors_find(&model->tensors, name);
    require(found, "no tensor %s", name);
    return found->values;
}

static void apply_relu_layer(const rk_model *model, const char *layer, const double *in, size_t count,
                             double *out) {
    const float *weights = get_tensor_values(model, layer, "weight"),
                *biases = get_tensor_values(model, layer, "bias");
    for (size_t unit = 0; unit < WIDTH; unit++) {
        double sum = biases[unit];
        for (size_t i = 0; i < count; i++)
            sum += weights[unit * count + i] * in[i];
        out[unit] = fmax(sum, 0);
    }
}

static double compute_reference_score(const rk_model *model, size_t species, const double *inputs,
                                      size_t count) {
    const char *layers[BLOCK_COUNT][2] = {{"feats.2.w1", "feats.2.w2"}, {"feats.3.w1", "feats.3.w2"}};
    double hidden[WIDTH], inner[WIDTH], outer[WIDTH], logit = 0;
    apply_relu_layer(model, "feats.0", inputs, count, hidden);
    for (size_t block = 0; block < BLOCK_COUNT; block++) {
        apply_relu_layer(model, layers[block][0], hidden, WIDTH, inner);
        apply_relu_layer(model, layers[block][1], inner, WIDTH, outer);
        for (size_t i = 0; i < WIDTH; i++)
            hidden[i] += outer[i];
    }
    for (size_t i = 0; i < WIDTH; i++)
        logit += get_tensor_values(model, "class_emb", "weight")[species * WIDTH + i] * hidden[i];
    return 1 / (1 + exp(-logit));
}

/* Compares the scores of `predict` with the reference. The network uses `input_count` of the five inputs
 * (four for the coordinates, then one layer), starting at `first_input`. */
static void check_scores(const char *options, size_t first_input, size_t input_count) {
    /* Cells of 90 by 90 degrees. The seven with values have mean 4 and standard deviation 2. */
    write_raster("heat.tif", (test_raster){.width = 4,
                                           .height = 2,
                                           .left = -180,
                                           .top = 90,
                                           .cell_width = 90,
                                           .cell_height = 90,
                                           .nodata = "-1",
                                           .cells = (double[]){1, 2, 3, 4, 5, 6, 7, -1}});
    write_text("points.csv", "id,lon,lat\ncenter,-135,45\nbetween,-22.5,45\nbeside gap,90,-45\n");
    const char *ids[] = {"center", "between", "beside gap"};
    const double points[][3] = {
        {-135, 45, (1 - 4) / 2.0}, {-22.5, 45, (2.25 - 4) / 2}, {90, -45, (7 - 4) / 4.0}};
    const char *layers = first_input + input_count == 5 ? "--layers heat.tif" : "";
    run_ok("rangekit fit records.csv --model sinr --width %d --blocks %d --epochs 3 %s %s -o m --force",
           WIDTH, BLOCK_COUNT, layers, options);
    run_ok("rangekit predict m --points points.csv %s -o scores.csv --force", layers);
    RK_AUTO(rk_model) model = load_model("m");
    for (size_t i = 0; i < countof(points); i++) {
        double x = M_PI * points[i][0] / 180, y = M_PI * points[i][1] / 90;
        double inputs[] = {sin(x), sin(y), cos(x), cos(y), points[i][2]};
        for (size_t s = 0; s < model.species.count; s++)
            assert_near(read_table_number("scores.csv", ids[i], model.species.items[s]),
                        compute_reference_score(&model, s, inputs + first_input, input_count), 1e-6);
    }
}

TEST(scores_match_the_reference_on_coordinates_layers_and_both) {
    write_three_species();
    check_scores("", 0, 4);
    check_scores("", 0, 5);
    check_scores("--inputs layers", 4, 1);
}

TEST(defaults_match_the_published_values) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 1});
    const char *info = run_ok("rangekit fit records.csv --model sinr -o m && rangekit info m").out;
    assert_contains(info,
                    "\"loss\":\"full\",\"inputs\":\"auto\",\"epochs\":\"10\",\"batch-size\":\"2048\","
                    "\"learning-rate\":\"0.0005\",\"decay\":\"0.98\",\"record-cap\":\"1000\","
                    "\"width\":\"256\",\"blocks\":\"4\",\"dropout\":\"0.5\",\"positive-weight\":\"2048\"");
}

/* Trains on 5 records of one species and 100 of another. The caller frees the result. */
static rk_trainer train_network(size_t epoch_count, double learning_rate, double decay) {
    rk_point points[105] = {{10, 10}};
    rk_records records = {
        .species = {(char *[]){"A", "B"}, 2, 0}, .offsets = (size_t[]){0, 5, 105}, .points = points};
    rk_network_options options = {.epoch_count = epoch_count,
                                  .batch_size = 16,
                                  .record_cap = 30,
                                  .width = 64,
                                  .block_count = 1,
                                  .learning_rate = learning_rate,
                                  .learning_rate_decay = decay,
                                  .positive_weight = 2};
    rk_trainer trainer = {};
    assert_ok(rk_sinr_train(ctx, &options, 0, 1, &records, &(rk_sinr_inputs){.has_coordinates = true},
                            nullptr, &trainer));
    return trainer;
}

static void assert_uniform_within(const float *values, size_t count, double limit) {
    double mean = 0, mean_magnitude = 0;
    for (size_t i = 0; i < count; i++) {
        assert_near(values[i], 0, limit);
        mean += values[i] / (double)count;
        mean_magnitude += fabsf(values[i]) / (double)count;
    }
    assert_near(mean, 0, 2 * limit / sqrt((double)count));
    assert_near(mean_magnitude, limit / 2, limit / sqrt((double)count));
}

TEST(initial_weights_are_uniform_within_the_fan_in_bound) {
    RK_AUTO(rk_trainer) trainer = train_network(1, 0, 1);
    assert_uniform_within(trainer.encoder.weights[0], 256, 0.5);
    assert_uniform_within(trainer.encoder.biases[0], 64, 0.5);
    assert_uniform_within(trainer.encoder.weights[2], 4096, 0.125);
    assert_uniform_within(trainer.encoder.biases[2], 64, 0.125);
    assert_uniform_within(trainer.head, 128, 0.125);
}

TEST(learning_rate_decays_after_each_epoch_of_capped_records) {
    RK_AUTO(rk_trainer) one_epoch = train_network(1, 0.01, 1);
    RK_AUTO(rk_trainer) decayed = train_network(4, 0.01, 0);
    assert_int_equal(one_epoch.state->step_count, 3); /* 5 + 30 records in batches of 16 */
    assert_int_equal(decayed.state->step_count, 12);
    assert_memory_equal(one_epoch.state->values, decayed.state->values,
                        one_epoch.parameter_count * sizeof(float));
}

TEST(record_cap_samples_uniformly) {
    rk_point points[10], sampled[3];
    rk_records records = {.species = {(char *[]){"A"}, 1, 0}, .offsets = (size_t[]){0, 10}, .points = points};
    double sample_counts[10] = {};
    for (int i = 0; i < 10; i++)
        points[i] = (rk_point){i, 0};
    for (size_t seed = 0; seed < 5000; seed++) {
        assert_int_equal(rk_records_sample_points(&records, 0, 3, seed, sampled), 3);
        for (int i = 0; i < 3; i++)
            sample_counts[(int)sampled[i].longitude]++;
    }
    for (int i = 0; i < 10; i++)
        assert_near(sample_counts[i] / 5000, 0.3, 0.025);
}

TEST(each_loss_separates_the_species_ranges) {
    const char *losses[] = {"full", "ssdl", "slds"};
    write_three_species();
    for (size_t i = 0; i < countof(losses); i++) {
        run_ok("rangekit fit records.csv " TINY_SINR " --loss %s -o m --force", losses[i]);
        RK_AUTO(rk_model) model = load_model("m");
        assert_true(score_point(&model, "Alpha a", (rk_point){22, 2}) > 0.7);
        assert_true(score_point(&model, "Gamma c", (rk_point){-61, -5}) > 0.7);
        assert_true(score_point(&model, "Alpha a", (rk_point){-61, -5}) < 0.3);
    }
}

TEST(too_few_steps_give_an_undertrained_warning) {
    add_random_records("records.csv", "Alpha a", (rk_box){20, 0, 24, 4}, 100);
    const char *command =
        "rangekit map records.csv --model sinr --width 64 --blocks 1 --resolution 3 -o out --force";
    assert_contains(run_ok("%s", command).err,
                    "undertrained: too few steps to learn a range; raise --epochs");
    assert_contains(read_table_text("out/species.csv", "Alpha a", "status"), "undertrained");
    assert_null(strstr(run_ok("%s --epochs 100", command).err, "undertrained"));
}

TEST(ensemble_score_is_the_mean_over_consecutive_seeds) {
    const rk_point points[] = {{22, 2}, {27, -12}, {10, -5}};
    double sums[countof(points)] = {};
    write_three_species();
    for (int seed = 7; seed < 10; seed++) {
        run_ok("rangekit fit records.csv " TINY_SINR " --epochs 3 --record-cap 40 --seed %d -o one --force",
               seed);
        RK_AUTO(rk_model) single = load_model("one");
        for (size_t i = 0; i < countof(points); i++)
            sums[i] += score_point(&single, "Beta b", points[i]);
    }
    run_ok("rangekit fit records.csv " TINY_SINR
           " --epochs 3 --record-cap 40 --seed 7 --networks 3 -o three");
    RK_AUTO(rk_model) ensemble = load_model("three");
    for (size_t i = 0; i < countof(points); i++)
        assert_near(score_point(&ensemble, "Beta b", points[i]), sums[i] / 3, 1e-7);
    assert_null(rk_tensors_find(&ensemble.tensors, "class_emb.weight"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(scores_match_the_reference_on_coordinates_layers_and_both),
        SCRATCH_TEST(defaults_match_the_published_values),
        SCRATCH_TEST(initial_weights_are_uniform_within_the_fan_in_bound),
        SCRATCH_TEST(learning_rate_decays_after_each_epoch_of_capped_records),
        SCRATCH_TEST(record_cap_samples_uniformly),
        SCRATCH_TEST(each_loss_separates_the_species_ranges),
        SCRATCH_TEST(ensemble_score_is_the_mean_over_consecutive_seeds),
        SCRATCH_TEST(too_few_steps_give_an_undertrained_warning),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
