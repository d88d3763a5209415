/* The embedded land polygons, from Natural Earth at 1:10 million. All lakes but the Caspian Sea count as
 * land. Each polygon is one landmass, in descending order of area. */
#pragma once

#include "grid/region.h"

/* Both decode the polygons on the first call, and are thread-safe. The library owns *out until the process
 * exits. */
rk_status rk_get_land_region(rk_context *ctx, const rk_region **out);
rk_status rk_get_land_shape(rk_context *ctx, const rk_shape **out);
