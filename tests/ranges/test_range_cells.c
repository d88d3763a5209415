/* Tests that tables of cells and species richness agree on the cells that a range occupies. */
#include "support/command_fixtures.h"

#include "ranges/occupancy/range_cells.h"

/* Prints "cell,count" for each cell of a table from ranges, or from richness, in one order. */
#define COUNT_RANGE_CELLS                                                                                    \
    "awk -F, 'NR > 1 {n[$2]++} END {for (cell in n) print cell \",\" n[cell]}' %s | sort"
#define LIST_RICHNESS "tail -n +2 %s | cut -d, -f1,4 | sort"

TEST(an_islet_between_cell_centers_occupies_its_cell) {
    rk_cell islet_cell = rk_cell_from_point((rk_point){30, 10}, 6);
    rk_point center = rk_cell_get_center(islet_cell, 6);
    RK_AUTO(rk_shape) shape = {};
    add_box(&shape, (rk_box){20, 10, 21, 11}, false);
    for (int resolution = 5; resolution <= 6; resolution++) {
        RK_AUTO(rk_cell_set) mainland = {};
        RK_AUTO(rk_cell_set) cells = {};
        shape.ring_count = 1;
        assert_ok(rk_find_shape_cells(ctx, &shape, resolution, &mainland));
        add_box(&shape,
                (rk_box){center.longitude + 0.01, center.latitude, center.longitude + 0.012,
                         center.latitude + 0.002},
                false);
        assert_ok(rk_find_shape_cells(ctx, &shape, resolution, &cells));
        assert_int_equal(cells.resolution, resolution);
        assert_int_equal(rk_cell_set_count_cells(&cells), rk_cell_set_count_cells(&mainland) + 1);
        assert_true(rk_cell_set_contains(&cells, resolution == 6 ? islet_cell : islet_cell / 7));
    }
}

/* Checks that ranges and richness, from the model and from polygons, give the same cells. Each H3 index
 * starts with `prefix`, whose second digit is the resolution. */
static void assert_same_cells(const char *options, const char *prefix) {
    run_ok("rangekit ranges map %s -o cells.csv --force && rangekit ranges map %s -o ranges.gpkg --force",
           options, prefix[1] == '6' ? options : "");
    run_ok("rangekit richness ranges.gpkg %s -o from_polygons.csv --force", options);
    run_ok(
        "rangekit richness map/model.safetensors --thresholds map/species.csv %s -o from_model.csv --force",
        options);
    assert_string_equal(run_ok("tail -n +2 cells.csv | cut -d, -f2 | cut -c1,2 | sort -u | tr -d '\\n'").out,
                        prefix);
    assert_string_equal(run_ok(COUNT_RANGE_CELLS, "cells.csv").out,
                        run_ok(LIST_RICHNESS, "from_polygons.csv").out);
    assert_true(are_files_equal("from_polygons.csv", "from_model.csv"));
}

TEST(cell_tables_have_one_resolution_and_agree_with_richness) {
    add_random_records("records.csv", "Wide w", (rk_box){14, -9, 22, -4}, 150);
    add_random_records("records.csv", "Narrow n", (rk_box){16, -7, 16.5, -6.5}, 30);
    add_random_records("records.csv", "Coastal c", (rk_box){12.9, -7.2, 13.4, -6.6}, 30);
    ADD_RECORDS("records.csv", "Island i", {-5.7, -15.95}, {-5.72, -15.97}, {-128.32, -24.37},
                {-179.98, -16.8});
    const char *models[] = {"hull", "auto --outline cells", "auto"};
    for (size_t i = 0; i < countof(models); i++) {
        run_ok("rangekit map records.csv --model %s --no-report -o map --force && rangekit richness map -o "
               "from_map.csv --force",
               models[i]);
        assert_near(read_table_number("map/species.csv", "Wide w", "resolution"), 5, 0);
        assert_near(read_table_number("map/species.csv", "Narrow n", "resolution"), 6, 0);
        assert_same_cells("", "85");
        assert_true(are_files_equal("from_map.csv", "from_model.csv"));
        assert_same_cells("--resolution 6", "86");
    }
    assert_same_cells("--resolution 4", "84");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_islet_between_cell_centers_occupies_its_cell),
        SCRATCH_TEST(cell_tables_have_one_resolution_and_agree_with_richness),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
