/* Spatial folds for each species: its records are grouped into blocks (coarse H3 cells), and the blocks into
 * folds. */
#pragma once

#include "data/records.h"

#include <stdint.h>

constexpr size_t RK_RECORD_FOLD_COUNT = 4;
constexpr size_t RK_NO_FOLD = RK_RECORD_FOLD_COUNT;

/* Fills folds[record] and block_divisors[species]. A cell of RK_FOOTPRINT_RESOLUTION divided by the species'
 * divisor is its block. The records of a species with fewer blocks than folds get RK_NO_FOLD. */
rk_status rk_assign_record_folds(rk_context *ctx, const rk_records *records, size_t seed, uint8_t *folds,
                                 uint32_t *block_divisors);

/* Fills a zeroed *out with the species names and the points that are not in `fold`. The caller frees *out,
 * even on failure. */
rk_status rk_exclude_record_fold(rk_context *ctx, const rk_records *records, const uint8_t *folds,
                                 size_t fold, rk_records *out);
