/* Writes species.csv, which has a row for every species in the input of map, whether or not it was mapped. */
#pragma once

#include "analysis/red_list/assessment.h"
#include "cleaning/cleaning_summary.h"
#include "evaluation/holdout.h"
#include "ranges/map_status.h"

/* All members are borrowed. The arrays have an item for each species of the model. */
typedef struct {
    const rk_records *records;
    const rk_cleaning_summary *cleaning_summary; /* names the species that have no usable record */
    const rk_range_results *ranges;
    const rk_map_statuses *statuses;
    const rk_holdout_score *holdout_scores; /* nullptr omits their columns */
    const rk_assessment *assessments;       /* nullptr if the records were thinned */
} rk_species_table;

rk_status rk_species_table_write(rk_context *ctx, const rk_species_table *table, const char *path);
