/* A table field as a string view, with the matching and number parsing that hand-written tables need. */
#pragma once

#include <stddef.h>

/* A borrowed string without a terminator. A field of a table is trimmed and unquoted, and is valid until the
 * next row is read. */
typedef struct {
    const char *chars;
    size_t length;
} rk_field;

/* The printf arguments for "%.*s", limited to the field's first 60 bytes. */
#define RK_FIELD_FORMAT_ARGS(field) (int)((field).length < 60 ? (field).length : 60), (field).chars

/* The next three functions handle ASCII only, independently of the locale. */

static inline bool rk_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool rk_is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static inline char rk_to_lowercase(char c) {
    return (char)(rk_is_letter(c) ? c | ' ' : c);
}

/* Returns a view of the null-terminated `string`. */
rk_field rk_field_from_string(const char *string);
bool rk_field_equals(rk_field a, rk_field b);

/* Returns the size in bytes of the whitespace, control or zero-width character at the start of the `length`
 * UTF-8 bytes at `chars`, or 0 if there is none. */
size_t rk_measure_space(const char *chars, size_t length);
/* Removes the characters that rk_measure_space recognizes from both ends. */
rk_field rk_field_trim(rk_field field);

/* Returns whether `field`, after any leading apostrophes, would be a formula in a spreadsheet. */
bool rk_field_is_formula(rk_field field);
/* Trims `field`, and removes the apostrophe that escapes a spreadsheet formula. */
rk_field rk_field_trim_and_unescape(rk_field field);

/* Returns the 1-based index of `field` in `terms`, a list such as "absent|not seen", or 0 if it matches none.
 * The comparison ignores case, whitespace and ASCII punctuation. */
size_t rk_field_match(rk_field field, const char *terms);

/* Returns whether `field` or its main term matches one of `terms`. The main term of "3 - Introduced",
 * "introduced; invasive" and "http://example.org/introduced" is "introduced". */
bool rk_field_has_term(rk_field field, const char *terms);

/* Returns whether `field` is empty or a missing-value marker, such as NA, NULL or #DIV/0!. */
bool rk_field_is_missing(rk_field field);

/* Parses 1234.5, 1,234.5, 1.234,5 or 1 234,5 into *out, or returns false. `decimal_separator` is '.' or ','
 * if it is known, which disambiguates 1,234 and 1.234. If it is '\0', 1,234 is rejected. */
bool rk_field_parse_number(rk_field field, char decimal_separator, double *out);

/* Removes a leading plus sign, hyphen, minus sign or dash. Returns the sign as 1 or -1, or 0 if there is
 * none. */
int rk_field_consume_sign(rk_field *field);
/* Removes `prefix` and returns true, if `field` starts with it. */
bool rk_field_consume_prefix(rk_field *field, const char *prefix);
/* Removes up to `capacity` leading bytes, copies them to `out`, and returns their count. */
size_t rk_field_consume_bytes(rk_field *field, char *out, size_t capacity);
