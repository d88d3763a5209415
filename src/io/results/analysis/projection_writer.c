#include "io/results/analysis/projection_writer.h"

#include <float.h>
#include <math.h>

constexpr int SIGNIFICANT_DIGITS = 9;

const char *const RK_PROJECTION_FILE_NAMES[RK_PROJECTION_FILE_COUNT] = {
    "scores.tif", "change.tif", "mess.tif", "dissimilar.tif", "change.gpkg", "change.csv"};

/* By rk_change_category. The projected range is named "ranges", which is the layer that other commands read.
 */
static const char *const LAYER_NAMES[RK_CHANGE_CATEGORY_COUNT] = {
    "ranges", "present", "loss", "stable", "gain", "unknown", "novel", "suitable_now"};
static const char TABLE_HEADER[] =
    "species,status,threshold,gain_limit,projected_km2,present_km2,loss_km2,stable_km2,gain_km2,"
    "unknown_km2,novel_km2,suitable_now_km2,change_percent";

rk_status rk_projection_writer_open(rk_context *ctx, const rk_projection *projection,
                                    const rk_staging *staging, rk_projection_writer *out) {
    const rk_model *model = &projection->scenario_model;
    out->projection = projection;
    RK_TRY(rk_projection_sampler_new(ctx, projection, RK_MAX_PATCH_PIXELS, &out->sampler));
    for (size_t i = 0; i < projection->request.selection->count; i++) {
        const char *name = model->species.items[projection->request.selection->indexes[i]];
        RK_TRY(rk_string_list_add(ctx, &out->band_names, name, strlen(name)));
    }
    RK_TRY(rk_string_list_split(ctx, &out->change_class_names, RK_CHANGE_CLASS_NAMES));
    rk_raster_writer_config config = {
        .outputs = {{rk_staging_get_path(staging, RK_PROJECTED_SCORE), RK_RASTER_CONTINUOUS, nullptr},
                    {rk_staging_get_path(staging, RK_PROJECTED_CHANGE), RK_RASTER_CATEGORICAL,
                     &out->change_class_names},
                    {rk_staging_get_path(staging, RK_PROJECTED_MESS), RK_RASTER_CONTINUOUS, nullptr},
                    {rk_staging_get_path(staging, RK_PROJECTED_DISSIMILAR),
                     model->predictors.count < UINT8_MAX ? RK_RASTER_CATEGORICAL : RK_RASTER_COUNTS,
                     &model->predictors}},
        .band_names = &out->band_names,
        .max_bands_per_fill = RK_PROJECTION_BATCH_SIZE,
        .layers = model->layers};
    RK_TRY(rk_raster_writer_open(ctx, &config, &out->rasters));
    RK_TRY(rk_range_writer_open_named(ctx, rk_staging_get_path(staging, RK_PROJECTION_POLYGONS), LAYER_NAMES,
                                      RK_CHANGE_CATEGORY_COUNT, &out->polygons));
    return rk_csv_open(ctx, rk_staging_get_path(staging, RK_PROJECTION_TABLE), TABLE_HEADER, &out->table);
}

static rk_status write_species(rk_context *ctx, rk_projection_writer *writer,
                               const rk_projected_species *species) {
    for (size_t category = 0; !isnan(species->threshold) && category < RK_CHANGE_CATEGORY_COUNT; category++)
        RK_TRY(rk_range_writer_add(ctx, writer->polygons, (rk_range_layer)category,
                                   &(rk_range_feature){.species = species->name,
                                                       .threshold = species->threshold,
                                                       .area_km2 = species->areas_km2[category],
                                                       .shape = &species->shapes[category]}));
    rk_csv_write_string(writer->table, species->name);
    rk_csv_write_string(writer->table, species->status);
    rk_csv_write_number(writer->table, species->threshold, FLT_DECIMAL_DIG);
    rk_csv_write_string(writer->table, writer->projection->gain_limit);
    for (size_t category = 0; category < RK_CHANGE_CATEGORY_COUNT; category++)
        rk_csv_write_number(writer->table, species->areas_km2[category], SIGNIFICANT_DIGITS);
    rk_csv_write_number(writer->table, species->change_percent, SIGNIFICANT_DIGITS);
    rk_csv_end_row(writer->table);
    return RK_OK;
}

static rk_projection_query make_query(rk_raster_patch patch) {
    return (rk_projection_query){.points = patch.points,
                                 .point_count = patch.point_count,
                                 .first_species = patch.first_band,
                                 .species_count = patch.band_count,
                                 .thread = patch.thread_index};
}

/* The raster writer calls this before it computes any value of the patch. */
static void load_patch(void *sampler, rk_raster_patch patch, bool *has_values) {
    rk_projection_sampler_load_points(sampler, make_query(patch), has_values);
}

static rk_status compute_patch(rk_context *ctx, void *sampler, rk_raster_patch patch, float *values) {
    return rk_projection_sampler_compute(ctx, sampler, make_query(patch), values);
}

rk_status rk_projection_writer_add_batch(rk_context *ctx, rk_projection_writer *writer) {
    const rk_projection *projection = writer->projection;
    for (size_t i = 0; i < projection->count; i++)
        RK_TRY(write_species(ctx, writer, &projection->species[i]));
    RK_TRY(rk_projection_sampler_begin_batch(ctx, writer->sampler));
    return rk_raster_writer_fill(ctx, writer->rasters,
                                 (rk_raster_source){compute_patch, load_patch, writer->sampler},
                                 projection->first, projection->count, "Writing rasters");
}

rk_status rk_projection_writer_finish(rk_context *ctx, rk_projection_writer *writer) {
    RK_TRY(rk_raster_writer_finish(ctx, writer->rasters));
    RK_TRY(rk_range_writer_finish(ctx, writer->polygons));
    return rk_csv_finish(ctx, writer->table);
}

void rk_projection_writer_free(rk_projection_writer *writer) {
    rk_csv_free(writer->table);
    rk_range_writer_free(writer->polygons);
    rk_raster_writer_free(writer->rasters);
    rk_projection_sampler_free(writer->sampler);
    rk_string_list_free(&writer->band_names);
    rk_string_list_free(&writer->change_class_names);
}
