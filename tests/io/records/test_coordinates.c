/* Coordinate parsing, coordinate validation and point tables. */
#include "support/cleaning.h"

#include "io/records/coordinates/coordinate.h"
#include "io/records/coordinates/point_table.h"

#include <math.h>
#include <stdcountof.h>

#define HEADER "species,longitude,latitude\n"

TEST(parses_every_coordinate_format) {
    static const char *const FORMATS[] = {"-12.5",
                                          "-12,5",
                                          "\u221212.5",
                                          "\u201312.5",
                                          "12.5 S",
                                          "12.5s",
                                          "S 12.5",
                                          "S12.5",
                                          "12.5-",
                                          "-12.5 S",
                                          "12.5 South",
                                          "12.5\u00b0S",
                                          "12\u00b030'S",
                                          "-12\u00b030\u2032",
                                          "12 30 S",
                                          "-12:30:00",
                                          "12d30m00sS",
                                          "-12d30m0s",
                                          "12d30mS",
                                          "-1.25e1",
                                          "-1,25E+01",
                                          "12\u00ba 30' 00'' S",
                                          "12\u00b029'60\"S",
                                          "12 deg 30 min S",
                                          "\uff0d\uff11\uff12\uff0e\uff15"};
    double value = 0;
    for (size_t i = 0; i < countof(FORMATS); i++)
        require(rk_coordinate_parse(rk_field_from_string(FORMATS[i]), RK_AXIS_LATITUDE, &value) ==
                        RK_COORDINATE_VALID &&
                    value == -12.5,
                "%s gave %g", FORMATS[i], value);
    assert_int_equal(rk_coordinate_parse(rk_field_from_string("-0\u00b030'36\""), RK_AXIS_LONGITUDE, &value),
                     RK_COORDINATE_VALID);
    assert_near(value, -0.51, 1e-15);
    assert_int_equal(rk_coordinate_parse(rk_field_from_string("1 234 567,5"), RK_AXIS_PROJECTED, &value),
                     RK_COORDINATE_VALID);
    assert_near(value, 1234567.5, 0);
}

TEST(distinguishes_missing_from_invalid_coordinates) {
    static const char *const MISSING[] = {"",     "NA",      "n/a", "NaN", "NULL",
                                          "#N/A", "#DIV/0!", "-",   "?",   "-9999"};
    static const char *const INVALID[] = {"ca. 12", "12.5.3", "12,345.6", "-12 N", "12\u00b075'", "12.5 30",
                                          "inf",    "0x10",   "1e999",    "12-13", "S",           "12 O"};
    double value = 0;
    for (size_t i = 0; i < countof(MISSING); i++)
        require(rk_coordinate_parse(rk_field_from_string(MISSING[i]), RK_AXIS_LATITUDE, &value) ==
                    RK_COORDINATE_MISSING,
                "%s", MISSING[i]);
    for (size_t i = 0; i < countof(INVALID); i++)
        require(rk_coordinate_parse(rk_field_from_string(INVALID[i]), RK_AXIS_LATITUDE, &value) ==
                    RK_COORDINATE_INVALID,
                "%s", INVALID[i]);
}

TEST(drops_and_counts_missing_and_invalid_coordinates) {
    assert_string_equal(clean_text(HEADER
                                   "a,120,0\na,,5\na,NA,NA\na,0,0\na,400,5\na,120,95\na,ca. 5,5\na,-0.0,5\n"
                                   "a,289.9,5\na,360,6\na,180,90\n",
                                   ""),
                        "a,-70.1,5\na,0,5\na,0,6\na,120,0\na,180,90\n");
    assert_contains(get_notes(), "in.csv:8: the coordinates 'ca. 5', '5' are unreadable");
    assert_contains(get_notes(), "wrapped 2 longitudes");
    assert_string_equal(get_dropped_rows("in.csv"),
                        "in.csv,3,no coordinates\nin.csv,4,no coordinates\nin.csv,5,both coordinates zero\n"
                        "in.csv,6,coordinates out of range\nin.csv,7,coordinates out of range\n"
                        "in.csv,8,unreadable coordinates\n");
    assert_contains(get_cleaned_rows("in.csv keep=zero"), "a,0,0\n");
}

TEST(rejects_swapped_columns_with_out_of_range_latitudes) {
    assert_fails(run_clean_text(HEADER "a,-25,89\na,-25,131.2\na,-26,132\na,-27,133\n", ""), RK_ERROR_INPUT,
                 "in.csv:3: latitude 131.2 is outside -90..90, as in 75% of rows; the columns look swapped");
    assert_contains(get_cleaned_rows("in.csv longitude=latitude latitude=longitude"), "a,131.2,-25\n");
    assert_fails(run_clean_text(HEADER "a,12 S,70 W\n", ""), RK_ERROR_INPUT, "the columns look swapped");
}

TEST(rejects_marine_points_that_are_on_land_when_swapped) {
    assert_fails(run_clean_text(HEADER "a,52.5,7\na,53,9\na,53,10\na,53.5,10.5\n", ""), RK_ERROR_INPUT,
                 "100% of points are at sea, and 100% would be on land");
    assert_contains(get_cleaned_rows("in.csv trust-coordinates=true"), "a,52.5,7\n");
    assert_contains(get_cleaned_rows("in.csv longitude=longitude latitude=latitude"), "a,52.5,7\n");
    assert_contains(clean_text("species,lon,lat,depth\na,52.5,7,\na,53,9,\na,53,10,\na,53.5,10.5,\n", ""),
                    "a,52.5,7\n");
}

TEST(accepts_marine_points_that_follow_a_coastline) {
    /* With the axes swapped, these points in the Adriatic would be in Yemen. */
    assert_contains(clean_text(HEADER "a,13.2,44.6\na,14.2,43.6\na,15.3,42.8\na,17,42\na,18.3,41.3\n", ""),
                    "a,17,42\n");
    assert_contains(clean_text(HEADER "a,-40,30\na,-41,31\na,-42,29\na,-39,28\n", ""), "a,-40,30\n");
}

TEST(projected_coordinates_require_a_crs) {
    /* In UTM zone 33, easting 500,000 m is longitude 15 E, and northing 4,982,950.4 m there is latitude 45 N.
     */
    assert_fails(run_clean_text(HEADER "a,500000,4982950.4\n", ""), RK_ERROR_INPUT,
                 "in.csv:2: 500000, 4982950.4 looks like metres");
    char *end = nullptr;
    assert_near(strtod(get_cleaned_rows("in.csv crs=EPSG:32633") + 2, &end), 15, 1e-9);
    assert_near(strtod(end + 1, nullptr), 45, 1e-6);
    assert_fails(run_clean("in.csv crs=EPSG:1"), RK_ERROR_INPUT, "coordinate system");
}

TEST(reads_the_hemisphere_from_the_column_name) {
    assert_string_equal(clean_text("sp,Longitude (\u00b0W),Lat_S\na,70.5,12.5\na,-71,-13\n", ""),
                        "a,-71,-13\na,-70.5,-12.5\n");
    assert_contains(get_notes(), "'Lat_S' is read as degrees south");
    assert_string_equal(clean_text("sp,LONGW,LATS\na,70.5,12.5\n", ""), "a,-70.5,-12.5\n");
    assert_string_equal(clean_text("sp,lon,lats\na,100,12\n", ""), "a,100,12\n");
    assert_string_equal(clean_text("sp,LONS,LATS\na,100,12\n", "longitude=lons"), "a,100,12\n");
}

TEST(joins_minutes_to_negative_zero_and_ignores_minimum_columns) {
    assert_string_equal(clean_text("sp,lon,lon_min,lat,lat_min\na,-0,30,51,45\n", ""), "a,-0.5,51.75\n");
    assert_string_equal(clean_text("sp,lon,lon_min,lat,lat_min,lat_max\na,10,9,51,50,52\n", ""), "a,10,51\n");
}

TEST(rejects_rows_in_another_utm_zone) {
    /* The false easting lies on the zone's central meridian. */
    assert_string_equal(clean_text("sp,easting,northing,zone\na,500000,0,47N\n", "crs=EPSG:32647"),
                        "a,99,0\n");
    assert_fails(run_clean("in.csv crs=EPSG:32648"), RK_ERROR_INPUT,
                 "in.csv:2: the row is in zone 47, but --crs is UTM zone 48");
}

TEST(point_table_joins_degree_minute_and_hemisphere_columns) {
    write_text("points.csv", "lat_deg,lat_min,NS,lon_deg,lon_min,EW\n12,30,S,70,15,W\n");
    rk_point_table points = {};
    rk_point point;
    bool has_row = false;
    assert_ok(rk_point_table_open(ctx, &(rk_record_options){}, "points.csv", nullptr, 0, &points));
    assert_ok(rk_table_read_row(ctx, points.table, &has_row));
    assert_ok(rk_point_table_read_point(ctx, &points, &point));
    assert_true(point.longitude == -70.25 && point.latitude == -12.5);
    rk_point_table_free(&points);
}

TEST(point_table_returns_every_row_in_order) {
    write_text("points.csv", "site;Lat;Lon\nb;12\u00b030'S;289,5\na;;3\nc;0;0\nd;95;0\n");
    rk_point_table points = {};
    rk_point parsed_points[3];
    bool has_row = false;
    assert_ok(rk_point_table_open(ctx, &(rk_record_options){}, "points.csv", nullptr, 0, &points));
    for (size_t i = 0; i < countof(parsed_points); i++) {
        assert_ok(rk_table_read_row(ctx, points.table, &has_row));
        assert_ok(rk_point_table_read_point(ctx, &points, &parsed_points[i]));
        assert_int_equal(*rk_table_get_column_field(points.table, 0).chars, "bac"[i]);
    }
    assert_true(parsed_points[0].longitude == -70.5 && parsed_points[0].latitude == -12.5);
    assert_true(isnan(parsed_points[1].longitude) && isnan(parsed_points[1].latitude));
    assert_true(parsed_points[2].longitude == 0 && parsed_points[2].latitude == 0);
    assert_ok(rk_table_read_row(ctx, points.table, &has_row));
    assert_fails(rk_point_table_read_point(ctx, &points, parsed_points), RK_ERROR_INPUT,
                 "points.csv:5: coordinates out of range");
    rk_point_table_free(&points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(parses_every_coordinate_format),
        SCRATCH_TEST(distinguishes_missing_from_invalid_coordinates),
        SCRATCH_TEST(drops_and_counts_missing_and_invalid_coordinates),
        SCRATCH_TEST(rejects_swapped_columns_with_out_of_range_latitudes),
        SCRATCH_TEST(rejects_marine_points_that_are_on_land_when_swapped),
        SCRATCH_TEST(accepts_marine_points_that_follow_a_coastline),
        SCRATCH_TEST(projected_coordinates_require_a_crs),
        SCRATCH_TEST(reads_the_hemisphere_from_the_column_name),
        SCRATCH_TEST(joins_minutes_to_negative_zero_and_ignores_minimum_columns),
        SCRATCH_TEST(rejects_rows_in_another_utm_zone),
        SCRATCH_TEST(point_table_joins_degree_minute_and_hemisphere_columns),
        SCRATCH_TEST(point_table_returns_every_row_in_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
