#include "analysis/red_list/assessment.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "grid/convex_area.h"

/* Suspected outliers are among the furthest tenth of the locations from the spatial median. They lie beyond
 * an empty annulus whose outer radius exceeds its inner one by both MIN_GAP_RATIO and MIN_GAP_KM. */
constexpr double MIN_GAP_RATIO = 1.5;
constexpr double MIN_GAP_KM = 50;
constexpr size_t LOCATIONS_PER_OUTLIER = 10;
constexpr size_t MIN_LOCATIONS_FOR_OUTLIERS = 5;
constexpr size_t MEDIAN_SAMPLE_SIZE = 256;
constexpr size_t MEDIAN_ITERATION_COUNT = 12;

typedef struct {
    const rk_records *records;
    const size_t *species;
    rk_occupancy_grid **grids; /* by thread; allocated on first use */
    rk_assessment *results;
} assessment_job;

/* Returns the straight-line distance between two unit vectors. */
static float get_unit_chord(rk_vector a, rk_vector b) {
    return (float)rk_get_chord_km(a, b);
}

static double convert_chord_to_arc_km(float unit_chord) {
    return 2 * RK_EARTH_RADIUS_KM * asin(RK_MIN(unit_chord / 2.0, 1));
}

/* Uses Weiszfeld's iteration. Unlike the mean, the spatial median is robust to outliers. */
static rk_vector compute_spatial_median(const rk_vector *locations, size_t count) {
    const double epsilon = 1 / RK_EARTH_RADIUS_KM;
    size_t sample_size = RK_MIN(count, MEDIAN_SAMPLE_SIZE);
    rk_vector median = {}, sample[MEDIAN_SAMPLE_SIZE];
    for (size_t i = 0; i < sample_size; i++)
        sample[i] = locations[i * count / sample_size];
    for (size_t iteration = 0; iteration < MEDIAN_ITERATION_COUNT; iteration++) {
        rk_vector sum = {};
        for (size_t i = 0; i < sample_size; i++)
            sum = rk_vector_add_scaled(sum, 1 / (rk_get_chord_km(median, sample[i]) + epsilon), sample[i]);
        median = rk_vector_normalize(sum);
    }
    return median;
}

/* Sets *min_chord to the chord from `median` to the nearest suspected outlier; unchanged if there is none. */
static rk_status find_min_outlier_chord(rk_context *ctx, const rk_vector *locations, size_t count,
                                        rk_vector median, float *min_chord) {
    RK_AUTO_FREE uint64_t *chords = nullptr;
    RK_TRY(RK_NEW(chords, count));
    for (size_t i = 0; i < count; i++)
        chords[i] = rk_pack_float_key(get_unit_chord(median, locations[i]), 0);
    RK_TRY(rk_sort_by_high_half(ctx, chords, count));
    double outer_km = convert_chord_to_arc_km(rk_unpack_float_key(chords[count - 1]));
    for (size_t i = count - 1; i >= count - rk_divide_up(count, LOCATIONS_PER_OUTLIER); i--) {
        double inner_km = convert_chord_to_arc_km(rk_unpack_float_key(chords[i - 1]));
        if (outer_km > MIN_GAP_RATIO * inner_km && outer_km > inner_km + MIN_GAP_KM)
            *min_chord = rk_unpack_float_key(chords[i]);
        outer_km = inner_km;
    }
    return RK_OK;
}

/* Also sets the outlier members of *out. It overwrites `locations`. */
static rk_status compute_eoo_without_outliers(rk_context *ctx, rk_vector *locations, rk_assessment *out) {
    float min_chord = INFINITY;
    out->eoo_without_outliers_km2 = out->eoo_km2;
    if (out->location_count < MIN_LOCATIONS_FOR_OUTLIERS)
        return RK_OK;
    out->spatial_median = compute_spatial_median(locations, out->location_count);
    RK_TRY(find_min_outlier_chord(ctx, locations, out->location_count, out->spatial_median, &min_chord));
    if (isinf(min_chord))
        return RK_OK;
    size_t inlier_count = 0;
    for (size_t i = 0; i < out->location_count; i++)
        if (get_unit_chord(out->spatial_median, locations[i]) < min_chord)
            locations[inlier_count++] = locations[i];
    out->outlier_count = out->location_count - inlier_count;
    out->min_outlier_distance_km = convert_chord_to_arc_km(min_chord);
    return rk_compute_convex_area_km2(ctx, locations, inlier_count, &out->eoo_without_outliers_km2);
}

/* Fills `locations` with the distinct locations of the native records, and sets the record counts of *out. */
static void collect_locations(const rk_records *records, size_t species, rk_vector *locations,
                              rk_assessment *out) {
    rk_point previous = {NAN, NAN};
    for (size_t i = records->offsets[species]; i < records->offsets[species + 1]; i++) {
        rk_point point = records->points[i];
        if (rk_records_get_flag(records, i) == RK_RECORD_INTRODUCED) {
            out->introduced_count++;
            continue;
        }
        out->record_count++;
        out->obscured_count += rk_records_get_flag(records, i) == RK_RECORD_OBSCURED;
        if (point.longitude != previous.longitude || point.latitude != previous.latitude)
            locations[out->location_count++] = rk_point_to_authalic_vector(point);
        previous = point;
    }
}

/* Raises the EOO to the AOO, or rounds it as it is printed, so that its category agrees with the printed
 * value. NaN is preserved. */
static double get_reported_eoo_km2(double eoo_km2, double aoo_km2) {
    return eoo_km2 < aoo_km2 ? aoo_km2 : round(100 * eoo_km2) / 100;
}

static rk_status assess_species(rk_context *ctx, void *data, size_t index, size_t thread) {
    const assessment_job *job = data;
    size_t species = job->species[index];
    rk_assessment *out = &job->results[index];
    RK_AUTO_FREE rk_vector *locations = nullptr;
    *out = (rk_assessment){
        .eoo_km2 = NAN, .eoo_without_outliers_km2 = NAN, .aoo = {.min_km2 = NAN, .max_km2 = NAN}};
    RK_TRY(RK_NEW(locations, rk_records_get_count(job->records, species)));
    collect_locations(job->records, species, locations, out);
    if (!out->record_count)
        return RK_OK;
    if (!job->grids[thread])
        RK_TRY(rk_occupancy_grid_new(ctx, &job->grids[thread]));
    out->aoo = rk_compute_occupancy(job->grids[thread], job->records, species);
    RK_TRY(rk_compute_convex_area_km2(ctx, locations, out->location_count, &out->eoo_km2));
    RK_TRY(compute_eoo_without_outliers(ctx, locations, out));
    out->eoo_km2 = get_reported_eoo_km2(out->eoo_km2, out->aoo.min_km2);
    out->eoo_without_outliers_km2 = get_reported_eoo_km2(out->eoo_without_outliers_km2, out->aoo.min_km2);
    return RK_OK;
}

rk_status rk_assess_species(rk_context *ctx, const rk_records *records, const size_t *species,
                            size_t species_count, rk_assessment *out) {
    RK_AUTO_FREE rk_occupancy_grid **grids = nullptr;
    RK_TRY(RK_NEW(grids, rk_get_thread_count(ctx)));
    assessment_job job = {.records = records, .species = species, .grids = grids, .results = out};
    rk_status status = rk_parallel_for(ctx, "Measuring EOO and AOO", species_count, assess_species, &job);
    for (size_t thread = 0; thread < rk_get_thread_count(ctx); thread++)
        free(grids[thread]);
    return status;
}

double rk_assessment_get_outlier_distance_km(const rk_assessment *assessment, rk_point point) {
    if (!assessment->outlier_count)
        return 0;
    double distance_km = convert_chord_to_arc_km(
        get_unit_chord(assessment->spatial_median, rk_point_to_authalic_vector(point)));
    /* The tolerance absorbs rounding errors, and stays inside the empty annulus. */
    return distance_km > assessment->min_outlier_distance_km - MIN_GAP_KM / 2 ? distance_km : 0;
}

static const char *get_category(double area_km2, double critical_km2, double endangered_km2,
                                double vulnerable_km2) {
    return area_km2 < critical_km2     ? "CR"
           : area_km2 < endangered_km2 ? "EN"
           : area_km2 < vulnerable_km2 ? "VU"
                                       : nullptr;
}

const char *rk_get_eoo_category(double area_km2) {
    return get_category(area_km2, 100, 5000, 20000);
}

const char *rk_get_aoo_category(double area_km2) {
    return get_category(area_km2, 10, 500, 2000);
}
