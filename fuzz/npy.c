/* Fuzzes the NumPy array reader. */
#include "io/predictions/npy.h"
#include "base/memory.h"
#include "memory_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    memory_stream stream = {{.read = read_memory, .name = "array"}, {(const char *)bytes, size}};
    RK_AUTO(rk_npy_array) array = {};
    RK_AUTO(rk_string_buffer) text = {};
    if (!ctx)
        abort();
    bool is_read = rk_npy_read(ctx, &stream.stream, &array) == RK_OK;
    for (size_t row = 0; is_read && row < array.row_count; row++) {
        if (rk_npy_get_string(ctx, &array, row, &text) != RK_OK || strlen(text.chars) != text.length)
            abort();
        for (size_t column = 0; column < array.column_count; column++)
            rk_npy_get_number(&array, row, column);
    }

    return 0;
}
