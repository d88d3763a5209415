#include "data/records.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

void rk_records_free(rk_records *records) {
    rk_sites_free_array(records->sites, records->species.count);
    rk_string_list_free(&records->species);
    free(records->offsets);
    free(records->points);
    free(records->flags);
    free(records->realm_hints);
    *records = (rk_records){};
}

size_t rk_records_sample_points(const rk_records *records, size_t species, size_t max_count, size_t seed,
                                rk_point *out) {
    rk_random random = rk_random_stream(seed, records->species.items[species], "record cap");
    const rk_point *points = records->points + records->offsets[species];
    size_t count = rk_records_get_count(records, species), sampled_count = 0;
    if (count && count <= max_count) {
        memcpy(out, points, count * sizeof *out);
        return count;
    }
    /* Selection sampling. Every point is stored and only the count is conditional, to avoid an unpredictable
     * branch. */
    for (size_t i = 0; i < count && sampled_count < max_count; i++) {
        out[sampled_count] = points[i];
        sampled_count += rk_random_below(&random, count - i) < max_count - sampled_count;
    }
    return sampled_count;
}

rk_status rk_records_append_sites(rk_context *ctx, const rk_records *records, size_t species,
                                  const rk_predictors *layers, rk_sites *sites) {
    if (records->sites)
        return rk_sites_append(ctx, sites, &records->sites[species]);
    return rk_sites_add_from_layers(ctx, sites, layers, RK_SAMPLE_NEAREST,
                                    records->points + records->offsets[species],
                                    rk_records_get_count(records, species));
}

rk_status rk_records_extract_sites(rk_context *ctx, const rk_records *records, size_t species,
                                   const rk_predictors *layers, rk_sites *out) {
    out->predictor_count = records->sites ? records->sites[species].predictor_count : layers->names.count;
    RK_TRY(rk_records_append_sites(ctx, records, species, layers, out));
    return rk_sites_sort(ctx, out, rk_records_get_duplicate_policy(records));
}
