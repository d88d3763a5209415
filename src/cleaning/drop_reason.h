/* The reasons for which cleaning drops an input row. */
#pragma once

/* A row that fails several filters is counted under the first one applied. */
typedef enum {
    RK_NOT_DROPPED,
    RK_DROP_NO_NAME,
    RK_DROP_TOTALS,
    RK_DROP_UNKNOWN_TAXON,
    RK_DROP_UNIDENTIFIED,
    RK_DROP_NO_COORDINATES,
    RK_DROP_INVALID_COORDINATES,
    RK_DROP_OUT_OF_RANGE,
    RK_DROP_ZERO_COORDINATES,
    RK_DROP_ABSENT,
    RK_DROP_NOT_EXTANT,
    RK_DROP_FOSSIL,
    RK_DROP_CAPTIVE,
    RK_DROP_ESCAPEE,
    RK_DROP_UNVERIFIED,
    RK_DROP_INTRODUCED,
    RK_DROP_OBSCURED,
    RK_DROP_UNCERTAIN,
    RK_DROP_NO_DATE,
    RK_DROP_YEAR,
    RK_DROP_MONTH,
    RK_DROP_OUTSIDE_AREA,
    RK_DROP_SHARED_CHECKLIST,
    RK_DROP_THINNED,
    RK_DROP_REASON_COUNT
} rk_drop_reason;

/* Returns the value of the `reason` column in dropped.csv. */
const char *rk_drop_reason_get_label(rk_drop_reason reason);
/* Returns the value of --keep that disables the filter, or nullptr if there is none. */
const char *rk_drop_reason_get_keyword(rk_drop_reason reason);
