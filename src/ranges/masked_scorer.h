/* Scores selected species at arbitrary points, and applies a mask to the scores. A "band" is an index into
 * the selection, and `thread` is the thread index of an rk_task. */
#pragma once

#include "data/species_selection.h"
#include "models/scorer.h"
#include "ranges/mask.h"

/* Zero-initialize it. It borrows the model, the selection and the mask's regions. */
typedef struct {
    const rk_model *model;
    const rk_species_selection *selection;
    rk_mask mask;
    rk_cell_set *exempt_cells; /* by band: cells with records; nullptr if the mask excludes nothing */
    rk_scorer *scorer;
    float masked_score; /* replaces the score at an excluded point */
    bool is_confined;   /* whether each species' own study area applies */
} rk_masked_scorer;

/* Opens a scorer for habitat suitability outputs, in which excluded points get the model's minimum score. An
 * unspecified realm masks only a calibrated model, whose scores presuppose each species' own realm. The
 * caller frees `out`, even on failure. */
rk_status rk_masked_scorer_open(rk_context *ctx, const rk_model *model, const rk_species_selection *selection,
                                const rk_mask *mask, rk_masked_scorer *out);
/* Opens a scorer whose scores will be compared with thresholds. It applies the same mask and study area as
 * range generation, and excluded points score -INFINITY. The caller frees `out`, even on failure. */
rk_status rk_masked_scorer_open_for_ranges(rk_context *ctx, const rk_model *model,
                                           const rk_species_selection *selection, const rk_mask *mask,
                                           rk_masked_scorer *out);
void rk_masked_scorer_free(rk_masked_scorer *scorer);

/* Sets scores[i * point_count + j] to the masked score of band `first_band + i` at points[j]. */
rk_status rk_masked_scorer_score_points(rk_context *ctx, const rk_masked_scorer *scorer,
                                        const rk_point *points, size_t point_count, size_t first_band,
                                        size_t band_count, float *scores, size_t thread);
/* Like rk_masked_scorer_score_points. Sites that have predictor values are scored from those values alone,
 * and are not masked. */
rk_status rk_masked_scorer_score_sites(rk_context *ctx, const rk_masked_scorer *scorer, const rk_sites *sites,
                                       size_t first_band, size_t band_count, float *scores, size_t thread);

/* Masks scores[i * stride], the score of band `first_band + i` at `point`, for each i below `band_count`. */
void rk_masked_scorer_apply_mask(const rk_masked_scorer *scorer, rk_point point, size_t first_band,
                                 size_t band_count, float *scores, size_t stride);
/* Applies the species' study area and then the mask to scores[i], the score of `band` at points[i]. */
void rk_masked_scorer_restrict_scores(const rk_masked_scorer *scorer, const rk_point *points,
                                      size_t point_count, size_t band, float *scores);
