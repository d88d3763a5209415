#include "support/gis_fixtures.h"

#include "grid/cell.h"
#include "support/command_fixtures.h"

/* Gives each raster cell a different value from its neighbors. */
static double get_noise_value(int band, int column, int row) {
    return (column * 37 + row * row * 11 + band * column * row) % 101;
}

/* Adds one record in each of `count` H3 cells of resolution 6, `offset_degrees` east of its center. */
static void write_records(const char *path, double offset_degrees, size_t count) {
    for (size_t i = 0; i < count; i++) {
        rk_point center =
            rk_cell_get_center(rk_cell_from_point((rk_point){20.1 + 0.07 * (double)i, 0.5}, 6), 6);
        ADD_RECORDS(path, "a", {center.longitude + offset_degrees, center.latitude});
    }
}

/* Writes noise.tif: two bands of `size` by `size` cells, each `cell_degrees` wide. */
static void write_noise_raster(int size, double cell_degrees) {
    write_raster("noise.tif", (test_raster){.width = size,
                                            .height = size,
                                            .band_count = 2,
                                            .left = 20,
                                            .top = 1,
                                            .cell_width = cell_degrees,
                                            .cell_height = cell_degrees,
                                            .compute_value = get_noise_value});
}

#define FIT "rangekit fit --layers noise.tif --background-size 300 --force "

TEST(forest_on_fine_layers_ignores_record_position_within_a_cell) {
    write_noise_raster(100, 0.01);
    write_records("west.csv", -0.015, 12);
    write_records("east.csv", 0.015, 12);
    assert_contains(run_ok(FIT "--model forest west.csv -o west").err, "--exact-sites");
    run_ok(FIT "--model forest east.csv -o east");
    assert_true(are_files_equal("west", "east"));
    assert_null(strstr(run_ok(FIT "--model forest --exact-sites west.csv -o west").err, "--exact-sites"));
    run_ok(FIT "--model forest --exact-sites east.csv -o east");
    assert_false(are_files_equal("west", "east"));
}

TEST(records_snapped_to_few_cells_get_a_warning_unless_layers_are_coarse) {
    for (int step = -2; step <= 2; step++)
        write_records("records.csv", 0.01 * step, 3);
    write_noise_raster(100, 0.01);
    assert_contains(run_ok(FIT "--model hddt records.csv -o model").err, "Warning: a: blurred");
    write_noise_raster(20, 0.05);
    assert_null(strstr(run_ok(FIT "--model hddt records.csv -o model").err, "--exact-sites"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(forest_on_fine_layers_ignores_record_position_within_a_cell),
        SCRATCH_TEST(records_snapped_to_few_cells_get_a_warning_unless_layers_are_coarse),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
