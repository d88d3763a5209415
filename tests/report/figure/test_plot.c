/* The plot command, and the projections and paths of src/report/figure. */
#include "support/command_fixtures.h"

#include "base/random.h"
#include "geodata/land.h"
#include "rangekit/rangekit.h"
#include "report/figure/drawing.h"
#include "report/figure/shape_paths.h"

#include <stdcountof.h>
#include <stdio.h>

/* The pixels of a PNG that have exactly one color. */
typedef struct {
    size_t count;
    rk_frame box;
    size_t max_runs_per_row;
} color_region;

/* Searches only the map: the scan stops at the blank rows above the legend. */
static color_region find_color_region(const char *path, rk_color color) {
    cairo_surface_t *image = cairo_image_surface_create_from_png(path);
    assert_int_equal(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
    color_region found = {.box = {INFINITY, INFINITY, 0, 0}};
    size_t width = (size_t)cairo_image_surface_get_width(image),
           height = (size_t)cairo_image_surface_get_height(image);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(image);
    for (size_t y = 0, blank_rows = 0; y < height && !(found.count && blank_rows > 2); y++) {
        size_t run_count = 0, foreground_count = 0, pixels_since_match = SIZE_MAX / 2;
        for (size_t x = 0; x < width; x++, pixels_since_match++) {
            foreground_count += (pixels[y * width + x] & 0xffffff) != RK_COLOR_BACKGROUND;
            if ((pixels[y * width + x] & 0xffffff) != color)
                continue;
            run_count += pixels_since_match > 1;
            pixels_since_match = 0;
            found.count++;
            found.box = (rk_frame){fmin(found.box.left, (double)x), fmin(found.box.top, (double)y),
                                   fmax(found.box.right, (double)x), (double)y};
        }
        blank_rows = foreground_count ? 0 : blank_rows + 1;
        found.max_runs_per_row = RK_MAX(found.max_runs_per_row, run_count);
    }
    cairo_surface_destroy(image);
    return found;
}

static void write_ranges(const char *const *rows, size_t count) {
    write_polygons("ranges.gpkg", "maps", "EPSG:4326", "species", rows, count);
}
#define WRITE_RANGES(...)                                                                                    \
    write_ranges((const char *[]){__VA_ARGS__}, countof(((const char *[]){__VA_ARGS__})))

/* The land polygons are a demanding input: they contain a pole and the antipodes of several views, and cross
 * the antimeridian. */
TEST(land_fill_matches_land_region_in_every_view) {
    constexpr int IMAGE_SIZE = 400;
    constexpr size_t SAMPLE_COUNT = 600;
    static const rk_point CENTERS[] = {{120, 30},  {0, 90},     {0, -90}, {180, 65},
                                       {-60, -30}, {-100, -45}, {150, 0}};
    rk_random random = rk_random_stream(1, "views", "test");
    const rk_shape *shape = nullptr;
    const rk_region *land = nullptr;
    assert_ok(rk_get_land_shape(ctx, &shape));
    assert_ok(rk_get_land_region(ctx, &land));
    for (size_t i = 0; i < countof(CENTERS); i++) {
        rk_view view =
            CENTERS[i].latitude ? rk_make_hemisphere_view(CENTERS[i]) : rk_make_world_view(&(rk_focus){});
        view.center = CENTERS[i];
        view.half_size = view.is_world ? view.half_size : (rk_xy){1.25, 1.25};
        rk_view_set_frame(&view, 0, 0, IMAGE_SIZE);
        rk_shape_paths paths = {};
        assert_ok(rk_project_shape(ctx, &view, shape, 0, &paths));
        cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_A8, IMAGE_SIZE, IMAGE_SIZE);
        cairo_t *canvas = cairo_create(image);
        rk_append_path(canvas, &paths.fill);
        cairo_fill(canvas);
        size_t mismatch_count = 0;
        for (size_t sample_count = 0; sample_count < SAMPLE_COUNT;) {
            rk_point point = rk_sample_point(&random);
            rk_xy position = rk_view_project_to_page(&view, point);
            if (!rk_frame_contains(view.frame, position))
                continue;
            unsigned coverage =
                cairo_image_surface_get_data(image)[(size_t)position.y * IMAGE_SIZE + (size_t)position.x];
            mismatch_count += coverage == (rk_region_contains(land, point) ? 0 : 255);
            sample_count++;
        }
        cairo_destroy(canvas);
        cairo_surface_destroy(image);
        rk_shape_paths_free(&paths);
        assert_uint_in_range(mismatch_count, 0, 2);
    }
}

/* The expected coordinates are from PROJ, for laea at 52 N 10 E and for eqearth, on WGS 84. PROJ's laea also
 * scales one axis up and the other down by 0.05%. */
TEST(projections_match_proj) {
    rk_view europe = rk_make_hemisphere_view((rk_point){10, 52}), world = rk_make_world_view(&(rk_focus){});
    rk_xy lisbon = rk_view_project(&europe, (rk_point){-9, 39}),
          perth = rk_view_project(&world, (rk_point){116, -32});
    assert_near(RK_EARTH_RADIUS_KM * lisbon.x, -1636.839, 1);
    assert_near(RK_EARTH_RADIUS_KM * lisbon.y, -1236.285, 1);
    assert_near(RK_EARTH_RADIUS_KM * perth.x, 10302.892, 0.01);
    assert_near(RK_EARTH_RADIUS_KM * perth.y, -4001.615, 0.01);
}

TEST(ranges_are_seamless_across_antimeridian_and_pole) {
    WRITE_RANGES("MULTIPOLYGON (((179.96 -40,180 -40,180 -39.9,179.96 -39.9,179.96 -40)),"
                 "((-180 -40,-179.9 -40,-179.9 -39.9,-180 -39.9,-180 -40)))|Date line",
                 "POLYGON ((-180 85,180 85,180 90,-180 90,-180 85))|Pole",
                 "POLYGON ((-180 -60,180 -60,180 60,-180 60,-180 -60))|World");
    run_ok("rangekit plot ranges.gpkg -o figures --dpi 72");
    color_region box = find_color_region("figures/Date_line.png", RK_COLOR_RANGE),
                 cap = find_color_region("figures/Pole.png", RK_COLOR_RANGE);
    assert_int_equal(box.max_runs_per_row, 1);
    assert_near((box.box.right - box.box.left) / (box.box.bottom - box.box.top), 1.4 * cos(40 * M_PI / 180),
                0.06);
    double radius = (cap.box.right - cap.box.left) / 2;
    assert_true(radius > 150);
    assert_near((double)cap.count / (M_PI * radius * radius), 1, 0.03);
    color_region world = find_color_region("figures/World.png", RK_COLOR_RANGE);
    assert_true(world.box.right - world.box.left > 430);
}

/* The main polygon is 4 degrees wide. A patch of 1/16 its area is framed at 10 degrees, but not at 150. */
TEST(frame_omits_only_small_remote_patches) {
    WRITE_RANGES("POLYGON ((20 0,24 0,24 4,20 4,20 0))|Alone",
                 "MULTIPOLYGON (((20 0,24 0,24 4,20 4,20 0)),((-130 0,-129 0,-129 1,-130 1,-130 0)))|Outlier",
                 "MULTIPOLYGON (((20 0,24 0,24 4,20 4,20 0)),((31 1,32 1,32 2,31 2,31 1)))|Near",
                 "MULTIPOLYGON (((20 0,24 0,24 4,20 4,20 0)),((80 0,84 0,84 4,80 4,80 0)))|Disjunct");
    run_ok("rangekit plot ranges.gpkg -o figures --dpi 72");
    assert_int_equal(find_color_region("figures/Outlier.png", RK_COLOR_RANGE).count,
                     find_color_region("figures/Alone.png", RK_COLOR_RANGE).count);
    color_region near = find_color_region("figures/Near.png", RK_COLOR_RANGE),
                 disjunct = find_color_region("figures/Disjunct.png", RK_COLOR_RANGE);
    assert_near((near.box.right - near.box.left) / (near.box.bottom - near.box.top), 12.0 / 4, 0.1);
    assert_near((disjunct.box.right - disjunct.box.left) / (disjunct.box.bottom - disjunct.box.top), 64.0 / 4,
                2);
}

TEST(map_directory_is_plotted_with_levels_records_and_expert_range) {
    write_three_species();
    WRITE_RANGES("POLYGON ((20 0,24 0,24 4,20 4,20 0))|Alpha a");
    run_ok("rangekit map records.csv -o maps --species 'Alpha a,Beta b' --red-list");
    run_result result = run_ok("rangekit plot maps --truth ranges.gpkg -o figures/ --dpi 110");
    assert_contains(result.err, "No expert range (1): Beta b");
    assert_true(find_color_region("figures/Alpha_a.png", RK_COLOR_EXPERT_RANGE).count > 50);
    assert_int_equal(find_color_region("figures/Beta_b.png", RK_COLOR_EXPERT_RANGE).count, 0);
    double core = (double)find_color_region("figures/Beta_b.png", RK_COLOR_CORE_RANGE).count;
    double range = core + (double)find_color_region("figures/Beta_b.png", RK_COLOR_RANGE).count;
    double possible = range + (double)find_color_region("figures/Beta_b.png", RK_COLOR_POSSIBLE_RANGE).count;
    double km2 = read_table_number("maps/species.csv", "Beta b", "area_km2");
    assert_near(core / range, read_table_number("maps/species.csv", "Beta b", "area_low_km2") / km2, 0.03);
    assert_near(possible / range, read_table_number("maps/species.csv", "Beta b", "area_high_km2") / km2,
                0.05);

    /* A record is drawn at its cell's center, so a shift of 1e-6 degrees leaves the figure unchanged. */
    run_ok("awk -F, -v OFS=, -v CONVFMT=%%.9f 'NR > 1 { $2 += 0.000001 } 1' records.csv > moved.csv");
    run_ok("rangekit plot maps --species 'Beta b' -o a.svg && rangekit plot maps/ranges.gpkg moved.csv "
           "--species 'Beta b' -o b.svg");
    run_ok("rangekit plot maps --species 'Beta b' --no-records -o c.svg");
    assert_true(are_files_equal("a.svg", "b.svg"));
    assert_false(are_files_equal("a.svg", "c.svg"));
    assert_contains(run_ok("rangekit info maps").out,
                    "Further layer: possible\nFurther layer: habitat\nSpecies (2): Alpha a, Beta b");
}

TEST(species_names_are_escaped_and_fonts_are_embedded) {
    WRITE_RANGES("POLYGON ((20 0,21 0,21 1,20 0))|../<script>",
                 "POLYGON ((20 0,21 0,21 1,20 0))|Šťovík × жук αβ");
    run_result result = run_ok("env -i FONTCONFIG_FILE=/dev/null " RANGEKIT_PROGRAM
                               " plot ranges.gpkg -o a --format svg --threads 1");
    assert_null(strstr(result.err, "font"));
    run_ok("rangekit plot ranges.gpkg -o b --format svg --threads 2 && diff -r a b");
    assert_null(strstr(read_file("a/_.__script_.svg", nullptr), "<script"));
    run_ok("rangekit plot ranges.gpkg -o a.pdf");
    assert_memory_equal(read_file("a.pdf", nullptr), "%PDF-", 5);
    /* 100 dpi is 3,937 pixels per meter. */
    run_ok("rangekit plot ranges.gpkg --species '../<script>' --dpi 100 -o a.png");
    assert_memory_equal(read_file("a.png", nullptr) + 37, "pHYs\0\0\x0f\x61\0\0\x0f\x61\x01", 13);
}

TEST(invalid_options_fail_without_output) {
    static const struct {
        const char *output, *option, *value;
        rk_status status;
        const char *message;
    } CASES[] = {
        {.output = "out.png",
         .option = "dpi",
         .value = "72",
         .status = RK_ERROR_USAGE,
         .message = "--species 'A a'"},
        {.output = "out.jpg",
         .option = "dpi",
         .value = "72",
         .status = RK_ERROR_USAGE,
         .message = ".png, .svg or .pdf"},
        {.output = "out.pdf",
         .option = "format",
         .value = "svg",
         .status = RK_ERROR_USAGE,
         .message = "omit --format"},
        {.output = "out.pdf",
         .option = "extent",
         .value = "1,2,3",
         .status = RK_ERROR_USAGE,
         .message = "--extent takes west,south"},
        {.output = "out.pdf",
         .option = "years",
         .value = "2000-",
         .status = RK_ERROR_USAGE,
         .message = "is for RECORDS"},
        {.output = "out.d/",
         .option = "dpi",
         .value = "2400",
         .status = RK_ERROR_USAGE,
         .message = "pixels wide"},
        {.output = "out.pdf",
         .option = "species",
         .value = "A b",
         .status = RK_ERROR_INPUT,
         .message = "is not in the ranges"},
    };
    WRITE_RANGES("POLYGON ((20 0,21 0,21 1,20 0))|A a", "POLYGON ((20 0,21 0,21 1,20 0))|B b");
    for (size_t i = 0; i < countof(CASES); i++) {
        rk_settings *settings = nullptr;
        assert_ok(rk_settings_new(ctx, &settings));
        assert_ok(rk_settings_set(ctx, settings, CASES[i].option, CASES[i].value));
        assert_fails(rk_plot(ctx, settings, "ranges.gpkg", (rk_files){}, CASES[i].output), CASES[i].status,
                     CASES[i].message);
        rk_settings_free(settings);
    }
    assert_exit(run("ulimit -f 4; rangekit plot ranges.gpkg -o out.pdf"), 1, "cannot write");
    assert_null(strstr(run_ok("ls -A").out, "out."));
}

TEST(info_distinguishes_ranges_from_records) {
    WRITE_RANGES("POLYGON ((20 0,21 0,21 1,20 1,20 0))|A a");
    assert_contains(run_ok("rangekit info ranges.gpkg").out,
                    "Ranges: 1, in 1 polygons; 0 empty\nArea of a species' polygons: 12308 to");
    write_polygons("points.gpkg", "points", "EPSG:4326", "species", (const char *[]){"POINT (20 5)|A a"}, 1);
    assert_contains(run_ok("rangekit info points.gpkg").out, "1 row read");
    write_text("cells.csv", "species,cell\nA,85283473fffffff\nA,85283447fffffff\nB,85283447fffffff\n");
    assert_string_equal(run_ok("rangekit info cells.csv").out,
                        "Ranges: 2, in 3 H3 cells\nSpecies (2): A, B\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(land_fill_matches_land_region_in_every_view),
        SCRATCH_TEST(projections_match_proj),
        SCRATCH_TEST(ranges_are_seamless_across_antimeridian_and_pole),
        SCRATCH_TEST(frame_omits_only_small_remote_patches),
        SCRATCH_TEST(map_directory_is_plotted_with_levels_records_and_expert_range),
        SCRATCH_TEST(species_names_are_escaped_and_fonts_are_embedded),
        SCRATCH_TEST(invalid_options_fail_without_output),
        SCRATCH_TEST(info_distinguishes_ranges_from_records),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
