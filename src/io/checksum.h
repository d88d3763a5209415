/* SHA-256 checksums. Functions return RK_ERROR_SYSTEM if OpenSSL fails. */
#pragma once

#include "base/context.h"

/* In hexadecimal digits. */
constexpr size_t RK_CHECKSUM_LENGTH = 64;

typedef struct {
    char hex[RK_CHECKSUM_LENGTH + 1]; /* lowercase, null-terminated */
} rk_checksum;

typedef struct {
    const void *bytes;
    size_t size;
} rk_byte_span;

/* Computes the checksum of the concatenation of `span_count` spans. */
rk_status rk_checksum_compute(rk_context *ctx, const rk_byte_span *spans, size_t span_count,
                              rk_checksum *out);
/* Computes the checksum of a file's contents. Returns RK_ERROR_SYSTEM if `path` is unreadable. */
rk_status rk_checksum_compute_file(rk_context *ctx, const char *path, rk_checksum *out);

/* An incremental hash, for input that can be read only once. */
typedef struct rk_sha256 rk_sha256;

/* The caller frees *out. */
rk_status rk_sha256_new(rk_context *ctx, rk_sha256 **out);
/* Hashes `size` more bytes. rk_sha256_finish reports any failure. */
void rk_sha256_update(rk_sha256 *hash, const void *bytes, size_t size);
/* Computes the checksum of all bytes given so far. Call it once. */
rk_status rk_sha256_finish(rk_context *ctx, rk_sha256 *hash, rk_checksum *out);
/* Accepts nullptr. */
void rk_sha256_free(rk_sha256 *hash);
RK_DEFINE_CLEANUP(rk_sha256, rk_sha256_free);
