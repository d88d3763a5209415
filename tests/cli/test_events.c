/* The event protocol and the binary data frames that the Python and R packages use (bindings/README.md). */
#include "support/cleaning.h"
#include "support/command_fixtures.h"

#include "io/table/data_frame_stream.h"

#include <math.h>
#include <stdcountof.h>

static void append_bytes(rk_string_buffer *frame, const void *bytes, size_t size) {
    assert_ok(rk_string_buffer_append(ctx, frame, bytes, size));
}

static void append_column_header(rk_string_buffer *frame, const char *name, int32_t string_count) {
    append_bytes(frame, name, strlen(name) + 1);
    append_bytes(frame, &string_count, sizeof string_count);
}

/* The caller frees the buffer. */
static rk_string_buffer make_four_row_frame(void) {
    static const char STRINGS[] = "=a1\0b2,\n\"c\"";
    rk_string_buffer frame = {};
    append_bytes(&frame, RK_DATA_FRAME_SIGNATURE, strlen(RK_DATA_FRAME_SIGNATURE));
    append_bytes(&frame, (int32_t[]){4, 3, 0, 0}, 4 * sizeof(int32_t));
    append_column_header(&frame, "species", 2);
    append_bytes(&frame, STRINGS, sizeof STRINGS);
    append_bytes(&frame, (int32_t[]){2, 0, 1, 1}, 4 * sizeof(int32_t));
    append_column_header(&frame, "longitude", -1);
    append_bytes(&frame, (double[]){0.1 + 0.2, 21, NAN, -3.5}, 4 * sizeof(double));
    append_column_header(&frame, "latitude", -1);
    append_bytes(&frame, (double[]){45, 46, 47, 40}, 4 * sizeof(double));
    return frame;
}

TEST(a_binary_data_frame_is_read_regardless_of_the_encoding_option) {
    RK_AUTO(rk_string_buffer) frame = make_four_row_frame();
    write_bytes("frame.csv", frame.chars, frame.length);
    assert_string_equal(get_cleaned_rows("frame.csv encoding=UTF-16"),
                        "'=a1,-3.5,40\n\"b2, \"\"c\"\"\",0.30000000000000004,45\n");
    assert_contains(get_dropped_rows("frame.csv"), "frame.csv,4,no coordinates");
}

TEST(a_truncated_or_corrupt_data_frame_is_rejected) {
    RK_AUTO(rk_string_buffer) frame = make_four_row_frame();
    size_t signature_length = strlen(RK_DATA_FRAME_SIGNATURE);
    for (size_t length = signature_length; length < frame.length; length++) {
        write_bytes("frame.csv", frame.chars, length);
        assert_fails(run_clean("frame.csv"), RK_ERROR_INPUT, "truncated or damaged");
    }
    /* The byte offsets of the row, column and string counts, and of the first row's string index. */
    const size_t offsets[] = {signature_length, signature_length + 4, signature_length + 24,
                              signature_length + 40};
    const int32_t invalid_counts[] = {-2, 5, INT32_MAX};
    for (size_t i = 0; i < countof(offsets) * countof(invalid_counts); i++) {
        char *copy = memcpy(allocate_test_memory(frame.length, 1), frame.chars, frame.length);
        memcpy(copy + offsets[i / countof(invalid_counts)], &invalid_counts[i % countof(invalid_counts)],
               sizeof *invalid_counts);
        write_bytes("frame.csv", copy, frame.length);
        assert_fails(run_clean("frame.csv"), RK_ERROR_INPUT, "truncated or damaged");
    }
}

TEST(progress_notes_completion_and_errors_are_events) {
    write_three_species();
    run_result result = run_ok("rangekit --events map records.csv --model hull --force=false -o maps");
    assert_contains(result.err, "progress\t100\t");
    assert_contains(result.err, "\nnote\t180 rows read");
    assert_contains(result.err, "\ncompletion\tMapped 3 species\tmaps\n");
    assert_exit(run("rangekit --events clean nowhere.csv"), 1, "error\tsystem\tcannot read nowhere.csv");
    assert_exit(run("rangekit --events mpa"), 2, "error\tusage\tunknown command 'mpa'");
    assert_exit(run("rangekit --events clean records.csv --thn=5"), 2,
                "error\tusage\tclean has no option --thn");
    assert_exit(run("rangekit --events clean"), 2, "error\tusage\tan input file is missing.\tUsage: ");
}

TEST(the_lines_of_a_value_are_list_items) {
    write_text("in.csv", "species,lon,lat,presence\na1,20,50,0\na1,0,0,1\na1,30,50,1\n");
    assert_string_equal(
        run_ok("rangekit --events clean in.csv '--keep=absent\nzero' '--bbox=-1\n-1\n25\n60'").out,
        "species,longitude,latitude\na1,0,0\na1,20,50\n");
}

TEST(lengths_in_meters_are_converted_and_a_numeric_crs_is_an_epsg_code) {
    write_text(
        "in.csv",
        "species,x,y,uncertainty\na1,500000,5000000,10\na1,500000,5000800,10\na1,500000,5100000,900\n");
    assert_contains(run_ok("rangekit --events clean in.csv --crs=32633 '--thin=700 m'").err, "3 used");
    assert_contains(
        run_ok("rangekit --events clean in.csv --crs=32633 '--thin=900 m' '--max-uncertainty=800 m'").err,
        "1 used");
    assert_exit(run("rangekit --events clean in.csv '--seed=5 m'"), 2, "--seed takes an integer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_binary_data_frame_is_read_regardless_of_the_encoding_option),
        SCRATCH_TEST(a_truncated_or_corrupt_data_frame_is_rejected),
        SCRATCH_TEST(progress_notes_completion_and_errors_are_events),
        SCRATCH_TEST(the_lines_of_a_value_are_list_items),
        SCRATCH_TEST(lengths_in_meters_are_converted_and_a_numeric_crs_is_an_epsg_code),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
