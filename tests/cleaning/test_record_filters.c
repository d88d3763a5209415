/* Record filters, spatial thinning and the order of cleaned records. */
#include "support/cleaning.h"

#include "base/random.h"
#include "io/records/read_records.h"

#include <math.h>
#include <stdcountof.h>
#include <stdio.h>

TEST(drops_absences_fossils_and_captives_by_default) {
    write_text(
        "in.csv",
        "sp,x,y,presence,basisOfRecord,establishmentMeans,degreeOfEstablishment,count\n"
        "a,100,1,1,,introduced,,\na,100,2,0,,,,\na,100,3,Absent,,,,\na,100,4,,,,,0\n"
        "a,100,5,,FossilSpecimen,,,\na,100,6,,,MANAGED,,\na,100,7,,,,cultivated,\na,100,8,N/A,,,,0.5\n");
    assert_string_equal(get_cleaned_rows("in.csv"), "a,100,1\na,100,8\n");
    assert_contains(get_notes(), "8 rows read: 2 used, of 1 species, and 6 dropped\n"
                                 "         3  absent (--keep absent)\n         1  fossil (--keep fossil)\n"
                                 "         2  captive or cultivated (--keep captive)\n");
    assert_string_equal(get_cleaned_rows("in.csv keep=fossil,captive"),
                        "a,100,1\na,100,5\na,100,6\na,100,7\na,100,8\n");
    assert_fails(run_clean("in.csv keep=fosil"), RK_ERROR_USAGE, "did you mean 'fossil'");
}

TEST(drops_uncertain_records_unless_obscured) {
    write_text("in.csv",
               "sp,x,y,coordinateUncertaintyInMeters,informationWithheld\na,100,1,50000,\na,100,2,,\n"
               "a,100,3,\"250,000\",observer's name\na,100,4,60 km,\n"
               "a,100,5,111000,Coordinate uncertainty increased to 111000m to protect threatened taxon\n");
    assert_string_equal(get_cleaned_rows("in.csv"), "a,100,1\na,100,2\na,100,5\n");
    assert_string_equal(get_cleaned_rows("in.csv max-uncertainty=100"), "a,100,2\na,100,5\n");
    assert_contains(get_cleaned_rows("in.csv keep=uncertain"), "a,100,3\n");
    assert_string_equal(clean_text("sp;x;y;uncertainty\na;100,5;1;250.000\na;100,5;2;250,000\n", ""),
                        "a,100.5,2\n");
}

TEST(parses_common_date_formats_and_rejects_ambiguous_ones) {
    static const char *const MARCH_2020[] = {
        "2020-03-04",    "2020-03-04T23:00:00-05:00", "2020/3/4",   "20200304",   "2020-03",
        "24/03/2020",    "3/24/2020 10:30",           "04.03.2020", "4 Mar 2020", "March 4 2020",
        "2020-03-04/06", "2020-03-04/2020-03-30"};
    char table[128];
    for (size_t i = 0; i < countof(MARCH_2020); i++) {
        snprintf(table, sizeof table, "sp,x,y,date\na,100,1,%s\na,100,2,2020-04-03\na,100,3,2019-03-03\n",
                 MARCH_2020[i]);
        assert_string_equal(clean_text(table, "years=2020 months=3"), "a,100,1\n");
    }
    assert_fails(run_clean_text("sp,x,y,date\na,100,1,04/03/2020\n", "months=3"), RK_ERROR_INPUT,
                 "in.csv:2: the date '04/03/2020'");
    assert_string_equal(get_cleaned_rows("in.csv years=2020"), "a,100,1\n");
    assert_string_equal(clean_text("sp,x,y,date\na,100,1,04/03/2020\na,100,2,13/04/2020\n", "months=3"),
                        "a,100,1\n");
    assert_fails(run_clean_text("sp,x,y,date\na,100,1,43894\n", "years=2020"), RK_ERROR_INPUT,
                 "the date '43894'");
    assert_fails(run_clean_text("sp,x,y\na,100,1\n", "years=2020"), RK_ERROR_INPUT, "--years needs a column");
}

TEST(year_and_month_filters_accept_lists_and_ranges) {
    write_text("in.csv", "sp,x,y,year,month,eventDate\na,100,1,1990,12,\na,100,2,2000,2,\na,100,3,2010,6,\n"
                         "a,100,4,,,\na,100,5,,,1999-12-30/2000-03-01\n");
    assert_string_equal(get_cleaned_rows("in.csv years=2000-"), "a,100,2\na,100,3\n");
    assert_string_equal(get_cleaned_rows("in.csv years=-1995,2010"), "a,100,1\na,100,3\n");
    assert_string_equal(get_cleaned_rows("in.csv months=nov-feb"), "a,100,1\na,100,2\n");
    assert_string_equal(get_dropped_rows("in.csv months=11-3"),
                        "in.csv,4,outside the months\nin.csv,5,no date to filter by\n");
    assert_fails(run_clean("in.csv years=2010-2000"), RK_ERROR_USAGE, "--years takes");
    assert_fails(run_clean("in.csv months=13"), RK_ERROR_USAGE, "--months takes");
}

TEST(filters_by_polygon_and_by_box_across_the_antimeridian) {
    write_text("in.csv", "sp,x,y\na,175,1\na,-175,1\na,101,1\na,109,9\na,175,20\n");
    assert_string_equal(get_cleaned_rows("in.csv bbox=170,0,-170,10"), "a,-175,1\na,175,1\n");
    assert_string_equal(get_cleaned_rows("in.csv bbox=100,0,110,10"), "a,101,1\na,109,9\n");
    write_text("area.geojson", "{\"type\":\"Polygon\",\"coordinates\":[[[100,0],[110,0],[100,10],[100,0]]]}");
    assert_string_equal(get_cleaned_rows("in.csv within=area.geojson"), "a,101,1\n");
    assert_fails(run_clean("in.csv bbox=1,2,3"), RK_ERROR_USAGE, "--bbox takes west,south,east,north");
}

TEST(reports_species_without_records_and_fails_if_none_remain) {
    write_text("in.csv", "sp,x,y,status\nb,,,\nb,100,1,absent\na,100,1,\n");
    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    assert_ok(rk_records_read(ctx, &(rk_record_options){.thinning_km = NAN},
                              (rk_files){(const char *[]){"in.csv"}, 1}, nullptr, &records, &summary));
    assert_true(summary.rows_read == 3 && summary.rows_used == 1 && summary.drop_counts[RK_DROP_ABSENT] == 1);
    assert_int_equal(summary.lost_species.count, 1);
    assert_string_equal(summary.lost_species.items[0], "b");
    assert_string_equal(summary.lost_reasons.items[0], "no coordinates; absent");
    assert_fails(run_clean("in.csv bbox=0,0,1,1"), RK_ERROR_INPUT, "in.csv: no row is usable. 3 rows read");
}

/* The great-circle distance, computed from the chord so as to be independent of the haversine formula that
 * thinning uses. */
static double compute_distance_km(rk_point a, rk_point b) {
    double to_radians = M_PI / 180, cos_a = cos(a.latitude * to_radians),
           cos_b = cos(b.latitude * to_radians);
    double x = cos_a * cos(a.longitude * to_radians) - cos_b * cos(b.longitude * to_radians);
    double y = cos_a * sin(a.longitude * to_radians) - cos_b * sin(b.longitude * to_radians);
    return 2 * 6371.0088 *
           asin(hypot(hypot(x, y), sin(a.latitude * to_radians) - sin(b.latitude * to_radians)) / 2);
}

/* Returns a CSV table with points[order[i]] in row i. Point k belongs to species k % species_count. */
static const char *format_table(const rk_point *points, const uint32_t *order, size_t count,
                                size_t species_count) {
    char *text = allocate_test_memory(64 * (count + 1), 1), *cursor = stpcpy(text, "sp,x,y\n");
    for (size_t i = 0; i < count; i++)
        cursor += sprintf(cursor, "s%02zu,%.17g,%.17g\n", order[i] % species_count,
                          points[order[i]].longitude, points[order[i]].latitude);
    return text;
}

/* Returns the array 0, 1, ..., count - 1. */
static uint32_t *make_index_array(size_t count) {
    uint32_t *order = allocate_test_memory(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    return order;
}

TEST(thinning_is_correct_across_the_antimeridian_and_at_a_pole) {
    constexpr size_t ROW_COUNT = 600;
    rk_random random = {1};
    rk_point points[ROW_COUNT], kept[ROW_COUNT];
    for (size_t i = 0; i < ROW_COUNT; i++)
        points[i] =
            i % 2 ? (rk_point){remainder(rk_random_between(&random, 176, 184), 360),
                               rk_random_between(&random, 58, 62)}
                  : (rk_point){rk_random_between(&random, -180, 180), rk_random_between(&random, 88, 90)};
    uint32_t *order = make_index_array(ROW_COUNT);
    const char *thinned = clean_text(format_table(points, order, ROW_COUNT, 1), "thin=50");
    size_t count = 0;
    for (char *cursor = (char *)thinned; (cursor = strchr(cursor, ',')); count++) {
        kept[count].longitude = strtod(cursor + 1, &cursor);
        kept[count].latitude = strtod(cursor + 1, &cursor);
        for (size_t j = 0; j < count; j++)
            assert_true(compute_distance_km(kept[j], kept[count]) >= 50);
    }
    for (size_t i = 0; i < ROW_COUNT; i++) {
        double nearest = INFINITY;
        for (size_t j = 0; j < count; j++)
            nearest = fmin(nearest, compute_distance_km(points[i], kept[j]));
        assert_true(nearest < 50);
    }
    rk_random_shuffle(&random, order, ROW_COUNT);
    assert_string_equal(clean_text(format_table(points, order, ROW_COUNT, 1), "thin=50"), thinned);
    assert_string_equal(clean_text("sp,x,y\na,100,1\nb,100,1\na,100,1\n", "thin=1"), "a,100,1\nb,100,1\n");
}

static int compare_points(const void *a, const void *b) {
    const rk_point *left = a, *right = b;
    int order = RK_COMPARE(left->longitude, right->longitude);
    return order ? order : RK_COMPARE(left->latitude, right->latitude);
}

TEST(output_is_sorted_and_independent_of_thread_count_and_row_order) {
    constexpr size_t ROW_COUNT = 40000;
    rk_random random = {2};
    rk_point *points = allocate_test_memory(ROW_COUNT, sizeof *points);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        double longitude = rk_random_between(&random, -180, 180), tiny = ldexp(longitude, -(int)(i % 1000));
        points[i] = (rk_point){i % 3   ? longitude
                               : i % 2 ? tiny
                                       : round(longitude / 90),
                               rk_random_between(&random, 1, 90)};
    }
    uint32_t *order = make_index_array(ROW_COUNT);
    const char *expected_rows = clean_text(format_table(points, order, ROW_COUNT, 70), "threads=1");
    rk_random_shuffle(&random, order, ROW_COUNT);
    assert_true(strcmp(clean_text(format_table(points, order, ROW_COUNT, 70), "threads=3"), expected_rows) ==
                0);

    char *cursor = (char *)clean_text(format_table(points, order, ROW_COUNT, 1), "threads=2");
    qsort(points, ROW_COUNT, sizeof *points, compare_points);
    for (size_t i = 0; i < ROW_COUNT; i++, cursor++) {
        assert_true(strtod(cursor + strlen("s00,"), &cursor) == points[i].longitude);
        assert_true(strtod(cursor + 1, &cursor) == points[i].latitude);
    }
    assert_string_equal(cursor, "");
}

static bool request_cancellation(void *) {
    return true;
}

TEST(counts_lines_across_blocks_and_reports_the_first_error) {
    constexpr size_t ROW_COUNT = 60000;
    char *text = allocate_test_memory(ROW_COUNT, 40), *cursor = stpcpy(text, "sp,x,y,note\n");
    for (size_t i = 0; i < ROW_COUNT; i++)
        cursor = stpcpy(cursor, i == 50000 ? "a,,1,\n" : "a,100,1,\"two\nlines\"\n");
    write_text("in.csv", text);
    assert_string_equal(get_dropped_rows("in.csv threads=3"), "in.csv,100002,no coordinates\n");
    rk_context_on_cancel(ctx, request_cancellation, nullptr);
    assert_fails(run_clean("in.csv"), RK_CANCELLED, "interrupted");
    rk_context_on_cancel(ctx, nullptr, nullptr);

    /* Each row is 20 bytes. Make the names of rows 30000 to 44999 invalid UTF-8. */
    for (cursor = text + strlen("sp,x,y,note\n") + (size_t)20 * 30000; cursor < text + (size_t)20 * 45000;
         cursor += 20)
        *cursor = '\xff';
    assert_fails(run_clean_text(text, "threads=3"), RK_ERROR_INPUT, "in.csv:60002: the text is not UTF-8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(drops_absences_fossils_and_captives_by_default),
        SCRATCH_TEST(drops_uncertain_records_unless_obscured),
        SCRATCH_TEST(parses_common_date_formats_and_rejects_ambiguous_ones),
        SCRATCH_TEST(year_and_month_filters_accept_lists_and_ranges),
        SCRATCH_TEST(filters_by_polygon_and_by_box_across_the_antimeridian),
        SCRATCH_TEST(reports_species_without_records_and_fails_if_none_remain),
        SCRATCH_TEST(thinning_is_correct_across_the_antimeridian_and_at_a_pole),
        SCRATCH_TEST(output_is_sorted_and_independent_of_thread_count_and_row_order),
        SCRATCH_TEST(counts_lines_across_blocks_and_reports_the_first_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
