#include "io/model/safetensors.h"

#include "base/memory.h"

#include <stdckdint.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are written in the host's byte order");

static const char METADATA_KEY[] = "__metadata__";
#define TRUNCATED_MESSAGE "it is truncated; copy it or fit it again"
constexpr size_t MAX_HEADER_SIZE = 100000000; /* the format's limit, in bytes */
constexpr size_t MAX_TENSOR_COUNT = 4096;

const char *rk_tensor_type_get_name(rk_tensor_type type) {
    return type == RK_FLOAT32 ? "F32" : "U32";
}

static size_t get_tensor_size(const rk_tensor *tensor) {
    return tensor->row_count * tensor->column_count * RK_TENSOR_ITEM_SIZE;
}

static json_t *make_header_entry(const rk_tensor *tensor, size_t offset) {
    json_int_t row_count = (json_int_t)tensor->row_count, column_count = (json_int_t)tensor->column_count;
    json_int_t start = (json_int_t)offset, end = start + (json_int_t)get_tensor_size(tensor);
    return json_pack("{s:s, s:o, s:[II]}", "dtype", rk_tensor_type_get_name(tensor->type), "shape",
                     row_count == 1 ? json_pack("[I]", column_count)
                                    : json_pack("[II]", row_count, column_count),
                     "data_offsets", start, end);
}

rk_status rk_safetensors_write(rk_context *ctx, FILE *file, json_t *metadata, const rk_tensors *tensors) {
    RK_AUTO_PTR(json_t) header = json_pack("{s:O}", METADATA_KEY, metadata);
    int failed = 0;
    for (size_t i = 0, offset = 0; i < tensors->count; offset += get_tensor_size(&tensors->items[i++]))
        failed |= json_object_set_new(header, tensors->items[i].name,
                                      make_header_entry(&tensors->items[i], offset));
    RK_AUTO_FREE char *json = failed ? nullptr : json_dumps(header, JSON_COMPACT);
    if (!json)
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for the model's header");
    uint64_t header_size = rk_divide_up(strlen(json), 8) * 8;
    if (header_size > MAX_HEADER_SIZE)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "the species names exceed the model file's header limit of 100 MB; fit fewer with --species");
    fwrite(&header_size, sizeof header_size, 1, file);
    fprintf(file, "%-*s", (int)header_size, json);
    for (size_t i = 0; i < tensors->count; i++)
        fwrite(tensors->items[i].values, 1, get_tensor_size(&tensors->items[i]), file);
    return RK_OK;
}

/* Reads the tensor that the header's `entry` describes. Its size is subtracted from *remaining_size, so the
 * tensors together cannot allocate more than the file holds. */
static rk_status read_tensor(rk_context *ctx, FILE *file, size_t data_offset, size_t *remaining_size,
                             const char *name, json_t *entry, rk_tensors *tensors) {
    const char *type_name = nullptr;
    json_t *shape = nullptr;
    json_int_t start = 0, end = 0, row_count = 1, column_count = 0, size = 0;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type_name, "shape", &shape, "data_offsets",
                    &start, &end) ||
        (json_unpack(shape, "[I!]", &column_count) && json_unpack(shape, "[II!]", &row_count, &column_count)))
        return rk_fail_invalid_tensor(ctx, name);
    rk_tensor_type type =
        strcmp(type_name, rk_tensor_type_get_name(RK_FLOAT32)) == 0 ? RK_FLOAT32 : RK_UINT32;
    if (strcmp(type_name, rk_tensor_type_get_name(type)) != 0 || row_count < 0 || column_count < 0 ||
        start < 0 || end < start || end > INT64_MAX / 2 || ckd_mul(&size, row_count, column_count) ||
        ckd_mul(&size, size, (json_int_t)RK_TENSOR_ITEM_SIZE) || size != end - start)
        return rk_fail_invalid_tensor(ctx, name);
    if ((size_t)size > *remaining_size)
        return rk_fail(ctx, RK_ERROR_INPUT, TRUNCATED_MESSAGE);
    *remaining_size -= (size_t)size;
    void *values = nullptr;
    RK_TRY(rk_tensors_add(ctx, tensors, name, type, (size_t)row_count, (size_t)column_count, &values));
    if (fseeko(file, (off_t)data_offset + start, SEEK_SET) != 0 ||
        fread(values, 1, (size_t)size, file) != (size_t)size)
        return rk_fail(ctx, RK_ERROR_INPUT, TRUNCATED_MESSAGE);
    return RK_OK;
}

rk_status rk_safetensors_read_header(rk_context *ctx, FILE *file, size_t size, rk_safetensors_header *out) {
    uint64_t header_size = 0;
    RK_AUTO_FREE char *json = nullptr;
    if (size < sizeof header_size || fread(&header_size, sizeof header_size, 1, file) != 1)
        return rk_fail(ctx, RK_ERROR_INPUT, TRUNCATED_MESSAGE);
    if (header_size > MAX_HEADER_SIZE)
        return rk_fail(ctx, RK_ERROR_INPUT, "it is not a safetensors file; give one that fit or map wrote");
    if (header_size > size - sizeof header_size)
        return rk_fail(ctx, RK_ERROR_INPUT, TRUNCATED_MESSAGE);
    RK_TRY(RK_NEW(json, header_size));
    out->entries = json_loadb(json, fread(json, 1, header_size, file), JSON_REJECT_DUPLICATES, nullptr);
    if (!json_is_object(out->entries) || json_object_size(out->entries) > MAX_TENSOR_COUNT)
        return rk_fail(ctx, RK_ERROR_INPUT, "its header is damaged");
    out->metadata = json_object_get(out->entries, METADATA_KEY);
    out->data_offset = sizeof header_size + header_size;
    out->data_size = size - out->data_offset;
    return RK_OK;
}

rk_status rk_safetensors_read_tensors(rk_context *ctx, FILE *file, const rk_safetensors_header *header,
                                      rk_tensors *tensors) {
    json_t *entry = nullptr;
    const char *name = nullptr;
    size_t remaining_size = header->data_size;
    json_object_foreach(header->entries, name, entry) {
        if (strcmp(name, METADATA_KEY) != 0)
            RK_TRY(read_tensor(ctx, file, header->data_offset, &remaining_size, name, entry, tensors));
    }
    return remaining_size
               ? rk_fail(ctx, RK_ERROR_INPUT, "it has %zu bytes that belong to no tensor", remaining_size)
               : RK_OK;
}
