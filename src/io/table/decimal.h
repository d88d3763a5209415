/* The conversions of base/number.h, with the same results, optimized for the numbers typical of tables. */
#pragma once

#include "base/number.h"

#include <stdint.h>

/* Equivalent to rk_number_parse. */
bool rk_decimal_parse(const char *chars, size_t length, double *out);

/* The formatting functions return the length written to `out`, and need not add a terminator. */

/* Writes `value` with at most `digits` significant digits. */
size_t rk_decimal_format(double value, int digits, char out[RK_NUMBER_SIZE]);
/* Writes a short decimal that parses back to exactly `value`. */
size_t rk_decimal_format_exact(double value, char out[RK_NUMBER_SIZE]);
size_t rk_decimal_format_count(uint64_t count, char out[RK_NUMBER_SIZE]);
