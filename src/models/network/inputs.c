#include "models/network/inputs.h"

#include <math.h>

rk_status rk_sinr_inputs_fill(rk_context *ctx, const rk_sinr_inputs *inputs, const rk_point *points,
                              size_t point_count, float *out, size_t stride) {
    if (inputs->has_coordinates) {
        for (size_t i = 0; i < point_count; i++) {
            double x = M_PI * points[i].longitude / 180, y = M_PI * points[i].latitude / 90;
            out[i] = (float)sin(x);
            out[stride + i] = (float)sin(y);
            out[2 * stride + i] = (float)cos(x);
            out[3 * stride + i] = (float)cos(y);
        }
        out += RK_COORDINATE_INPUT_COUNT * stride;
    }
    if (!inputs->layers)
        return RK_OK;
    RK_TRY(inputs->layers->sample(ctx, inputs->layers, RK_SAMPLE_BILINEAR, points, point_count, out, stride));
    for (size_t layer = 0; layer < inputs->layers->names.count; layer++, out += stride) {
        rk_layer_summary summary = inputs->summaries[layer];
        for (size_t i = 0; i < point_count; i++)
            out[i] = isnan(out[i]) ? 0 : (float)((out[i] - summary.mean) / summary.standard_deviation);
    }
    return RK_OK;
}
