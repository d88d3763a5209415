/* The interface through which long jobs save their state, so that a rerun resumes to the same result. In a
 * distributed job only rank 0 saves, and all ranks call `load` collectively. */
#pragma once

#include "base/context.h"

typedef struct rk_checkpoints rk_checkpoints;
struct rk_checkpoints {
    /* Returns whether the checkpoint interval has elapsed since the last save. False on other ranks than 0.
     */
    bool (*is_due)(const rk_checkpoints *self);
    /* Atomically stores `size` bytes under `name`. */
    rk_status (*save)(rk_context *ctx, rk_checkpoints *self, const char *name, const void *bytes,
                      size_t size);
    /* Sets *bytes to what a job with the same fingerprint saved under `name`, or to nullptr if there is no
     * intact checkpoint. The caller frees *bytes. */
    rk_status (*load)(rk_context *ctx, rk_checkpoints *self, const char *name, void **bytes, size_t *size);
};
