#include "io/table/field.h"

#include "base/memory.h"
#include "io/table/decimal.h"

#include <stdcountof.h>
#include <string.h>

rk_field rk_field_from_string(const char *string) {
    return (rk_field){string, strlen(string)};
}

bool rk_field_equals(rk_field a, rk_field b) {
    return a.length == b.length && memcmp(a.chars, b.chars, a.length) == 0;
}

bool rk_field_consume_prefix(rk_field *field, const char *prefix) {
    size_t length = strlen(prefix);
    if (field->length < length || memcmp(field->chars, prefix, length) != 0)
        return false;
    *field = (rk_field){field->chars + length, field->length - length};
    return true;
}

size_t rk_field_consume_bytes(rk_field *field, char *out, size_t capacity) {
    size_t size = RK_MIN(capacity, field->length);
    if (size) {
        memcpy(out, field->chars, size);
        *field = (rk_field){field->chars + size, field->length - size};
    }
    return size;
}

size_t rk_measure_space(const char *chars, size_t length) {
    static const char *const UNICODE_SPACES[] = {"\u00a0", "\u2007", "\u2009", "\u200b",
                                                 "\u202f", "\u3000", "\ufeff"};
    if (!length || (unsigned char)*chars < 0x80)
        return length && (*chars <= ' ' || *chars == 0x7f);
    rk_field remaining = {chars, length};
    for (size_t i = 0;
         i < countof(UNICODE_SPACES) && !rk_field_consume_prefix(&remaining, UNICODE_SPACES[i]);)
        i++;
    return length - remaining.length;
}

rk_field rk_field_trim(rk_field field) {
    for (size_t space_size = 0; (space_size = rk_measure_space(field.chars, field.length));
         field.length -= space_size)
        field.chars += space_size;
    for (size_t size = 1; size <= RK_MIN(field.length, 3); size++) {
        if (rk_measure_space(field.chars + field.length - size, size) == size) {
            field.length -= size;
            size = 0;
        } else if ((unsigned char)field.chars[field.length - 1] < 0x80) {
            break;
        }
    }
    return field;
}

bool rk_field_is_formula(rk_field field) {
    while (rk_field_consume_prefix(&field, "'"))
        continue;
    return field.length && *field.chars && strchr("=+-@", *field.chars);
}

rk_field rk_field_trim_and_unescape(rk_field field) {
    field = rk_field_trim(field);
    if (field.length && *field.chars == '\'' && rk_field_is_formula(field))
        rk_field_consume_prefix(&field, "'");
    return field;
}

static const char *skip_punctuation(const char *cursor, const char *end) {
    for (size_t length = 1; length && cursor < end && !rk_is_letter(*cursor) && !rk_is_digit(*cursor);
         cursor += length)
        length = (unsigned char)*cursor < 0x80 ? 1 : rk_measure_space(cursor, (size_t)(end - cursor));
    return cursor;
}

size_t rk_field_match(rk_field field, const char *terms) {
    const char *end = field.chars + field.length, *first = skip_punctuation(field.chars, end);
    for (size_t position = 1; first < end && *terms; position++) {
        const char *cursor = first, *term_end = terms + strcspn(terms, "|");
        const char *term = skip_punctuation(terms, term_end);
        while (cursor < end && term < term_end && rk_to_lowercase(*cursor) == rk_to_lowercase(*term)) {
            cursor = skip_punctuation(cursor + 1, end);
            term = skip_punctuation(term + 1, term_end);
        }
        if (cursor == end && term == term_end)
            return position;
        terms = term_end + (*term_end == '|');
    }
    return 0;
}

/* Returns the main term of `value`: see rk_field_has_term. A term shorter than MIN_TERM_LENGTH is returned as
 * empty, so that part of a number or of a short code never matches. */
static rk_field extract_main_term(rk_field value) {
    constexpr size_t MIN_TERM_LENGTH = 4;
    const char *start = value.chars, *end = start + value.length;
    if (rk_field_consume_prefix(&value, "http"))
        for (start = end; start > value.chars && start[-1] != '/';)
            start--;
    while (start < end && !rk_is_letter(*start))
        start++;
    rk_field term = {start, 0};
    while (start + term.length < end && !strchr(";,(|", start[term.length]))
        term.length++;
    return term.length >= MIN_TERM_LENGTH ? term : (rk_field){start, 0};
}

bool rk_field_has_term(rk_field field, const char *terms) {
    rk_field term = extract_main_term(field);
    return rk_field_match(field, terms) || (term.length < field.length && rk_field_match(term, terms));
}

bool rk_field_is_missing(rk_field field) {
    const char *end = field.chars + field.length;
    if (field.length && rk_is_digit(end[-1]))
        return false;
    return skip_punctuation(field.chars, end) == end || rk_field_equals(field, rk_field_from_string("\\N")) ||
           rk_field_match(field, "NA|NaN|null|none|nd|unknown|missing|no data|\u2013|\u2014") ||
           (*field.chars == '#' && rk_field_match(field, "value|div0|ref|name|num|nv"));
}

int rk_field_consume_sign(rk_field *field) {
    static const char *const MINUS_SIGNS[] = {"-",      "\u2212", "\u2010", "\u2011",
                                              "\u2012", "\u2013", "\u2014"};
    for (size_t i = 0; i < countof(MINUS_SIGNS); i++)
        if (rk_field_consume_prefix(field, MINUS_SIGNS[i]))
            return -1;
    return rk_field_consume_prefix(field, "+");
}

/* Returns whether text[0..end) is digits in groups of three with one kind of thousands separator. */
static bool has_digit_groups(const char *text, size_t end) {
    size_t first_separator = strspn(text, "0123456789");
    if (first_separator < 1 || first_separator > 3 || first_separator >= end || *text == '0' ||
        (end - first_separator) % 4 != 0)
        return false;
    for (size_t i = first_separator; i < end; i++)
        if ((i - first_separator) % 4 ? !rk_is_digit(text[i])
                                      : text[i] != text[first_separator] || !strchr("., '", text[i]))
            return false;
    return true;
}

/* Rewrites the unsigned number in `text` with a decimal point and no thousands separators. Returns the new
 * length, or 0 if the number is ambiguous. */
static size_t normalize_number(char *text, char decimal_separator) {
    size_t length = strlen(text), decimal_index = length, new_length = 0;
    for (size_t i = 0; i < length; i++)
        decimal_index = text[i] == '.' || text[i] == ',' ? i : decimal_index;
    if (decimal_index < length && has_digit_groups(text, length)) {
        bool has_one_separator = strspn(text, "0123456789") == decimal_index;
        if (has_one_separator && !decimal_separator && text[decimal_index] == ',')
            return 0;
        if (!has_one_separator || (decimal_separator && text[decimal_index] != decimal_separator))
            decimal_index = length;
    }
    bool has_groups =
        has_digit_groups(text, decimal_index) && !memchr(text, text[decimal_index], decimal_index);
    for (size_t i = 0; i < length; i++)
        if (i >= decimal_index || !has_groups || rk_is_digit(text[i]))
            text[new_length++] = (char)(i == decimal_index ? '.' : text[i]);
    return new_length;
}

bool rk_field_parse_number(rk_field field, char decimal_separator, double *out) {
    if (decimal_separator != ',' && rk_decimal_parse(field.chars, field.length, out))
        return true;
    char text[64] = {};
    int sign = rk_field_consume_sign(&field);
    if (!field.length || field.length >= sizeof text || *field.chars == '-' || *field.chars == '+')
        return false;
    for (size_t i = 0, length = 0; i < field.length; length++) {
        size_t space_size = rk_measure_space(field.chars + i, field.length - i);
        text[length] = (char)(space_size ? ' ' : field.chars[i]);
        i += RK_MAX(space_size, 1);
    }
    if (!rk_decimal_parse(text, normalize_number(text, decimal_separator), out))
        return false;
    *out = sign < 0 ? -*out : *out;
    return true;
}
