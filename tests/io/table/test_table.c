/* The table reader, the CSV writer and decimal conversions. */
#include "support/archives.h"
#include "support/support.h"
#include "support/thread_team.h"

#include "base/random.h"
#include "io/table/csv_writer.h"
#include "io/table/decimal.h"
#include "io/table/table.h"

#include <fcntl.h>
#include <math.h>
#include <stdcountof.h>
#include <stdio.h>
#include <unistd.h>

static const rk_column_request COLUMNS[] = {{"species", true}, {"threshold|cut", false}, {"rule", false}};

static rk_table *open_table(const char *path) {
    rk_table *table = nullptr;
    assert_ok(rk_table_open(ctx, path, nullptr, COLUMNS, countof(COLUMNS), &table));
    return table;
}

static bool read_row(rk_table *table) {
    bool has_row = false;
    assert_ok(rk_table_read_row(ctx, table, &has_row));
    return has_row;
}

TEST(finds_columns_by_name_and_by_index) {
    write_zip("a.zip", "notes.txt", "nothing", "a.csv",
              "Species:;all\nsite;Cut;SPECIES;\nx;1.234,5;a\ny;NA;b\nz;one;c\n");
    rk_table *table = open_table("a.zip");
    double number = 0;
    assert_int_equal(rk_table_get_header(table)->count, 3);
    assert_string_equal(rk_table_get_header(table)->items[0], "site");
    assert_true(rk_table_get_column(table, 0) == 2 && rk_table_has_column(table, 1) &&
                !rk_table_has_column(table, 2));
    assert_true(read_row(table) && rk_table_get_line(table) == 3 && rk_table_get_field(table, 2).length == 0);
    assert_ok(rk_table_parse_number(ctx, table, 1, &number));
    assert_near(number, 1234.5, 0);
    assert_true(read_row(table) &&
                rk_field_equals(rk_table_get_column_field(table, 0), rk_field_from_string("y")));
    assert_ok(rk_table_parse_number(ctx, table, 1, &number));
    assert_true(isnan(number) && read_row(table));
    assert_fails(rk_table_parse_number(ctx, table, 1, &number), RK_ERROR_INPUT,
                 "a.zip/a.csv:5: Cut 'one' is not a number");
    assert_false(read_row(table));
    rk_table_free(table);

    write_text("b.csv", "name,cut\na,1\n");
    assert_fails(rk_table_open(ctx, "b.csv", nullptr, COLUMNS, 1, &table), RK_ERROR_INPUT,
                 "no 'species' column among: name, cut");
}

TEST(parses_thousands_separators_unless_ambiguous) {
    static const struct {
        const char *text;
        char decimal_separator;
        double value;
    } CASES[] = {{"1,234.5", 0, 1234.5},
                 {"1.234,5", 0, 1234.5},
                 {"\u22121\u00a0234,5", 0, -1234.5},
                 {"1,234,567", 0, 1234567},
                 {"0,125", 0, 0.125},
                 {"1,234", '.', 1234},
                 {"1,234", ',', 1.234},
                 {"1.234", ',', 1234},
                 {"1.5", ',', 1.5},
                 {"1,234", 0, NAN},
                 {"1,23,4", 0, NAN},
                 {"--1", 0, NAN},
                 {"1 2", 0, NAN}};
    for (size_t i = 0; i < countof(CASES); i++) {
        double value = 0;
        bool is_parsed =
            rk_field_parse_number(rk_field_from_string(CASES[i].text), CASES[i].decimal_separator, &value);
        require(is_parsed ? value == CASES[i].value : isnan(CASES[i].value), "%s was parsed as %g",
                CASES[i].text, value);
    }
}

TEST(decimal_conversions_match_the_c_library) {
    rk_random random = {1};
    char actual[RK_NUMBER_SIZE + 1], expected[64];
    for (int i = 0; i < 60000; i++) {
        double value =
            rk_random_between(&random, -1, 1) * pow(10, i % 2 ? 2.3 : rk_random_between(&random, -70, 12));
        double parsed = 0;
        int length = snprintf(expected, sizeof expected, "%.*f", i % 19, value);
        assert_true(rk_decimal_parse(expected, (size_t)length, &parsed));
        require(parsed == strtod(expected, nullptr), "%s", expected);
        value = i % 3 ? value : parsed;
        actual[rk_decimal_format_exact(value, actual)] = '\0';
        require(strtod(actual, nullptr) == value, "%.17g as %s", value, actual);
        actual[rk_decimal_format(value, 1 + i % 13, actual)] = '\0';
        snprintf(expected, sizeof expected, "%.*g", 1 + i % 13, value);
        assert_string_equal(actual, expected);
    }
    actual[rk_decimal_format_exact(-118.7066955299, actual)] = '\0';
    assert_string_equal(actual, "-118.7066955299");
    actual[rk_decimal_format_count(UINT64_MAX, actual)] = '\0';
    assert_string_equal(actual, "18446744073709551615");
}

/* Fills `text` with CSV metacharacters and letters. It has no outer whitespace, which the reader trims. */
static rk_field generate_text(rk_random *random, char text[16]) {
    static const char EDGE_CHARS[] = "ab\"',;=-+@\\1", INNER_CHARS[] = "ab\"',;\t\n =\\";
    size_t length = 1 + rk_random_below(random, 15);
    for (size_t i = 0; i < length; i++) {
        const char *alphabet = i && i + 1 < length ? INNER_CHARS : EDGE_CHARS;
        text[i] = alphabet[rk_random_below(random, strlen(alphabet))];
    }
    return (rk_field){text, length};
}

static constexpr size_t BLOCK_ROWS = 500;
static constexpr size_t BLOCK_COUNT = 70;

static void write_random_block(rk_csv *block, const void *, size_t index) {
    rk_random random = {index};
    char text[16];
    for (size_t i = 0; i < BLOCK_ROWS; i++) {
        rk_csv_write_field(block, generate_text(&random, text));
        rk_csv_write_count(block, index);
        rk_csv_write_field(block, generate_text(&random, text));
        rk_csv_end_row(block);
    }
}

TEST(arbitrary_text_round_trips_through_csv) {
    rk_csv *csv = nullptr;
    rk_context_begin(ctx, 2, 1 << 28);
    assert_ok(rk_csv_open(ctx, "a.csv", "species,cut,rule", &csv));
    assert_ok(rk_csv_write_blocks(ctx, csv, nullptr, BLOCK_COUNT, write_random_block, nullptr));
    assert_ok(rk_csv_finish(ctx, csv));
    rk_csv_free(csv);

    rk_table *table = open_table("a.csv");
    char text[16];
    for (size_t index = 0; index < BLOCK_COUNT; index++) {
        rk_random random = {index};
        for (size_t i = 0; i < 2 * BLOCK_ROWS; i++) {
            assert_true(i % 2 || read_row(table));
            rk_field expected = generate_text(&random, text), actual = rk_table_get_field(table, i % 2 * 2);
            require(rk_field_equals(actual, expected), "[%.*s] was read back as [%.*s]",
                    RK_FIELD_FORMAT_ARGS(expected), RK_FIELD_FORMAT_ARGS(actual));
        }
    }
    assert_false(read_row(table));
    rk_table_free(table);
}

TEST(escapes_formulas_but_not_numbers_and_reports_write_errors) {
    rk_csv *csv = nullptr;
    assert_ok(rk_csv_open(ctx, "a.csv", nullptr, &csv));
    rk_csv_write_string(csv, "=1+1");
    rk_csv_write_string(csv, "-1.5");
    rk_csv_write_number(csv, NAN, 6);
    rk_csv_end_row(csv);
    assert_ok(rk_csv_finish(ctx, csv));
    rk_csv_free(csv);
    assert_string_equal(read_file("a.csv", nullptr), "'=1+1,-1.5,NA\n");

    if (!file_exists("/dev/full"))
        return;
    assert_ok(rk_csv_open(ctx, "/dev/full", "a", &csv));
    assert_fails(rk_csv_finish(ctx, csv), RK_ERROR_SYSTEM, "cannot write /dev/full");
    rk_csv_free(csv);
}

TEST(single_line_fields_are_quoted_without_line_breaks_or_formula_escapes) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    rk_field text;
    assert_ok(rk_csv_open_in_memory(ctx, &csv));
    rk_csv_write_single_line(csv, "=a");
    rk_csv_write_single_line(csv, "b\r\n\"c\"");
    rk_csv_end_row(csv);
    assert_ok(rk_csv_take_text(ctx, csv, &text));
    assert_true(rk_field_equals(text, rk_field_from_string("\"=a\",\"b  \"\"c\"\"\"\n")));
}

static rk_status open_standard_input(rk_context *context, size_t, void *) {
    RK_AUTO_PTR(rk_table) table = nullptr;
    return rk_table_open(context, "-", nullptr, COLUMNS, countof(COLUMNS), &table);
}

TEST(distributed_run_rejects_standard_input_without_closing_it) {
    write_text("a.csv", "species\na\n");
    assert_non_null(freopen("a.csv", "rb", stdin));
    assert_fails(run_on_team(2, open_standard_input, nullptr), RK_ERROR_USAGE, "cannot be a pipe");
    assert_int_not_equal(fcntl(STDIN_FILENO, F_GETFD), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(finds_columns_by_name_and_by_index),
        SCRATCH_TEST(parses_thousands_separators_unless_ambiguous),
        SCRATCH_TEST(decimal_conversions_match_the_c_library),
        SCRATCH_TEST(arbitrary_text_round_trips_through_csv),
        SCRATCH_TEST(escapes_formulas_but_not_numbers_and_reports_write_errors),
        SCRATCH_TEST(single_line_fields_are_quoted_without_line_breaks_or_formula_escapes),
        SCRATCH_TEST(distributed_run_rejects_standard_input_without_closing_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
