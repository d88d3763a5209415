/* SINR's training loop. Each species' records are subsampled to --record-cap and shuffled in each epoch, and
 * each is paired with a new random point. */
#pragma once

#include "data/records.h"
#include "distributed/checkpoint.h"
#include "models/network/inputs.h"
#include "models/network/trainer.h"
#include "options/values.h"

/* Trains network number `network_index` (from 0) into the zeroed `trainer`, which the caller frees even on
 * failure. The result depends on `seed`; `network_index` only names the progress stage and the checkpoint.
 * `checkpoints` may be nullptr. Returns RK_ERROR_INPUT if training diverges, or if --loss slds has only one
 * species. Collective. */
rk_status rk_sinr_train(rk_context *ctx, const rk_network_options *options, size_t network_index, size_t seed,
                        const rk_records *records, const rk_sinr_inputs *inputs, rk_checkpoints *checkpoints,
                        rk_trainer *trainer);
