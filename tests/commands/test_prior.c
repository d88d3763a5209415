/* The prior and checklist commands, against hand-computed values. A hull scores 1 inside, and 0 far outside.
 */
#include "support/command_fixtures.h"

#include "models/pairs.h"
#include "models/scorer.h"

#include <math.h>

#define LONG_HEADER "photo,longitude,latitude,species,probability,true_species\n"
#define RANKING_HEADER "photo,rank,species,probability,prior,posterior\n"

/* Photo a lies in Alpha's hull, b in Beta's, and c in none; d has no coordinates. */
static const char PREDICTIONS[] = LONG_HEADER "a,22,2,Beta b,0.75,Alpha a\n"
                                              "b,27.5,-12.5,Beta b,0.25,Beta b\n"
                                              "a,22,2,alpha_a,0.25,Alpha a\n"
                                              "b,27.5,-12.5,Omega o,0.5,Beta b\n"
                                              "c,100,40,Alpha a,0.125,Gamma c\n"
                                              "c,100,40,Gamma c,0.5,Gamma c\n"
                                              "d,NA,NA,Alpha a,0.5,Alpha a\n"
                                              "d,NA,NA,Beta b,0.25,Alpha a\n";
/* With a delta of 0.25, a's weights are 0.25 * 1 and 0.75 * 0.25, which normalize to 4/7 and 3/7. */
static const char RANKING[] = RANKING_HEADER "a,1,Alpha a,0.25,1,0.571429\na,2,Beta b,0.75,0.25,0.428571\n"
                                             "b,1,Omega o,0.5,1,0.666667\nb,2,Beta b,0.25,1,0.333333\n"
                                             "c,1,Gamma c,0.5,0.25,0.8\nc,2,Alpha a,0.125,0.25,0.2\n"
                                             "d,1,Alpha a,0.5,1,0.666667\nd,2,Beta b,0.25,1,0.333333\n";

static void fit_hulls(void) {
    write_three_species();
    run_ok("rangekit fit records.csv --model hull -o model");
}

TEST(prior_reranks_and_reports_overall_and_per_species_accuracy) {
    fit_hulls();
    write_text("in.csv", PREDICTIONS);
    run_result result = run_ok("rangekit prior model in.csv --delta 0.25 --per-species by.csv -o out.csv");
    assert_string_equal(read_file("out.csv", nullptr), RANKING);
    assert_string_equal(result.out,
                        "top-1 accuracy over 4 photos: classifier alone 50.00, with the prior 75.00, "
                        "with the prior but no delta 50.00\n");
    assert_contains(result.err, "not in the model, so with a prior of 1 (1): Omega o.");
    assert_contains(result.err, "keep the classifier's ranking: 1.");
    assert_string_equal(read_file("by.csv", nullptr),
                        "species,photos,top1_classifier,top1_prior,top1_prior_no_delta,gain\n"
                        "Alpha a,2,0.5,1,1,0.5\nBeta b,1,0,0,0,0\nGamma c,1,1,1,0,0\n");
}

TEST(wide_format_taxon_ids_and_synonyms_give_same_ranking) {
    fit_hulls();
    write_text("taxa.json", "[{\"taxon_id\": 7, \"latin_name\": \"Alpha a\"}]");
    write_text("synonyms.csv", "synonym,accepted\nOld b,Beta b\n");
    write_text("in.csv", "image;lat;lon;top1;top1_prob;class_2;score_2;class_3;score_3\n"
                         "a;2;22;Old b;0,75;7.0;0,25;;\nb;-12,5;27,5;Omega o;0,5;Beta b;0,25;NA;NA\n"
                         "c;40;100;Gamma c;0,5;7;0,125;;\nd;;;7;0,5;Beta b;0,25;;\n");
    run_ok("rangekit prior model in.csv --delta 0.25 --taxa taxa.json --synonyms synonyms.csv -o out.csv");
    assert_string_equal(read_file("out.csv", nullptr), RANKING);
}

TEST(binary_prior_uses_masked_range_and_breaks_ties_by_probability_then_name) {
    fit_hulls();
    /* At a threshold of 0 the range is all land. Gamma has no threshold, so its prior is 1. */
    write_text("thresholds.csv", "species,threshold\nAlpha a,1\nBeta b,0\n");
    write_text("in.csv", LONG_HEADER "in,22,2,Beta b,0.25,\nin,22,2,Alpha a,0.25,\n"
                                     "sea,-30,0,Beta b,0.5,\nsea,-30,0,Gamma c,0.25,\n");
    run_ok("rangekit prior model in.csv --thresholds thresholds.csv --delta 0.5 -o out.csv");
    assert_string_equal(read_file("out.csv", nullptr),
                        RANKING_HEADER "in,1,Alpha a,0.25,1,0.5\nin,2,Beta b,0.25,1,0.5\n"
                                       "sea,1,Beta b,0.5,0.5,0.5\nsea,2,Gamma c,0.25,1,0.5\n");
    run_ok("rangekit prior model in.csv --thresholds thresholds.csv --mask none --top 1 -o top.csv");
    assert_string_equal(read_file("top.csv", nullptr),
                        RANKING_HEADER "in,1,Alpha a,0.25,1,0.5\nsea,1,Beta b,0.5,1,0.666667\n");
}

static void assert_predictions_rejected(const char *rows, const char *message) {
    write_text("in.csv", rows);
    assert_exit(run("rangekit prior model in.csv -o out.csv"), 1, message);
    assert_false(file_exists("out.csv"));
}

TEST(ambiguous_predictions_are_rejected) {
    fit_hulls();
    assert_predictions_rejected(LONG_HEADER "a,22,2,Alpha a,75,\n", "in.csv:2: 75 is outside 0..1");
    assert_predictions_rejected(LONG_HEADER "a,22,2,Alpha a,0.5,\na,23,2,Beta b,0.5,\n",
                                "in.csv:3: photo 'a' has another location");
    assert_predictions_rejected(LONG_HEADER "a,22,2,0,0.5,\n", "no class of the predictions (such as '0')");
    assert_predictions_rejected("lon,lat,species_1,prob_1,species_2\n22,2,Alpha a,0.5,Beta b\n",
                                "species_2 has no partner");
    assert_predictions_rejected("lon,lat,species,probability\n22,2,Alpha a,0.5\n", "no column called photo");
}

static void assert_pair_scores_match_matrix(const char *options) {
    constexpr size_t POINT_COUNT = RK_BLOCK_POINTS + 9;
    constexpr size_t SPECIES_COUNT = 3;
    constexpr size_t PAIR_COUNT = POINT_COUNT * SPECIES_COUNT;
    rk_point points[POINT_COUNT];
    size_t offsets[POINT_COUNT + 1] = {};
    uint32_t species[PAIR_COUNT];
    float scores[PAIR_COUNT] = {}, matrix[SPECIES_COUNT][POINT_COUNT];

    run_ok("rangekit fit records.csv %s -o model --force", options);
    RK_AUTO(rk_model) model = load_model("model");
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    for (size_t point = 0; point < POINT_COUNT; point++) {
        points[point] = (rk_point){point % 5 ? 19 + (double)(point % 11) : -61, 5 - (double)(point % 19)};
        offsets[point + 1] = offsets[point] + SPECIES_COUNT;
    }
    for (size_t i = 0; i < PAIR_COUNT; i++)
        species[i] = i % 7 ? (uint32_t)((i + i / SPECIES_COUNT) % SPECIES_COUNT) : RK_NO_SPECIES;
    assert_ok(rk_model_score_pairs(ctx, &model,
                                   &(rk_pairs){.points = points,
                                               .point_count = POINT_COUNT,
                                               .offsets = offsets,
                                               .species = species,
                                               .scores = scores}));
    assert_ok(rk_scorer_new(ctx, &model, &scorer));
    assert_ok(rk_scorer_score_points(ctx, scorer, 0, points, POINT_COUNT, (size_t[]){0, 1, 2}, SPECIES_COUNT,
                                     matrix[0], POINT_COUNT));
    for (size_t i = 0; i < PAIR_COUNT; i++)
        assert_near(scores[i], species[i] == RK_NO_SPECIES ? 0 : matrix[species[i]][i / SPECIES_COUNT], 0);
}

TEST(pair_scores_are_bit_identical_to_score_matrix) {
    write_three_species();
    assert_pair_scores_match_matrix("--model auto");
    assert_pair_scores_match_matrix("--model buffer");
    assert_pair_scores_match_matrix(TINY_SINR " --width 100 --epochs 2 --networks 3");
}

TEST(checklist_lists_species_at_point_or_in_area) {
    ADD_RECORDS("records.csv", "Alpha a", {20, 0}, {24, 0}, {24, 4}, {20, 4});
    ADD_RECORDS("records.csv", "Beta b", {23, 0}, {28, 0}, {28, 4}, {23, 4});
    ADD_RECORDS("records.csv", "Gamma c", {-62, -6}, {-60, -6}, {-60, -4});
    run_ok("rangekit fit records.csv --model hull -o model");
    write_text("thresholds.csv", "species,threshold\nAlpha a,0.5\nBeta b,0.5\nGamma c,0.5\n");
    assert_string_equal(run_ok("rangekit checklist model --at 23.5,2").out,
                        "species,score\nAlpha a,1\nBeta b,1\n");
    assert_string_equal(run_ok("rangekit checklist model --at -60.2,-5.8 --thresholds thresholds.csv").out,
                        "species,score,threshold,share_in_range\nGamma c,1,0.5,1\n");
    write_box("area.geojson", (rk_box){22, 1, 26, 3});
    run_ok("rangekit checklist model --area area.geojson --thresholds thresholds.csv -o list.csv");
    assert_near(read_table_number("list.csv", "Alpha a", "share_in_range"), 0.5, 0.02);
    assert_near(read_table_number("list.csv", "Beta b", "share_in_range"), 0.75, 0.02);
    assert_string_equal(run_ok("cut -d, -f1 list.csv").out, "species\nBeta b\nAlpha a\n");
    write_box("garden.geojson", (rk_box){21, 1, 21.0002, 1.0002});
    assert_string_equal(run_ok("rangekit checklist model --area garden.geojson").out,
                        "species,score\nAlpha a,1\n");
    assert_exit(run("rangekit checklist model --at 2,123"), 2, "a longitude and then a latitude");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(prior_reranks_and_reports_overall_and_per_species_accuracy),
        SCRATCH_TEST(wide_format_taxon_ids_and_synonyms_give_same_ranking),
        SCRATCH_TEST(binary_prior_uses_masked_range_and_breaks_ties_by_probability_then_name),
        SCRATCH_TEST(ambiguous_predictions_are_rejected),
        SCRATCH_TEST(pair_scores_are_bit_identical_to_score_matrix),
        SCRATCH_TEST(checklist_lists_species_at_point_or_in_area),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
