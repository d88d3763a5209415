/* Evaluates ranges or a thresholded model against expert maps or partial truth, on H3 cells or by area. */
#pragma once

#include "data/species_selection.h"
#include "evaluation/comparison/range_scores.h"

/* Whether a species of the truth was evaluated, or else why not. */
typedef enum {
    RK_OUTCOME_NO_RANGE,
    RK_OUTCOME_EVALUATED,
    RK_OUTCOME_SUBCELL,      /* evaluated, on an expert range that contains no cell center */
    RK_OUTCOME_TRAINING_MAP, /* its expert map was used to train the threshold rule */
    RK_OUTCOME_NO_PRESENCE,
    RK_OUTCOME_NOT_IN_MODEL,
    RK_OUTCOME_COUNT
} rk_species_outcome;

/* Zero-initialize it. */
typedef struct {
    const rk_truth *truth;
    const rk_species_selection *selection; /* of the truth's species */
    rk_range_score *scores;                /* by selected species */
    rk_species_outcome *outcomes;          /* by selected species */
    bool is_by_area; /* the scores compare polygons; both the ranges and the truth must have read_shape */
} rk_cell_evaluation;

/* It borrows the arguments. `groups` is empty, or has the group of each species of `truth`. The caller frees
 * *out, even on failure. */
rk_status rk_cell_evaluation_init(rk_context *ctx, const rk_truth *truth,
                                  const rk_species_selection *selection, const rk_string_list *groups,
                                  rk_cell_evaluation *out);
void rk_cell_evaluation_free(rk_cell_evaluation *evaluation);

/* Receives the cells of the range and of the truth for selected species `index`, on any thread. */
typedef rk_status rk_range_pair_observer(rk_context *ctx, void *user, size_t index, const rk_cell_set *range,
                                         const rk_species_truth *truth);

/* Fills the scores from `ranges`, which has the resolution of the truth. `observe` may be nullptr. */
rk_status rk_evaluate_ranges(rk_context *ctx, rk_cell_evaluation *evaluation, const rk_truth *ranges,
                             rk_range_pair_observer *observe, void *user);

/* Fills the scores from `model` at `thresholds`, and sets *details by row of `thresholds`. The caller frees
 * *details, even on failure. */
rk_status rk_evaluate_model_on_cells(rk_context *ctx, rk_cell_evaluation *evaluation, const rk_model *model,
                                     const rk_mask *mask, rk_thresholds *thresholds,
                                     rk_expert_evaluation *details);

/* Notes the species of each outcome except RK_OUTCOME_EVALUATED, and sets *unmapped_count to the number that
 * have no range or are not in the model. */
rk_status rk_note_species_outcomes(rk_context *ctx, const rk_cell_evaluation *evaluation,
                                   size_t *unmapped_count);
