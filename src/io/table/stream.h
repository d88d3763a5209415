/* A sequential byte stream. Streams form a chain, in which each decompresses or decodes its source. */
#pragma once

#include "base/context.h"

constexpr size_t RK_STREAM_PEEK_SIZE = 512;

/* The base type. Each implementation embeds it as the first member of a struct allocated with RK_NEW. */
typedef struct rk_stream rk_stream;
struct rk_stream {
    /* Reads 1 to `capacity` bytes and sets *size to their count, or to 0 at the end of the stream. */
    rk_status (*read)(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size);
    void (*destroy)(rk_stream *stream); /* releases the implementation's resources; may be nullptr */
    rk_stream *source;                  /* the owned input stream, or nullptr */
    const char *name;                   /* borrowed, for messages */
    char peeked[RK_STREAM_PEEK_SIZE];
    size_t peeked_size;
};

/* Reads into `bytes`, and sets *size to the count. That is below `capacity` only at the end of the stream. */
rk_status rk_stream_read(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity, size_t *size);
/* Fills stream->peeked with the next bytes, without consuming them. */
rk_status rk_stream_peek(rk_context *ctx, rk_stream *stream);
/* Returns whether the bytes from rk_stream_peek start with `signature`. */
bool rk_stream_starts_with(const rk_stream *stream, const char *signature);

/* Frees `stream`, which may be nullptr, and its sources. */
void rk_stream_free(rk_stream *stream);
RK_DEFINE_CLEANUP(rk_stream, rk_stream_free);
