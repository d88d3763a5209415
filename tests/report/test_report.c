/* Tests of the HTML reports that need no browser; reports.test.js has the others. */
#include "support/command_fixtures.h"

#include "report/html/generalization.h"
#include "thresholds/sweep.h"

#include <openssl/evp.h>
#include <stdcountof.h>
#include <stdio.h>
#include <zlib.h>

/* Returns the decoded bytes of the data item `name` in the page at `path`. */
static const unsigned char *read_page_item(const char *path, const char *name, size_t *size) {
    constexpr size_t BUFFER_SIZE = 1 << 20;
    unsigned char id[128], *compressed = allocate_test_memory(BUFFER_SIZE, 1),
                           *bytes = allocate_test_memory(BUFFER_SIZE, 1);
    char tag[160];
    EVP_EncodeBlock(id, (const unsigned char *)name, (int)strlen(name));
    snprintf(tag, sizeof tag, "<p id=\"%s\">", id);
    const char *text = strstr(read_file(path, nullptr), tag);
    require(text, "%s has no %s", path, name);
    text += strlen(tag);
    int length = EVP_DecodeBlock(compressed, (const unsigned char *)text, (int)strcspn(text, "<"));
    uLongf uncompressed_size = BUFFER_SIZE - 1;
    assert_int_equal(uncompress(bytes, &uncompressed_size, compressed, (uLong)length), Z_OK);
    *size = uncompressed_size;
    return bytes;
}

static uint32_t read_varint(const unsigned char **cursor) {
    uint32_t value = *(*cursor)++;
    return value < 0x80 ? value : (value & 0x7f) + (read_varint(cursor) << 7);
}

/* Decodes the entry `name` of a payload. The caller frees the set. */
static rk_cell_set decode_cell_set(const void *payload, size_t size, const char *name) {
    char entry_header[64];
    size_t length = (size_t)snprintf(entry_header, sizeof entry_header, "%s%cc", name, 0);
    const unsigned char *cursor = memmem(payload, size, entry_header, length);
    require(cursor, "the payload has no cell set named %s", name);
    cursor += length;
    rk_cell_set set = {.resolution = (int)read_varint(&cursor)};
    for (rk_cell cell = read_varint(&cursor), run = 0; (run = read_varint(&cursor));
         cell += read_varint(&cursor))
        while (run--)
            assert_ok(rk_cell_set_insert(ctx, &set, cell++));
    return set;
}

TEST(a_cell_set_round_trips_or_is_coarsened_to_its_byte_budget) {
    rk_random random = rk_random_stream(1, "", "cells");
    for (size_t trial = 0; trial < 40; trial++) {
        RK_AUTO(rk_cell_set) set = {.resolution = 5};
        RK_AUTO(rk_payload) payload = {};
        size_t byte_budget = trial % 2 ? 200 : SIZE_MAX;
        for (rk_cell cell = 0, run = 0; run < 300; run++) {
            cell += (rk_cell)rk_random_below(&random, run % 10 ? 9 : 900);
            for (size_t remaining = rk_random_below(&random, run % 7 ? 5 : 800); remaining--;)
                assert_ok(rk_cell_set_insert(ctx, &set, cell++));
        }
        assert_ok(rk_payload_add_point_cells(ctx, &payload, "dots", &set, byte_budget));
        RK_AUTO(rk_cell_set) decoded = decode_cell_set(payload.chars, payload.length, "dots");
        rk_cell descendant_count = rk_get_cell_id_limit(5) / rk_get_cell_id_limit(decoded.resolution);
        if (trial % 2)
            assert_true(decoded.resolution < 5 && payload.length <= byte_budget + 20);
        else
            assert_true(descendant_count == 1 &&
                        rk_cell_set_count_cells(&decoded) == rk_cell_set_count_cells(&set));
        for (rk_cell cell = 0; cell < rk_tile_get_cell(set.tiles[set.tile_count - 1].id + 1, 0); cell++)
            assert_true(!rk_cell_set_contains(&set, cell) ||
                        rk_cell_set_contains(&decoded, cell / descendant_count));
    }
}

TEST(a_simplified_roc_curve_keeps_its_area) {
    rk_random random = rk_random_stream(1, "", "steps");
    for (size_t trial = 0; trial < 300; trial++) {
        size_t step_count = 1 + rk_random_below(&random, trial % 2 ? 2000 : 70), counts[2000][2] = {},
               totals[2] = {};
        for (size_t i = 0; i < 2 * step_count; i++)
            totals[i % 2] += counts[i / 2][i % 2] = (i < 2) + rk_random_below(&random, i % 2 ? 2 + i : 2);
        rk_roc_curve curve = {};
        rk_sweep sweep = rk_sweep_start(totals[0], totals[1]);
        sweep.curve = &curve;
        for (size_t i = 0; i < step_count; i++)
            rk_sweep_add_step(&sweep, 0, counts[i][0], counts[i][1]);
        assert_uint_in_range(curve.count, 1, RK_MAX_ROC_POINTS);
        double area = 0, pair_count = (double)totals[0] * (double)totals[1];
        rk_roc_point previous = {};
        for (size_t i = 0; i < curve.count; previous = curve.points[i++])
            area += (curve.points[i].false_positives - previous.false_positives) *
                    (curve.points[i].true_positives + previous.true_positives) / 2.0;
        assert_true(previous.true_positives == totals[0] && previous.false_positives == totals[1]);
        assert_near(area / pair_count, sweep.roc_area / pair_count, 0.005);
    }
}

TEST(the_report_is_listed_is_reproducible_and_does_not_affect_ranges) {
    write_three_species();
    static const char *const OPTIONS[] = {"", "--rule lpt-r", "--model hull"};
    for (size_t i = 0; i < countof(OPTIONS); i++) {
        run_ok("rangekit map records.csv %s --force --threads 1 -o one", OPTIONS[i]);
        run_ok("rangekit map records.csv %s --force --threads 3 -o other", OPTIONS[i]);
        assert_true(are_files_equal("one/report.html", "other/report.html"));
        assert_contains(read_file("other/run.json", nullptr), "report.html");
        run_ok("rangekit map records.csv %s --force --no-report -o other", OPTIONS[i]);
        assert_true(are_files_equal("one/ranges.gpkg", "other/ranges.gpkg"));
        assert_true(are_files_equal("one/species.csv", "other/species.csv"));
        assert_false(file_exists("other/report.html"));
    }
}

TEST(the_report_reveals_no_directory_and_no_location_finer_than_the_map) {
    size_t size = 0;
    rk_point site = {21.23457, 2.34568};
    ADD_RECORDS("records.csv", "Alpha a", site);
    write_text("names.csv", "synonym,accepted\nBeta b,Gamma c\n");
    run_ok("rangekit map records.csv --resolution 4 --bbox 21.2345,2.3456,21.2346,2.3457 --synonyms "
           "\"$PWD/names.csv\" --red-list --citation doi.org/10.1/a -o out");
    const unsigned char *species_payload = read_page_item("out/report.html", "0/Alpha a", &size);
    RK_AUTO(rk_cell_set) records = decode_cell_set(species_payload, size, "records");
    assert_true(records.resolution == 4 && rk_cell_set_count_cells(&records) == 1);
    assert_true(rk_cell_set_contains(&records, rk_cell_from_point(site, RK_FOOTPRINT_RESOLUTION) / 49));
    const char *run_metadata = (const char *)read_page_item("out/report.html", "run", &size);
    assert_contains(run_metadata, "\"synonyms\":\"names.csv\"");
    assert_contains(run_metadata, "\"citation\":\"doi.org/10.1/a\"");
    assert_null(strstr(run_metadata, "21.23"));
}

TEST(compared_paths_keep_only_distinguishing_directories) {
    size_t size = 0;
    write_three_species();
    run_ok(
        "rangekit map records.csv --model hull --no-report -o private/one && cp -r private/one private/two "
        "&& cp private/one/model.safetensors private/lone && rangekit compare records.csv --rules fixed "
        "--fitted private/one/model.safetensors --fitted private/two/model.safetensors --fitted private/lone "
        "--truth private/one/ranges.gpkg --resolution 3 -o out");
    const char *table = (const char *)read_page_item("out/report.html", "rules.csv", &size);
    assert_contains(table, "\none/model.safetensors,");
    assert_contains(table, "\ntwo/model.safetensors,");
    assert_contains(table, "\nlone,");
}

TEST(an_optional_report_is_written_atomically) {
    write_three_species();
    run_ok("rangekit map records.csv --model hull --no-report -o out");
    const char *evaluate = "rangekit evaluate out/ranges.gpkg --truth out/ranges.gpkg --report";
    assert_exit(run("%s page.csv", evaluate), 2, "name it .html");
    assert_exit(run("%s page.html --species Nobody", evaluate), 1, "Nobody");
    assert_string_equal(run_ok("ls -A | grep -v std").out, "out\nrecords.csv\n");
    run_ok("%s page.html", evaluate);
    assert_string_equal(run_ok("ls -A | grep -v std").out, "out\npage.html\nrecords.csv\n");
    assert_exit(run("%s page.html", evaluate), 1, "--force");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_cell_set_round_trips_or_is_coarsened_to_its_byte_budget),
        SCRATCH_TEST(a_simplified_roc_curve_keeps_its_area),
        SCRATCH_TEST(the_report_is_listed_is_reproducible_and_does_not_affect_ranges),
        SCRATCH_TEST(the_report_reveals_no_directory_and_no_location_finer_than_the_map),
        SCRATCH_TEST(compared_paths_keep_only_distinguishing_directories),
        SCRATCH_TEST(an_optional_report_is_written_atomically),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
