/* The payload entries that show evaluated ranges. A species may have a range for each of several threshold
 * sets, and the names of each range's entries end in the index of its set. */
#pragma once

#include "evaluation/truth.h"
#include "ranges/tile_scan.h"
#include "report/html/species_payloads.h"
#include "thresholds/thresholds.h"

/* Appends the entry "curve", unless `curve` is empty. */
rk_status rk_payload_add_curve(rk_context *ctx, rk_payload *payload, const rk_roc_curve *curve);

/* Surveyed cells, divided as in a confusion matrix. */
typedef struct {
    rk_cell_set cells[2][2]; /* [observed present][predicted present] */
} rk_confusion_cells;

/* Returns four empty sets. */
rk_confusion_cells rk_confusion_cells_make(int resolution);
void rk_confusion_cells_free(rk_confusion_cells *confusion);
/* Appends the four sets as point cells, within `byte_budget` in total. */
rk_status rk_payload_add_confusion_cells(rk_context *ctx, rk_payload *payload, size_t set_index,
                                         const rk_confusion_cells *confusion, size_t byte_budget);

/* Appends `ranges` as areas, with the expert range if `truth` is not nullptr. If the truth covers only
 * surveyed cells, appends each range's confusion cells instead. */
rk_status rk_payload_add_ranges(rk_context *ctx, rk_payload *payload, const rk_cell_set *ranges,
                                size_t range_count, const rk_species_truth *truth, size_t byte_budget);

/* Generates the range of row i of each of the threshold `sets`, and appends those ranges and the species'
 * footprint to payload i. If `truth` is not nullptr, the ranges have its resolution. */
rk_status rk_species_payloads_add_ranges(rk_context *ctx, rk_species_payloads *payloads,
                                         const rk_model *model, rk_range_plan plan, const rk_thresholds *sets,
                                         size_t set_count, const rk_truth *truth);

/* The callback of an rk_rule_observer whose user data is an rk_species_payloads. It appends the numbers of
 * the presences and absences that a rule used, and a sample of each. */
rk_status rk_species_payloads_observe_rule(rk_context *ctx, void *user, const rk_rule_cells *cells);
