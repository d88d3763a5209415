#include "io/records/coordinates/coordinate.h"

#include "base/memory.h"
#include "io/table/decimal.h"

#include <math.h>
#include <string.h>

/* Maxent's missing-value marker. */
static constexpr double NO_DATA = -9999;

enum { DEGREES, MINUTES, SECONDS, COMPONENT_COUNT };

/* The unit symbols of each component, tried in order. */
static const char *const UNIT_SYMBOLS[COMPONENT_COUNT][10] = {
    {"\u00b0", "\u00ba", "\u02da", "degrees", "deg", "d", "o"},
    {"'", "\u2032", "\u2019", "\u2018", "\u00b4", "`", "min", "m"},
    {"\"", "''", "\u2033", "\u201d", "\u201c", "\u2032\u2032", "\u2019\u2019", "\u00b4\u00b4", "sec"},
};

/* Removes a hemisphere letter or word from either end of `text`. Returns 1 for north, 2 for south, 3 for
 * east, 4 for west, or 0 if there is none. */
static size_t consume_hemisphere(rk_field *text) {
    static const char HEMISPHERES[] = "n|s|e|w|north|south|east|west";
    size_t prefix_length = 0, suffix_length = 0;
    while (prefix_length < text->length && rk_is_letter(text->chars[prefix_length]))
        prefix_length++;
    while (prefix_length + suffix_length < text->length &&
           rk_is_letter(text->chars[text->length - 1 - suffix_length]))
        suffix_length++;
    /* In 12d30m15s and 12d30m15sN, the first trailing letter is a unit symbol. */
    const char *end = text->chars + text->length;
    if (suffix_length && suffix_length <= 2 && memchr(text->chars, 'd', text->length) &&
        memchr(text->chars, 'm', text->length))
        suffix_length -= *(end - suffix_length) == 's' || *(end - suffix_length) == 'm';
    size_t position = rk_field_match((rk_field){text->chars, prefix_length}, HEMISPHERES);
    if (position) {
        *text = (rk_field){text->chars + prefix_length, text->length - prefix_length};
    } else {
        position = rk_field_match((rk_field){end - suffix_length, suffix_length}, HEMISPHERES);
        text->length -= position ? suffix_length : 0;
    }
    *text = rk_field_trim(*text);
    return position ? (position - 1) % 4 + 1 : 0;
}

/* Removes a leading unsigned number from `text`, and parses it. Degrees have no thousands separator, so a
 * comma is always the decimal separator. */
static bool consume_number(rk_field *text, double *out, bool *is_integer) {
    char normalized[RK_NUMBER_SIZE];
    size_t length = 0;
    *is_integer = true;
    for (; length < RK_MIN(text->length, sizeof normalized); length++) {
        char c = text->chars[length];
        if (!rk_is_digit(c) && c != '.' && c != ',')
            break;
        normalized[length] = (char)(c == ',' ? '.' : c);
        *is_integer &= rk_is_digit(c);
    }
    *text = rk_field_trim((rk_field){text->chars + length, text->length - length});
    return length < sizeof normalized && rk_decimal_parse(normalized, length, out);
}

static void consume_unit_symbol(rk_field *text, size_t component) {
    if (component == SECONDS || !rk_field_consume_prefix(text, ":"))
        for (const char *const *symbol = UNIT_SYMBOLS[component];
             *symbol && !rk_field_consume_prefix(text, *symbol);)
            symbol++;
    *text = rk_field_trim(*text);
}

static bool parse_sexagesimal(rk_field text, double *out) {
    double components[COMPONENT_COUNT] = {};
    bool is_integer = true;
    size_t count = 0;
    for (; text.length && count < COMPONENT_COUNT; count++) {
        if (!is_integer || !consume_number(&text, &components[count], &is_integer) ||
            (count && components[count] > 60))
            return false;
        consume_unit_symbol(&text, count);
    }
    *out = count == 1 ? components[DEGREES]
                      : (components[DEGREES] * 3600 + components[MINUTES] * 60 + components[SECONDS]) / 3600;
    return count && !text.length;
}

static rk_coordinate_result parse_degrees(rk_field text, rk_coordinate_axis axis, double *out) {
    size_t hemisphere = consume_hemisphere(&text);
    bool has_letter_units =
        memchr(text.chars, 'm', text.length) && !memmem(text.chars, text.length, "min", 3);
    /* In 12d30m15s, the final s means seconds and not south. */
    if (has_letter_units && text.length && text.chars[text.length - 1] == 's')
        text.length--;
    int sign = rk_field_consume_sign(&text);
    if (!sign && text.length && text.chars[text.length - 1] == '-') {
        sign = -1;
        text.length--;
    }
    int hemisphere_sign = hemisphere % 2 ? 1 : -1;
    if (!parse_sexagesimal(rk_field_trim(text), out) || (hemisphere && sign && sign != hemisphere_sign))
        return RK_COORDINATE_INVALID;
    *out *= hemisphere ? hemisphere_sign : sign < 0 ? -1 : 1;
    return hemisphere && (hemisphere <= 2) != (axis == RK_AXIS_LATITUDE) ? RK_COORDINATE_WRONG_AXIS
                                                                         : RK_COORDINATE_VALID;
}

/* Detects scientific notation without a decimal point, such as -1,25E+01 from a spreadsheet. */
static bool has_exponent(rk_field text) {
    for (size_t i = 1; i + 1 < text.length; i++)
        if (rk_to_lowercase(text.chars[i]) == 'e' && rk_is_digit(text.chars[i - 1]))
            return !memchr(text.chars, '.', text.length);
    return false;
}

/* Converts the full-width forms U+FF01 to U+FF5E, which East Asian keyboards produce, to ASCII in `buffer`.
 * Returns `text` unchanged if it is longer than `size` bytes. */
static rk_field convert_full_width(rk_field text, char *buffer, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text.chars;
    size_t length = 0;
    if (text.length > size)
        return text;
    for (size_t i = 0; i < text.length; i++) {
        bool is_full_width = i + 2 < text.length && bytes[i] == 0xef && (bytes[i + 1] & 0xfe) == 0xbc;
        buffer[length++] =
            (char)(is_full_width ? ' ' + (bytes[i + 1] & 1) * 64 + (bytes[i + 2] & 63) : bytes[i]);
        i += is_full_width ? 2 : 0;
    }
    return (rk_field){buffer, length};
}

/* Parses `text` that is not a plain decimal number. */
static rk_coordinate_result parse_formatted_coordinate(rk_field text, rk_coordinate_axis axis, double *out) {
    char buffer[128];
    text = convert_full_width(text, buffer, sizeof buffer);
    if (rk_field_is_missing(text))
        return RK_COORDINATE_MISSING;
    if (axis != RK_AXIS_PROJECTED && !has_exponent(text))
        return parse_degrees(text, axis, out);
    return rk_field_parse_number(text, '\0', out) ? RK_COORDINATE_VALID : RK_COORDINATE_INVALID;
}

rk_coordinate_result rk_coordinate_parse(rk_field text, rk_coordinate_axis axis, double *out) {
    rk_coordinate_result result = !text.length ? RK_COORDINATE_MISSING
                                  : rk_decimal_parse(text.chars, text.length, out)
                                      ? RK_COORDINATE_VALID
                                      : parse_formatted_coordinate(text, axis, out);
    return result == RK_COORDINATE_VALID && *out == NO_DATA ? RK_COORDINATE_MISSING : result;
}
