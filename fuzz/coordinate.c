/* Fuzzes the parsers of one field: coordinates, numbers, dates and species names. */
#include "io/records/coordinates/coordinate.h"
#include "io/records/occurrences/date.h"
#include "io/records/species/species_name.h"
#include "io/table/decimal.h"

#include <math.h>
#include <stdlib.h>

static void require(bool condition) {
    if (!condition)
        abort();
}

/* Checks that io/table/decimal.h agrees with base/number.h. */
static void check_number(rk_field text) {
    double value = 0, reference = 0;
    bool is_parsed = rk_decimal_parse(text.chars, text.length, &value);
    require(is_parsed == rk_number_parse(text.chars, text.length, &reference) &&
            (!is_parsed || value == reference));
    if (!is_parsed)
        return;
    char actual[RK_NUMBER_SIZE], expected[RK_NUMBER_SIZE];
    require(rk_number_parse(actual, rk_decimal_format_exact(value, actual), &reference) &&
            reference == value);
    int digits = 1 + (int)(text.length % 14);
    require(rk_field_equals((rk_field){actual, rk_decimal_format(value, digits, actual)},
                            (rk_field){expected, rk_number_format(value, digits, expected)}));
}

static void check_name(rk_field text) {
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    RK_AUTO(rk_string_buffer) name = {};
    require(ctx && rk_normalize_species_name(ctx, text.chars, text.length, &name) == RK_OK);
    rk_species_name_is_ambiguous(name.chars);
    require(rk_extract_species_name(ctx, text, &name) == RK_OK);
    rk_species_name_is_higher_taxon(name.chars);
    rk_species_name_is_binomial(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    rk_field text = {(const char *)bytes, size};
    double value = 0;
    for (rk_coordinate_axis axis = RK_AXIS_LONGITUDE; axis <= RK_AXIS_PROJECTED; axis++)
        require(rk_coordinate_parse(text, axis, &value) != RK_COORDINATE_VALID || isfinite(value));
    require(!rk_field_parse_number(text, ',', &value) || isfinite(value));
    rk_date first, last;
    if (rk_date_parse(text, (rk_date_order)(size % 3), &first, &last))
        require(first.year < RK_YEAR_LIMIT && last.year < RK_YEAR_LIMIT && first.month < RK_MONTH_LIMIT &&
                last.month < RK_MONTH_LIMIT && first.alternative_month < RK_MONTH_LIMIT);
    check_number(text);
    check_name(text);
    return 0;
}
