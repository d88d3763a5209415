/* The linker takes this file from the library only if the program has no rk_gpu of its own. */
#include "kernels/gpu/gpu.h"

static rk_status reject_gpu(rk_context *ctx, rk_gpu_device *) {
    return rk_fail(ctx, RK_ERROR_USAGE,
                   "this program was built without CUDA; leave --device out, or run `make cuda` and use "
                   "build/rangekit-cuda");
}

const rk_gpu_calls rk_gpu = {.find = reject_gpu};
