/* Locale-independent parsing and formatting of decimal numbers. */
#pragma once

#include <stddef.h>

/* Size in bytes of the buffer that rk_number_format needs. */
constexpr size_t RK_NUMBER_SIZE = 32;

/* Returns true if the `length` characters are exactly one finite decimal number. *out is correctly rounded.
 */
bool rk_number_parse(const char *chars, size_t length, double *out);

/* Writes at most `digits` significant digits, and returns the length. 9 digits round-trip any float. */
size_t rk_number_format(double value, int digits, char out[RK_NUMBER_SIZE]);
