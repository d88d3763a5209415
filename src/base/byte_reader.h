/* Bounds-checked sequential reading of bytes in memory. */
#pragma once

#include <stddef.h>
#include <string.h>

/* Borrows the `size` bytes at `bytes`, of which the first `offset` have been read. */
typedef struct {
    const char *bytes;
    size_t size, offset;
} rk_byte_reader;

/* Returns the next `size` bytes, which need not be aligned, and advances past them. Returns nullptr without
 * advancing if fewer remain. */
[[nodiscard]] static inline const char *rk_byte_reader_take(rk_byte_reader *reader, size_t size) {
    if (size > reader->size - reader->offset)
        return nullptr;
    reader->offset += size;
    return reader->bytes + (reader->offset - size);
}

/* Returns the next string, and advances past its null terminator. Returns nullptr if there is no terminator.
 */
[[nodiscard]] static inline const char *rk_byte_reader_take_string(rk_byte_reader *reader) {
    return rk_byte_reader_take(reader,
                               strnlen(reader->bytes + reader->offset, reader->size - reader->offset) + 1);
}
