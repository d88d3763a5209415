#include "kernels/kernels.h"

extern const rk_kernel_set rk_kernels_baseline, rk_kernels_avx2, rk_kernels_avx512;

const rk_kernel_set *rk_get_kernel_set(size_t index) {
#ifdef __x86_64__
    if (index == 1 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &rk_kernels_avx2;
    if (index == 2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return &rk_kernels_avx512;
#endif
    return index == 0 ? &rk_kernels_baseline : nullptr;
}

const rk_kernel_set *rk_get_kernels(void) {
    size_t best = 0;
    while (rk_get_kernel_set(best + 1))
        best++;
    return rk_get_kernel_set(best);
}
