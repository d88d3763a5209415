/* Filters on the parsed values of one record. Each returns RK_NOT_DROPPED, or the reason to drop it. */
#pragma once

#include "cleaning/drop_reason.h"
#include "grid/region.h"

/* Exclusive upper bounds. Years and months start at 1. */
constexpr int RK_YEAR_LIMIT = 3000;
constexpr int RK_MONTH_LIMIT = 13;

/* A member is 0 if it is unknown. */
typedef struct {
    int year, month;
} rk_year_month;

typedef struct {
    bool is_disabled[RK_DROP_REASON_COUNT]; /* the default filters that --keep disables */
    bool drop_introduced, drop_obscured;
    double max_uncertainty_m;
    bool has_year_filter, has_month_filter;
    bool years[RK_YEAR_LIMIT], months[RK_MONTH_LIMIT]; /* the accepted values */
    rk_box box;                                        /* west exceeds east if it crosses the antimeridian */
    rk_region *region;                                 /* owned; nullptr for no polygon filter */
} rk_record_filters;

void rk_record_filters_free(rk_record_filters *filters);

/* `uncertainty_m` is 0 if it is unknown. max_uncertainty_m does not apply to an obscured record. */
rk_drop_reason rk_filter_by_flags(const rk_record_filters *filters, bool is_introduced, bool is_obscured,
                                  double uncertainty_m);

/* A record dated from `first` to `last` passes only if all years and months in that interval do. */
rk_drop_reason rk_filter_by_date(const rk_record_filters *filters, rk_year_month first, rk_year_month last);

/* Tests `point` against the box and the region. It is inline because it runs for every record. */
static inline rk_drop_reason rk_filter_by_area(const rk_record_filters *filters, rk_point point) {
    rk_box box = filters->box;
    bool is_after_west = point.longitude >= box.west, is_before_east = point.longitude <= box.east;
    bool is_inside =
        (box.west <= box.east ? is_after_west && is_before_east : is_after_west || is_before_east) &&
        point.latitude >= box.south && point.latitude <= box.north &&
        (!filters->region || rk_region_contains(filters->region, point));
    return is_inside ? RK_NOT_DROPPED : RK_DROP_OUTSIDE_AREA;
}
