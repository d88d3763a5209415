#include "report/html/payload.h"

#include "base/memory.h"

#include <string.h>

constexpr size_t MAX_VARINT_BYTES = 5;

/* Appends an entry's name and type, and reserves space for `varint_count` varints and a terminator. */
static rk_status begin_entry(rk_context *ctx, rk_payload *payload, const char *name, char type,
                             size_t varint_count) {
    RK_TRY(rk_string_buffer_append(ctx, payload, name, strlen(name) + 1));
    RK_TRY(rk_string_buffer_append(ctx, payload, &type, 1));
    return RK_RESERVE(payload->chars, payload->capacity,
                      payload->length + varint_count * MAX_VARINT_BYTES + 1);
}

/* The space must have been reserved. */
static void append_varint(rk_payload *payload, uint32_t value) {
    for (; value >= 0x80; value >>= 7)
        payload->chars[payload->length++] = (char)(value | 0x80);
    payload->chars[payload->length++] = (char)value;
}

/* Returns the bits of `word` that differ from the preceding bit: the first slot of each run, and the slot
 * after its end. A tile's last word has unused bits, so the end of its last run is always included. */
static uint64_t get_run_boundaries(const rk_tile *tile, size_t word) {
    const uint64_t *words = tile->bits.words;
    return words[word] ^ (words[word] << 1 | (word ? words[word - 1] >> 63 : 0));
}

size_t rk_payload_estimate_cell_set_size(const rk_cell_set *set) {
    /* One byte for each boundary, and one more for the gap before each tile. */
    size_t size = set->tile_count;
    for (size_t t = 0; t < set->tile_count; t++)
        for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++)
            size += (size_t)__builtin_popcountll(get_run_boundaries(&set->tiles[t], word));
    return size;
}

rk_status rk_payload_add_cell_set(rk_context *ctx, rk_payload *payload, const char *name,
                                  const rk_cell_set *set) {
    rk_cell previous_boundary = 0;
    RK_TRY(begin_entry(ctx, payload, name, 'c', rk_payload_estimate_cell_set_size(set) + 3));
    append_varint(payload, (uint32_t)set->resolution);
    for (size_t t = 0; t < set->tile_count; t++)
        for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++)
            for (uint64_t bits = get_run_boundaries(&set->tiles[t], word); bits; bits &= bits - 1) {
                rk_cell boundary =
                    rk_tile_get_cell(set->tiles[t].id, 64 * word + (size_t)__builtin_ctzll(bits));
                append_varint(payload, boundary - previous_boundary);
                previous_boundary = boundary;
            }
    append_varint(payload, 0);
    append_varint(payload, 0);
    return RK_OK;
}

rk_status rk_payload_add_integers(rk_context *ctx, rk_payload *payload, const char *name,
                                  const uint32_t *values, size_t count) {
    RK_TRY(begin_entry(ctx, payload, name, 'w', count + 1));
    append_varint(payload, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        append_varint(payload, values[i]);
    return RK_OK;
}

rk_status rk_payload_add_doubles(rk_context *ctx, rk_payload *payload, const char *name, const double *values,
                                 size_t count) {
    RK_TRY(begin_entry(ctx, payload, name, 'r', 1));
    append_varint(payload, (uint32_t)count);
    return rk_string_buffer_append(ctx, payload, (const char *)values, count * sizeof *values);
}
