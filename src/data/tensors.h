/* Named two-dimensional arrays: the parameters of a fitted model, as its file stores them. */
#pragma once

#include "base/context.h"

#include <stdint.h>

typedef enum { RK_FLOAT32, RK_UINT32 } rk_tensor_type;
/* The size in bytes of an element of either type. */
constexpr size_t RK_TENSOR_ITEM_SIZE = 4;

/* As the `row_count` of rk_tensors_get_values, accepts any number of rows. */
constexpr size_t RK_ANY_LENGTH = SIZE_MAX;

typedef struct {
    char *name;
    rk_tensor_type type;
    size_t row_count, column_count;
    void *values; /* row-major */
} rk_tensor;

/* Zero-initialize it. It owns its tensors. */
typedef struct {
    rk_tensor *items;
    size_t count, capacity;
} rk_tensors;

/* Adds a zeroed tensor. `values_address` is the address of a pointer, which is set to the tensor's values. */
rk_status rk_tensors_add(rk_context *ctx, rk_tensors *tensors, const char *name, rk_tensor_type type,
                         size_t row_count, size_t column_count, void *values_address);
/* Adds a tensor that holds a copy of `values`. */
rk_status rk_tensors_add_copy(rk_context *ctx, rk_tensors *tensors, const char *name, rk_tensor_type type,
                              size_t row_count, size_t column_count, const void *values);

/* Returns the tensor called `name`, or nullptr. */
const rk_tensor *rk_tensors_find(const rk_tensors *tensors, const char *name);

/* Sets the pointer at `values_address` to the values of the tensor `name`. Returns RK_ERROR_INPUT unless the
 * tensor exists, has the given type and shape, and is finite. */
rk_status rk_tensors_get_values(rk_context *ctx, const rk_tensors *tensors, const char *name,
                                rk_tensor_type type, size_t row_count, size_t column_count,
                                void *values_address);

/* Sets *out to a row of `count` + 1 offsets. Returns RK_ERROR_INPUT unless they start at 0 and each exceeds
 * the previous by 1 to `max_length`. */
rk_status rk_tensors_get_offsets(rk_context *ctx, const rk_tensors *tensors, const char *name, size_t count,
                                 size_t max_length, const uint32_t **out);

/* Sets the error message for an invalid tensor, and evaluates to RK_ERROR_INPUT. */
#define rk_fail_invalid_tensor(ctx, name)                                                                    \
    rk_fail(ctx, RK_ERROR_INPUT, "its tensor %s is missing or malformed", name)

void rk_tensors_free(rk_tensors *tensors);

/* Takes the values of the float tensor `name` in runs of `run_length`, inserts `zero_count` zeros at `offset`
 * in each run, and reshapes it to `column_count` columns. Returns RK_ERROR_INPUT if there is no such tensor,
 * or if its size is not a multiple of `run_length`. */
rk_status rk_tensors_insert_zeros(rk_context *ctx, rk_tensors *tensors, const char *name, size_t run_length,
                                  size_t offset, size_t zero_count, size_t column_count);
