/* Counts a species' sites by their position relative to coasts, lakes and large rivers. */
#pragma once

#include "data/point.h"
#include "grid/region.h"

/* Every point is in exactly one zone. */
typedef enum {
    RK_ZONE_OFFSHORE,      /* at sea, further from land than obscuring moves a record */
    RK_ZONE_INSHORE,       /* at sea, nearer than that */
    RK_ZONE_ISLAND_WATERS, /* likewise, but the land is a small island */
    RK_ZONE_WET_SHORE,     /* at sea, within the coastline's positional error */
    RK_ZONE_DRY_SHORE,     /* on land, within that error */
    RK_ZONE_COASTAL,       /* on land, near enough to the sea for an obscured marine record */
    RK_ZONE_INLAND,
    RK_ZONE_RIVER,      /* in a river's corridor */
    RK_ZONE_LAKE_SHORE, /* within the positional error of a lake's shoreline */
    RK_ZONE_OPEN_LAKE,
    RK_ZONE_COUNT
} rk_zone;

/* The regions are borrowed from the embedded geodata. */
typedef struct {
    const rk_region *land, *lakes, *freshwater;
} rk_zone_map;

rk_status rk_zone_map_open(rk_context *ctx, rk_zone_map *out);

/* A site is a pixel of about 5 km that has a record. */
typedef struct {
    uint8_t site_counts[RK_ZONE_COUNT];
    bool is_compact; /* two thirds of the sites are within 50 km of one of them */
} rk_zone_counts;

/* Counts the sites of `points`, or a pseudo-random sample of them if there are many. The result depends
 * neither on the order of `points` nor on duplicates. */
rk_zone_counts rk_count_sites_by_zone(const rk_zone_map *map, const rk_point *points, size_t point_count);
