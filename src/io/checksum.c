#include "io/checksum.h"

#include "base/memory.h"
#include "io/file.h"

#include <openssl/evp.h>

struct rk_sha256 {
    EVP_MD_CTX *state;
    bool is_valid;
};

rk_status rk_sha256_new(rk_context *ctx, rk_sha256 **out) {
    RK_TRY(RK_NEW(*out, 1));
    /* A bundled OpenSSL would read its configuration file, which can load code, from its build prefix. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
    (*out)->state = EVP_MD_CTX_new();
    (*out)->is_valid = (*out)->state && EVP_DigestInit_ex((*out)->state, EVP_sha256(), nullptr);
    return RK_OK;
}

void rk_sha256_update(rk_sha256 *hash, const void *bytes, size_t size) {
    hash->is_valid = hash->is_valid && EVP_DigestUpdate(hash->state, bytes, size);
}

rk_status rk_sha256_finish(rk_context *ctx, rk_sha256 *hash, rk_checksum *out) {
    unsigned char digest[RK_CHECKSUM_LENGTH / 2];
    if (!hash->is_valid || !EVP_DigestFinal_ex(hash->state, digest, nullptr))
        return rk_fail(ctx, RK_ERROR_SYSTEM, "OpenSSL could not compute a SHA-256 checksum");
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(out->hex + 2 * i, 3, "%02x", digest[i]);
    return RK_OK;
}

void rk_sha256_free(rk_sha256 *hash) {
    if (hash)
        EVP_MD_CTX_free(hash->state);
    free(hash);
}

rk_status rk_checksum_compute(rk_context *ctx, const rk_byte_span *spans, size_t span_count,
                              rk_checksum *out) {
    RK_AUTO_PTR(rk_sha256) hash = nullptr;
    RK_TRY(rk_sha256_new(ctx, &hash));
    for (size_t i = 0; i < span_count; i++)
        rk_sha256_update(hash, spans[i].bytes, spans[i].size);
    return rk_sha256_finish(ctx, hash, out);
}

rk_status rk_checksum_compute_file(rk_context *ctx, const char *path, rk_checksum *out) {
    RK_AUTO_PTR(FILE) file = nullptr;
    RK_AUTO_PTR(rk_sha256) hash = nullptr;
    char buffer[1 << 16];
    RK_TRY(rk_file_open(ctx, path, "rb", &file));
    RK_TRY(rk_sha256_new(ctx, &hash));
    while (!feof(file) && !ferror(file))
        rk_sha256_update(hash, buffer, fread(buffer, 1, sizeof buffer, file));
    return ferror(file) ? rk_fail_system(ctx, "read", path) : rk_sha256_finish(ctx, hash, out);
}
