/* Tests of reading and repairing polygons, as one shape or by species. */
#include "support/gis_fixtures.h"

#include "base/parallel.h"
#include "base/random.h"
#include "grid/region.h"
#include "io/vector/geometry.h"
#include "io/vector/range_reader.h"
#include "io/vector/range_writer.h"
#include "io/vector/shape_reader.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <math.h>
#include <stdcountof.h>

/* Asserts that `shape` is valid and within the coordinate range, frees it, and returns its planar area in
 * square degrees. */
static double check_and_measure_shape(rk_shape *shape) {
    rk_box box = rk_compute_bounding_box(shape->points, shape->point_count);
    assert_true(box.west >= -180 && box.east <= 180 && box.south >= -90 && box.north <= 90);
    OGRGeometryH geometry = rk_geometry_from_shape(shape);
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++)
        assert_true(OGR_G_IsValid(OGR_G_GetGeometryRef(geometry, i)));
    double area = OGR_G_Area(geometry);
    OGR_G_DestroyGeometry(geometry);
    rk_shape_free(shape);
    return area;
}

static rk_shape read_wkt_shape(const char *wkt, const char *crs) {
    rk_shape shape;
    write_polygons("one.gpkg", "one", crs, "", &wkt, 1);
    assert_ok(rk_shape_read(ctx, "one.gpkg", &shape));
    remove("one.gpkg");
    return shape;
}

static double measure_wkt_area(const char *wkt) {
    rk_shape shape = read_wkt_shape(wkt, nullptr);
    return check_and_measure_shape(&shape);
}

static bool contains_point(const rk_shape *shape, double longitude, double latitude) {
    rk_region *region = nullptr;
    assert_ok(rk_region_new(ctx, shape, &region));
    bool is_inside = rk_region_contains(region, (rk_point){longitude, latitude});
    rk_region_free(region);
    return is_inside;
}

TEST(z_values_curves_and_collections_become_2d_polygons) {
    assert_near(
        measure_wkt_area("POLYGON Z((0 0 5,4 0 5,4 4 6,0 4 5,0 0 5),(1 1 0,1 2 0,2 2 0,2 1 0,1 1 0))"), 15,
        0);
    assert_near(measure_wkt_area("CURVEPOLYGON(CIRCULARSTRING(-1 0,1 0,-1 0))"), M_PI, 1e-3);
    assert_near(measure_wkt_area("GEOMETRYCOLLECTION(POINT(9 9),LINESTRING(0 0,5 5,5 0),POLYGON EMPTY,"
                                 "MULTIPOLYGON(((0 0,2 0,0 2,0 0))))"),
                2, 0);
    assert_string_equal(get_notes(), "");
}

TEST(invalid_polygons_are_repaired_with_a_note) {
    assert_near(measure_wkt_area("POLYGON((0 0,2 2,2 0,0 2,0 0))"), 2, 1e-12);
    assert_string_equal(get_notes(), "one.gpkg: repaired 1 invalid polygon\n");
    assert_near(measure_wkt_area("POLYGON((179 0,181 2,181 0,179 2,179 0))"), 2, 1e-12);
    assert_string_equal(get_notes(),
                        "one.gpkg: repaired 1 invalid polygon\none.gpkg: repaired 1 invalid polygon\n");
    assert_near(measure_wkt_area("POLYGON((0 0,4 0,4 4,0 4,0 0),(3 1,5 1,5 2,3 2,3 1))"), 15, 1e-12);
    assert_near(measure_wkt_area("POLYGON((0 0,2 0,2 2,9 9,2 2,0 2,0 0))"), 4, 1e-12);
}

TEST(polygons_across_the_antimeridian_are_split) {
    const char *const EQUIVALENT_POLYGONS[] = {
        "POLYGON((170 0,-170 0,-170 10,170 10,170 0),(-179 1,-179 2,179 2,179 1,-179 1))",
        "POLYGON((170 0,180 0,-170 0,-170 10,170 10,170 0),(-175 1,-175 2,-173 2,-173 1,-175 1))",
        "POLYGON((170 0,180 0,-180 0,-170 0,-170 10,-180 10,180 10,170 10,170 2,172 2,172 1,170 1,170 0))",
        "POLYGON((170 0,190 0,190 10,170 10,170 0),(179 1,179 2,181 2,181 1,179 1))",
        "POLYGON((-190 0,-170 0,-170 10,-190 10,-190 0),(-181 1,-181 2,-179 2,-179 1,-181 1))"};
    for (size_t i = 0; i < countof(EQUIVALENT_POLYGONS); i++) {
        rk_shape shape = read_wkt_shape(EQUIVALENT_POLYGONS[i], nullptr);
        assert_true(contains_point(&shape, 175, 5) && contains_point(&shape, -175, 5) &&
                    !contains_point(&shape, 0, 5));
        assert_near(check_and_measure_shape(&shape), 198, 1e-9);
    }
    assert_contains(get_notes(), "1 polygon was taken to cross the antimeridian");
    assert_near(measure_wkt_area("POLYGON((355 0,5 0,5 10,355 10,355 0))"), 100, 1e-9);
    rk_shape shape = read_wkt_shape("POLYGON((300 0,310 0,310 10,300 10,300 0))", nullptr);
    assert_true(contains_point(&shape, -55, 5));
    assert_near(check_and_measure_shape(&shape), 100, 1e-9);
}

TEST(wide_polygons_are_not_split) {
    assert_near(measure_wkt_area("POLYGON((-180 -90,180 -90,180 90,-180 90,-180 -90))"), 360 * 180, 0);
    assert_near(measure_wkt_area("POLYGON((-180 -23,180 -23,180 23,-180 23,-180 -23))"), 360 * 46, 0);
    assert_near(measure_wkt_area("POLYGON((0 -23,360 -23,360 23,0 23,0 -23))"), 360 * 46, 0);
    assert_near(measure_wkt_area("POLYGON((-179 -60,179 -60,179 80,-179 80,-179 -60))"), 358 * 140, 0);
    assert_near(measure_wkt_area("POLYGON((-130 0,150 0,150 10,-130 10,-130 0))"), 2800, 0);
    assert_near(measure_wkt_area("POLYGON((-180 -90,180 -90,180 -70,60 -70,-60 -70,-180 -70,-180 -90))"),
                360 * 20, 0);
    assert_string_equal(get_notes(), "");
}

TEST(a_ring_around_a_pole_contains_the_pole) {
    assert_near(measure_wkt_area("POLYGON((-170 80,-60 80,60 80,170 80,-170 80))"), 3600, 1e-9);
    assert_near(measure_wkt_area("POLYGON((5 -80,120 -80,240 -80,355 -80,5 -80))"), 3600, 1e-9);
    /* An equal-area projection centered on the pole, so the expected area is the difference of two squares.
     */
    rk_shape shape = read_wkt_shape("POLYGON((-1e6 -1e6,1e6 -1e6,1e6 1e6,-1e6 1e6,-1e6 -1e6),"
                                    "(-5e5 -5e5,-5e5 5e5,5e5 5e5,5e5 -5e5,-5e5 -5e5))",
                                    "EPSG:6932");
    assert_near(rk_shape_compute_area_km2(&shape), 3e6, 1e3);
    assert_true(contains_point(&shape, 180, -83) && contains_point(&shape, 0, -83) &&
                !contains_point(&shape, 0, -89));
    check_and_measure_shape(&shape);
}

TEST(random_boxes_in_a_pacific_projection_keep_their_area) {
    rk_random random = rk_random_stream(1, "", "boxes");
    for (int i = 0; i < 8; i++) {
        double x = round(rk_random_between(&random, -2e6, 1e6)),
               y = round(rk_random_between(&random, -3e6, 3e6));
        double width = round(rk_random_between(&random, 1e5, 3e6));
        char wkt[300];
        snprintf(wkt, sizeof wkt, "POLYGON((%f %f,%f %f,%f %f,%f %f,%f %f))", x, y, x + width, y, x + width,
                 y + 1e6, x, y + 1e6, x, y);
        rk_shape shape = read_wkt_shape(wkt, "+proj=laea +lon_0=180 +lat_0=20 +datum=WGS84");
        assert_near(rk_shape_compute_area_km2(&shape), width / 1e3 * 1e3, width * 1e-4);
        check_and_measure_shape(&shape);
    }
}

TEST(files_without_usable_polygons_are_rejected) {
    rk_shape shape;
    assert_fails(rk_shape_read(ctx, "absent.shp", &shape), RK_ERROR_SYSTEM, "cannot read absent.shp");
    write_polygons("points.shp", "points", nullptr, "", (const char *[]){"POINT(1 2)"}, 1);
    assert_fails(rk_shape_read(ctx, "points.shp", &shape), RK_ERROR_INPUT,
                 "points.shp has no layer of polygons");
    write_polygons("lines.gpkg", "lines", nullptr, "", (const char *[]){"LINESTRING(0 0,1 2,3 0)"}, 1);
    assert_fails(rk_shape_read(ctx, "lines.gpkg", &shape), RK_ERROR_INPUT, "lines.gpkg contains no polygon");
    write_polygons("metres.shp", "metres", "", "", (const char *[]){"POLYGON((5e5 0,6e5 0,6e5 1e5,5e5 0))"},
                   1);
    assert_fails(rk_shape_read(ctx, "metres.shp", &shape), RK_ERROR_INPUT,
                 "500000, 0, which is not a longitude and a latitude");
    const char *rows[] = {"POLYGON((0 0,1 0,1 1,0 0))|A a", "POLYGON((5 0,6 0,6 1,5 0))|B b"};
    for (int i = 0; i < 3; i++) {
        const char *path = (const char *[]){"a.shp", "b.shp", "c.geojson"}[i];
        const char *truncated_path = (const char *[]){"a.shp", "b.dbf", "c.geojson"}[i];
        write_polygons(path, "truncated", "", "species", rows, 2);
        run_ok("head -c $(($(wc -c <%s) - 30)) %s >part; mv part %s", truncated_path, truncated_path,
               truncated_path);
        assert_fails(rk_shape_read(ctx, path, &shape), RK_ERROR_INPUT, path);
    }
}

TEST(a_malformed_polygon_is_skipped_with_a_note) {
    rk_shape shape;
    write_text("a.geojson", "{\"type\":\"FeatureCollection\",\"features\":["
                            "{\"type\":\"Feature\",\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[[[0,0]"
                            ",[1,0],[1,1],[0,0]]]}},"
                            "{\"type\":\"Feature\",\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[[["
                            "null,5],[1,5],[1,6],[0,5]]]}}]}");
    assert_ok(rk_shape_read(ctx, "a.geojson", &shape));
    assert_int_equal(shape.ring_count, 1);
    assert_contains(get_notes(), "skipped 1 row whose geometry is missing or malformed");
    rk_shape_free(&shape);
}

static rk_range_reader *open_ranges(const char *path, const char *expected_species) {
    rk_range_reader *reader = nullptr;
    RK_AUTO(rk_string_buffer) names = {};
    assert_ok(rk_range_reader_open(ctx, nullptr, path, &reader));
    assert_ok(rk_string_list_summarize(ctx, rk_range_reader_get_species(reader), 3, &names));
    assert_string_equal(names.chars, expected_species);
    return reader;
}

static double measure_range_area(rk_range_reader *reader, size_t species) {
    rk_shape shape;
    assert_ok(rk_range_reader_read_shape(ctx, reader, species, &shape));
    return check_and_measure_shape(&shape);
}

TEST(red_list_rows_are_filtered_and_joined) {
    /* Areas are powers of two, so a sum says which rows were kept. */
    const char *const ROWS[] = {"POLYGON((0 0,1 0,1 2,0 0))|Puma concolor|concolor|1|1|1",
                                "POLYGON((0 0,9 0,9 2,0 0))|Dodo dodo|dodo|Extinct (post 1500)|1|1",
                                "POLYGON((0 0,2 0,2 2,0 0))|puma_concolor |concolor|2|6|4",
                                "POLYGON((0 0,2 2,2 0,0 2,0 0))|Bubo bubo|bubo|1|2|2",
                                "POLYGON((0 0,4 0,4 2,0 0))|Puma concolor|concolor|3|1|1",
                                "POLYGON((0 0,8 0,8 2,0 0))|Puma concolor|concolor|1|Introduced|1",
                                "POLYGON((0 0,16 0,16 2,0 0))|Puma concolor|concolor|1|1|5",
                                "POLYGON((0 0,32 0,32 2,0 0))|Puma concolor|concolor|Extant||0",
                                "POLYGON((0 0,64 0,64 2,0 0))| |concolor|1|1|1"};
    const char *const FILES[][2] = {{"a.shp", "BINOMIAL|SPECIES|PRESENCE|ORIGIN|SEASONAL"},
                                    {"b.gpkg", "sci_name|species|presence|origin|seasonal"},
                                    {"d.shp", "sci_nam|other|presenc|origin|seasonl"},
                                    {"c.geojson", "SciName|other|Presence|Origin|Seasonal"}};
    for (size_t i = 0; i < countof(FILES); i++) {
        write_polygons(FILES[i][0], "mammals", nullptr, FILES[i][1], ROWS, countof(ROWS));
        rk_range_reader *reader = open_ranges(FILES[i][0], "Bubo bubo, Puma concolor");
        assert_near(measure_range_area(reader, 1), 1 + 2 + 32, 0);
        assert_near(measure_range_area(reader, 0), 2, 1e-12);
        rk_range_reader_report_repairs(ctx, reader);
        rk_range_reader_free(reader);
        assert_contains(get_notes(), CPLSPrintf("%s: repaired 1 invalid polygon", FILES[i][0]));
    }
    assert_contains(get_notes(), "a.shp: left out 4 of 8 rows: 2 for presence (kept: 1, 2), 1 for origin");
    assert_contains(get_notes(), "a.shp: no row is left for Dodo dodo");
    assert_contains(get_notes(), "a.shp: left out 1 row without a species' name");
}

TEST(rows_that_share_an_id_are_all_read) {
    const char *const ROWS[][2] = {
        {"Puma concolor", "1"}, {"", "8"}, {"Puma concolor", "2"}, {"Bubo bubo", "4"}};
    RK_AUTO(rk_string_buffer) text = {};
    assert_ok(rk_string_buffer_printf(ctx, &text, "{\"type\":\"FeatureCollection\",\"features\":["));
    for (size_t i = 0; i < countof(ROWS); i++)
        assert_ok(rk_string_buffer_printf(
            ctx, &text,
            "{\"type\":\"Feature\",\"id\":%d,\"properties\":{\"species\":\"%s\"},"
            "\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[[[0,0],[%s,0],[0,2],[0,0]]]}}%s",
            i ? 7 : 3, ROWS[i][0], ROWS[i][1], i < 3 ? "," : "]}"));
    write_text("a.geojson", text.chars);
    rk_range_reader *reader = open_ranges("a.geojson", "Bubo bubo, Puma concolor");
    assert_near(measure_range_area(reader, 1), 3, 0);
    assert_near(measure_range_area(reader, 0), 4, 0);
    assert_near(measure_range_area(reader, 0), 4, 0);
    assert_contains(get_notes(), "left out 1 row without");
    rk_range_reader_free(reader);
}

TEST(the_layer_called_ranges_is_preferred_to_the_others) {
    write_polygons("a.gpkg", "countries", nullptr, "name|code",
                   (const char *[]){"POLYGON((0 0,9 0,9 9,0 0))|X"}, 1);
    rk_range_reader *reader = nullptr;
    assert_fails(rk_range_reader_open(ctx, nullptr, "a.gpkg", &reader), RK_ERROR_INPUT,
                 "(its fields: name, code). Call that field species");
    write_polygons("a.gpkg", "birds", nullptr, "species",
                   (const char *[]){"POLYGON((0 0,1 0,1 2,0 0))|Bubo bubo"}, 1);
    write_polygons("a.gpkg", "cats", nullptr, "species",
                   (const char *[]){"POLYGON((0 0,2 0,2 2,0 0))|Felis catus"}, 1);
    rk_range_reader_free(open_ranges("a.gpkg", "Bubo bubo, Felis catus"));
    write_polygons("a.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((0 0,4 0,4 2,0 0))|Lynx lynx"}, 1);
    rk_range_reader_free(open_ranges("a.gpkg", "Lynx lynx"));
    rk_shape shape;
    assert_ok(rk_shape_read(ctx, "a.gpkg", &shape));
    assert_near(check_and_measure_shape(&shape), 4, 0);
}

TEST(a_zipped_shapefile_is_read_without_extraction) {
    write_polygons("a.shp", "a", nullptr, "binomial",
                   (const char *[]){"POLYGON((0 0,4 0,4 2,0 0))|Lynx lynx"}, 1);
    for (int i = 0; i < 4; i++) {
        const char *name = (const char *[]){"a.shp", "a.shx", "a.dbf", "a.prj"}[i];
        char member_path[64];
        snprintf(member_path, sizeof member_path, "/vsizip/download.zip/MAMMALS/%s", name);
        assert_int_equal(CPLCopyFile(member_path, name), 0);
    }
    rk_range_reader *reader = open_ranges("download.zip", "Lynx lynx");
    assert_near(measure_range_area(reader, 0), 4, 0);
    rk_range_reader_free(reader);
}

constexpr int SPECIES_COUNT = 26;

typedef struct {
    rk_range_reader *reader;
    rk_shape shapes[SPECIES_COUNT];
} read_job;

static rk_status read_species(rk_context *context, void *job_data, size_t index, size_t) {
    read_job *job = job_data;
    return rk_range_reader_read_shape(context, job->reader, index, &job->shapes[index]);
}

TEST(written_ranges_are_read_back_in_parallel) {
    for (int format = 0; format < 3; format++) {
        const char *path = (const char *[]){"r.gpkg", "r.geojson", "r.shp"}[format];
        rk_range_writer *writer = nullptr;
        assert_ok(rk_range_writer_open(ctx, path, format ? 1 : 3, &writer));
        for (int i = SPECIES_COUNT; i-- > 0;) {
            rk_shape shape = {};
            if (i > 0) {
                add_box(&shape, (rk_box){.west = -175, .south = 0, .east = 175, .north = i}, false);
                add_box(&shape, (rk_box){.west = 0, .south = 0.25, .east = 2, .north = 0.75}, true);
            }
            char name[] = {'A', 'b', ' ', 'c', (char)('a' + i), 0};
            assert_ok(rk_range_writer_add(ctx, writer, RK_LAYER_RANGES,
                                          &(rk_range_feature){.species = name,
                                                              .threshold = 0.5,
                                                              .area_km2 = rk_shape_compute_area_km2(&shape),
                                                              .shape = &shape}));
            rk_shape_free(&shape);
        }
        assert_ok(rk_range_writer_finish(ctx, writer));
        rk_range_writer_free(writer);
        rk_context_begin(ctx, 4, 1 << 30);
        read_job job = {.reader = open_ranges(path, "Ab ca, Ab cb, Ab cc and 23 more")};
        assert_ok(rk_parallel_for(ctx, nullptr, SPECIES_COUNT, read_species, &job));
        for (int i = 0; i < SPECIES_COUNT; i++)
            assert_near(check_and_measure_shape(&job.shapes[i]), i ? 350 * i - 1 : 0, 0);
        rk_range_reader_free(job.reader);
    }
}

TEST(an_expert_range_smaller_than_a_cell_counts_as_the_cells_it_touches) {
    write_polygons("truth.gpkg", "truth", nullptr, "sci_name",
                   (const char *[]){"POLYGON((20 5,20.001 5,20 5.001,20 5))|A a"}, 1);
    write_polygons("map.gpkg", "ranges", nullptr, "species",
                   (const char *[]){"POLYGON((19 4,21 4,21 6,19 6,19 4))|A a"}, 1);
    run_result result = run_ok("rangekit evaluate map.gpkg --truth truth.gpkg --resolution 5");
    assert_contains(result.out, "recall 100.0");
    assert_contains(result.err, "the cells that they touch (1): A a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(z_values_curves_and_collections_become_2d_polygons),
        SCRATCH_TEST(invalid_polygons_are_repaired_with_a_note),
        SCRATCH_TEST(polygons_across_the_antimeridian_are_split),
        SCRATCH_TEST(wide_polygons_are_not_split),
        SCRATCH_TEST(a_ring_around_a_pole_contains_the_pole),
        SCRATCH_TEST(random_boxes_in_a_pacific_projection_keep_their_area),
        SCRATCH_TEST(files_without_usable_polygons_are_rejected),
        SCRATCH_TEST(a_malformed_polygon_is_skipped_with_a_note),
        SCRATCH_TEST(red_list_rows_are_filtered_and_joined),
        SCRATCH_TEST(rows_that_share_an_id_are_all_read),
        SCRATCH_TEST(the_layer_called_ranges_is_preferred_to_the_others),
        SCRATCH_TEST(a_zipped_shapefile_is_read_without_extraction),
        SCRATCH_TEST(written_ranges_are_read_back_in_parallel),
        SCRATCH_TEST(an_expert_range_smaller_than_a_cell_counts_as_the_cells_it_touches),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
