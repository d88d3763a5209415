#include "report/figure/figure.h"

void rk_figure_free(rk_figure *figure) {
    for (size_t level = 0; level < RK_LAYER_COUNT; level++)
        rk_shape_free(&figure->levels[level]);
    rk_shape_free(&figure->expert_range);
}
