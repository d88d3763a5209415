/* The safetensors container: a 64-bit header length, a JSON header, and little-endian arrays. */
#pragma once

#include "data/tensors.h"
#include "io/json.h"

#include <stdio.h>

/* Writes `tensors`, and `metadata`, which is a JSON object of strings. Write errors only set the file's error
 * flag. Returns RK_ERROR_INPUT if the header exceeds the format's limit of 100 MB. */
rk_status rk_safetensors_write(rk_context *ctx, FILE *file, json_t *metadata, const rk_tensors *tensors);

/* Starts zeroed. */
typedef struct {
    json_t *entries;
    json_t *metadata;              /* borrowed from `entries`; nullptr if the file has none */
    size_t data_offset, data_size; /* of the arrays in the file, in bytes */
} rk_safetensors_header;

static inline void rk_safetensors_header_free(rk_safetensors_header *header) {
    json_decref(header->entries);
}

/* Reads the header of a file of `size` bytes, and then its tensors. Both return RK_ERROR_INPUT for a
 * malformed file, with a message that does not name it. The caller frees *out and *tensors, also on failure.
 */
rk_status rk_safetensors_read_header(rk_context *ctx, FILE *file, size_t size, rk_safetensors_header *out);
rk_status rk_safetensors_read_tensors(rk_context *ctx, FILE *file, const rk_safetensors_header *header,
                                      rk_tensors *tensors);

/* Returns the format's name of a data type: "F32" or "U32". */
const char *rk_tensor_type_get_name(rk_tensor_type type);
