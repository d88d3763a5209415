#include "io/table/decimal.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

/* Any decimal integer with this many digits fits in a uint64_t. */
static constexpr int MAX_DIGITS = 19;

/* Eight '0' characters. */
static constexpr uint64_t ASCII_ZEROS = 0x3030303030303030U;
static const uint64_t POWERS_OF_TEN[MAX_DIGITS + 1] = {
    (uint64_t)1e0,  (uint64_t)1e1,  (uint64_t)1e2,  (uint64_t)1e3,  (uint64_t)1e4,
    (uint64_t)1e5,  (uint64_t)1e6,  (uint64_t)1e7,  (uint64_t)1e8,  (uint64_t)1e9,
    (uint64_t)1e10, (uint64_t)1e11, (uint64_t)1e12, (uint64_t)1e13, (uint64_t)1e14,
    (uint64_t)1e15, (uint64_t)1e16, (uint64_t)1e17, (uint64_t)1e18, (uint64_t)1e19};

/* Appends the leading digits of [cursor, end) to *number. Returns the address of the first non-digit. */
static const char *accumulate_digits(const char *cursor, const char *end, uint64_t *number) {
    for (; cursor < end && (unsigned char)(*cursor - '0') < 10; cursor++)
        *number = *number * 10 + (uint64_t)(*cursor - '0');
    return cursor;
}

/* Returns number / 10^decimals, correctly rounded. */
static double divide_by_power_of_ten(uint64_t number, size_t decimals) {
    if (number < (uint64_t)1 << DBL_MANT_DIG)
        return (double)(int64_t)number / (double)POWERS_OF_TEN[decimals];
    /* The quotient has 62 or 63 bits, and its lowest bit records a nonzero remainder, so the conversion to
     * double rounds only once. */
    int shift = 62 + __builtin_clzll(number) - __builtin_clzll(POWERS_OF_TEN[decimals]);
    uint128 scaled = shift >= 0 ? (uint128)number << shift : (uint128)number;
    uint64_t quotient = (uint64_t)(scaled / POWERS_OF_TEN[decimals]);
    quotient |= (uint128)quotient * POWERS_OF_TEN[decimals] != scaled;
    return ldexp((double)quotient, -RK_MAX(shift, 0));
}

/* Converts between native byte order and a word whose lowest byte is the first character. */
static uint64_t to_little_endian(uint64_t word) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* Loads eight characters, each minus '0', with the first in the lowest byte. */
static uint64_t load_digits(const char *cursor) {
    uint64_t word;
    memcpy(&word, cursor, sizeof word);
    return to_little_endian(word) ^ ASCII_ZEROS;
}

/* Returns a mask with the top bit set in each byte of `word` that exceeds 9. */
static uint64_t find_non_digits(uint64_t word) {
    return (((word & 0x7f7f7f7f7f7f7f7fU) + 0x7676767676767676U) | word) & 0x8080808080808080U;
}

/* Converts eight digit values, the most significant in the lowest byte, to an integer. */
static uint64_t digits_to_integer(uint64_t word) {
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
    return (word * 10000 + (word >> 32)) & 0xffffffffU;
}

/* Fast path for a typical coordinate: at least eight characters, a decimal point among the first eight, and
 * at most eight decimals. Loading both ends as 64-bit words avoids branches that depend on the length and
 * would be mispredicted. Returns false for any other input. */
static bool parse_short_decimal(const char *chars, size_t length, double *out) {
    bool is_negative = *chars == '-';
    uint64_t head = load_digits(chars) & ~(is_negative * (uint64_t)0xff);
    size_t decimal_point = (size_t)__builtin_ctzll(find_non_digits(head) | (uint64_t)1 << 63) / 8;
    size_t decimals = length - decimal_point - 1;
    if (chars[decimal_point] != '.' || !decimal_point || decimals - 1 >= 8)
        return false;
    uint64_t tail = load_digits(chars + length - 8) & UINT64_MAX << (64 - 8 * decimals);
    uint64_t number = digits_to_integer(head << (64 - 8 * decimal_point)) * POWERS_OF_TEN[8] +
                      digits_to_integer(tail) * POWERS_OF_TEN[8 - decimals];
    *out = copysign((double)(int64_t)number / 1e8, -(int)is_negative);
    return !find_non_digits(tail);
}

bool rk_decimal_parse(const char *chars, size_t length, double *out) {
    if (length >= 8 && parse_short_decimal(chars, length, out))
        return true;
    const char *end = chars + length, *first = chars + (length && *chars == '-');
    uint64_t number = 0;
    const char *decimal_point = accumulate_digits(first, end, &number);
    const char *fraction = decimal_point + (decimal_point < end && *decimal_point == '.'),
               *last = accumulate_digits(fraction, end, &number);
    size_t decimals = (size_t)(last - fraction), digits = (size_t)(decimal_point - first) + decimals;
    if (last != end || digits == 0 || digits > MAX_DIGITS)
        return rk_number_parse(chars, length, out);
    *out = copysign(divide_by_power_of_ten(number, decimals), (double)(chars - first));
    return true;
}

/* Inverse of digits_to_integer, for `number` below 10^8. Each step splits all digit groups in half at once.
 */
static uint64_t integer_to_digits(uint64_t number) {
    uint64_t quads = number / 10000 | (number % 10000) << 32;
    uint64_t hundreds = (quads * 10486 >> 20) & 0x7f0000007fU;
    uint64_t pairs = hundreds | (quads - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000fU;
    return tens | (pairs - tens * 10) << 8;
}

/* Writes eight digit values as characters, even if the caller keeps fewer. */
static void store_digits(uint64_t digits, char *out) {
    digits = to_little_endian(digits | ASCII_ZEROS);
    memcpy(out, &digits, sizeof digits);
}

/* Writes `number` as exactly `count` digits, and returns their end. May overwrite the next seven characters.
 */
static inline char *write_digits(uint64_t number, size_t count, char *out) {
    for (; count > 8; count -= 8, out += 8) {
        store_digits(integer_to_digits(number / POWERS_OF_TEN[count - 8]), out);
        number %= POWERS_OF_TEN[count - 8];
    }
    store_digits(integer_to_digits(number) >> (64 - 8 * count), out);
    return out + count;
}

static size_t count_digits(uint64_t number) {
    size_t digits = 1;
    while (digits <= MAX_DIGITS && number >= POWERS_OF_TEN[digits])
        digits++;
    return digits;
}

size_t rk_decimal_format_count(uint64_t count, char out[RK_NUMBER_SIZE]) {
    return (size_t)(write_digits(count, count_digits(count), out) - out);
}

/* Writes integer_part.fraction without trailing zeros, and returns the length. `fraction` has `decimals`
 * digits. May overwrite the next seven characters. */
static inline size_t write_fixed_point(bool is_negative, uint64_t integer_part, uint64_t fraction,
                                       size_t decimals, char *out) {
    char *cursor = out + is_negative;
    *out = '-';
    cursor = write_digits(integer_part,
                          integer_part < 1000 ? 1U + (integer_part >= 10) + (integer_part >= 100)
                                              : count_digits(integer_part),
                          cursor);
    if (!fraction)
        return (size_t)(cursor - out);
    *cursor++ = '.';
    if (decimals == 8) {
        uint64_t digit_values = integer_to_digits(fraction);
        store_digits(digit_values, cursor);
        return (size_t)(cursor - out) + 8 - (size_t)__builtin_clzll(digit_values) / 8;
    }
    for (cursor = write_digits(fraction, decimals, cursor); cursor[-1] == '0';)
        cursor--;
    return (size_t)(cursor - out);
}

size_t rk_decimal_format_exact(double value, char out[RK_NUMBER_SIZE]) {
    double magnitude = fabs(value);
    if (magnitude < 1e7) {
        uint64_t scaled = (uint64_t)(int64_t)(magnitude * 1e8 + 0x1.fffffffffffffp-2);
        if ((double)(int64_t)scaled / 1e8 == magnitude)
            return write_fixed_point(signbit(value), scaled / POWERS_OF_TEN[8], scaled % POWERS_OF_TEN[8], 8,
                                     out);
    }
    if (!(magnitude >= 0x1p-6 && magnitude < 1000))
        return rk_number_format(value, DBL_DECIMAL_DIG, out);
    /* magnitude = mantissa / 2^shift. A decimal parses back to it if the error is below 2^-shift / 2. */
    int exponent = 0;
    uint64_t mantissa = (uint64_t)(frexp(magnitude, &exponent) * 0x1p53), integer_part = (uint64_t)magnitude;
    int shift = DBL_MANT_DIG - exponent;
    for (size_t decimals = 12;; decimals++) {
        uint128 exact = (uint128)mantissa * POWERS_OF_TEN[decimals];
        uint128 nearest = (exact + ((uint128)1 << (shift - 1))) >> shift, rescaled = nearest << shift;
        if (2 * (rescaled > exact ? rescaled - exact : exact - rescaled) < POWERS_OF_TEN[decimals] ||
            decimals == MAX_DIGITS)
            return write_fixed_point(value < 0, integer_part,
                                     (uint64_t)nearest - integer_part * POWERS_OF_TEN[decimals], decimals,
                                     out);
    }
}

static double multiply_by_power_of_ten(double value, int power) {
    for (; power > MAX_DIGITS; power -= MAX_DIGITS)
        value *= (double)POWERS_OF_TEN[MAX_DIGITS];
    return power >= 0 ? value * (double)POWERS_OF_TEN[power] : value / (double)POWERS_OF_TEN[-power];
}

size_t rk_decimal_format(double value, int digits, char out[RK_NUMBER_SIZE]) {
    double magnitude = fabs(value);
    if (value == 0)
        return write_fixed_point(signbit(value), 0, 0, 0, out);
    if (digits < 1 || digits > 12 || !(magnitude >= 1e-60 && magnitude < (double)POWERS_OF_TEN[digits - 1]))
        return rk_number_format(value, digits, out);
    int exponent = (int)floor(ilogb(magnitude) * 0.30102999566398120);
    double scaled = multiply_by_power_of_ten(magnitude, digits - 1 - exponent);
    if (scaled >= (double)POWERS_OF_TEN[digits])
        scaled = multiply_by_power_of_ten(magnitude, digits - 1 - ++exponent);
    uint64_t number = (uint64_t)scaled;
    double fractional_part = scaled - (double)number;
    number += fractional_part > 0.5;
    /* Near a tie, the rounding error of the scaling could change the last digit. */
    if (fabs(fractional_part - 0.5) < 2e-3 || number >= POWERS_OF_TEN[digits])
        return rk_number_format(value, digits, out);
    size_t decimals = (size_t)(digits - 1 - (exponent < -4 ? 0 : exponent));
    size_t length = write_fixed_point(value < 0, number / POWERS_OF_TEN[decimals],
                                      number % POWERS_OF_TEN[decimals], decimals, out);
    if (exponent >= -4)
        return length;
    out[length++] = 'e';
    out[length++] = '-';
    return (size_t)(write_digits((uint64_t)-exponent, 2, out + length) - out);
}
