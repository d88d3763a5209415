/* Tests the scorer's batching, pruning, confinement and error handling, with a mock kind. */
#include "support/support.h"

#include "models/interface.h"
#include "models/scorer.h"

#include <math.h>

constexpr size_t SPECIES_COUNT = 2 * RK_BLOCK_SPECIES + 3;
constexpr size_t FAILING_SPECIES = 1000;

/* The score is the species index plus the longitude. */
static rk_status score_mock_block(rk_context *context, const rk_model *, rk_block *block,
                                  const size_t *species, size_t species_count) {
    for (size_t s = 0; s < species_count; s++) {
        if (species[s] == FAILING_SPECIES)
            return rk_fail(context, RK_ERROR_INPUT, "mock failure");
        for (size_t i = 0; i < block->point_count; i++)
            block->scores[s][i] = (float)((double)species[s] + block->points[i].longitude);
    }
    return RK_OK;
}

static bool is_odd_species(const rk_model *, rk_block *, size_t species, float) {
    return species % 2;
}

static void confine_to_north(const rk_model *, size_t, const rk_point *points, size_t point_count,
                             float *scores) {
    for (size_t i = 0; i < point_count; i++)
        scores[i] = points[i].latitude < 0 ? 0 : scores[i];
}

static bool intersects_north(const rk_model *, size_t, rk_cap cap) {
    return cap.center.z + cap.radius_km >= 0;
}

static const rk_model_kind MOCK_KIND = {.name = "mock",
                                        .score_block = score_mock_block,
                                        .is_block_below = is_odd_species,
                                        .support_intersects_cap = intersects_north,
                                        .confine = confine_to_north};
static const rk_model MOCK_MODEL = {.kind = &MOCK_KIND};

TEST(points_and_species_span_several_blocks) {
    constexpr size_t point_count = RK_BLOCK_POINTS + 5;
    rk_point points[point_count];
    size_t species[SPECIES_COUNT];
    float (*scores)[point_count] = allocate_test_memory(SPECIES_COUNT, sizeof *scores);
    for (size_t i = 0; i < point_count; i++)
        points[i] = (rk_point){(double)i / 4, -10};
    for (size_t s = 0; s < SPECIES_COUNT; s++)
        species[s] = SPECIES_COUNT - s;
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    assert_ok(rk_scorer_new(ctx, &MOCK_MODEL, &scorer));
    assert_ok(rk_scorer_score_points(ctx, scorer, 0, points, point_count, species, SPECIES_COUNT,
                                     (float *)scores, point_count));
    for (size_t s = 0; s < SPECIES_COUNT; s++)
        for (size_t i = 0; i < point_count; i++)
            assert_near(scores[s][i], (double)species[s] + points[i].longitude, 0);
}

TEST(scorer_returns_a_failure_and_remains_usable) {
    float score = 0;
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    assert_ok(rk_scorer_new(ctx, &MOCK_MODEL, &scorer));
    assert_fails(
        rk_scorer_score_points(ctx, scorer, 0, &(rk_point){}, 1, &(size_t){FAILING_SPECIES}, 1, &score, 1),
        RK_ERROR_INPUT, "mock failure");
    assert_ok(rk_scorer_score_points(ctx, scorer, 0, &(rk_point){}, 1, &(size_t){2}, 1, &score, 1));
    assert_near(score, 2, 0);
}

typedef struct {
    bool has_thresholds;
    size_t requested_count, consumed_count;
    float scores[SPECIES_COUNT][2];
} block_results;

static bool get_next_species(void *user, rk_species_request *out) {
    block_results *results = user;
    out->species = out->tag = results->requested_count++;
    out->has_thresholds = results->has_thresholds;
    return out->species < SPECIES_COUNT;
}

static rk_status store_scores(rk_context *, void *user, const rk_species_request *request,
                              const float *scores) {
    block_results *results = user;
    memcpy(results->scores[request->tag], scores, sizeof *results->scores);
    results->consumed_count++;
    return RK_OK;
}

/* Scores all species at one northern and one southern point. */
static block_results score_two_points(bool is_confined, bool has_thresholds) {
    block_results results = {.has_thresholds = has_thresholds};
    rk_block_request request = {.points = (rk_point[]){{1, 10}, {2, -10}},
                                .point_count = 2,
                                .is_confined = is_confined,
                                .user = &results,
                                .next_species = get_next_species,
                                .consume = store_scores};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    assert_ok(rk_scorer_new(ctx, &MOCK_MODEL, &scorer));
    assert_ok(rk_scorer_score_block(ctx, scorer, 0, &request));
    return results;
}

TEST(block_scores_are_confined_only_on_request) {
    block_results unconfined = score_two_points(false, false), confined = score_two_points(true, false);
    assert_int_equal(confined.consumed_count, SPECIES_COUNT);
    for (size_t s = 0; s < SPECIES_COUNT; s++) {
        assert_near(unconfined.scores[s][1], (double)s + 2, 0);
        assert_near(confined.scores[s][0], (double)s + 1, 0);
        assert_near(confined.scores[s][1], 0, 0);
    }
}

TEST(species_below_their_threshold_are_skipped) {
    block_results results = score_two_points(false, true);
    assert_int_equal(results.consumed_count, (SPECIES_COUNT + 1) / 2);
    for (size_t s = 0; s < SPECIES_COUNT; s++)
        assert_near(results.scores[s][0], s % 2 ? 0 : (double)s + 1, 0);
}

TEST(view_with_a_margin_widens_the_support_and_is_unconfined) {
    rk_predictors layers = {.extent = {-180, -90, 180, 90}};
    rk_cap southern_cap = {rk_vector_from_point((rk_point){0, -10}), 1}; /* about 1,100 km from the equator */
    assert_false(rk_model_support_intersects_cap(&MOCK_MODEL, 0, southern_cap, true));
    assert_true(rk_model_support_intersects_cap(&MOCK_MODEL, 0, southern_cap, false));
    rk_model unchanged = rk_model_make_view(&MOCK_MODEL, &layers, NAN),
             narrow = rk_model_make_view(&MOCK_MODEL, &layers, 1000),
             wide = rk_model_make_view(&MOCK_MODEL, &layers, 1200);
    assert_true(rk_model_has_study_area(&unchanged));
    assert_false(rk_model_has_study_area(&wide));
    assert_false(rk_model_support_intersects_cap(&narrow, 0, southern_cap, true));
    assert_true(rk_model_support_intersects_cap(&wide, 0, southern_cap, true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(points_and_species_span_several_blocks),
        SCRATCH_TEST(scorer_returns_a_failure_and_remains_usable),
        SCRATCH_TEST(block_scores_are_confined_only_on_request),
        SCRATCH_TEST(species_below_their_threshold_are_skipped),
        SCRATCH_TEST(view_with_a_margin_widens_the_support_and_is_unconfined),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
