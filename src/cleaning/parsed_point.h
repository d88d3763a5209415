/* The result of parsing one row's coordinates. */
#pragma once

#include "cleaning/drop_reason.h"
#include "data/point.h"

typedef struct {
    rk_point point;             /* the input values, if they are out of range */
    rk_drop_reason drop_reason; /* RK_NOT_DROPPED if the coordinates are valid */
    bool is_wrapped;            /* the longitude was converted from 180..360 to -180..0 */
    bool has_wrong_axes;        /* the longitude had N or S, and the latitude had E or W */
} rk_parsed_point;
