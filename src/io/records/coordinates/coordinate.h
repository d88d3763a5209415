/* Parses one coordinate in decimal or sexagesimal notation, such as -12.5, 12,5 S or 12°30'S. */
#pragma once

#include "io/table/field.h"

typedef enum { RK_AXIS_LONGITUDE, RK_AXIS_LATITUDE, RK_AXIS_PROJECTED } rk_coordinate_axis;

typedef enum {
    RK_COORDINATE_VALID,
    RK_COORDINATE_MISSING,
    RK_COORDINATE_INVALID,
    RK_COORDINATE_WRONG_AXIS /* such as 12 S for a longitude */
} rk_coordinate_result;

/* For RK_COORDINATE_VALID, *out is finite but is not checked against the axis's range. */
rk_coordinate_result rk_coordinate_parse(rk_field text, rk_coordinate_axis axis, double *out);
