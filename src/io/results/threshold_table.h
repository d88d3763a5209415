/* Writes and reads tables of thresholds. The reader also accepts species.csv, and tables that a user made. */
#pragma once

#include "io/table/csv_writer.h"
#include "thresholds/thresholds.h"

/* The prefix of the column "mask" of species.csv if the ranges were clipped to a --region. */
#define RK_REGION_MASK_PREFIX "region and "
/* The column that holds an rk_score_name, because a threshold is meaningless on another scale. */
#define RK_SCORE_SOURCE_COLUMN "scores_of"
/* The column that holds an rk_reference_usage, for a rule that uses expert maps. */
#define RK_REFERENCE_USAGE_COLUMN "expert_map"

/* Writes the field RK_REFERENCE_USAGE_COLUMN for thresholds->rows[row]. */
void rk_write_reference_usage(rk_csv *csv, const rk_thresholds *thresholds, size_t row);

/* Writes to `path`, or to standard output if that is nullptr. */
rk_status rk_threshold_table_write(rk_context *ctx, const rk_model *model, const rk_thresholds *thresholds,
                                   const char *path);

/* What the column "mask" of species.csv says about the options of map. Zero-initialize it. */
typedef struct {
    bool has_realm[RK_REALM_LIMIT]; /* whether some row names it; RK_REALM_UNSPECIFIED means a mask file */
    bool has_mask_option;           /* some row differs from the species' default realm */
    bool has_region_option;
} rk_recorded_masks;

/* Fills the zeroed `out` with a row for each species of `model`, whose thresholds are NaN if the table
 * lacks it. Names that the model lacks get a note. Returns RK_ERROR_INPUT for
 * a duplicate species, or a threshold that is not on the model's scale. The caller frees `out`, even on
 * failure.
 */
rk_status rk_threshold_table_read(rk_context *ctx, const char *path, const char *encoding,
                                  const rk_model *model, rk_thresholds *out, rk_recorded_masks *masks);
