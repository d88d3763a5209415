#include "io/records/red_list_codes.h"

/* The field names include the abbreviations that Shapefiles use. */
static const struct {
    const char *field_names;
    double min_excluded, max_excluded;
    const char *excluded_labels;
} CODE_KINDS[RK_CODE_KIND_COUNT] = {
    [RK_CODE_PRESENCE] =
        {.field_names = "presence|presenc|prsnc",
         .min_excluded = 3,
         .max_excluded = 7,
         .excluded_labels =
             "possibly extant|possibly extinct|extinct|extinct post 1500|presence uncertain|uncertain|"
             "expected additional range"},
    [RK_CODE_ORIGIN] = {.field_names = "origin|orign",
                        .min_excluded = 3,
                        .max_excluded = 5,
                        .excluded_labels = "introduced|vagrant|origin uncertain|uncertain"},
    [RK_CODE_SEASONAL] = {.field_names = "seasonal|seasonality|seasonalit|seasona|seasonl",
                          .min_excluded = 5,
                          .max_excluded = 5,
                          .excluded_labels = "seasonal occurrence uncertain|seasonality uncertain|uncertain"},
};

int rk_find_red_list_code_field(OGRFeatureDefnH definition, rk_red_list_code_kind kind) {
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); i++)
        if (rk_field_match(rk_field_from_string(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i))),
                           CODE_KINDS[kind].field_names))
            return i;
    return -1;
}

bool rk_is_red_list_code_accepted(rk_red_list_code_kind kind, rk_field value) {
    double code = 0;
    if (rk_field_parse_number(value, '.', &code))
        return code < CODE_KINDS[kind].min_excluded || code > CODE_KINDS[kind].max_excluded;
    return !rk_field_has_term(value, CODE_KINDS[kind].excluded_labels);
}
