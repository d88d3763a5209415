/* Tests the extent of occurrence (EOO) and area of occupancy (AOO), mostly through the command `assess`. */
#include "support/command_fixtures.h"

#include "base/random.h"
#include "grid/convex_area.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"

#include <geodesic.h>
#include <stdcountof.h>
#include <stdio.h>

/* Assesses in.csv into out.csv, through the library rather than the program. */
static void run_assessment(void) {
    RK_AUTO_PTR(rk_settings) settings = nullptr;
    assert_ok(rk_settings_new(ctx, &settings));
    assert_ok(rk_settings_set(ctx, settings, "force", "true"));
    assert_ok(rk_settings_set(ctx, settings, "trust-coordinates", "true"));
    assert_ok(rk_assess(ctx, settings, (rk_files){(const char *[]){"in.csv"}, 1}, "out.csv"));
}

static void assess_csv(const char *csv_text) {
    write_text("in.csv", csv_text);
    run_assessment();
}

#define READ_NUMBER(species, column) read_table_number("out.csv", species, column)
#define READ_TEXT(species, column) read_table_text("out.csv", species, column)

/* The expected areas are from GeographicLib's geodesic polygons on WGS 84. A sphere would overestimate them
 * by 0.4% at the equator, and underestimate them by 0.9% at the poles. */
TEST(eoo_agrees_with_geodesic_polygons_on_the_ellipsoid) {
    ADD_RECORDS("in.csv", "Equator", {20, 0.001}, {21, 0.001}, {21, 1}, {20, 1}, {20.5, 0.5});
    ADD_RECORDS("in.csv", "Arctic", {100, 75}, {104, 75}, {102, 77}, {102, 76});
    ADD_RECORDS("in.csv", "Antimeridian", {178, -18}, {-178, -19}, {-179, -15}, {180, -17}, {-180, -17.5});
    ADD_RECORDS("in.csv", "Pole", {0, -80}, {90, -80}, {180, -80}, {-90, -80}, {45, -90});
    ADD_RECORDS("in.csv", "Lopsided", {-70, 1}, {-71, 2}, {-72, 1}, {-70, 3}, {-71, -1}, {80, 10}, {10, 60},
                {10, -30});
    ADD_RECORDS("in.csv", "Sliver", {-70, -30}, {-70.3, -29.8}, {100, 45});
    run_assessment();
    const struct {
        const char *species;
        double km2;
    } CASES[] = {{"Equator", 12296.5}, {"Arctic", 12847.7},   {"Antimeridian", 88020.1},
                 {"Pole", 2507270.0},  {"Sliver", 1502163.4}, {"Lopsided", 101018723.2}};
    for (size_t i = 0; i < countof(CASES); i++)
        assert_near(READ_NUMBER(CASES[i].species, "eoo_km2") / CASES[i].km2, 1, 1e-5);
}

/* Returns the convex hull's area in km², or NaN if there is no hull. It tests every pair of points as an
 * edge, so it needs neither a center nor a projection. */
static double compute_hull_area_by_brute_force(const rk_point *points, const rk_vector *vectors,
                                               size_t count) {
    size_t start = count;
    size_t *next = allocate_test_memory(count, sizeof *next);
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++) {
            bool is_edge = a != b;
            for (size_t c = 0; c < count && is_edge; c++)
                is_edge = c == a || c == b ||
                          rk_vector_dot(rk_vector_cross(vectors[a], vectors[b]), vectors[c]) > 0;
            next[a] = is_edge ? b : next[a];
            start = is_edge ? a : start;
        }
    if (start == count)
        return NAN;
    struct geod_geodesic ellipsoid;
    struct geod_polygon polygon;
    double km2 = 0;
    geod_init(&ellipsoid, 6378.137, 1 / 298.257223563);
    geod_polygon_init(&polygon, false);
    for (size_t vertex = start; vertex != start || !polygon.num; vertex = next[vertex])
        geod_polygon_addpoint(&ellipsoid, &polygon, points[vertex].latitude, points[vertex].longitude);
    geod_polygon_compute(&ellipsoid, &polygon, false, true, &km2, nullptr);
    return fabs(km2);
}

TEST(random_polygons_agree_with_brute_force_up_to_a_hemisphere_and_beyond) {
    rk_random random = rk_random_stream(1, "hulls", "test");
    size_t beyond_hemisphere_count = 0;
    for (size_t trial = 0; trial < 400; trial++) {
        rk_vector vectors[20], center = rk_sample_direction(&random, 1);
        size_t count = 3 + rk_random_below(&random, countof(vectors) - 2);
        double spread = pow(10, rk_random_between(&random, -2, 1)), area = 0;
        rk_point points[countof(vectors)];
        for (size_t i = 0; i < count; i++) {
            points[i] =
                rk_point_from_vector(rk_vector_add_scaled(center, 1, rk_sample_direction(&random, spread)));
            vectors[i] = rk_point_to_authalic_vector(points[i]);
        }
        double expected = compute_hull_area_by_brute_force(points, vectors, count);
        assert_ok(rk_compute_convex_area_km2(ctx, vectors, count, &area));
        assert_int_equal(!isnan(area), !isnan(expected));
        beyond_hemisphere_count += isnan(area) != 0;
        if (!isnan(area))
            assert_near(area / expected, 1, 1e-5);
    }
    assert_uint_in_range(beyond_hemisphere_count, 30, 200);
}

TEST(aoo_matches_manual_calculations) {
    ADD_RECORDS("in.csv", "Repeated", {20, 5}, {20, 5}, {20, 5});
    /* 200 m across, on a corner of the grid. */
    ADD_RECORDS("in.csv", "Clustered", {179.999, 0.001}, {-179.999, 0.001}, {179.999, -0.001},
                {-180, -0.001});
    ADD_RECORDS("in.csv", "Apart", {20, 5}, {20.05, 5}, {20, 5.05}, {20.0001, 5.0501});
    /* A record every 110 m along 19 km occupies ten cells, whether northward or eastward, at any latitude. */
    for (int i = 0; i <= 171; i++) {
        ADD_RECORDS("in.csv", "North", {30, 70 + 0.001 * i});
        ADD_RECORDS("in.csv", "East", {30 + 0.001 * i / cos(70 * M_PI / 180), 70});
    }
    /* 0.9 degrees square at the equator is 100.2 by 99.5 km, and its edge may extend into one more row. */
    rk_point *lattice = allocate_test_memory(10000, sizeof *lattice);
    for (size_t row = 0, i = 0; row < 100; row++)
        for (size_t column = 0; column < 100; column++)
            lattice[i++] = (rk_point){20.0045 + 0.009 * (double)column, 0.0045 + 0.009 * (double)row};
    add_records("in.csv", "Everywhere", lattice, 10000);
    run_assessment();
    assert_near(READ_NUMBER("Repeated", "aoo_km2"), 4, 0);
    assert_near(READ_NUMBER("Clustered", "aoo_km2"), 4, 0);
    assert_near(READ_NUMBER("Apart", "aoo_km2"), 12, 0);
    assert_near(READ_NUMBER("North", "aoo_km2"), 40, 0);
    assert_near(READ_NUMBER("East", "aoo_km2"), 40, 0);
    assert_near(READ_NUMBER("Everywhere", "aoo_km2"), 10100, 100);
    assert_near(READ_NUMBER("North", "eoo_km2"), 40, 0);
    assert_contains(READ_TEXT("North", "area_status"), "EOO raised to AOO");
    assert_string_equal(READ_TEXT("Repeated", "aoo_limit"), "meets the area limit for CR");
    assert_string_equal(READ_TEXT("Apart", "aoo_limit"), "meets the area limit for EN");
    assert_string_equal(READ_TEXT("Everywhere", "aoo_limit"), "meets no area limit");
    assert_string_equal(READ_TEXT("Everywhere", "eoo_limit"), "meets the area limit for VU");
}

TEST(category_area_limits_are_exclusive) {
    for (int i = 0; i < 500; i++) {
        rk_point point = {20 + 0.05 * i, 5};
        add_records("in.csv", "Cells124", &point, i < 124);
        add_records("in.csv", "Cells125", &point, i < 125);
        add_records("in.csv", "Cells500", &point, 1);
    }
    run_assessment();
    assert_string_equal(READ_TEXT("Cells124", "aoo_limit"), "meets the area limit for EN");
    assert_string_equal(READ_TEXT("Cells125", "aoo_limit"), "meets the area limit for VU");
    assert_string_equal(READ_TEXT("Cells500", "aoo_limit"), "meets no area limit");
}

TEST(obscured_records_give_a_minimum_and_a_maximum_aoo) {
    assess_csv("species,longitude,latitude,coordinates_obscured,public_positional_accuracy\n"
               "A,20.01,5.01,true,\nA,20.19,5.19,true,\nA,20.1,5.1,true,\nA,20.3,5.1,true,\nA,21,6,false,\n"
               "B,20.01,5.01,true,\nB,20.19,5.19,true,\nB,20.1,5.1,false,\n"
               "C,20.01,32.81,,29039\nC,20.19,32.99,,29039\nC,21,32.9,,29000\nC,21.1,32.9,,28000\n");
    const double MIN_KM2[] = {12, 4, 12}, MAX_KM2[] = {20, 12, 16}, OBSCURED_COUNTS[] = {4, 2, 2};
    for (size_t i = 0; i < countof(MIN_KM2); i++) {
        const char species[] = {(char)('A' + i), '\0'};
        assert_near(READ_NUMBER(species, "aoo_km2"), MIN_KM2[i], 0);
        assert_near(READ_NUMBER(species, "aoo_high_km2"), MAX_KM2[i], 0);
        assert_near(READ_NUMBER(species, "obscured"), OBSCURED_COUNTS[i], 0);
    }
    assert_string_equal(READ_TEXT("B", "aoo_limit"), "meets the area limit for CR");
    assert_string_equal(READ_TEXT("B", "aoo_high_limit"), "meets the area limit for EN");
}

TEST(obscuring_is_detected_in_each_column_and_other_remarks_are_ignored) {
    static const char *const CASES[][3] = {
        {"taxon_geoprivacy,geoprivacy", "open,open", "open,obscured"},
        {"taxon_geoprivacy,geoprivacy", ",", "obscured,"},
        {"informationWithheld", "Observer's name withheld: sensitive", "Sensitive species"},
        {"informationWithheld", "Coordinates not obscured", "Coordinates obscured"},
        {"dataGeneralizations,uncertainty", "Location generalised,1000",
         "Location generalised to 0.1 degree,"},
    };
    for (size_t i = 0; i < countof(CASES); i++) {
        char csv_text[512];
        snprintf(csv_text, sizeof csv_text, "species,longitude,latitude,%s\nExact,20,5,%s\nMoved,20,5,%s\n",
                 CASES[i][0], CASES[i][1], CASES[i][2]);
        assess_csv(csv_text);
        assert_near(READ_NUMBER("Exact", "obscured"), 0, 0);
        assert_near(READ_NUMBER("Moved", "obscured"), 1, 0);
    }
    write_text("in.csv", "species,private_longitude,private_latitude,coordinates_obscured\nA,20.01,5.01,"
                         "true\nA,20.1,5.1,true\n");
    run_ok("rangekit assess in.csv --longitude private_longitude --latitude private_latitude --force -o "
           "out.csv");
    assert_near(READ_NUMBER("A", "aoo_km2"), 8, 0);
}

TEST(introduced_and_vagrant_records_are_excluded) {
    static const char *const CASES[][3] = {
        {"establishmentMeans,other", "nativeReintroduced,", "INTRODUCED,"},
        {"establishmentMeans,other", "introducedAssistedColonisation,", "vagrant,"},
        {"establishmentMeans,degreeOfEstablishment", "nativeReintroduced,established", ",established"},
        {"exotic_code,other", ",", "N,"},
        {"presence,origin", "1,6", "1,3"},
        {"presence,origin", "2,2", "1,4"},
        {"presence,origin", "Extant,Native", "Extant,Vagrant"},
        {"count,origin", "5,3", "5,introduced"},
        {"occurrenceStatus,presence,origin", "present,1,1", "present,1,3"},
        {"origin", "1 - Native", "3 - Introduced"},
        {"establishmentMeans", "Introduced (assisted colonisation)", "Introduced (alien; exotic)"},
        {"establishmentMeans", "native; introduced elsewhere", "introduced; naturalised"},
        {"establishmentMeans", "http://rs.tdwg.org/dwcem/values/e001",
         "http://rs.tdwg.org/dwcem/values/e005"},
        {"origin", "Native", "5\u00a0\u2013 Origin\u00a0Uncertain"},
        {"introduced", "FALSE", "TRUE"},
        {"native", "TRUE", "FALSE"},
    };
    for (size_t i = 0; i < countof(CASES); i++) {
        char csv_text[512];
        snprintf(csv_text, sizeof csv_text,
                 "species,longitude,latitude,%s\nA,25,9,%s\nA,20,5,%s\nA,21,5,%s\nB,20,5,%s\n", CASES[i][0],
                 CASES[i][2], CASES[i][1], CASES[i][1], CASES[i][2]);
        assess_csv(csv_text);
        assert_near(READ_NUMBER("A", "eoo_km2"), 8, 0);
        assert_near(READ_NUMBER("A", "introduced"), 1, 0);
        assert_true(isnan(READ_NUMBER("B", "aoo_km2")));
        assert_contains(READ_TEXT("B", "area_status"), "introduced or vagrant");
    }
    assert_contains(run_ok("rangekit clean in.csv").out, "A,21,5,NA,NA\nA,25,9,introduced,NA\nB");
    assert_null(strstr(run_ok("rangekit clean in.csv --drop-introduced").out, "25,9"));
}

TEST(the_red_lists_extinct_points_are_dropped_but_counts_are_not) {
    assess_csv("sci_name,dec_long,dec_lat,presence,origin\nA a,20,5,1,1\nA a,21,5,5,1\nB b,20,5,4,1\n");
    assert_near(READ_NUMBER("A a", "aoo_km2"), 4, 0);
    assert_contains(READ_TEXT("B b", "area_status"), "extinct");
    assess_csv("species,longitude,latitude,occurrenceStatus,presence,origin\nA,20,5,present,1,1\n"
               "A,21,5,present,5,1\nA,22,5,present,5 - Extinct (post 1500),1\nA,23,5,excluded,1,1\n");
    assert_near(READ_NUMBER("A", "aoo_km2"), 4, 0);
    assess_csv("species,longitude,latitude,presence\nA,20,5,1\nA,21,5,5\n");
    assert_near(READ_NUMBER("A", "aoo_km2"), 8, 0);
}

TEST(eoo_is_also_given_without_outliers_and_not_beyond_a_hemisphere) {
    for (int i = 0; i < 2; i++)
        add_random_records("in.csv", i ? "Outlying" : "Disjunct", (rk_box){20, 0, 21, 1}, 40);
    add_random_records("in.csv", "Disjunct", (rk_box){30, 0, 31, 1}, 20);
    run_ok("rangekit assess in.csv -o without_outliers.csv");
    ADD_RECORDS("in.csv", "Outlying", {-100, 40}, {140, -25}, {-70, -40});
    run_ok("rangekit assess in.csv -o out.csv --outliers outliers.csv");
    assert_true(isnan(READ_NUMBER("Outlying", "eoo_km2")));
    assert_contains(READ_TEXT("Outlying", "area_status"), "more than a hemisphere");
    assert_near(READ_NUMBER("Outlying", "eoo_without_outliers_km2"),
                read_table_number("without_outliers.csv", "Outlying", "eoo_km2"), 0.01);
    assert_near(READ_NUMBER("Outlying", "outliers"), 3, 0);
    assert_near(READ_NUMBER("Disjunct", "outliers"), 0, 0);
    assert_string_equal(run_ok("cut -d, -f1-3 outliers.csv").out,
                        "species,longitude,latitude\nOutlying,-100,40\nOutlying,-70,-40\nOutlying,140,-25\n");
    assert_exit(run("rangekit assess in.csv --thin 5"), 2, "leave --thin out");
}

TEST(map_gives_the_same_areas_and_the_red_lists_attributes) {
    write_three_species();
    run_ok("rangekit assess records.csv -o out.csv --threads 1");
    run_ok("rangekit map records.csv -o maps --species 'Beta b' --red-list --compiler 'Ó Sé' --citation C");
    assert_near(read_table_number("maps/species.csv", "Beta b", "eoo_km2"), READ_NUMBER("Beta b", "eoo_km2"),
                0);
    assert_near(read_table_number("maps/species.csv", "Beta b", "aoo_km2"), READ_NUMBER("Beta b", "aoo_km2"),
                0);
    run_ok("rangekit ranges maps/model.safetensors --thresholds maps/species.csv -o a.shp --red-list "
           "--seasonal 2");
    const struct {
        const char *path, *compiler;
        int layer, presence, seasonal;
    } CASES[] = {
        {"maps/ranges.gpkg", "Ó Sé", 0, 1, 1}, {"maps/ranges.gpkg", "Ó Sé", 2, 3, 1}, {"a.shp", "", 0, 1, 2}};
    for (size_t i = 0; i < countof(CASES); i++) {
        GDALDatasetH dataset = open_dataset(CASES[i].path, GDAL_OF_VECTOR);
        OGRFeatureH row = OGR_L_GetNextFeature(GDALDatasetGetLayer(dataset, CASES[i].layer));
        assert_string_equal(OGR_F_GetFieldAsString(row, OGR_F_GetFieldIndex(row, "sci_name")), "Beta b");
        assert_string_equal(OGR_F_GetFieldAsString(row, OGR_F_GetFieldIndex(row, "compiler")),
                            CASES[i].compiler);
        assert_int_equal(OGR_F_GetFieldAsInteger(row, OGR_F_GetFieldIndex(row, "presence")),
                         CASES[i].presence);
        assert_int_equal(OGR_F_GetFieldAsInteger(row, OGR_F_GetFieldIndex(row, "seasonal")),
                         CASES[i].seasonal);
        assert_int_equal(OGR_F_GetFieldAsInteger(row, OGR_F_GetFieldIndex(row, "origin")), 1);
        OGR_F_Destroy(row);
        GDALClose(dataset);
    }
    assert_exit(
        run("rangekit ranges maps/model.safetensors --thresholds maps/species.csv -o a.tif --red-list"), 2,
        "is for polygons");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(eoo_agrees_with_geodesic_polygons_on_the_ellipsoid),
        SCRATCH_TEST(random_polygons_agree_with_brute_force_up_to_a_hemisphere_and_beyond),
        SCRATCH_TEST(aoo_matches_manual_calculations),
        SCRATCH_TEST(category_area_limits_are_exclusive),
        SCRATCH_TEST(obscured_records_give_a_minimum_and_a_maximum_aoo),
        SCRATCH_TEST(obscuring_is_detected_in_each_column_and_other_remarks_are_ignored),
        SCRATCH_TEST(introduced_and_vagrant_records_are_excluded),
        SCRATCH_TEST(the_red_lists_extinct_points_are_dropped_but_counts_are_not),
        SCRATCH_TEST(eoo_is_also_given_without_outliers_and_not_beyond_a_hemisphere),
        SCRATCH_TEST(map_gives_the_same_areas_and_the_red_lists_attributes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
