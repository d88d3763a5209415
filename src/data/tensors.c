#include "data/tensors.h"

#include "base/memory.h"
#include "base/strings.h"

#include <math.h>
#include <string.h>

rk_status rk_tensors_add(rk_context *ctx, rk_tensors *tensors, const char *name, rk_tensor_type type,
                         size_t row_count, size_t column_count, void *values_address) {
    RK_TRY(RK_RESERVE(tensors->items, tensors->capacity, tensors->count + 1));
    rk_tensor *tensor = &tensors->items[tensors->count];
    *tensor = (rk_tensor){.type = type, .row_count = row_count, .column_count = column_count};
    RK_TRY(rk_format_string(ctx, &tensor->name, "%s", name));
    tensors->count++;
    tensor->values = rk_allocate(ctx, row_count * column_count, RK_TENSOR_ITEM_SIZE);
    memcpy(values_address, &tensor->values, sizeof tensor->values);
    return tensor->values ? RK_OK : RK_ERROR_MEMORY;
}

rk_status rk_tensors_add_copy(rk_context *ctx, rk_tensors *tensors, const char *name, rk_tensor_type type,
                              size_t row_count, size_t column_count, const void *values) {
    void *copy = nullptr;
    RK_TRY(rk_tensors_add(ctx, tensors, name, type, row_count, column_count, &copy));
    if (row_count && column_count)
        memcpy(copy, values, row_count * column_count * RK_TENSOR_ITEM_SIZE);
    return RK_OK;
}

const rk_tensor *rk_tensors_find(const rk_tensors *tensors, const char *name) {
    for (size_t i = 0; i < tensors->count; i++)
        if (strcmp(tensors->items[i].name, name) == 0)
            return &tensors->items[i];
    return nullptr;
}

static bool has_finite_values(const rk_tensor *tensor) {
    bool are_all_finite = true;
    for (size_t i = 0; tensor->type == RK_FLOAT32 && i < tensor->row_count * tensor->column_count; i++)
        are_all_finite &= isfinite(((const float *)tensor->values)[i]) != 0;
    return are_all_finite;
}

rk_status rk_tensors_get_values(rk_context *ctx, const rk_tensors *tensors, const char *name,
                                rk_tensor_type type, size_t row_count, size_t column_count,
                                void *values_address) {
    const rk_tensor *tensor = rk_tensors_find(tensors, name);
    if (!tensor || tensor->type != type || (row_count != RK_ANY_LENGTH && tensor->row_count != row_count) ||
        tensor->column_count != column_count || !has_finite_values(tensor))
        return rk_fail_invalid_tensor(ctx, name);
    memcpy(values_address, &tensor->values, sizeof tensor->values);
    return RK_OK;
}

rk_status rk_tensors_get_offsets(rk_context *ctx, const rk_tensors *tensors, const char *name, size_t count,
                                 size_t max_length, const uint32_t **out) {
    RK_TRY(rk_tensors_get_values(ctx, tensors, name, RK_UINT32, 1, count + 1, out));
    const uint32_t *offsets = *out;
    bool is_valid = offsets[0] == 0;
    for (size_t i = 0; i < count; i++)
        is_valid &= offsets[i + 1] > offsets[i] && offsets[i + 1] - offsets[i] <= max_length;
    return is_valid ? RK_OK : rk_fail_invalid_tensor(ctx, name);
}

void rk_tensors_free(rk_tensors *tensors) {
    for (size_t i = 0; i < tensors->count; i++) {
        free(tensors->items[i].name);
        free(tensors->items[i].values);
    }
    free(tensors->items);
    *tensors = (rk_tensors){};
}

rk_status rk_tensors_insert_zeros(rk_context *ctx, rk_tensors *tensors, const char *name, size_t run_length,
                                  size_t offset, size_t zero_count, size_t column_count) {
    rk_tensor *tensor = (rk_tensor *)rk_tensors_find(tensors, name);
    if (!tensor || tensor->type != RK_FLOAT32 || tensor->row_count * tensor->column_count % run_length)
        return rk_fail_invalid_tensor(ctx, name);
    size_t run_count = tensor->row_count * tensor->column_count / run_length,
           new_length = run_length + zero_count;
    float *values = nullptr;
    RK_TRY(RK_NEW(values, run_count * new_length));
    for (size_t run = 0; run < run_count; run++) {
        const float *source = (const float *)tensor->values + run * run_length;
        memcpy(values + run * new_length, source, offset * sizeof *values);
        memcpy(values + run * new_length + offset + zero_count, source + offset,
               (run_length - offset) * sizeof *values);
    }
    free(tensor->values);
    tensor->values = values;
    tensor->row_count = run_count * new_length / column_count;
    tensor->column_count = column_count;
    return RK_OK;
}
