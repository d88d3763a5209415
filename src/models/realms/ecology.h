/* The likelihood of each ecology, given where a species' sites lie and what the input states about it.
 * docs/geodata.md explains the model. */
#pragma once

#include "data/realm_hints.h"
#include "models/realms/zones.h"

/* The environment that a species lives in. */
typedef enum {
    RK_ECOLOGY_TERRESTRIAL,
    RK_ECOLOGY_STREAM, /* in fresh waters that the embedded data lacks */
    RK_ECOLOGY_RIVER,
    RK_ECOLOGY_LAKE,
    RK_ECOLOGY_MARINE,
    RK_ECOLOGY_AMPHIBIOUS, /* at sea, and also on land or in rivers */
    RK_ECOLOGY_COUNT
} rk_ecology;

/* Probabilities or likelihoods, by rk_ecology. */
typedef struct {
    double values[RK_ECOLOGY_COUNT];
} rk_ecology_weights;

/* Returns positive likelihoods, up to a common factor. */
rk_ecology_weights rk_compute_ecology_likelihoods(const rk_zone_counts *counts, rk_realm_hints hints);
