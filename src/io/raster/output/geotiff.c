#include "io/raster/output/geotiff.h"

#include "base/memory.h"
#include "io/gdal_checked_vsi.h"

#include <math.h>
#include <string.h>

/* TIFF stores the band count in 16 bits. */
constexpr size_t MAX_BAND_COUNT = 65535;
/* libtiff keeps an offset and a length in memory for each tile of each band. */
constexpr size_t TILE_INDEX_ENTRY_BYTES = 16;

static const struct {
    GDALDataType type;
    float nodata;
    const char *options;
} PIXEL_FORMATS[] = {[RK_RASTER_CONTINUOUS] = {GDT_Float32, NAN, "PREDICTOR=3 ZLEVEL=2"},
                     [RK_RASTER_CATEGORICAL] = {GDT_Byte, UINT8_MAX, ""},
                     [RK_RASTER_BINARY] = {GDT_Byte, UINT8_MAX, ""},
                     [RK_RASTER_COUNTS] = {GDT_Int32, -1, "ZLEVEL=2"}};

rk_status rk_geotiff_check_band_count(rk_context *ctx, const char *path, size_t band_count) {
    if (band_count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s: there is no species to write, and a GeoTIFF needs a band",
                       path);
    if (band_count > MAX_BAND_COUNT)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s: a GeoTIFF contains at most %zu bands, one per species. Choose fewer with --species.", path,
            MAX_BAND_COUNT);
    return RK_OK;
}

size_t rk_geotiff_count_tile_columns(const rk_geotiff *file) {
    return rk_divide_up((size_t)file->window.width, (size_t)file->tile_size);
}

size_t rk_geotiff_count_tiles(const rk_geotiff *file) {
    return rk_geotiff_count_tile_columns(file) *
           rk_divide_up((size_t)file->window.height, (size_t)file->tile_size);
}

rk_window rk_geotiff_get_tile_window(const rk_geotiff *file, size_t tile_index) {
    int tile_size = file->tile_size;
    int left = (int)(tile_index % rk_geotiff_count_tile_columns(file)) * tile_size,
        top = (int)(tile_index / rk_geotiff_count_tile_columns(file)) * tile_size;
    return (rk_window){.column = file->window.column + left,
                       .row = file->window.row + top,
                       .width = RK_MIN(tile_size, file->window.width - left),
                       .height = RK_MIN(tile_size, file->window.height - top)};
}

static char **make_creation_options(const rk_context *ctx, const rk_geotiff *file) {
    return CSLTokenizeString(CPLSPrintf(
        "TILED=YES BLOCKXSIZE=%d BLOCKYSIZE=%d INTERLEAVE=BAND PHOTOMETRIC=MINISBLACK "
        "COMPRESS=DEFLATE BIGTIFF=IF_SAFER NUM_THREADS=%d %s",
        file->tile_size, file->tile_size, (int)rk_get_thread_count(ctx), PIXEL_FORMATS[file->kind].options));
}

/* A GeoTIFF has one NoData value for all its bands. */
static bool set_nodata_value(const rk_geotiff *file) {
    return GDALSetRasterNoDataValue(GDALGetRasterBand(file->dataset, 1), PIXEL_FORMATS[file->kind].nodata) ==
           CE_None;
}

static bool write_metadata(const rk_geotiff *file, const rk_string_list *band_names) {
    double pixel_to_map[6];
    memcpy(pixel_to_map, file->grid->pixel_to_map, sizeof pixel_to_map);
    GDALApplyGeoTransform(file->grid->pixel_to_map, file->window.column, file->window.row, &pixel_to_map[0],
                          &pixel_to_map[3]);
    for (size_t i = 0; i < band_names->count; i++)
        GDALSetDescription(GDALGetRasterBand(file->dataset, (int)i + 1), band_names->items[i]);
    return GDALSetGeoTransform(file->dataset, pixel_to_map) == CE_None &&
           GDALSetSpatialRef(file->dataset, file->grid->crs) == CE_None &&
           (file->kind == RK_RASTER_BINARY || set_nodata_value(file));
}

rk_status rk_geotiff_create(rk_context *ctx, rk_geotiff *file, const rk_string_list *band_names) {
    RK_TRY(rk_geotiff_check_band_count(ctx, file->path, band_names->count));
    double index_bytes =
        (double)rk_geotiff_count_tiles(file) * (double)(band_names->count * TILE_INDEX_ENTRY_BYTES);
    if (index_bytes > (double)rk_get_memory_budget(ctx) / 4)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s: %zu bands of %d x %d cells need --memory of %.0fM. Raise it, or choose fewer species "
            "with --species.",
            file->path, band_names->count, file->window.width, file->window.height,
            ceil(index_bytes * 4 / (1 << 20)));
    rk_raster_dimensions dimensions = {.width = file->window.width,
                                       .height = file->window.height,
                                       .band_count = (int)band_names->count,
                                       .type = PIXEL_FORMATS[file->kind].type};
    RK_AUTO_CSL char **options = make_creation_options(ctx, file);
    RK_TRY(rk_gdal_create(ctx, file->path, "GTiff", dimensions, (CSLConstList)options, &file->dataset));
    return rk_gdal_check_write(ctx, file->path, write_metadata(file, band_names));
}

rk_status rk_geotiff_write_tile(rk_context *ctx, const rk_geotiff *file, size_t band_index, size_t tile_index,
                                void *pixels) {
    rk_gdal_begin();
    CPLErr error = GDALWriteBlock(GDALGetRasterBand(file->dataset, (int)band_index + 1),
                                  (int)(tile_index % rk_geotiff_count_tile_columns(file)),
                                  (int)(tile_index / rk_geotiff_count_tile_columns(file)), pixels);
    return rk_gdal_check_write(ctx, file->path, error == CE_None);
}

rk_status rk_geotiff_write_float_tile(rk_context *ctx, const rk_geotiff *file, size_t band_index,
                                      size_t tile_index, float *pixels) {
    size_t pixel_count =
        file->kind == RK_RASTER_CONTINUOUS ? 0 : (size_t)file->tile_size * (size_t)file->tile_size;
    for (size_t i = 0; i < pixel_count; i++) {
        int32_t integer = (int32_t)(isnan(pixels[i]) ? PIXEL_FORMATS[file->kind].nodata : pixels[i]);
        if (file->kind == RK_RASTER_COUNTS)
            memcpy(pixels + i, &integer, sizeof integer);
        else
            ((unsigned char *)pixels)[i] = (unsigned char)integer;
    }
    return rk_geotiff_write_tile(ctx, file, band_index, tile_index, pixels);
}

void rk_geotiff_set_legend(const rk_geotiff *file, const rk_string_list *legend) {
    for (size_t i = 0; i < legend->count; i++)
        GDALSetMetadataItem(file->dataset, CPLSPrintf("value_%zu", i), legend->items[i], nullptr);
}

rk_status rk_geotiff_finish(rk_context *ctx, rk_geotiff *file) {
    RK_TRY(rk_gdal_finish(ctx, file->path, &file->dataset));
    if (file->kind != RK_RASTER_BINARY)
        return RK_OK;
    /* On closing, GDAL fills unwritten tiles with the NoData value if there is one, and with 0 otherwise. So
     * a binary raster's NoData value is set afterwards. */
    RK_AUTO_FREE char *checked_path = nullptr;
    RK_TRY(rk_format_string(ctx, &checked_path, RK_CHECKED_VSI_PREFIX "%s", file->path));
    file->dataset = GDALOpen(checked_path, GA_Update);
    RK_TRY(rk_gdal_check_write(ctx, file->path, file->dataset && set_nodata_value(file)));
    return rk_gdal_finish(ctx, file->path, &file->dataset);
}

void rk_geotiff_free(rk_geotiff *file) {
    GDALClose(RK_MOVE(file->dataset));
}
