/* Per-species models on layers: background sampling, study areas and the resulting ranges. */
#include "models/per_species/samples.h"
#include "support/command_fixtures.h"

#include <stdcountof.h>

static double get_column_or_row(int band, int column, int row) {
    return band ? row : column;
}

static double get_sampling_effort(int, int column, int) {
    return column < 5 ? 1 : 3;
}

static double compute_fraction_below(const rk_sites *sites, size_t predictor, float limit) {
    size_t count = 0;
    for (size_t i = 0; i < sites->count; i++)
        count += rk_sites_get_values(sites, i)[predictor] < limit;
    return (double)count / (double)sites->count;
}

/* Returns the negatives of one species with three records in two raster cells. The caller frees them. */
static rk_sites collect_negatives(rk_background_config config, double buffer_km) {
    rk_point points[] = {{4.2, 30.2}, {4.7, 30.7}, {5.5, 30.5}};
    rk_records records = {
        .species = {.items = (char *[]){"A"}, .count = 1}, .offsets = (size_t[]){0, 3}, .points = points};
    rk_predictors *layers = open_layers("grid.tif");
    config.options = &(rk_background_options){.max_point_count = 4000, .region_buffer_km = buffer_km};
    rk_fit_request request = {.records = &records,
                              .selected_species = &(size_t){},
                              .selected_count = 1,
                              .layers = layers,
                              .background = &config};
    rk_samples samples = {};
    rk_tensors tensors = {};
    rk_sites sites = {};
    assert_ok(rk_samples_collect(ctx, &request, &tensors, &samples));
    assert_int_equal(samples.presences[0].count, 2);
    assert_ok(rk_samples_collect_negatives(ctx, &samples, config.negative_source, 0, &sites));
    rk_samples_free(&samples);
    rk_tensors_free(&tensors);
    rk_layers_free(layers);
    return sites;
}

TEST(background_sampling_follows_area_effort_and_study_area) {
    test_raster grid = {
        .width = 10, .height = 80, .top = 80, .band_count = 2, .compute_value = get_column_or_row};
    write_raster("grid.tif", grid);
    grid.band_count = 1;
    grid.compute_value = get_sampling_effort;
    write_raster("effort.tif", grid);

    rk_sites uniform =
        collect_negatives((rk_background_config){.negative_source = RK_NEGATIVES_RANDOM}, 13000);
    assert_int_equal(uniform.count, 4000);
    /* The zone north of 40 degrees has half the raster rows, but less than half the area. */
    assert_near(compute_fraction_below(&uniform, 1, 40),
                1 - sin(40 * RK_RADIANS_PER_DEGREE) / sin(80 * RK_RADIANS_PER_DEGREE), 0.025);
    rk_sites_free(&uniform);

    rk_predictors *bias = open_layers("effort.tif");
    rk_sites biased = collect_negatives(
        (rk_background_config){.negative_source = RK_NEGATIVES_RANDOM, .bias = bias}, 13000);
    assert_near(compute_fraction_below(&biased, 0, 5), 0.25, 0.02);
    rk_sites_free(&biased);
    rk_layers_free(bias);

    rk_sites unrecorded =
        collect_negatives((rk_background_config){.negative_source = RK_NEGATIVES_UNRECORDED}, 13000);
    assert_int_equal(unrecorded.count, 800 - 2);
    rk_sites_free(&unrecorded);

    rk_sites buffered =
        collect_negatives((rk_background_config){.negative_source = RK_NEGATIVES_RANDOM}, NAN);
    double max_distance_km = 0;
    for (size_t i = 0; i < buffered.count; i++)
        max_distance_km = fmax(max_distance_km, fabs(buffered.points[i].latitude - 30.5) * RK_KM_PER_DEGREE);
    assert_near(max_distance_km, 250, 100);
    rk_sites_free(&buffered);
}

/* The values repeat every 40 columns, so a distant eastern area has the same climate as the records. */
static double get_climate_value(int band, int column, int row) {
    return band ? row : column % 40;
}

TEST(map_is_confined_to_the_study_area_and_continues_after_a_failed_species) {
    write_raster("climate.tif", (test_raster){.width = 60,
                                              .height = 20,
                                              .left = 15,
                                              .top = 5,
                                              .cell_width = 0.25,
                                              .cell_height = 0.25,
                                              .band_count = 2,
                                              .compute_value = get_climate_value});
    add_random_records("records.csv", "Alpha a", (rk_box){17, 2, 18, 3}, 40);
    add_random_records("records.csv", "Beta b", (rk_box){20, -20, 21, -19}, 10);
    run_ok(
        "rangekit map records.csv --layers climate.tif --model bayes --background-size 500 --holdout -o out");
    assert_string_equal(read_table_text("out/species.csv", "Alpha a", "status"), "ok");
    assert_contains(read_table_text("out/species.csv", "Beta b", "status"), "failed: no record has a value");
    assert_true(read_table_number("out/species.csv", "Alpha a", "omission") < 0.2);
    assert_true(read_table_number("out/species.csv", "Alpha a", "holdout_auroc") > 0.6);
    assert_true(range_contains("out/ranges.gpkg", "Alpha a", (rk_point){17.5, 2.5}));
    assert_false(range_contains("out/ranges.gpkg", "Alpha a", (rk_point){27.5, 2.5}));

    write_box("east.gpkg", (rk_box){25, 0, 30, 5});
    run_ok("rangekit ranges out/model.safetensors --layers climate.tif --thresholds out/species.csv "
           "--region east.gpkg -o moved.gpkg");
    assert_true(range_contains("moved.gpkg", "Alpha a", (rk_point){27.5, 2.5}));

    write_text("survey.csv", "lon,lat,Alpha a\n17.5,2.5,1\n27.5,2.5,1\n20,4,0\n");
    assert_contains(run_ok("rangekit evaluate out/ranges.gpkg --truth survey.csv").out, "TSS 0.500");
    assert_contains(
        run_ok("rangekit evaluate out/model.safetensors --layers climate.tif --truth survey.csv").out,
        "AUROC 1.000");
}

TEST(buffer_selects_contained_points_including_poles_and_antimeridian) {
    constexpr int POINT_COUNT = 5000;
    const rk_point center_points[] = {{179, 10}, {-100, 88}, {20, -30}, {24, -28}, {-60, 60}};
    float centers[countof(center_points)][3];
    rk_point points[POINT_COUNT];
    uint32_t inside_indexes[POINT_COUNT];
    rk_random random = {6};
    for (size_t i = 0; i < countof(center_points); i++) {
        rk_vector center = rk_vector_from_point(center_points[i]);
        centers[i][0] = (float)center.x, centers[i][1] = (float)center.y, centers[i][2] = (float)center.z;
    }
    for (size_t i = 0; i < POINT_COUNT; i++)
        points[i] =
            (rk_point){360.0 * (double)i / (POINT_COUNT - 1) - 180, rk_random_between(&random, -90, 90)};
    for (size_t first = 0; first < countof(center_points); first++) {
        rk_buffer buffer = {(const float (*)[3])centers + first, countof(center_points) - first, 900};
        size_t count = 0, found_count = 0;
        assert_ok(rk_buffer_select_points(ctx, buffer, points, POINT_COUNT, inside_indexes, &count));
        for (size_t i = 0; i < POINT_COUNT; i++)
            if (rk_buffer_intersects_cap(buffer, (rk_cap){rk_vector_from_point(points[i]), 0})) {
                assert_true(found_count < count && inside_indexes[found_count] == i);
                found_count++;
            }
        assert_true(found_count == count && count > 10);
    }
}

TEST(buffer_grid_matches_direct_buffer_queries) {
    rk_random random = {7};
    for (int trial = 0; trial < 40; trial++) {
        float centers[3][3];
        for (size_t disk = 0; disk < 3; disk++) {
            rk_vector center = rk_vector_from_point(rk_sample_point(&random));
            centers[disk][0] = (float)center.x, centers[disk][1] = (float)center.y,
            centers[disk][2] = (float)center.z;
        }
        rk_buffer buffer = {(const float (*)[3])centers, 1 + (size_t)trial % 3,
                            rk_random_between(&random, 200, 4000)};
        rk_buffer_grid grid;
        rk_point points[2000];
        rk_buffer_grid_init(buffer, rk_buffer_get_bounding_box(buffer), &grid);
        rk_sample_points_in_box(&random, grid.box, countof(points), points);
        for (size_t i = 0; i < countof(points); i++)
            assert_int_equal(rk_buffer_grid_contains(&grid, points[i]),
                             rk_buffer_intersects_cap(buffer, (rk_cap){rk_vector_from_point(points[i]), 0}));
    }
}

TEST(sites_sort_by_point_then_value_in_double_precision) {
    rk_random random = {7};
    rk_sites sites = {.predictor_count = 1};
    for (int i = 0; i < 3000; i++) {
        double components[4];
        for (size_t k = 0; k < 4; k++)
            components[k] = (double)rk_random_below(&random, 5) - 2;
        assert_ok(rk_sites_add(ctx, &sites, (rk_point){components[0] + 1e-12 * components[1], components[2]},
                               &(float){(float)components[3]}));
    }
    assert_ok(rk_sites_sort(ctx, &sites, RK_KEEP_DUPLICATES));
    assert_int_equal(sites.count, 3000);
    for (size_t i = 1; i < sites.count; i++) {
        int order = rk_compare_points(sites.points[i - 1], sites.points[i]);
        assert_true(order < 0 || (order == 0 && sites.values[i - 1] <= sites.values[i]));
    }
    rk_sites_free(&sites);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(background_sampling_follows_area_effort_and_study_area),
        SCRATCH_TEST(buffer_selects_contained_points_including_poles_and_antimeridian),
        SCRATCH_TEST(buffer_grid_matches_direct_buffer_queries),
        SCRATCH_TEST(sites_sort_by_point_then_value_in_double_precision),
        SCRATCH_TEST(map_is_confined_to_the_study_area_and_continues_after_a_failed_species),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
