/* A presence-absence survey in memory: the sites, and which species were observed at each. */
#pragma once

#include "data/sites.h"

#include <stdint.h>

typedef struct {
    uint32_t site; /* index in rk_survey.sites */
    bool is_present;
} rk_survey_observation;

/* The observations of one species, in site order. */
typedef struct {
    rk_survey_observation *items;
    size_t count, capacity;
} rk_survey_observations;

/* Zero-initialize it. */
typedef struct {
    rk_sites sites;
    rk_survey_observations *observations; /* [species_count]; empty for a species that was not surveyed */
    size_t species_count;
} rk_survey;

void rk_survey_free(rk_survey *survey);
