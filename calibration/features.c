/* Computes the default model's features at given points, for fit.py.
 *
 *     calibration-features layout OUT
 *     calibration-features land OUT
 *     calibration-features together|alone RECORDS POINTS OUT [LAYER]...
 *
 * `layout` writes the sizes and indexes of cases.Layout, as JSON. `land` writes one byte for each 1/24 degree
 * cell from 180 W, 90 N: 1 on land. In the third form, POINTS has three doubles for each point: a species'
 * index in name order, a longitude and a latitude. OUT receives floats: for each point, the score's taper
 * factor (0 outside the species' realm) and then the features. With `alone`, each species is fitted without
 * the other species' records. */
#include "base/memory.h"
#include "base/parallel.h"
#include "cleaning/cleaning_summary.h"
#include "geodata/land.h"
#include "io/file.h"
#include "io/raster/layers/layers.h"
#include "io/records/read_records.h"
#include "models/auto/auto.h"
#include "models/auto/calibration.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"

#include <string.h>

typedef struct {
    double species;
    rk_point point;
} query;

typedef struct {
    const rk_model *model;
    size_t species, count;
    const query *queries;
    rk_scorer *scorer;
    FILE *out;
} species_job;

static void write_layout(FILE *out) {
    fprintf(out, "{\"feature_count\": %d, \"has_niche\": %d, \"first_terrain\": %d, \"niche_margin\": %d, ",
            RK_FEATURE_COUNT, RK_FEATURE_HAS_NICHE, RK_FEATURE_TERRAIN, RK_FEATURE_NICHE + 2);
    fprintf(out, "\"quality_indexes\": [%zu, %d", (size_t)RK_FEATURE_TERRAIN + RK_TERRAIN_FEATURE_IS_SEA,
            RK_FEATURE_TURNOVER_SPACING);
    for (size_t field = 0; field < RK_FAUNA_FIELD_COUNT; field++)
        fprintf(out, ", %zu", RK_FEATURE_FAUNA + RK_FAUNA_FIELD_COUNT + field);
    for (int feature = 0; feature < RK_SPECIES_NICHE_CONTRAST; feature++)
        fprintf(out, ", %d", RK_FEATURE_SPECIES + feature);
    fputs("]}\n", out);
}

static rk_status write_land(rk_context *ctx, FILE *out) {
    const rk_region *land = nullptr;
    RK_TRY(rk_get_land_region(ctx, &land));
    for (int row = 0; row < 180 * 24; row++)
        for (int column = 0; column < 360 * 24; column++)
            fputc(rk_region_contains(land, (rk_point){(column + 0.5) / 24 - 180, 90 - (row + 0.5) / 24}),
                  out);
    return RK_OK;
}

static rk_status write_species(rk_context *ctx, void *data, size_t, size_t thread) {
    const species_job *job = data;
    const rk_region *land = nullptr;
    rk_realm realm = rk_footprints_get(&job->model->footprints, job->species).realm;
    RK_TRY(rk_get_land_region(ctx, &land));
    for (size_t first = 0; first < job->count; first += RK_BLOCK_POINTS) {
        size_t point_count = RK_MIN(job->count - first, RK_BLOCK_POINTS);
        rk_point points[RK_BLOCK_POINTS];
        const rk_features *features = nullptr;
        for (size_t i = 0; i < point_count; i++)
            points[i] = job->queries[first + i].point;
        RK_TRY(rk_auto_compute_features(ctx, job->model, job->scorer, thread, points, point_count,
                                        job->species, &features));
        for (size_t i = 0; i < point_count; i++) {
            bool is_in_realm =
                rk_region_contains(land, points[i]) ? realm != RK_REALM_SEA : realm & RK_REALM_SEA;
            float row[1 + RK_FEATURE_COUNT] = {is_in_realm ? features->taper[i] : 0};
            for (size_t f = 0; f < features->row_count; f++)
                row[1 + f] = features->rows[f][i];
            fwrite(row, sizeof row, 1, job->out);
        }
    }
    return RK_OK;
}

/* Fits the species that occur in queries[count], and writes the features. `first_species` is the
 * index that the queries use for the first species of request.records. */
static rk_status fit_and_write(rk_context *ctx, rk_fit_request request, size_t first_species,
                               const query *queries, size_t count, FILE *out) {
    RK_AUTO_FREE size_t *selected_species = nullptr;
    RK_AUTO(rk_model) model = {};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    RK_TRY(RK_NEW(selected_species, request.records->species.count));
    request.selected_species = selected_species;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || queries[i].species != queries[i - 1].species)
            selected_species[request.selected_count++] = (size_t)queries[i].species - first_species;
    RK_TRY(rk_model_fit(ctx, &request, &model));
    RK_TRY(rk_scorer_new(ctx, &model, &scorer));
    species_job job = {.model = &model, .scorer = scorer, .out = out};
    for (job.queries = queries; job.queries < queries + count; job.queries += job.count, job.species++) {
        for (job.count = 1; job.queries + job.count < queries + count &&
                            job.queries[job.count].species == job.queries->species;)
            job.count++;
        RK_TRY(rk_parallel_for(ctx, nullptr, 1, write_species, &job));
    }
    return RK_OK;
}

static rk_status fit_each_alone(rk_context *ctx, rk_fit_request request, const query *queries, size_t count,
                                FILE *out) {
    const rk_records *records = request.records;
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t s = (size_t)queries[start].species, offsets[] = {0, rk_records_get_count(records, s)};
        while (end < count && queries[end].species == queries[start].species)
            end++;
        rk_records species_records = {.species = {.items = records->species.items + s, .count = 1},
                                      .offsets = offsets,
                                      .points = records->points + records->offsets[s]};
        request.records = &species_records;
        RK_TRY(fit_and_write(ctx, request, s, queries + start, end - start, out));
    }
    return RK_OK;
}

static rk_status write_features(rk_context *ctx, int argc, const char **argv, FILE *out) {
    RK_AUTO_PTR(rk_settings) settings = nullptr;
    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    RK_AUTO_PTR(rk_predictors) layers = nullptr;
    RK_AUTO_FREE void *queries = nullptr;
    size_t size = 0;
    RK_TRY(rk_settings_new(ctx, &settings));
    for (int i = 5; i < argc; i++)
        RK_TRY(rk_settings_set(ctx, settings, "layers", argv[i]));
    RK_TRY(rk_records_read(ctx, &settings->records, (rk_files){argv + 2, 1}, nullptr, &records, &summary));
    RK_TRY(rk_layers_open(ctx, &settings->layers, nullptr, &layers));
    RK_TRY(rk_file_read(ctx, argv[3], &queries, &size));
    rk_fit_request request = {.records = &records,
                              .layers = layers,
                              .options = &settings->model,
                              .seed = 1,
                              .resolution = RK_UNSET};
    return strcmp(argv[1], "alone") == 0 ? fit_each_alone(ctx, request, queries, size / sizeof(query), out)
                                         : fit_and_write(ctx, request, 0, queries, size / sizeof(query), out);
}

static rk_status run_command(rk_context *ctx, int argc, const char **argv) {
    if (argc != 3 && argc < 5)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "expected layout|land OUT, or together|alone RECORDS POINTS OUT [LAYER]...");
    const char *path = argv[argc == 3 ? 2 : 4];
    RK_AUTO_PTR(FILE) out = nullptr;
    RK_TRY(rk_file_open(ctx, path, "wb", &out));
    if (argc > 3)
        RK_TRY(write_features(ctx, argc, argv, out));
    else if (strcmp(argv[1], "land") == 0)
        RK_TRY(write_land(ctx, out));
    else
        write_layout(out);
    return rk_file_finish(ctx, path, &out);
}

int main(int argc, char **argv) {
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    rk_status status = ctx ? run_command(ctx, argc, (const char **)argv) : RK_ERROR_MEMORY;
    if (ctx && status != RK_OK)
        fprintf(stderr, "calibration-features: %s\n", rk_context_error(ctx));
    return status != RK_OK;
}
