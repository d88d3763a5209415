/* Tests of saving and loading models, and of rejecting corrupt files. */
#include "support/support.h"

#include "io/model/model_file.h"
#include "models/interface.h"

#include <jansson.h>
#include <stdcountof.h>

static const char PATH[] = "model.safetensors";

static void fit_model(const char *options) {
    write_text(
        "in.csv",
        "species,lon,lat\nIso\u00ebtes a,11.2,48.3\nIso\u00ebtes a,12.1,48.9\nIso\u00ebtes a,12.6,47.4\n"
        "\"b \"\"c\"\"\",13.5,49.5\n");
    run_ok("rangekit fit in.csv %s -o %s --force", options, PATH);
}

/* Loads `bytes` as a model file. Returns the error message, or nullptr on success. */
static const char *get_load_error(const void *bytes, size_t size) {
    static char message[1024];
    rk_model model = {};
    remove("other");
    write_bytes("other", bytes, size);
    rk_status status = rk_model_load(ctx, "other", &model);
    rk_model_free(&model);
    if (status == RK_OK)
        return nullptr;
    assert_int_equal(status, RK_ERROR_INPUT);
    snprintf(message, sizeof message, "%s", rk_context_error(ctx));
    rk_clear_error(ctx);
    assert_contains(message, "other cannot be used as a model: ");
    return message;
}

static void assert_load_fails(const void *bytes, size_t size, const char *substring) {
    const char *message = get_load_error(bytes, size);
    require(message, "a model of %zu bytes was accepted", size);
    assert_contains(message, substring);
}

static size_t read_header_size(const char *file) {
    size_t length = 0;
    for (size_t i = 8; i-- > 0;)
        length = length << 8 | (unsigned char)file[i];
    return length;
}

TEST(every_kind_is_saved_again_to_the_same_bytes) {
    static const char *const KINDS[] = {"", "--model hull", "--model sinr --width 4 --epochs 1"};
    for (size_t i = 0; i < countof(KINDS); i++) {
        rk_model model = {};
        fit_model(KINDS[i]);
        assert_ok(rk_model_load(ctx, PATH, &model));
        assert_string_equal(model.species.items[0], "Iso\u00ebtes a");
        assert_string_equal(model.species.items[1], "b \"c\"");
        assert_ok(rk_model_save(ctx, &model, "again"));
        assert_true(are_files_equal(PATH, "again") && rk_is_model_file("again") &&
                    !rk_is_model_file("in.csv"));
        rk_model_free(&model);
    }
}

/* Other safetensors readers require these properties. */
TEST(metadata_values_are_strings_and_arrays_are_contiguous) {
    size_t size = 0;
    fit_model("--model hull");
    const char *file = read_file(PATH, &size), *name = nullptr;
    json_t *header = json_loadb(file + 8, read_header_size(file), 0, nullptr), *entry = nullptr;
    assert_true(read_header_size(file) % 8 == 0 && json_object_size(header) > 1);
    json_object_foreach(json_object_get(header, "__metadata__"), name, entry) {
        assert_true(json_is_string(entry));
    }
    json_object_del(header, "__metadata__");
    json_int_t start = 0, end = 0, expected_start = 0;
    json_object_foreach(header, name, entry) {
        assert_int_equal(json_unpack(entry, "{s:[II]}", "data_offsets", &start, &end), 0);
        assert_int_equal(start, expected_start);
        expected_start = end;
    }
    assert_int_equal(8 + read_header_size(file) + (size_t)expected_start, size);
    json_decref(header);
}

TEST(a_truncated_or_extended_file_is_rejected) {
    size_t size = 0;
    fit_model("--model hull");
    const char *file = read_file(PATH, &size);
    assert_null(get_load_error(file, size));
    for (size_t length = 0; length < size; length++)
        assert_load_fails(file, length, "it is truncated");
    assert_load_fails(file, size + 1, "belong to no tensor");
}

TEST(a_flipped_bit_in_any_byte_is_rejected) {
    size_t size = 0;
    fit_model("--model hull");
    char *file = read_file(PATH, &size);
    size_t data_offset = 8 + read_header_size(file);
    for (size_t offset = 0; offset < size; offset++) {
        char original = file[offset];
        file[offset] = (char)(original ^ 1 << offset % 8);
        assert_load_fails(file, size, offset < data_offset ? "" : "checksum differs");
        file[offset] = original;
    }
}

static void replace_in_header(char *file, const char *original, const char *replacement) {
    char *position = strstr(file + 8, original);
    require(position && strlen(original) == strlen(replacement), "no %s in the header", original);
    while (*replacement)
        *position++ = *replacement++;
}

TEST(a_later_format_version_requests_an_upgrade) {
    size_t size = 0;
    fit_model("--model buffer");
    char *file = read_file(PATH, &size);
    replace_in_header(file, "\"format_version\":\"2\"", "\"format_version\":\"3\"");
    replace_in_header(file, "F32", "F16");
    assert_load_fails(file, size, "its format is version 3, and this rangekit reads up to 2; upgrade");
}

TEST(an_unknown_kind_requests_an_upgrade_unless_it_is_corrupt) {
    size_t size = 0;
    rk_model model = {};
    fit_model("--model buffer");
    assert_ok(rk_model_load(ctx, PATH, &model));
    rk_model unknown_model = model;
    unknown_model.kind = &(rk_model_kind){.name = "oracle"};
    assert_ok(rk_model_save(ctx, &unknown_model, "later"));
    rk_model_free(&model);
    char *file = read_file("later", &size);
    assert_load_fails(file, size, "no model called 'oracle'; upgrade");
    replace_in_header(file, "oracle", "orbcle");
    assert_load_fails(file, size, "damaged");
}

TEST(a_malformed_tensor_is_rejected_despite_a_valid_checksum) {
    fit_model("--model sinr --width 4 --blocks 0 --epochs 1");
    rk_model model = {};
    assert_ok(rk_model_load(ctx, PATH, &model));
    for (rk_tensor *tensor = model.tensors.items; tensor < model.tensors.items + model.tensors.count;
         tensor++) {
        size_t size = 0;
        tensor->column_count--;
        assert_ok(rk_model_save(ctx, &model, "narrow"));
        tensor->column_count++;
        const char *file = read_file("narrow", &size);
        assert_load_fails(file, size, tensor->name);
    }
    rk_model_free(&model);
}

TEST(other_file_types_are_rejected_with_a_reason) {
    static const char FOREIGN[] =
        "\x36\0\0\0\0\0\0\0{\"w\":{\"dtype\":\"F16\",\"shape\":[1],\"data_offsets\":[0,2]}}ab";
    assert_load_fails(FOREIGN, sizeof FOREIGN - 1, "rangekit did not write it");
    write_text("in.csv", "species,lon,lat\na,100,1\n");
    assert_exit(run("rangekit predict in.csv --points in.csv"), 1,
                "in.csv cannot be used as a model: it is not a safetensors file");
    assert_exit(run("rangekit predict . --points in.csv"), 1, "it is a directory");
}

TEST(background_options_are_extracted_from_the_settings) {
    RK_AUTO(rk_model) original = {};
    RK_AUTO(rk_model) loaded = {};
    fit_model("--model hull");
    assert_ok(rk_model_load(ctx, PATH, &original));
    assert_false(original.uses_introduced_records);
    rk_model edited = original;
    edited.settings_json =
        "{\"background\":\"target-group\",\"region-km\":\"50\",\"drop-introduced\":\"false\"}";
    assert_ok(rk_model_save(ctx, &edited, "edited"));
    assert_ok(rk_model_load(ctx, "edited", &loaded));
    assert_string_equal(loaded.background_sources.background, "target-group");
    assert_string_equal(loaded.background_sources.region_km, "50");
    assert_null(loaded.background_sources.bias);
    assert_true(loaded.uses_introduced_records);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(background_options_are_extracted_from_the_settings),
        SCRATCH_TEST(every_kind_is_saved_again_to_the_same_bytes),
        SCRATCH_TEST(metadata_values_are_strings_and_arrays_are_contiguous),
        SCRATCH_TEST(a_truncated_or_extended_file_is_rejected),
        SCRATCH_TEST(a_flipped_bit_in_any_byte_is_rejected),
        SCRATCH_TEST(a_later_format_version_requests_an_upgrade),
        SCRATCH_TEST(an_unknown_kind_requests_an_upgrade_unless_it_is_corrupt),
        SCRATCH_TEST(a_malformed_tensor_is_rejected_despite_a_valid_checksum),
        SCRATCH_TEST(other_file_types_are_rejected_with_a_reason),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
