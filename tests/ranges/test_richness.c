/* Tests species richness counts on ranges of mixed resolutions. */
#include "support/support.h"

#include "base/parallel.h"
#include "ranges/occupancy/richness.h"

constexpr size_t SPECIES_COUNT = 70;
constexpr size_t CELLS_PER_SPECIES = 60;

/* The ranges have resolutions 4 to 7, and are clustered around an H3 pentagon. */
static void generate_random_ranges(rk_cell_set sets[SPECIES_COUNT]) {
    rk_random random = rk_random_stream(1, "", "richness");
    rk_point pentagon = rk_cell_get_center(4, 0);
    for (size_t s = 0; s < SPECIES_COUNT; s++) {
        sets[s] = (rk_cell_set){.resolution = 4 + (int)(s % 4)};
        for (size_t i = 0; i < CELLS_PER_SPECIES; i++) {
            double spread = i ? rk_random_uniform(&random) * 3 : 0;
            rk_point point = {pentagon.longitude + spread * rk_random_normal(&random),
                              pentagon.latitude + spread * rk_random_between(&random, -1, 1)};
            assert_ok(rk_cell_set_insert(ctx, &sets[s], rk_cell_from_point(point, sets[s].resolution)));
        }
    }
}

static bool overlaps_cell(const rk_cell_set *set, rk_cell cell, int resolution) {
    if (resolution > set->resolution)
        return overlaps_cell(set, cell / 7, resolution - 1);
    if (resolution == set->resolution)
        return rk_cell_set_contains(set, cell);
    for (rk_cell child = 0; child < 7; child++)
        if (overlaps_cell(set, cell * 7 + child, resolution + 1))
            return true;
    return false;
}

typedef struct {
    rk_richness_counts *richness;
    rk_cell_set sets[SPECIES_COUNT];
} accumulation_job;

static rk_status add_species(rk_context *context, void *data, size_t index, size_t) {
    accumulation_job *job = data;
    return rk_richness_counts_add_species(context, job->richness, &job->sets[index]);
}

TEST(counts_match_a_brute_force_search) {
    accumulation_job job;
    generate_random_ranges(job.sets);
    for (int resolution = 3; resolution <= 6; resolution++) {
        assert_ok(rk_richness_counts_new(ctx, resolution, &job.richness));
        assert_ok(rk_parallel_for(ctx, nullptr, SPECIES_COUNT, add_species, &job));
        size_t tiles_per_base_cell =
            rk_richness_counts_get_tile_limit(job.richness) / rk_get_cell_id_limit(0);
        uint32_t counts[RK_TILE_CELL_COUNT], max_count = 0;
        assert_false(rk_richness_counts_read_tile(job.richness, 100 * tiles_per_base_cell, counts));
        for (size_t i = 0; i < RK_MIN(tiles_per_base_cell, 15); i++) {
            size_t tile = 4 * tiles_per_base_cell + i;
            bool has_any = rk_richness_counts_read_tile(job.richness, tile, counts), expects_any = false;
            for (size_t slot = 0; slot < RK_TILE_CELL_COUNT; slot++) {
                rk_cell cell = rk_tile_get_cell(tile, slot);
                uint32_t expected = 0;
                for (size_t s = 0; s < SPECIES_COUNT && rk_cell_is_valid(cell, resolution); s++)
                    expected += overlaps_cell(&job.sets[s], cell, resolution);
                assert_int_equal(counts[slot], expected);
                expects_any |= expected > 0;
                max_count = RK_MAX(max_count, expected);
            }
            assert_int_equal(has_any, expects_any);
        }
        assert_true(max_count > SPECIES_COUNT / 2);
        rk_richness_counts_free(job.richness);
    }
    for (size_t s = 0; s < SPECIES_COUNT; s++)
        rk_cell_set_free(&job.sets[s]);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(counts_match_a_brute_force_search)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
