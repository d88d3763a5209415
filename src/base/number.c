#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

static locale_t c_locale;

static void create_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Switches this thread to the "C" locale, and returns the previous locale. */
static locale_t use_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return uselocale(c_locale);
}

bool rk_number_parse(const char *chars, size_t length, double *out) {
    char copy[128], *end = nullptr;
    if (length == 0 || length >= sizeof copy)
        return false;
    memcpy(copy, chars, length);
    copy[length] = '\0';
    if (strspn(copy, "0123456789+-.eE") != length)
        return false;
    locale_t previous = use_c_locale();
    *out = strtod(copy, &end);
    uselocale(previous);
    return end == copy + length && isfinite(*out);
}

size_t rk_number_format(double value, int digits, char out[RK_NUMBER_SIZE]) {
    locale_t previous = use_c_locale();
    int length = snprintf(out, RK_NUMBER_SIZE, "%.*g", digits, value);
    uselocale(previous);
    return (size_t)length;
}
