/* Backward compatibility of model files. format-1/ has a model of each family written by version 0.1.0, and
 * the scores that it gave. Existing files must keep their scores, so never regenerate these fixtures. */
#include "support/command_fixtures.h"
#include "support/support.h"

#include "io/file.h"
#include "io/model/model_file.h"
#include "io/model/safetensors.h"

#include <stdcountof.h>
#include <stdio.h>

#define FIXTURE_DIRECTORY TESTS_DIRECTORY "/io/model/format-1/"

static void check_scores(const char *model, const char *options) {
    const char *point_names[] = {"middle", "edge", "corner"}, *species[] = {"a", "b"};
    char expected_path[4096];
    snprintf(expected_path, sizeof expected_path, "%s%s.csv", FIXTURE_DIRECTORY, model);
    run_ok("rangekit predict '%s%s.safetensors' --points '%spoints.csv' %s -o scores.csv --force",
           FIXTURE_DIRECTORY, model, FIXTURE_DIRECTORY, options);
    for (size_t i = 0; i < countof(point_names); i++)
        for (size_t s = 0; s < countof(species); s++)
            assert_near(read_table_number("scores.csv", point_names[i], species[s]),
                        read_table_number(expected_path, point_names[i], species[s]), 1e-4);
}

TEST(format_1_files_reproduce_their_recorded_scores) {
    const char *location_models[] = {"sinr", "hull", "buffer"};
    const char *layer_models[] = {"auto", "maxent",          "logistic", "bayes",
                                  "hddt", "forest-balanced", "ensemble"};
    for (size_t i = 0; i < countof(location_models); i++)
        check_scores(location_models[i], "");
    for (size_t i = 0; i < countof(layer_models); i++)
        check_scores(layer_models[i], "--layers '" FIXTURE_DIRECTORY "layers'");
}

/* In auto-without-layers, species a has three cells, which format 1 scored by distance alone. Species b lives
 * in the Pacific off Panama, and format 1 did not measure its distances by water. */
#define AUTO_MODEL_PATH FIXTURE_DIRECTORY "auto-without-layers.safetensors"

TEST(format_1_sparse_and_marine_species_reproduce_their_recorded_scores) {
    const char *point_names[] = {"middle", "edge", "near", "pacific", "margin", "caribbean"};
    run_ok("rangekit predict '%s' --points '%sauto-without-layers-points.csv' -o scores.csv", AUTO_MODEL_PATH,
           FIXTURE_DIRECTORY);
    for (size_t i = 0; i < 2 * countof(point_names); i++) {
        const char *point_name = point_names[i / 2], *species = i % 2 ? "a" : "b";
        assert_near(read_table_number("scores.csv", point_name, species),
                    read_table_number(FIXTURE_DIRECTORY "auto-without-layers.csv", point_name, species),
                    1e-4);
    }
}

static void assert_no_habitat_or_expected_f1(const rk_model *model) {
    assert_false(model->has_habitat);
    assert_true(isnan(rk_model_estimate_f1(model, 1, (rk_range_areas){1e4, 2e4, 3e4})));
}

TEST(migrated_model_has_no_habitat_or_expected_f1_even_if_saved_again) {
    RK_AUTO(rk_model) migrated = load_model(AUTO_MODEL_PATH);
    assert_no_habitat_or_expected_f1(&migrated);
    assert_ok(rk_model_save(ctx, &migrated, "saved.safetensors"));
    RK_AUTO(rk_model) saved = load_model("saved.safetensors");
    assert_no_habitat_or_expected_f1(&saved);
    assert_near(score_point(&saved, "b", (rk_point){-84.8, 5}),
                score_point(&migrated, "b", (rk_point){-84.8, 5}), 0);
}

/* Parses and opens a file of `metadata` and `tensors`, ignoring its checksum. */
static rk_status open_without_checksum(json_t *metadata, const rk_tensors *tensors) {
    RK_AUTO_PTR(FILE) file = fopen("edited.safetensors", "w+b");
    RK_AUTO(rk_model) model = {};
    bool is_intact = false;
    assert_non_null(file);
    assert_ok(rk_safetensors_write(ctx, file, metadata, tensors));
    size_t size = (size_t)ftell(file);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    RK_TRY(rk_model_read(ctx, file, size, &model, &is_intact));
    return rk_model_open(ctx, &model);
}

TEST(malformed_format_1_tensors_are_input_errors) {
    const char *names[] = {"auto.profiles", "auto.sites", "calibration.limits", "calibration.weights"};
    size_t size = 0;
    char *bytes = read_file(AUTO_MODEL_PATH, &size);
    RK_AUTO_PTR(FILE) file = fmemopen(bytes, size, "rb");
    RK_AUTO(rk_safetensors_header) header = {};
    RK_AUTO(rk_tensors) tensors = {};
    assert_ok(rk_safetensors_read_header(ctx, file, size, &header));
    assert_ok(rk_safetensors_read_tensors(ctx, file, &header, &tensors));
    assert_ok(open_without_checksum(header.metadata, &tensors));
    for (size_t i = 0; i < countof(names); i++) {
        rk_tensor *tensor = (rk_tensor *)rk_tensors_find(&tensors, names[i]), original = *tensor;
        rk_tensor variants[] = {original, original, original, original};
        variants[0].column_count--;
        variants[1].row_count = 0;
        variants[2].type = RK_UINT32;
        variants[3].name = "renamed";
        for (size_t v = 0; v < countof(variants); v++) {
            *tensor = variants[v];
            rk_status status = open_without_checksum(header.metadata, &tensors);
            *tensor = original;
            assert_fails(status, RK_ERROR_INPUT, names[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(format_1_files_reproduce_their_recorded_scores),
        SCRATCH_TEST(format_1_sparse_and_marine_species_reproduce_their_recorded_scores),
        SCRATCH_TEST(migrated_model_has_no_habitat_or_expected_f1_even_if_saved_again),
        SCRATCH_TEST(malformed_format_1_tensors_are_input_errors),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
