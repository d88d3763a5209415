/* Finds the part of a species' range and records that its figure must show. */
#pragma once

#include "report/figure/figure.h"

/* Sets *out to a cap that excludes only remote outliers: its radius is several times that which contains most
 * of the area of the range and most cells with records. */
rk_status rk_find_framing_cap(rk_context *ctx, const rk_figure *figure, rk_cap *out);

static inline bool rk_cap_contains_point(rk_cap cap, rk_point point) {
    return rk_get_chord_km(cap.center, rk_vector_from_point(point)) <= cap.radius_km;
}
