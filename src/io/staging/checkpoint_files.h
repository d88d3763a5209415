/* Implements rk_checkpoints with one file per checkpoint. Each file ends with a checksum of the job's
 * fingerprint and the payload, so corrupt files and those of other jobs are ignored. */
#pragma once

#include "distributed/checkpoint.h"

typedef struct {
    rk_checkpoints checkpoints; /* must be first: the callbacks cast it to this struct */
    const char *directory;      /* nullptr on ranks other than 0 */
    const char *fingerprint;
    double interval_seconds;
    double last_save_time; /* from rk_get_monotonic_seconds */
} rk_checkpoint_files;

/* Borrows `directory` and `fingerprint`. The first checkpoint is due `interval_seconds` from now. */
rk_checkpoint_files rk_checkpoint_files_create(const char *directory, const char *fingerprint,
                                               double interval_seconds);
