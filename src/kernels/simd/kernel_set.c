#include "kernels/simd/calibration.h"
#include "kernels/simd/envelope.h"
#include "kernels/simd/network.h"
#include "kernels/simd/packed.h"
#include "kernels/simd/ramp.h"
#include "kernels/simd/sparse.h"
#include "kernels/simd/terrain.h"

#define STRINGIFY(name) #name
#define STRINGIFY_EXPANDED(set) STRINGIFY(set)

const rk_kernel_set KERNEL(kernels) = {
    .name = STRINGIFY_EXPANDED(RK_INSTRUCTION_SET),
    .activate = activate,
    .activate_backward = activate_backward,
    .add = add,
    .sigmoid = sigmoid,
    .absence_loss = absence_loss,
    .adam = adam,
    .multiply_sparse = multiply_sparse,
    .pack_columns = pack_columns,
    .multiply_packed = multiply_packed,
    .multiply_strips = multiply_strips,
    .sum_clusters = sum_clusters,
    .sum_terrain = sum_terrain,
    .measure_envelope = measure_envelope,
    .evaluate_response = evaluate_response,
    .sum_niche = sum_niche,
    .logarithm = logarithm,
    .calibrate = calibrate,
    .add_ramp = add_ramp,
};
