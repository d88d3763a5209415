#include "base/statistics.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>

void rk_sort_floats(float *values, size_t count) {
    rk_sort_key *keys = (void *)values;
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint32_t)(rk_pack_float_key(values[i], 0) >> 32);
    rk_sort_keys(keys, count);
    for (size_t i = 0; i < count; i++)
        values[i] = rk_unpack_float_key((uint64_t)keys[i] << 32);
}

float rk_compute_quantile(const float *sorted, size_t count, double fraction) {
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position, above = RK_MIN(below + 1, count - 1);
    return (float)(sorted[below] + (position - (double)below) * ((double)sorted[above] - sorted[below]));
}

rk_moments rk_compute_moments(const void *values, size_t count, size_t stride_bytes) {
    double sum = 0, sum_of_squares = 0, valid_count = 0;
    for (size_t i = 0; i < count; i++) {
        double value = *(const float *)((const char *)values + i * stride_bytes);
        if (!isnan(value))
            sum += value, sum_of_squares += value * value, valid_count++;
    }
    if (valid_count == 0)
        return (rk_moments){NAN, NAN};
    double mean = sum / valid_count;
    return (rk_moments){(float)mean, (float)sqrt(fmax(sum_of_squares / valid_count - mean * mean, 0))};
}
