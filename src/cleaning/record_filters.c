#include "cleaning/record_filters.h"

#include "base/memory.h"

void rk_record_filters_free(rk_record_filters *filters) {
    rk_region_free(RK_MOVE(filters->region));
}

rk_drop_reason rk_filter_by_flags(const rk_record_filters *filters, bool is_introduced, bool is_obscured,
                                  double uncertainty_m) {
    if (filters->drop_introduced && is_introduced)
        return RK_DROP_INTRODUCED;
    if (is_obscured)
        return filters->drop_obscured ? RK_DROP_OBSCURED : RK_NOT_DROPPED;
    return uncertainty_m > filters->max_uncertainty_m && !filters->is_disabled[RK_DROP_UNCERTAIN]
               ? RK_DROP_UNCERTAIN
               : RK_NOT_DROPPED;
}

rk_drop_reason rk_filter_by_date(const rk_record_filters *filters, rk_year_month first, rk_year_month last) {
    if ((filters->has_year_filter && !(first.year && last.year)) ||
        (filters->has_month_filter && !(first.month && last.month)))
        return RK_DROP_NO_DATE;
    for (int year = RK_MIN(first.year, last.year); year <= RK_MAX(first.year, last.year); year++)
        if (filters->has_year_filter && !filters->years[year])
            return RK_DROP_YEAR;
    int month_span = RK_CLAMP(12 * (last.year - first.year) + last.month - first.month, 0, 11);
    for (int i = 0; i <= month_span && filters->has_month_filter; i++)
        if (!filters->months[(first.month - 1 + i) % 12 + 1])
            return RK_DROP_MONTH;
    return RK_NOT_DROPPED;
}
