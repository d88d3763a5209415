#include "cleaning/drop_reason.h"

static const struct {
    const char *label, *keyword;
} REASONS[RK_DROP_REASON_COUNT] = {
    [RK_NOT_DROPPED] = {"used", nullptr},
    [RK_DROP_NO_NAME] = {"no species name", nullptr},
    [RK_DROP_TOTALS] = {"row of totals", nullptr},
    [RK_DROP_UNKNOWN_TAXON] = {"taxon id not in the taxa file", nullptr},
    [RK_DROP_UNIDENTIFIED] = {"not identified to species", "unidentified"},
    [RK_DROP_NO_COORDINATES] = {"no coordinates", nullptr},
    [RK_DROP_INVALID_COORDINATES] = {"unreadable coordinates", nullptr},
    [RK_DROP_OUT_OF_RANGE] = {"coordinates out of range", nullptr},
    [RK_DROP_ZERO_COORDINATES] = {"both coordinates zero", "zero"},
    [RK_DROP_ABSENT] = {"absent", "absent"},
    [RK_DROP_NOT_EXTANT] = {"extinct there or presence uncertain", "extinct"},
    [RK_DROP_FOSSIL] = {"fossil", "fossil"},
    [RK_DROP_CAPTIVE] = {"captive or cultivated", "captive"},
    [RK_DROP_ESCAPEE] = {"escapee", "escapee"},
    [RK_DROP_UNVERIFIED] = {"not research grade or not approved", "unverified"},
    [RK_DROP_INTRODUCED] = {"introduced or vagrant", nullptr},
    [RK_DROP_OBSCURED] = {"place obscured", nullptr},
    [RK_DROP_UNCERTAIN] = {"place too uncertain", "uncertain"},
    [RK_DROP_NO_DATE] = {"no date to filter by", nullptr},
    [RK_DROP_YEAR] = {"outside the years", nullptr},
    [RK_DROP_MONTH] = {"outside the months", nullptr},
    [RK_DROP_OUTSIDE_AREA] = {"outside the area", nullptr},
    [RK_DROP_SHARED_CHECKLIST] = {"copy of a shared checklist", "shared"},
    [RK_DROP_THINNED] = {"thinned", nullptr},
};

const char *rk_drop_reason_get_label(rk_drop_reason reason) {
    return REASONS[reason].label;
}

const char *rk_drop_reason_get_keyword(rk_drop_reason reason) {
    return REASONS[reason].keyword;
}
