/* Polygons for display on a page, rounded to a grid that suits their size. page/world.js decodes them. */
#pragma once

#include "data/shape.h"
#include "report/html/payload.h"

/* Appends the real entry "step", which is the grid's spacing in degrees, and an integer entry names[i] for
 * each of the `count` shapes. Each ring is 2 * its point count, plus 1 for a hole, and then its
 * zigzag-encoded steps in longitude and latitude from the preceding point. The grid is coarsened until the
 * entries take about `byte_budget` bytes at most. */
rk_status rk_payload_add_outlines(rk_context *ctx, rk_payload *payload, const char *const *names,
                                  const rk_shape *shapes, size_t count, size_t byte_budget);
