#include "io/vector/red_list_fields.h"

#include "base/memory.h"

#include <string.h>
#include <time.h>

/* Red List codes for presence and origin. */
constexpr int EXTANT = 1;
constexpr int POSSIBLY_EXTANT = 3;
constexpr int NATIVE = 1;

void rk_get_red_list_attributes(const rk_red_list_options *options, const char *species,
                                bool is_only_possible, rk_red_list_attribute out[RK_RED_LIST_FIELD_COUNT]) {
    struct tm today = {};
    gmtime_r(&(time_t){time(nullptr)}, &today);
    const rk_red_list_attribute attributes[RK_RED_LIST_FIELD_COUNT] = {
        {"sci_name", .text = species},
        {"presence", .number = is_only_possible ? POSSIBLY_EXTANT : EXTANT},
        {"origin", .number = NATIVE},
        {"seasonal", .number = (int)options->seasonal_code},
        {"compiler", .text = options->compiler ? options->compiler : ""},
        {"yrcompiled", .number = 1900 + today.tm_year},
        {"citation", .text = options->citation ? options->citation : ""},
        {"source", .text = "Modelled from occurrence records with rangekit " RK_VERSION},
    };
    memcpy(out, attributes, sizeof attributes);
}
