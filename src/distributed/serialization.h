/* Binary serialization of results, for other ranks and for checkpoints. The same function both writes and
 * reads a type, according to the serializer's direction. Only the same build can read the bytes. */
#pragma once

#include "base/byte_reader.h"
#include "base/strings.h"

/* A zero-initialized serializer writes to a buffer that it owns. */
typedef struct {
    bool is_reading;
    rk_string_buffer buffer;
    rk_byte_reader reader;
} rk_serializer;

/* Returns a serializer that reads `size` borrowed bytes. */
static inline rk_serializer rk_serializer_from_bytes(const void *bytes, size_t size) {
    return (rk_serializer){.is_reading = true, .reader = {.bytes = bytes, .size = size}};
}

/* Releases the buffer of a writing serializer; does nothing to a reading one. */
static inline void rk_serializer_free(rk_serializer *serializer) {
    rk_string_buffer_free(&serializer->buffer);
}

/* Writes or reads result number `index` of `job`. */
typedef rk_status rk_serialize_callback(rk_context *ctx, void *job, size_t index, rk_serializer *serializer);

/* Writes or reads the lvalue `value`. Reading past the end is RK_ERROR_INPUT. It needs `ctx` in scope. */
#define RK_SERIALIZE(serializer, value) rk_serialize_bytes(ctx, serializer, &(value), sizeof(value))
/* The same for `count` items at `pointer`. Reading assigns a new array to `pointer`, which the caller frees.
 */
#define RK_SERIALIZE_ARRAY(serializer, pointer, count)                                                       \
    rk_serialize_array(ctx, serializer, &(pointer), count, sizeof *(pointer))

rk_status rk_serialize_bytes(rk_context *ctx, rk_serializer *serializer, void *bytes, size_t size);
rk_status rk_serialize_array(rk_context *ctx, rk_serializer *serializer, void *pointer_address, size_t count,
                             size_t item_size);
/* Writes or reads *string, which may be nullptr. Reading interns it with rk_intern_string, so use it only for
 * strings with few distinct values. */
rk_status rk_serialize_interned_string(rk_context *ctx, rk_serializer *serializer, const char **string);
