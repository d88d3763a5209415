/* End-to-end tests of evaluate, compare --rules, and the threshold rules that use expert maps. */
#include "support/command_fixtures.h"

#include <stdcountof.h>

#define COARSE " --resolution 4 --force"
#define EVALUATE "rangekit evaluate model --thresholds thresholds.csv -o scores.csv" COARSE " --truth "

/* Each species scores 1 inside the bounding box of its records, and 0 elsewhere. */
static void fit_hull_model(void) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 0}, {24, 0}, {24, 4}, {20, 4});
    ADD_RECORDS("records.csv", "Beta b", {26, -14}, {29, -14}, {29, -11}, {26, -11});
    run_ok("rangekit fit records.csv --model hull -o model");
    write_text("thresholds.csv", "species,threshold\nAlpha a,0.5\nBeta b,0.5\nDelta d,0.5\n");
}

static void assert_scores(const char *species, double f1, double average_precision, double oracle_f1) {
    assert_near(read_table_number("scores.csv", species, "f1"), f1, 1e-5);
    assert_near(read_table_number("scores.csv", species, "average_precision"), average_precision, 1e-5);
    assert_near(read_table_number("scores.csv", species, "oracle_f1"), oracle_f1, 1e-5);
    assert_near(read_table_number("scores.csv", species, "oracle_distance"), f1 - oracle_f1, 1e-5);
}

TEST(partial_truth_evaluates_only_listed_cells) {
    fit_hull_model();
    write_text("truth.csv",
               "species,longitude,latitude,present\nAlpha a,21,1,1\nBeta b,27,-12,1\nalpha_a,21,1,0\n"
               "Alpha a,23,1,0\nAlpha a,23,3,1\nAlpha a,30,1,1\nAlpha a,32,1,0\nAlpha a,34,1,0\n"
               "Beta b,20,-12,1\nBeta b,22,-12,1\nBeta b,24,-12,0\nGamma c,1,1,1\n");
    write_text("groups.csv", "species,group\nAlpha a,birds\nBeta b,frogs\n");
    run_result result = run_ok(EVALUATE "truth.csv --mask none --groups groups.csv");
    /* Two of the three cells inside the range are presences, and one of the three outside it. */
    assert_scores("Alpha a", 2.0 / 3, 2.0 / 3 * 2 / 3 + 0.5 / 3, 2.0 / 3);
    assert_scores("Beta b", 0.5, 1.0 / 3 + 0.75 * 2 / 3, 6.0 / 7);
    assert_near(read_table_number("scores.csv", "Beta b", "oracle_threshold"), 0, 0);
    assert_contains(result.out, "mean F1 58.3, precision 83.3, recall 50.0, over 2 species");
    assert_contains(result.out, "oracle F1 76.2, distance -17.9");
    assert_contains(run_ok("echo '%s' | tr -s ' '", result.out).out,
                    "frogs 1 50.0 100.0 33.3 83.3 85.7 -35.7\n");
    assert_contains(result.out, "1 to 9");
    assert_contains(result.err, "In the truth but not in the model (1): Gamma c");
    assert_contains(result.err, "In the thresholds but not in the model (1): Delta d");

    run_ok("rangekit ranges model --thresholds thresholds.csv -o r.gpkg" COARSE);
    assert_contains(run_ok("rangekit evaluate r.gpkg --truth truth.csv" COARSE).out,
                    "mean F1 58.3, precision 83.3");

    /* Cells outside --region are excluded at every threshold, and score 0 for average precision. */
    write_box("region.gpkg", (rk_box){21, -20, 40, -5});
    run_ok(EVALUATE "truth.csv --region region.gpkg");
    assert_scores("Beta b", 0.5, 1.0 / 3 + 0.75 * 2 / 3, 4.0 / 6);
    assert_near(read_table_number("scores.csv", "Alpha a", "oracle_f1"), 0, 0);

    write_text("truth.csv", "species,longitude,latitude,present\nAlpha a,21,1,1\nAlpha a,21,1,-1\n");
    assert_exit(run(EVALUATE "truth.csv"), 1, "truth.csv:3: a row of truth needs");
}

TEST(json_truth_accepts_any_key_order_and_taxon_ids) {
    fit_hull_model();
    write_text("taxa.json", "[{\"taxon_id\": 7, \"latin_name\": \"Alpha a\"}]");
    write_text("a.json", "{\"locs\": [[21, 1], [23.0, 1e0],\n[30, 1], [32, 1]], \"taxa_presence\": {\"7\": "
                         "[0, 2], \"8\": [1]}}");
    write_text("b.json",
               "{\"taxa_presence\":{\"8\":[1],\"7\":[2,0]},\"n\":4,\"locs\":[[21,1],[23,1],[30,1],[32,1]]}");
    for (const char *name = "ab"; *name; name++) {
        assert_contains(run_ok(EVALUATE "%c.json --taxa taxa.json --mask none", *name).err,
                        "not in the model (1): 8");
        assert_scores("Alpha a", 0.5, 0.5, 4.0 / 6);
    }
    write_text("a.json", "{\"locs\": [[21, 1]], \"taxa_presence\": {\"7\": [1]}}");
    assert_exit(run(EVALUATE "a.json"), 1, "item 1 of 7 is not an index into the 1 locs");
    write_text("a.json", "{\"locs\": [[21, 1], [22");
    assert_exit(run(EVALUATE "a.json"), 1, "a.json: expected [longitude, latitude] in degrees at byte");
}

/* Four species whose scores decrease with distance from their records. Each expert map is slightly larger
 * than the extent of the records. */
static void fit_buffer_model_with_expert_maps(void) {
    const char *maps[] = {"POLYGON((19 -1,25 -1,25 5,19 5,19 -1))|Alpha a",
                          "POLYGON((25 -15,30 -15,30 -10,25 -10,25 -15))|Beta b",
                          "POLYGON((-63 -7,-59 -7,-59 -3,-63 -3,-63 -7))|Gamma c",
                          "POLYGON((9 19,14 19,14 24,9 24,9 19))|Delta d"};
    write_three_species();
    add_random_records("records.csv", "Delta d", (rk_box){10, 20, 13, 23}, 12);
    write_polygons("truth.gpkg", "ranges", "EPSG:4326", "species", maps, countof(maps));
    run_ok("rangekit fit records.csv --model buffer --buffer-km 150 -o model");
}

static double read_rule_metric(const char *rule, const char *column) {
    run_ok("cut -d, -f4- out/rules.csv > by_rule.csv");
    return read_table_number("by_rule.csv", rule, column);
}

TEST(expert_rules_are_evaluated_on_held_out_data) {
    static const char *const RULES[] = {"oracle", "single-best", "subsample", "learned-forest"};
    fit_buffer_model_with_expert_maps();
    run_ok("rangekit compare records.csv --fitted model --truth truth.gpkg --rules all -o out" COARSE);
    for (size_t i = 0; i < countof(RULES); i++) {
        assert_contains(
            run_ok(
                "rangekit threshold model records.csv --rule %s --truth truth.gpkg -o thresholds.csv" COARSE,
                RULES[i])
                .err,
            "used expert maps");
        run_ok(EVALUATE "truth.gpkg");
        const char *mean =
            run_ok("awk -F, 'NR > 1 && $2 != \"NA\" {sum += $2; n++} END {print sum / n}' scores.csv").out;
        assert_near(strtod(mean, nullptr), read_rule_metric(i == 2 ? "subsample:5" : RULES[i], "f1"), 1e-5);
        assert_true(strtod(mean, nullptr) > 0.7);
        run_ok("cp thresholds.csv %s-thresholds.csv && cp scores.csv %s.csv", RULES[i], RULES[i]);
    }
    assert_near(read_table_number("oracle.csv", "Beta b", "oracle_distance"), 0, 0);
    assert_string_equal(read_table_text("subsample-thresholds.csv", "Beta b", "expert_map"),
                        "sampled 5% with seed 1");
    assert_near(read_table_number("subsample.csv", "Alpha a", "truth_cells") /
                    read_table_number("oracle.csv", "Alpha a", "truth_cells"),
                0.95, 0.04);
    assert_string_equal(run_ok("grep -c taught thresholds.csv").out, "3\n");
    assert_near(read_rule_metric("learned-mlp", "species"), 1, 0);

    run_ok("rangekit threshold model --rule single-best --truth truth.gpkg --species 'Beta b' -o "
           "one.csv" COARSE);
    assert_string_equal(read_table_text("one.csv", "Beta b", "threshold"),
                        read_table_text("single-best-thresholds.csv", "Beta b", "threshold"));
    run_ok("rangekit map records.csv --model buffer --buffer-km 150 --rule subsample --truth truth.gpkg -o "
           "maps" COARSE);
    assert_string_equal(run_ok("cut -d, -f5,13 maps/species.csv").out,
                        run_ok("cut -d, -f3,7 subsample-thresholds.csv").out);
}

TEST(compare_iterates_losses_and_seeds_independently_of_thread_count) {
    write_three_species();
    write_text("truth.csv",
               "species,longitude,latitude,present\nAlpha a,21,1,1\nAlpha a,27,-12,0\nAlpha a,25,-3,1\n"
               "Beta b,27,-12,1\nBeta b,26,-8,0\n");
    for (int threads = 1; threads <= 2; threads++)
        run_ok("rangekit compare records.csv --width 16 --blocks 0 --epochs 3 --losses full,ssdl --seeds 2 "
               "--rules random:5x,learned-forest "
               "--percentiles 10 --truth truth.csv --threads %d -o out%d",
               threads, threads);
    assert_true(are_files_equal("out1/rules_by_species.csv", "out2/rules_by_species.csv"));
    assert_contains(read_file("out1/rules.csv", nullptr), "sinr,ssdl,coordinates,lpt-r:10,presences,2,0,");
    assert_string_equal(run_ok("grep -c ',Alpha a,' out1/rules_by_species.csv").out, "12\n");
    run_ok("rangekit fit records.csv --model sinr --width 16 --blocks 0 --epochs 3 --loss ssdl --seed 2 -o "
           "model");
    run_ok("rangekit threshold model records.csv --rule random --absence-ratio 5 --seed 2 -o thresholds.csv");
    assert_contains(run_ok("grep 'ssdl.*5x.*,2,Alpha' out1/rules_by_species.csv").out,
                    read_table_text("thresholds.csv", "Alpha a", "threshold"));
}

TEST(target_rule_reports_missing_threshold) {
    add_random_records("records.csv", "Alpha a", (rk_box){20, 0, 24, 4}, 20);
    assert_contains(run_ok("rangekit map records.csv --model buffer --rule target -o out").err,
                    "target has no answer");
    assert_contains(read_table_text("out/species.csv", "Alpha a", "status"), "no answer");
    run_ok("rangekit threshold out/model.safetensors records.csv --rule target -o thresholds.csv");
    assert_true(isnan(read_table_number("thresholds.csv", "Alpha a", "threshold")));

    static const char *const INVALID_OPTIONS[][2] = {
        {"--rule oracle", "give them with --truth"},
        {"--rule lpt", "give the records"},
        {"records.csv --truth t.gpkg", "uses no expert maps"},
        {"records.csv --rule lpt --absence-ratio 2", "is for --rule random"}};
    for (size_t i = 0; i < countof(INVALID_OPTIONS); i++)
        assert_exit(run("rangekit threshold out/model.safetensors %s", INVALID_OPTIONS[i][0]), 2,
                    INVALID_OPTIONS[i][1]);
}

static double get_column_index(int, int column, int) {
    return column;
}

TEST(per_species_rules_sample_layers_or_background_table) {
    write_raster(
        "east.tif",
        (test_raster){.width = 4, .height = 2, .left = 20, .top = 2, .compute_value = get_column_index});
    ADD_RECORDS("records.csv", "Alpha a", {21.5, 0.5}, {23.5, 0.5}, {23.5, 1.5});
    ADD_RECORDS("records.csv", "Beta b", {20.5, 0.5}, {22.5, 0.5}, {22.5, 1.5}, {21.5, 1.5});
    run_ok("rangekit map records.csv --layers east.tif --model logistic --rule mean -o out" COARSE);
    write_text("points.csv", "site,longitude,latitude\n0,20.5,1.5\n1,21.5,1.5\n2,22.5,1.5\n3,23.5,1.5\n");
    run_ok("rangekit predict out/model.safetensors --layers east.tif --points points.csv -o scores.csv");
    double scores[4];
    for (size_t i = 0; i < countof(scores); i++)
        scores[i] = read_table_number("scores.csv", (char[]){(char)('0' + i), 0}, "Alpha a");
    assert_near(read_table_number("out/species.csv", "Alpha a", "threshold"),
                (scores[0] + scores[1] + scores[2] + scores[3]) / 4, 1e-6);
    /* F1 is 4/5 at the score of the last raster column, and 6/9 at that of the second. */
    run_ok("rangekit threshold out/model.safetensors records.csv --layers east.tif --rule target -o "
           "thresholds.csv");
    assert_near(read_table_number("thresholds.csv", "Alpha a", "threshold"), scores[3], 0);

    write_text("p.csv", "species,x,y,east\nAlpha a,1,1,1\nAlpha a,2,1,3\n");
    write_text("b.csv", "x,y,east\n5,1,0\n6,1,2\n");
    run_ok("rangekit threshold out/model.safetensors p.csv --background b.csv --rule mean -o thresholds.csv "
           "--force");
    assert_near(read_table_number("thresholds.csv", "Alpha a", "threshold"), (scores[0] + scores[2]) / 2,
                1e-6);
    assert_exit(run("rangekit threshold out/model.safetensors p.csv --rule mean"), 2, "give --background");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(partial_truth_evaluates_only_listed_cells),
        SCRATCH_TEST(json_truth_accepts_any_key_order_and_taxon_ids),
        SCRATCH_TEST(expert_rules_are_evaluated_on_held_out_data),
        SCRATCH_TEST(compare_iterates_losses_and_seeds_independently_of_thread_count),
        SCRATCH_TEST(target_rule_reports_missing_threshold),
        SCRATCH_TEST(per_species_rules_sample_layers_or_background_table),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
