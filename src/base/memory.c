#include "base/memory.h"

#include <string.h>

constexpr size_t CACHE_LINE = 64;

static void *report_out_of_memory(rk_context *ctx, size_t count, size_t item_size) {
    rk_set_error(ctx, "out of memory: %.0f MB more were needed", (double)count * (double)item_size / 1e6);
    return nullptr;
}

void *rk_allocate(rk_context *ctx, size_t count, size_t item_size) {
    void *items = calloc(RK_MAX(count, 1), item_size);
    return items ? items : report_out_of_memory(ctx, count, item_size);
}

void *rk_allocate_aligned(rk_context *ctx, size_t count, size_t item_size) {
    size_t byte_count = 0;
    void *items = nullptr;
    if (__builtin_mul_overflow(RK_MAX(count, 1), item_size, &byte_count) ||
        posix_memalign(&items, CACHE_LINE, byte_count))
        return report_out_of_memory(ctx, count, item_size);
    return memset(items, 0, byte_count);
}

rk_status rk_grow_array(rk_context *ctx, void *pointer_address, size_t *capacity, size_t count,
                        size_t item_size) {
    size_t new_capacity = RK_MAX(RK_MAX(count, 8), *capacity + *capacity / 2), byte_count = 0;
    void *items = nullptr;
    memcpy(&items, pointer_address, sizeof items);
    items =
        __builtin_mul_overflow(new_capacity, item_size, &byte_count) ? nullptr : realloc(items, byte_count);
    if (!items) {
        report_out_of_memory(ctx, new_capacity, item_size);
        return RK_ERROR_MEMORY;
    }
    memcpy(pointer_address, &items, sizeof items);
    *capacity = new_capacity;
    return RK_OK;
}
