/* Seeded pseudo-random streams. Each is keyed by species and purpose, so that its values depend neither on
 * the thread count nor on the other species. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} rk_random;

/* `name` is a species name, or "" for a stream common to all species. Changing `purpose` changes results. */
rk_random rk_random_stream(uint64_t seed, const char *name, const char *purpose);
/* Returns an independent stream for step, row or item number `index`. */
rk_random rk_random_fork(rk_random parent, uint64_t index);

/* Returns 64 random bits, by SplitMix64. */
static inline uint64_t rk_random_next_bits(rk_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [0, 1). */
static inline double rk_random_uniform(rk_random *random) {
    return (double)(rk_random_next_bits(random) >> 11) * 0x1p-53;
}

/* Uniform in [low, high). */
static inline double rk_random_between(rk_random *random, double low, double high) {
    return low + (high - low) * rk_random_uniform(random);
}

/* Uniform over the integers in [0, limit). */
static inline size_t rk_random_below(rk_random *random, size_t limit) {
    return (size_t)(rk_random_uniform(random) * (double)limit);
}

/* Standard normal, by the Box-Muller transform. */
double rk_random_normal(rk_random *random);
/* Fisher-Yates shuffle, in place. */
void rk_random_shuffle(rk_random *random, uint32_t *items, size_t count);
