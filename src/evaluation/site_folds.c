#include "evaluation/site_folds.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "data/shape.h"

#include <math.h>
#include <string.h>

static const float UNASSIGNED = -1;

/* Returns the coordinates of the block that contains `point`, or the point itself if there are no blocks. */
static rk_point get_unit(const rk_site_folds *folds, rk_point point) {
    if (folds->block_size > 0)
        point =
            (rk_point){floor(point.longitude / folds->block_size), floor(point.latitude / folds->block_size)};
    /* Adding zero turns -0 into 0, so that equal units have equal bits. */
    return (rk_point){point.longitude + 0.0, point.latitude + 0.0};
}

size_t rk_site_folds_get_fold(const rk_site_folds *folds, rk_point point) {
    rk_point unit = get_unit(folds, point);
    size_t index = rk_sites_find(&folds->units, unit);
    if (index < folds->units.count)
        return (size_t)folds->units.values[index];
    uint64_t bits[2];
    memcpy(bits, &unit, sizeof bits);
    rk_random random = rk_random_fork(rk_random_fork(folds->random, bits[0]), bits[1]);
    return rk_random_below(&random, folds->count);
}

/* Assigns each unassigned unit of one species to the fold with the fewest of its presences. `unit_sizes` is
 * scratch with an entry for each unit; it is all zero on entry and on return. */
static rk_status assign_species_units(rk_context *ctx, const rk_site_folds *folds, const rk_sites *presences,
                                      rk_random *random, size_t *unit_sizes) {
    RK_AUTO_FREE size_t *fold_sizes = nullptr;
    size_t unassigned_count = 0;
    RK_AUTO_FREE uint32_t *units = nullptr;
    RK_TRY(RK_NEW(fold_sizes, folds->count));
    RK_TRY(RK_NEW(units, presences->count));
    for (size_t i = 0; i < presences->count; i++) {
        size_t unit = rk_sites_find(&folds->units, get_unit(folds, presences->points[i]));
        if (folds->units.values[unit] != UNASSIGNED)
            fold_sizes[(size_t)folds->units.values[unit]]++;
        else if (unit_sizes[unit]++ == 0)
            units[unassigned_count++] = (uint32_t)unit;
    }
    rk_random_shuffle(random, units, unassigned_count);
    for (size_t i = 0; i < unassigned_count; i++) {
        size_t smallest_fold = rk_random_below(random, folds->count);
        for (size_t fold = 0; fold < folds->count; fold++)
            smallest_fold = fold_sizes[fold] < fold_sizes[smallest_fold] ? fold : smallest_fold;
        folds->units.values[units[i]] = (float)smallest_fold;
        fold_sizes[smallest_fold] += unit_sizes[units[i]];
        unit_sizes[units[i]] = 0;
    }
    return RK_OK;
}

static int compare_presence_counts(const void *left, const void *right) {
    const rk_sites *a = *(const rk_sites *const *)left, *b = *(const rk_sites *const *)right;
    return a->count != b->count ? RK_COMPARE(a->count, b->count) : RK_COMPARE(a, b);
}

rk_status rk_site_folds_assign(rk_context *ctx, rk_site_folds *folds, const rk_sites *presences,
                               size_t species_count) {
    RK_AUTO_FREE const rk_sites **order = nullptr;
    RK_AUTO_FREE size_t *unit_sizes = nullptr;
    rk_random random = folds->random;
    folds->units.predictor_count = 1;
    RK_TRY(RK_NEW(order, species_count));
    for (size_t species = 0; species < species_count; species++) {
        order[species] = &presences[species];
        for (size_t i = 0; i < presences[species].count; i++)
            RK_TRY(
                rk_sites_add(ctx, &folds->units, get_unit(folds, presences[species].points[i]), &UNASSIGNED));
    }
    RK_TRY(rk_sites_sort(ctx, &folds->units, RK_DROP_DUPLICATE_POINTS));
    RK_TRY(RK_NEW(unit_sizes, folds->units.count));
    qsort((void *)order, species_count, sizeof(const rk_sites *), compare_presence_counts);
    for (size_t species = 0; species < species_count; species++)
        RK_TRY(assign_species_units(ctx, folds, order[species], &random, unit_sizes));
    return RK_OK;
}

rk_status rk_compute_default_block_size(rk_context *ctx, const rk_sites *presences, size_t species_count,
                                        double *out) {
    RK_AUTO_FREE float *side_lengths = nullptr;
    size_t count = 0;
    RK_TRY(RK_NEW(side_lengths, species_count));
    for (size_t species = 0; species < species_count; species++) {
        if (presences[species].count == 0)
            continue;
        rk_box box = rk_compute_bounding_box(presences[species].points, presences[species].count);
        side_lengths[count] = (float)fmax(box.east - box.west, box.north - box.south);
        count += side_lengths[count] > 0;
    }
    rk_sort_floats(side_lengths, count);
    *out = count ? rk_compute_quantile(side_lengths, count, 0.5) / 4 : 0;
    return RK_OK;
}

void rk_site_folds_free(rk_site_folds *folds) {
    rk_sites_free(&folds->units);
}
