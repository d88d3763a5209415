#include "io/staging/checkpoint_files.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "io/checksum.h"
#include "io/file.h"

#include <stdcountof.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

static rk_status compute_checksum(rk_context *ctx, const rk_checkpoint_files *files, rk_byte_span payload,
                                  rk_checksum *out) {
    rk_byte_span spans[] = {{files->fingerprint, strlen(files->fingerprint)}, payload};
    return rk_checksum_compute(ctx, spans, countof(spans), out);
}

static bool is_checkpoint_due(const rk_checkpoints *self) {
    const rk_checkpoint_files *files = (const rk_checkpoint_files *)self;
    return files->directory && rk_get_monotonic_seconds() - files->last_save_time >= files->interval_seconds;
}

static rk_status save_checkpoint(rk_context *ctx, rk_checkpoints *self, const char *name, const void *bytes,
                                 size_t size) {
    rk_checkpoint_files *files = (rk_checkpoint_files *)self;
    if (!files->directory)
        return RK_OK;
    RK_AUTO_FREE char *path = nullptr;
    RK_AUTO_FREE char *temporary_path = nullptr;
    FILE *file = nullptr;
    rk_checksum checksum;
    RK_TRY(rk_format_string(ctx, &path, "%s/%s", files->directory, name));
    RK_TRY(rk_format_string(ctx, &temporary_path, "%s/draft", files->directory));
    RK_TRY(compute_checksum(ctx, files, (rk_byte_span){bytes, size}, &checksum));
    RK_TRY(rk_file_open(ctx, temporary_path, "wb", &file));
    fwrite(bytes, 1, size, file);
    fwrite(checksum.hex, 1, RK_CHECKSUM_LENGTH, file);
    rk_status status = rk_file_finish(ctx, temporary_path, &file);
    if (status == RK_OK && rename(temporary_path, path) != 0)
        status = rk_fail_system(ctx, "write", path);
    unlink(temporary_path);
    files->last_save_time = rk_get_monotonic_seconds();
    return status;
}

/* Leaves *bytes unchanged if the file is missing or its checksum does not match. */
static rk_status read_verified_payload(rk_context *ctx, const rk_checkpoint_files *files, const char *name,
                                       void **bytes, size_t *size) {
    RK_AUTO_FREE char *path = nullptr;
    RK_AUTO_FREE void *content = nullptr;
    rk_checksum checksum;
    RK_TRY(rk_format_string(ctx, &path, "%s/%s", files->directory, name));
    if (access(path, F_OK) != 0)
        return RK_OK;
    RK_TRY(rk_file_read(ctx, path, &content, size));
    if (*size < RK_CHECKSUM_LENGTH)
        return RK_OK;
    *size -= RK_CHECKSUM_LENGTH;
    RK_TRY(compute_checksum(ctx, files, (rk_byte_span){content, *size}, &checksum));
    if (memcmp((char *)content + *size, checksum.hex, RK_CHECKSUM_LENGTH) == 0)
        *bytes = RK_MOVE(content);
    return RK_OK;
}

/* Rank 0 reads the file and broadcasts it. A size of SIZE_MAX tells the other ranks that there is none. */
static rk_status load_checkpoint(rk_context *ctx, rk_checkpoints *self, const char *name, void **bytes,
                                 size_t *size) {
    const rk_checkpoint_files *files = (const rk_checkpoint_files *)self;
    RK_AUTO_FREE void *payload = nullptr;
    *bytes = nullptr;
    if (files->directory)
        RK_TRY(read_verified_payload(ctx, files, name, &payload, size));
    *size = payload ? *size : SIZE_MAX;
    RK_TRY(rk_comm_broadcast(ctx, size, sizeof *size));
    if (*size == SIZE_MAX)
        return RK_OK;
    if (!payload)
        payload = rk_allocate(ctx, *size, 1);
    RK_TRY(payload ? rk_comm_broadcast(ctx, payload, *size) : RK_ERROR_MEMORY);
    *bytes = RK_MOVE(payload);
    return RK_OK;
}

rk_checkpoint_files rk_checkpoint_files_create(const char *directory, const char *fingerprint,
                                               double interval_seconds) {
    return (rk_checkpoint_files){
        .checkpoints = {.is_due = is_checkpoint_due, .save = save_checkpoint, .load = load_checkpoint},
        .directory = directory,
        .fingerprint = fingerprint,
        .interval_seconds = interval_seconds,
        .last_save_time = rk_get_monotonic_seconds()};
}
