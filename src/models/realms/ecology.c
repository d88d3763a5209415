#include "models/realms/ecology.h"

#include <stdcountof.h>

/* A typical distribution of sites among the zones, wrong and obscured records included. Species vary around
 * it as in a Dirichlet distribution, so that many sites do not amount to certainty. */
typedef struct {
    double zone_per_mille[RK_ZONE_COUNT];
    double concentration; /* the sum of the Dirichlet parameters */
    double compact_probability;
    double ecology_percent[RK_ECOLOGY_COUNT]; /* the percentage of each ecology's species with this profile */
} zone_profile;

/* Zones: offshore, inshore, island waters, wet shore, dry shore, coastal, inland, river, lake shore, open
 * lake. Ecologies: terrestrial, stream, river, lake, marine, amphibious. */
// clang-format off
static const zone_profile PROFILES[] = {
    {{ 10,   5,   1,  10,  40, 140, 704,  70,  15,   5}, 10, 0.15,  {68, 55,   0,   0,  0,  0}}, /* interior */
    {{ 20,  50,  10, 140, 310, 360,  85,  15,   7,   3}, 12, 0.3,   {19, 10,   0,   0,  0,  0}}, /* maritime */
    {{ 10,  60,   5, 320, 420,  60,  60,  15,  45,   5}, 30, 0.02,  { 2,  0,   0,   0,  0,  0}}, /* shorebird */
    {{150, 230, 230, 130, 120, 120,  15,   3,   1,   1},  8, 0.998, { 4,  0,   0,   0,  1,  2}}, /* islet */
    {{  5,   3,   1,   5,  10,  30, 478, 420,  40,   8}, 20, 0.15,  { 5, 35,   0,   0,  0,  0}}, /* valley */
    {{  5,   3,   1,   5,  10,  30, 346,  50, 300, 250}, 10, 0.3,   { 1,  0,   0,   0,  0,  0}}, /* lakeside */
    {{ 10,   3,   1,  10,  10,  13,  63, 800,  50,  40},  8, 0.05,  { 0,  0, 100,   0,  0,  0}}, /* river */
    {{ 10,   2,   1,   2,   2,   5,  38,  20, 300, 620},  8, 0.4,   { 0,  0,   0, 100,  0,  0}}, /* lake */
    {{690, 170,  40,  50,  20,  10,  15,   3,   1,   1},  8, 0.05,  { 0,  0,   0,   0, 34,  0}}, /* pelagic */
    {{260, 250,  90, 210, 110,  40,  33,   5,   1,   1}, 10, 0.05,  { 0,  0,   0,   0, 30, 15}}, /* shelf */
    {{ 25, 140,  10, 410, 320,  70,  15,   4,   4,   2}, 20, 0.05,  { 1,  0,   0,   0, 35, 15}}, /* intertidal */
    {{170, 160,  90, 200, 230, 130,  12,   4,   2,   2}, 25, 0.05,  { 0,  0,   0,   0,  0, 35}}, /* seabird */
    {{280, 130,  20,  60,  60,  80, 230, 110,  20,  10}, 18, 0.02,  { 0,  0,   0,   0,  0, 15}}, /* diadromous */
    {{400,  60,   5,  20,  20,  70, 360,  50,  10,   5}, 14, 0.02,  { 0,  0,   0,   0,  0, 18}}, /* ubiquitous */
};

/* The relative likelihood of each hint, by ecology. */
static const double HINT_LIKELIHOODS[RK_HINT_COUNT][RK_ECOLOGY_COUNT] = {
    [RK_HINT_TERRESTRIAL]   = {1,     0.1,  0.02, 0.02, 0.02, 0.3},
    [RK_HINT_MARINE]        = {0.001, 0.02, 0.02, 0.02, 1,    1},
    [RK_HINT_FRESHWATER]    = {0.005, 1,    1,    1,    0.01, 1},
    [RK_HINT_AQUATIC]       = {0.002, 1,    1,    1,    1,    1},
    [RK_HINT_AMPHIBIOUS]    = {0.001, 0.05, 0.05, 0.05, 0.01, 1},
    [RK_HINT_MARINE_SOURCE] = {0.01,  0.05, 0.05, 0.05, 1,    1},
    [RK_HINT_DEPTH]         = {0.02,  0.3,  1,    1,    1,    1},
};
// clang-format on

/* Returns the Dirichlet-multinomial probability of the sites' zones, times that of their extent. */
static double compute_profile_likelihood(const zone_profile *profile, const rk_zone_counts *counts) {
    double likelihood = 1;
    int site_count = 0;
    for (rk_zone zone = 0; zone < RK_ZONE_COUNT; zone++) {
        double pseudocount = profile->concentration * profile->zone_per_mille[zone] / 1000;
        for (int i = 0; i < counts->site_counts[zone]; i++)
            likelihood *= (pseudocount + i) / (profile->concentration + site_count++);
    }
    return likelihood *
           (counts->is_compact ? profile->compact_probability : 1 - profile->compact_probability);
}

rk_ecology_weights rk_compute_ecology_likelihoods(const rk_zone_counts *counts, rk_realm_hints hints) {
    rk_ecology_weights out = {};
    for (const zone_profile *profile = PROFILES; profile < PROFILES + countof(PROFILES); profile++) {
        double likelihood = compute_profile_likelihood(profile, counts);
        for (rk_ecology ecology = 0; ecology < RK_ECOLOGY_COUNT; ecology++)
            out.values[ecology] += profile->ecology_percent[ecology] * likelihood;
    }
    for (rk_realm_hint hint = 0; hint < RK_HINT_COUNT; hint++)
        if (hints & rk_make_realm_hints(hint))
            for (rk_ecology ecology = 0; ecology < RK_ECOLOGY_COUNT; ecology++)
                out.values[ecology] *= HINT_LIKELIHOODS[hint][ecology];
    return out;
}
