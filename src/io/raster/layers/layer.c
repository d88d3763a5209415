#include "io/raster/layers/layer.h"

#include "base/memory.h"

#include <math.h>

constexpr size_t MIN_TILE_PIXELS = 1 << 14;
constexpr size_t MAX_BLOCK_PIXELS = 1 << 26;

/* Values of this magnitude are NoData. Programs use values near FLT_MAX for it, and round them differently in
 * the header. */
constexpr float NODATA_MAGNITUDE = 1e30F;

static rk_status choose_tile_size(rk_context *ctx, GDALRasterBandH band, rk_layer *layer) {
    int width = GDALGetRasterBandXSize(band), height = GDALGetRasterBandYSize(band);
    int block_width = 0, block_height = 0;
    GDALGetBlockSize(band, &block_width, &block_height);
    size_t block_pixel_count = (size_t)block_width * (size_t)block_height;
    if (block_pixel_count < 1 || block_pixel_count > MAX_BLOCK_PIXELS)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s is stored in blocks of %d x %d cells, and the limit is %zu cells per block. "
                       "Rewrite it with gdal_translate -co TILED=YES.",
                       layer->file->path, block_width, block_height, MAX_BLOCK_PIXELS);
    layer->tile_width = block_width;
    layer->tile_height = block_height * (int)rk_divide_up(MIN_TILE_PIXELS, block_pixel_count);
    layer->tile_column_count = rk_divide_up((size_t)width, (size_t)layer->tile_width);
    layer->tile_count = layer->tile_column_count * rk_divide_up((size_t)height, (size_t)layer->tile_height);
    return RK_OK;
}

rk_status rk_layer_init(rk_context *ctx, rk_raster_file *file, int band_number, rk_layer *layer) {
    GDALRasterBandH band = GDALGetRasterBand(file->dataset, band_number);
    *layer = (rk_layer){.file = file, .band = band_number, .nodata = NAN};
    GDALDataType type = GDALGetRasterDataType(band);
    if (GDALDataTypeIsComplex(type))
        return rk_fail(ctx, RK_ERROR_INPUT, "%s: band %d contains complex numbers. Convert it to real ones.",
                       file->path, band_number);
    layer->scale = GDALGetRasterScale(band, nullptr);
    layer->offset = GDALGetRasterOffset(band, nullptr);

    int mask_flags = GDALGetMaskFlags(band), has_nodata = 0;
    bool fits_float = !GDALDataTypeIsConversionLossy(type, GDT_Float32);
    double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
    /* If the file has an explicit mask, GDAL's mask band omits the NoData value, so both must be applied. */
    if (has_nodata && fabs(nodata) < NODATA_MAGNITUDE && (fits_float || mask_flags != GMF_NODATA))
        layer->nodata = (float)nodata;
    layer->has_mask = mask_flags != GMF_ALL_VALID && !(mask_flags == GMF_NODATA && fits_float);
    return choose_tile_size(ctx, band, layer);
}

rk_window rk_layer_get_tile_window(const rk_layer *layer, size_t tile_index) {
    int column = (int)(tile_index % layer->tile_column_count) * layer->tile_width;
    int row = (int)(tile_index / layer->tile_column_count) * layer->tile_height;
    return (rk_window){.column = column,
                       .row = row,
                       .width = RK_MIN(layer->tile_width, layer->grid->width - column),
                       .height = RK_MIN(layer->tile_height, layer->grid->height - row)};
}

static bool read_band(GDALRasterBandH band, rk_window window, GDALDataType type, void *pixels) {
    return GDALRasterIO(band, GF_Read, window.column, window.row, window.width, window.height, pixels,
                        window.width, window.height, type, 0, 0) == CE_None;
}

/* Replaces NoData by NaN, and applies the scale and offset. */
static void decode_values(const rk_layer *layer, float *pixels, size_t pixel_count) {
    float nodata = layer->nodata;
    double scale = layer->scale, offset = layer->offset;
#pragma omp simd
    for (size_t i = 0; i < pixel_count; i++)
        pixels[i] = ((pixels[i] != nodata) & (fabsf(pixels[i]) < NODATA_MAGNITUDE)) ? pixels[i] : NAN;
    if (scale == 1 && offset == 0)
        return;
#pragma omp simd
    for (size_t i = 0; i < pixel_count; i++)
        pixels[i] = (float)(pixels[i] * scale + offset);
}

/* Reads unscaled values, and the mask band into `mask` unless that is nullptr. */
static rk_status read_raw_values(rk_context *ctx, const rk_layer *layer, rk_window window, float *pixels,
                                 unsigned char *mask) {
    RK_TRY(rk_raster_file_acquire(ctx, layer->file));
    rk_gdal_begin();
    GDALRasterBandH band = GDALGetRasterBand(layer->file->dataset, layer->band);
    bool succeeded = read_band(band, window, GDT_Float32, pixels) &&
                     (!mask || read_band(GDALGetMaskBand(band), window, GDT_Byte, mask));
    rk_raster_file_release(layer->file);
    if (!succeeded || rk_gdal_get_first_error())
        return rk_fail_gdal(ctx, "read its cells, so it may be damaged or incomplete", layer->file->path);
    return RK_OK;
}

static int compare_codes(const void *a, const void *b) {
    return RK_COMPARE(((const rk_class_mapping *)a)->code, ((const rk_class_mapping *)b)->code);
}

void rk_sort_class_mappings(rk_class_mapping *mappings, size_t mapping_count) {
    qsort(mappings, mapping_count, sizeof *mappings, compare_codes);
}

const rk_class_mapping *rk_find_class_mapping(const rk_class_mapping *mappings, size_t mapping_count,
                                              float code) {
    return bsearch(&(rk_class_mapping){.code = code}, mappings, mapping_count, sizeof *mappings,
                   compare_codes);
}

/* Applies the class mappings. Neighboring pixels usually have the same code, so the last lookup is cached. */
static void remap_classes(const rk_layer *layer, float *pixels, size_t pixel_count) {
    float code = NAN, value = NAN;
    for (size_t i = 0; layer->class_mappings && i < pixel_count; i++) {
        if (isnan(pixels[i]))
            continue;
        if (pixels[i] != code) {
            code = pixels[i];
            const rk_class_mapping *mapping =
                rk_find_class_mapping(layer->class_mappings, layer->class_mapping_count, code);
            value = mapping ? mapping->value : code;
        }
        pixels[i] = value;
    }
}

rk_status rk_layer_read_window(rk_context *ctx, const rk_layer *layer, rk_window window, float *pixels) {
    size_t pixel_count = rk_window_count_pixels(window);
    RK_AUTO_FREE unsigned char *mask = nullptr;
    if (layer->has_mask)
        RK_TRY(RK_NEW(mask, pixel_count));
    RK_TRY(read_raw_values(ctx, layer, window, pixels, mask));
    for (size_t i = 0; mask && i < pixel_count; i++)
        if (!mask[i])
            pixels[i] = NAN;
    decode_values(layer, pixels, pixel_count);
    remap_classes(layer, pixels, pixel_count);
    return RK_OK;
}

void rk_layer_free(rk_layer *layer) {
    free(layer->name);
    free(layer->class_mappings);
}
