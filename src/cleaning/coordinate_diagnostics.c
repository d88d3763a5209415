#include "cleaning/coordinate_diagnostics.h"

#include "base/memory.h"
#include "base/random.h"
#include "geodata/land.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* A point within this distance of land is coastal, not offshore. */
static constexpr double COASTAL_DEGREES = 0.25;
/* Points are shifted by this distance to test whether they follow a coastline. */
static constexpr double SHIFT_DEGREES = 1;

/* Land south of this latitude counts as sea. Swapped axes put the Americas there, on the Antarctic ice sheet,
 * where records are as unlikely as in mid-ocean. */
static constexpr double ICE_SHEET_LATITUDE = -72;

static int compare_hashes_descending(const void *a, const void *b) {
    return RK_COMPARE(((const rk_sampled_point *)b)->hash, ((const rk_sampled_point *)a)->hash);
}

/* Sorts the sample by decreasing hash, removes duplicates, and truncates it to RK_DIAGNOSTIC_SAMPLE_SIZE. */
static void trim_sample(rk_coordinate_diagnostics *diagnostics) {
    rk_sampled_point *sample = diagnostics->sample;
    size_t kept_count = 0;
    qsort(sample, diagnostics->sample_count, sizeof *sample, compare_hashes_descending);
    for (size_t i = 0; i < diagnostics->sample_count && kept_count < RK_DIAGNOSTIC_SAMPLE_SIZE; i++)
        if (!kept_count || sample[i].hash != sample[kept_count - 1].hash)
            sample[kept_count++] = sample[i];
    diagnostics->sample_count = diagnostics->sorted_count = kept_count;
    if (kept_count == RK_DIAGNOSTIC_SAMPLE_SIZE)
        diagnostics->min_hash = sample[kept_count - 1].hash;
}

static void insert_candidate(rk_coordinate_diagnostics *diagnostics, rk_sampled_point candidate) {
    /* Without this check, a table with few distinct points would repeatedly fill the sample with duplicates.
     */
    if (bsearch(&candidate, diagnostics->sample, diagnostics->sorted_count, sizeof candidate,
                compare_hashes_descending))
        return;
    diagnostics->sample[diagnostics->sample_count++] = candidate;
    if (diagnostics->sample_count == countof(diagnostics->sample))
        trim_sample(diagnostics);
}

static inline void add_to_sample(rk_coordinate_diagnostics *diagnostics, const rk_point *point) {
    uint64_t longitude_bits = 0, latitude_bits = 0;
    memcpy(&longitude_bits, &point->longitude, sizeof longitude_bits);
    memcpy(&latitude_bits, &point->latitude, sizeof latitude_bits);
    uint64_t hash = rk_random_next_bits(&(rk_random){longitude_bits * 0x2545f4914f6cdd1dU + latitude_bits});
    if (hash > diagnostics->min_hash)
        insert_candidate(diagnostics, (rk_sampled_point){hash, *point});
}

rk_coordinate_anomaly *rk_coordinate_diagnostics_add(rk_coordinate_diagnostics *diagnostics,
                                                     const rk_parsed_point *parsed, bool has_digits) {
    if (parsed->drop_reason == RK_DROP_NO_COORDINATES || parsed->drop_reason == RK_DROP_ZERO_COORDINATES)
        return nullptr;
    double abs_x = fabs(parsed->point.longitude), abs_y = fabs(parsed->point.latitude);
    rk_coordinate_anomaly *anomaly = nullptr;
    diagnostics->row_count++;
    if (parsed->drop_reason == RK_NOT_DROPPED) {
        diagnostics->wrapped_count += parsed->is_wrapped;
        diagnostics->unswappable_count += abs_x > 90 || parsed->is_wrapped;
        add_to_sample(diagnostics, &parsed->point);
    } else if (parsed->drop_reason == RK_DROP_INVALID_COORDINATES) {
        /* Text without digits, such as "not recorded", is a missing value and not a format error. */
        if (has_digits)
            anomaly =
                &diagnostics->anomalies[parsed->has_wrong_axes ? RK_ANOMALY_WRONG_AXIS : RK_ANOMALY_INVALID];
    } else if (abs_x <= 90 && abs_y <= 360) {
        anomaly = &diagnostics->anomalies[RK_ANOMALY_LATITUDE_TOO_LARGE];
        add_to_sample(diagnostics, &parsed->point);
    } else if (RK_MAX(abs_x, abs_y) > 1000 && abs_x != abs_y) {
        anomaly = &diagnostics->anomalies[RK_ANOMALY_PROJECTED];
    }
    return anomaly && anomaly->count++ == 0 ? anomaly : nullptr;
}

void rk_coordinate_diagnostics_merge(rk_coordinate_diagnostics *diagnostics,
                                     const rk_coordinate_diagnostics *source) {
    diagnostics->row_count += source->row_count;
    diagnostics->unswappable_count += source->unswappable_count;
    diagnostics->wrapped_count += source->wrapped_count;
    for (size_t i = 0; i < RK_ANOMALY_TYPE_COUNT; i++) {
        rk_coordinate_anomaly *anomaly = &diagnostics->anomalies[i];
        size_t count = anomaly->count + source->anomalies[i].count;
        if (source->anomalies[i].count && (!anomaly->count || source->anomalies[i].line < anomaly->line))
            *anomaly = source->anomalies[i];
        anomaly->count = count;
    }
    for (size_t i = 0; i < source->sample_count; i++)
        insert_candidate(diagnostics, source->sample[i]);
}

static bool is_land(const rk_region *land, double longitude, double latitude) {
    return latitude > ICE_SHEET_LATITUDE &&
           rk_region_contains(land, (rk_point){remainder(longitude, 360), latitude});
}

/* Returns the fraction of eight points around `point` that are on land. Each is offset by `distance` degrees
 * on one or both axes. */
static double compute_nearby_land_fraction(const rk_region *land, rk_point point, double distance) {
    size_t count = 0;
    for (int east = -1; east <= 1; east++)
        for (int north = -1; north <= 1; north++)
            count += (east || north) &&
                     is_land(land, point.longitude + east * distance, point.latitude + north * distance);
    return (double)count / 8;
}

/* Fractions of the sampled points. */
typedef struct {
    double on_land, offshore;
    double on_land_when_shifted;
} land_fractions;

static land_fractions measure_land_fractions(const rk_region *land,
                                             const rk_coordinate_diagnostics *diagnostics, bool swaps_axes) {
    land_fractions fractions = {};
    double weight = 1 / (double)diagnostics->sample_count;
    for (size_t i = 0; i < diagnostics->sample_count; i++) {
        rk_point point = diagnostics->sample[i].point;
        if (swaps_axes)
            point = (rk_point){point.latitude, point.longitude};
        bool is_on_land = is_land(land, point.longitude, point.latitude);
        fractions.on_land += is_on_land * weight;
        fractions.offshore +=
            (!is_on_land && compute_nearby_land_fraction(land, point, COASTAL_DEGREES) == 0 &&
             compute_nearby_land_fraction(land, point, COASTAL_DEGREES / 4) == 0) *
            weight;
        fractions.on_land_when_shifted += compute_nearby_land_fraction(land, point, SHIFT_DEGREES) * weight;
    }
    return fractions;
}

/* Returns whether the points are at sea as given, but look terrestrial with the axes swapped. Correct points
 * stay on one side of a coastline, while swapped ones cross it at random. So shifting the points increases
 * the land fraction of a marine species, and decreases that of a terrestrial one. */
static bool is_swap_likely(land_fractions given, land_fractions swapped) {
    double sea_preference = given.on_land_when_shifted - given.on_land;
    double land_preference = swapped.on_land - swapped.on_land_when_shifted;
    if (swapped.offshore > 0.05 || swapped.on_land < 0.7 || sea_preference > 0.05)
        return false;
    return given.offshore >= (land_preference > 0.05 ? 0.4 : 0.8);
}

#define SWAP_REMEDY                                                                                          \
    "the columns look swapped. Specify them with --longitude and --latitude, or add --trust-coordinates if " \
    "they are correct"

/* Returns RK_ERROR_INPUT if out-of-range latitudes or points at sea indicate swapped axes. */
static rk_status validate_axis_order(rk_context *ctx, const char *table_name,
                                     rk_coordinate_diagnostics *diagnostics, rk_validation_level level) {
    const rk_coordinate_anomaly *too_large = &diagnostics->anomalies[RK_ANOMALY_LATITUDE_TOO_LARGE];
    double too_large_fraction = (double)too_large->count / (double)diagnostics->row_count;
    if (diagnostics->unswappable_count > RK_MAX(too_large->count / 10, diagnostics->row_count / 100))
        return RK_OK;
    bool is_majority = too_large_fraction > 0.5,
         is_common = too_large_fraction >= 0.05 && too_large->count >= 5;
    land_fractions given = {}, swapped = {};
    trim_sample(diagnostics);
    if (!is_majority && (level == RK_VALIDATE_ALL || is_common) && diagnostics->sample_count >= 3) {
        const rk_region *land = nullptr;
        RK_TRY(rk_get_land_region(ctx, &land));
        given = measure_land_fractions(land, diagnostics, false);
        swapped = measure_land_fractions(land, diagnostics, true);
    }
    bool fits_land_if_swapped = is_swap_likely(given, swapped);
    if (is_majority || (too_large->count && fits_land_if_swapped) ||
        (is_common && swapped.offshore <= given.offshore - too_large_fraction / 2))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: latitude %s is outside -90..90, as in %.0f%% of rows; " SWAP_REMEDY,
                       table_name, too_large->line, too_large->y, 100 * too_large_fraction);
    if (fits_land_if_swapped)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: %.0f%% of points are at sea, and %.0f%% would be on land with longitude and "
                       "latitude swapped; " SWAP_REMEDY,
                       table_name, 100 * (1 - given.on_land), 100 * swapped.on_land);
    return RK_OK;
}

/* Returns RK_ERROR_INPUT if most rows have swapped hemisphere letters or projected coordinates, or if more
 * than a tenth are unparsable. */
static rk_status validate_anomaly_rates(rk_context *ctx, const char *table_name,
                                        const rk_coordinate_diagnostics *diagnostics) {
    const rk_coordinate_anomaly *projected = &diagnostics->anomalies[RK_ANOMALY_PROJECTED];
    const rk_coordinate_anomaly *wrong_axis = &diagnostics->anomalies[RK_ANOMALY_WRONG_AXIS],
                                *invalid = &diagnostics->anomalies[RK_ANOMALY_INVALID];
    if (2 * wrong_axis->count > diagnostics->row_count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: the longitude is '%s' and the latitude '%s'; " SWAP_REMEDY, table_name,
                       wrong_axis->line, wrong_axis->x, wrong_axis->y);
    if (2 * projected->count > diagnostics->row_count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: %s, %s looks like metres and not degrees, as in %.0f%% of rows; specify the "
                       "coordinate system with --crs, such as --crs EPSG:32633",
                       table_name, projected->line, projected->x, projected->y,
                       100 * (double)projected->count / (double)diagnostics->row_count);
    if (invalid->count > 1 && 10 * invalid->count > diagnostics->row_count)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: cannot read '%s', '%s' as coordinates, as in %zu rows; use a format such as "
                       "-12.5 or 12\u00b030'S, or add --trust-coordinates to drop those rows",
                       table_name, invalid->line, invalid->x, invalid->y, invalid->count);
    return RK_OK;
}

rk_status rk_validate_coordinates(rk_context *ctx, const char *table_name,
                                  rk_coordinate_diagnostics *diagnostics, rk_validation_level level) {
    static const char *const DESCRIPTIONS[RK_ANOMALY_TYPE_COUNT] = {
        [RK_ANOMALY_LATITUDE_TOO_LARGE] = "are out of range, and may be swapped",
        [RK_ANOMALY_PROJECTED] = "are out of range, and may be metres, which need --crs and a separate file",
        [RK_ANOMALY_INVALID] = "are unreadable; use a format such as -12.5 or 12\u00b030'S",
        [RK_ANOMALY_WRONG_AXIS] = "are swapped"};
    if (diagnostics->row_count && level != RK_VALIDATE_NOTHING) {
        RK_TRY(validate_anomaly_rates(ctx, table_name, diagnostics));
        RK_TRY(validate_axis_order(ctx, table_name, diagnostics, level));
    }
    for (size_t i = 0; i < RK_ANOMALY_TYPE_COUNT; i++) {
        const rk_coordinate_anomaly *anomaly = &diagnostics->anomalies[i];
        if (anomaly->count)
            rk_emit_note(ctx, "%s:%zu: the coordinates '%s', '%s' %s (%zu such row%s dropped)", table_name,
                         anomaly->line, anomaly->x, anomaly->y, DESCRIPTIONS[i], anomaly->count,
                         anomaly->count == 1 ? "" : "s");
    }
    if (diagnostics->wrapped_count)
        rk_emit_note(ctx, "%s: wrapped %zu longitude%s from 180..360 to -180..0", table_name,
                     diagnostics->wrapped_count, diagnostics->wrapped_count == 1 ? "" : "s");
    return RK_OK;
}
