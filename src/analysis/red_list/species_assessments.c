#include "analysis/red_list/species_assessments.h"

#include <stdcountof.h>
#include <stdio.h>

/* With fewer distinct locations, EOO and AOO tend to be far too small. */
constexpr size_t MIN_RELIABLE_LOCATIONS = 15;

rk_status rk_list_input_species(rk_context *ctx, const rk_records *records,
                                const rk_cleaning_summary *summary, rk_string_list *out) {
    size_t kept_count = records->species.count;
    for (size_t i = 0; i < kept_count + summary->lost_species.count; i++) {
        const char *name =
            i < kept_count ? records->species.items[i] : summary->lost_species.items[i - kept_count];
        RK_TRY(rk_string_list_add(ctx, out, name, strlen(name)));
    }
    rk_string_list_sort(out);
    return RK_OK;
}

rk_status rk_assess_input_species(rk_context *ctx, const rk_records *records,
                                  const rk_cleaning_summary *summary, const rk_string_list *names,
                                  const rk_species_selection *selection, rk_species_assessment **out) {
    RK_AUTO(rk_species_selection) with_records = {};
    RK_AUTO_FREE rk_assessment *assessments = nullptr;
    RK_TRY(RK_NEW(with_records.indexes, selection->count));
    RK_TRY(RK_NEW(assessments, selection->count));
    RK_TRY(RK_NEW(*out, selection->count));
    for (size_t i = 0, lost_index = 0; i < selection->count; i++) {
        rk_species_assessment *row = &(*out)[i];
        row->name = names->items[selection->indexes[i]];
        if (rk_string_list_find(&summary->lost_species, row->name, &lost_index))
            row->drop_reason = summary->lost_reasons.items[lost_index];
        else if (rk_string_list_find(&records->species, row->name, &row->species))
            with_records.indexes[with_records.count++] = row->species;
    }
    RK_TRY(rk_assess_species(ctx, records, with_records.indexes, with_records.count, assessments));
    for (size_t i = 0, next = 0; i < selection->count; i++)
        if (!(*out)[i].drop_reason)
            (*out)[i].assessment = assessments[next++];
    return RK_OK;
}

void rk_format_area_status(const rk_assessment *assessment, char out[RK_AREA_STATUS_SIZE]) {
    bool has_few_locations = assessment->location_count < MIN_RELIABLE_LOCATIONS;
    const struct {
        bool applies;
        const char *message;
    } warnings[] = {
        {isnan(assessment->eoo_km2), "no EOO: the records span more than a hemisphere"},
        {assessment->eoo_km2 == assessment->aoo.min_km2, "EOO raised to AOO"},
        {has_few_locations, "few places: both areas may be far too small"},
        {!has_few_locations && assessment->aoo.is_sparse, "sparse records: AOO may be far too small"},
        {assessment->outlier_count > 0, "suspected outliers"},
        {assessment->obscured_count > 0, "obscured records"},
    };
    snprintf(out, RK_AREA_STATUS_SIZE, "ok");
    for (size_t i = 0, length = 0; i < countof(warnings); i++)
        if (warnings[i].applies)
            length += (size_t)snprintf(out + length, RK_AREA_STATUS_SIZE - length, "%s%s", length ? "; " : "",
                                       warnings[i].message);
}
