/* An rk_stream over a fuzzer's input. */
#pragma once

#include "io/table/field.h"
#include "io/table/stream.h"

#include <stdint.h>

typedef struct {
    rk_stream stream;
    rk_field remaining;
} memory_stream;

/* Implements rk_stream.read. */
static inline rk_status read_memory(rk_context *, rk_stream *stream, char *bytes, size_t capacity,
                                    size_t *size) {
    *size = rk_field_consume_bytes(&((memory_stream *)stream)->remaining, bytes, capacity);
    return RK_OK;
}
