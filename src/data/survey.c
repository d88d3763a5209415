#include "data/survey.h"

#include <stdlib.h>

void rk_survey_free(rk_survey *survey) {
    for (size_t species = 0; species < survey->species_count; species++)
        free(survey->observations[species].items);
    free(survey->observations);
    rk_sites_free(&survey->sites);
    *survey = (rk_survey){};
}
