#include "base/random.h"

#include <math.h>

rk_random rk_random_fork(rk_random parent, uint64_t index) {
    rk_random mixed = {rk_random_next_bits(&parent) ^ index};
    return (rk_random){rk_random_next_bits(&mixed)};
}

static rk_random fork_by_string(rk_random random, const char *string) {
    for (; *string; string++)
        random = rk_random_fork(random, (unsigned char)*string);
    return rk_random_fork(random, 0);
}

rk_random rk_random_stream(uint64_t seed, const char *name, const char *purpose) {
    return fork_by_string(fork_by_string((rk_random){seed}, name), purpose);
}

double rk_random_normal(rk_random *random) {
    double radius = sqrt(-2 * log(1 - rk_random_uniform(random)));
    return radius * cos(2 * M_PI * rk_random_uniform(random));
}

void rk_random_shuffle(rk_random *random, uint32_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        size_t other = rk_random_below(random, i);
        uint32_t item = items[i - 1];
        items[i - 1] = items[other];
        items[other] = item;
    }
}
