/* One species' range, as the range writers receive it. */
#pragma once

#include "data/shape.h"

/* The pointers are borrowed. */
typedef struct {
    const char *species;
    double threshold; /* NaN for none */
    double area_km2;
    const rk_shape *shape;
} rk_range_feature;
