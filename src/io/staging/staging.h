/* Atomic output. Files are written in a hidden directory inside the output directory, and renamed to their
 * final paths only when all are complete. The hidden directory also holds the job's checkpoints, which
 * survive a failure or a kill.
 *
 *     RK_AUTO_PTR(rk_staging) staging = nullptr;
 *     RK_TRY(rk_staging_open_file(ctx, "out/ranges.gpkg", force, &staging));
 *     RK_TRY(write_ranges(ctx, rk_staging_get_path(staging, 0)));
 *     return rk_staging_commit(ctx, staging);
 */
#pragma once

#include "distributed/checkpoint.h"

typedef struct rk_staging rk_staging;

/* Stages the files `names` in `directory`, which is created if necessary. The last name is committed last.
 * Collective in a distributed job. The caller frees *out, also on failure. Returns RK_ERROR_SYSTEM if a file
 * exists and `force` is false, or if another process is writing the same outputs; and RK_ERROR_USAGE if a
 * file is a protected input. */
rk_status rk_staging_open_directory(rk_context *ctx, const char *directory, const char *const *names,
                                    size_t name_count, bool force, rk_staging **out);

/* rk_staging_open_directory for the single file `path`, which has index 0. Its sidecar files are committed
 * with it. */
rk_status rk_staging_open_file(rk_context *ctx, const char *path, bool force, rk_staging **out);

/* Returns the temporary path at which to write names[index], owned by `staging`. Ranks other than 0 write
 * nothing: their path has the right file name, in a directory that cannot exist. */
const char *rk_staging_get_path(const rk_staging *staging, size_t index);

/* Returns the checkpoint store, owned by `staging`, of the job that `fingerprint` identifies. Borrows
 * `fingerprint`. */
rk_checkpoints *rk_staging_get_checkpoints(rk_staging *staging, const char *fingerprint,
                                           double interval_seconds);

/* Moves all staged files to their final paths, and deletes previous outputs and sidecar files that this run
 * did not write. */
rk_status rk_staging_commit(rk_context *ctx, rk_staging *staging);

/* Deletes uncommitted files. Accepts nullptr. */
void rk_staging_free(rk_staging *staging);
RK_DEFINE_CLEANUP(rk_staging, rk_staging_free);
