/* The area in which a species may be mapped, and random background sampling inside it. */
#pragma once

#include "base/random.h"
#include "models/model.h"
#include "models/per_species/background_config.h"

/* All pointers are borrowed. */
typedef struct {
    const rk_model *model;
    size_t species; /* index in the model */
    /* May be nullptr. Its region, if it has one, replaces the model's own study area. */
    const rk_background_config *background_config;
} rk_study_area;

/* Sets is_inside[i] for each of `count` points. */
void rk_study_area_test_points(const rk_study_area *area, const rk_point *points, size_t count,
                               bool *is_inside);

/* Fills an empty *out with distinct cells of `layers` inside `area`, sampled in proportion to their surface
 * area. Held-out cells are skipped. The result may have up to RK_BLOCK_POINTS more sites than
 * `requested_count`, or fewer if the area is small. */
rk_status rk_study_area_sample_sites(rk_context *ctx, const rk_study_area *area, const rk_predictors *layers,
                                     rk_random random, size_t requested_count, rk_sites *out);
