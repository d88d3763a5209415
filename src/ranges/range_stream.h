/* Generates the ranges of any number of species, in batches that fit the memory budget. */
#pragma once

#include "ranges/range_generation.h"

/* Receives the ranges of `count` threshold rows, starting at row `first`. It is called on the calling thread
 * of every rank, and `ranges` is valid only during the call. */
typedef rk_status rk_range_sink(rk_context *ctx, void *user, size_t first, size_t count,
                                const rk_range *ranges);

/* Passes each batch to `sink`, in order. All ranks must call it. Batches are saved to and restored from
 * `checkpoints`, unless that is nullptr. */
rk_status rk_stream_ranges(rk_context *ctx, const rk_model *model, const rk_range_plan *plan,
                           const rk_thresholds *thresholds, rk_checkpoints *checkpoints, rk_range_sink *sink,
                           void *user);
