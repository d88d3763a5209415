/* Lists the species that a model predicts at a point or in an area. */
#pragma once

#include "data/shape.h"
#include "data/species_selection.h"
#include "ranges/mask.h"
#include "thresholds/thresholds.h"

/* Sets *points to the centers of the H3 cells that cover `area`, and notes their number. If `resolution` is
 * RK_UNSET, uses the coarsest one from 5 up that gives at least 1,000 cells. The caller frees *points. */
rk_status rk_list_area_points(rk_context *ctx, const rk_shape *area, size_t resolution, rk_point **points,
                              size_t *point_count);

typedef struct {
    const rk_model *model;
    const rk_species_selection *selection; /* of the model's species */
    const rk_mask *mask;
    const rk_thresholds *thresholds; /* nullptr to rank by score alone */
    const rk_point *points;
    size_t point_count;
} rk_checklist_request;

typedef struct {
    size_t species;        /* index in the model */
    size_t in_range_count; /* points whose score is at least `threshold` */
    float max_score, threshold;
} rk_checklist_entry;

/* Sets *entries to the species that are in range at some point or, without thresholds, that score above the
 * model's minimum. They are sorted by descending in_range_count, then by descending max_score. The caller
 * frees *entries, even on failure. */
rk_status rk_compute_checklist(rk_context *ctx, const rk_checklist_request *request,
                               rk_checklist_entry **entries, size_t *entry_count);
