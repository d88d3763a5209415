/* Writes species richness as a table of H3 cells or as a raster. */
#pragma once

#include "ranges/occupancy/richness.h"

/* Writes a CSV row for each cell that has at least one species. */
rk_status rk_write_richness_table(rk_context *ctx, const rk_richness_counts *richness, const char *path);
/* Writes a GeoTIFF over the bounding box of those cells. Each pixel has the count at its center. */
rk_status rk_write_richness_raster(rk_context *ctx, const rk_richness_counts *richness, const char *path);
