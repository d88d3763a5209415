#include "io/raster/layers/layer_discovery.h"

#include "base/hash_map.h"
#include "base/memory.h"
#include "io/crs.h"
#include "io/file.h"
#include "io/raster/ascii_grid.h"

#include <stdcountof.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

constexpr size_t MAX_LAYER_COUNT = 10000;

static const char *const RASTER_EXTENSIONS[] = {".tif", ".tiff", ".gtif", ".asc",  ".bil",
                                                ".bip", ".bsq",  ".flt",  ".grd",  ".img",
                                                ".vrt", ".rst",  ".hgt",  ".sdat", ".envi"};
/* Files with these extensions are skipped without a note. */
static const char *const IGNORED_EXTENSIONS[] = {
    ".xml", ".prj", ".hdr", ".gri", ".ovr",  ".msk",  ".aux",  ".tfw",  ".blw",    ".wld",
    ".stx", ".clr", ".rrd", ".rdc", ".dbf",  ".cpg",  ".qml",  ".sgrd", ".txt",    ".md",
    ".pdf", ".ref", ".csv", ".ige", ".mgrd", ".json", ".html", ".log",  ".lambdas"};

static bool has_any_extension(const char *path, const char *const *extensions, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (rk_has_extension(path, extensions[i]))
            return true;
    return false;
}

bool rk_has_raster_extension(const char *path) {
    return has_any_extension(path, RASTER_EXTENSIONS, countof(RASTER_EXTENSIONS));
}

static rk_status append_string(rk_context *ctx, rk_string_list *list, const char *string) {
    return rk_string_list_add(ctx, list, string, strlen(string));
}

/* An ArcInfo binary grid is a directory. */
static bool is_arcinfo_grid(const char *path) {
    return access(CPLFormFilename(path, "hdr.adf", nullptr), R_OK) == 0;
}

static rk_status list_archive(rk_context *ctx, const char *root, rk_string_list *names) {
    RK_AUTO_CSL char **entries = VSIReadDirRecursive(root);
    for (size_t i = 0; entries && entries[i]; i++)
        if (!rk_has_extension(entries[i], "/"))
            RK_TRY(append_string(ctx, names, entries[i]));
    return RK_OK;
}

/* Appends the paths of the rasters in a directory or a zip archive, and notes the files of unknown type. */
static rk_status list_rasters(rk_context *ctx, const char *path, bool is_archive, rk_string_list *rasters) {
    RK_AUTO(rk_string_list) names = {};
    RK_AUTO(rk_string_list) unknown_names = {};
    RK_AUTO(rk_string_buffer) root = {};
    RK_AUTO(rk_string_buffer) entry_path = {};
    RK_AUTO(rk_string_buffer) summary = {};
    size_t initial_count = rasters->count;
    RK_TRY(rk_string_buffer_printf(ctx, &root, is_archive ? "/vsizip/%s" : "%s", path));
    RK_TRY(is_archive ? list_archive(ctx, root.chars, &names) : rk_list_directory(ctx, path, &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (CPLGetFilename(name)[0] == '.')
            continue;
        entry_path.length = 0;
        RK_TRY(rk_string_buffer_printf(ctx, &entry_path, "%s%s%s", root.chars,
                                       rk_has_extension(path, "/") ? "" : "/", name));
        if (rk_has_raster_extension(name) || is_arcinfo_grid(entry_path.chars))
            RK_TRY(append_string(ctx, rasters, entry_path.chars));
        else if (!has_any_extension(name, IGNORED_EXTENSIONS, countof(IGNORED_EXTENSIONS)))
            RK_TRY(append_string(ctx, &unknown_names, name));
    }
    RK_TRY(rk_string_list_summarize(ctx, rasters->count == initial_count ? &names : &unknown_names, 5,
                                    &summary));
    if (rasters->count == initial_count)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s contains no raster (found: %s). Give --layers a directory or a complete zip archive "
            "with .tif, .asc, .bil or .grd files directly in it.",
            path, summary.chars);
    if (unknown_names.count)
        rk_emit_note(ctx, "%s: not read as layers: %s", path, summary.chars);
    return RK_OK;
}

static rk_status list_rasters_at_path(rk_context *ctx, const char *path, rk_string_list *rasters) {
    struct stat metadata;
    if (stat(path, &metadata) != 0)
        return rk_fail_system(ctx, "read", path);
    bool is_directory = S_ISDIR(metadata.st_mode);
    if (is_directory ? is_arcinfo_grid(path) : !rk_has_extension(path, ".zip"))
        return append_string(ctx, rasters, path);
    return list_rasters(ctx, path, !is_directory, rasters);
}

/* `seen` is keyed by canonical path, so that a file is recognized under any of its names. */
static rk_status mark_seen(rk_context *ctx, rk_hash_map *seen, const char *path) {
    char resolved[PATH_MAX];
    const char *key = realpath(path, resolved) ? resolved : path;
    return rk_hash_map_insert(ctx, seen, key, strlen(key), 0, nullptr);
}

static bool is_seen(const rk_hash_map *seen, const char *path) {
    char resolved[PATH_MAX];
    const char *key = realpath(path, resolved) ? resolved : path;
    return rk_hash_map_find(seen, key, strlen(key));
}

/* Records the files that make up a raster: the file itself, its sidecars, and a mosaic's sources. */
static rk_status add_source_paths(rk_context *ctx, rk_layer_set *set, const rk_raster_file *file,
                                  rk_hash_map *seen) {
    RK_AUTO_CSL char **component_paths = GDALGetFileList(file->dataset);
    RK_TRY(mark_seen(ctx, seen, file->path));
    for (size_t i = 0; component_paths && component_paths[i]; i++) {
        struct stat metadata;
        if (i > 0 && is_seen(seen, component_paths[i]))
            continue;
        RK_TRY(mark_seen(ctx, seen, component_paths[i]));
        if (stat(component_paths[i], &metadata) == 0 && S_ISREG(metadata.st_mode))
            RK_TRY(append_string(ctx, &set->source_paths, component_paths[i]));
    }
    return RK_OK;
}

/* Sets *out to the set's grid that matches `file`, adding one if there is none. */
static rk_status find_or_add_grid(rk_context *ctx, rk_layer_set *set, const rk_raster_file *file,
                                  rk_raster_grid **out) {
    double pixel_to_map[6];
    if (GDALGetGeoTransform(file->dataset, pixel_to_map) != CE_None)
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s is not georeferenced. Put its world file beside it, or export it again as a GeoTIFF.",
            file->path);
    int width = GDALGetRasterXSize(file->dataset), height = GDALGetRasterYSize(file->dataset);
    OGRSpatialReferenceH crs = rk_crs_filter_undefined(GDALGetSpatialRef(file->dataset));
    for (size_t i = 0; i < set->grid_count; i++) {
        *out = set->grids[i];
        if (rk_raster_grid_matches(*out, width, height, pixel_to_map, crs))
            return RK_OK;
    }
    RK_TRY(RK_RESERVE(set->grids, set->grid_capacity, set->grid_count + 1));
    RK_TRY(rk_raster_grid_new(ctx, file->path, width, height, pixel_to_map, crs, out));
    set->grids[set->grid_count++] = *out;
    if (!crs)
        rk_emit_note(ctx, "%s names no coordinate system; its grid is taken as longitude and latitude",
                     file->path);
    return RK_OK;
}

static const char *get_band_description(const rk_layer *layer) {
    return GDALGetDescription(GDALGetRasterBand(layer->file->dataset, layer->band));
}

/* Whether every band has a distinct description that is not a placeholder such as "Band 1". */
static bool has_band_names(const rk_layer *layers, size_t layer_count) {
    for (size_t i = 0; i < layer_count; i++) {
        const char *name = get_band_description(&layers[i]);
        if (!name[0] || (strncasecmp(name, "band", 4) == 0 && !name[4 + strspn(name + 4, " _0123456789")]))
            return false;
        for (size_t j = 0; j < i; j++)
            if (strcmp(name, get_band_description(&layers[j])) == 0)
                return false;
    }
    return true;
}

/* Names one file's layers by their band descriptions, or else by the file's stem and the band number. */
static rk_status name_layers(rk_context *ctx, const rk_layer_set *set, const char *path, rk_layer *layers,
                             size_t layer_count) {
    /* The Python and R packages set this item on their temporary copies, whose band descriptions are the
     * user's layer names. */
    if (GDALGetMetadataItem(layers->file->dataset, "RANGEKIT_NAMED_BANDS", nullptr)) {
        for (size_t i = 0; i < layer_count; i++)
            RK_TRY(rk_format_string(ctx, &layers[i].name, "%s", get_band_description(&layers[i])));
        return RK_OK;
    }
    const char *stem = CPLGetBasename(CPLCleanTrailingSlash(path));
    if (layer_count == 1 && set->is_description_preferred &&
        set->is_description_preferred(set->name_pattern, stem, get_band_description(layers)))
        stem = get_band_description(layers);
    if (layer_count == 1)
        return rk_format_string(ctx, &layers->name, "%s", stem);
    bool is_named = has_band_names(layers, layer_count);
    for (size_t i = 0; i < layer_count; i++)
        RK_TRY(is_named ? rk_format_string(ctx, &layers[i].name, "%s", get_band_description(&layers[i]))
                        : rk_format_string(ctx, &layers[i].name, "%s_%d", stem, layers[i].band));
    return RK_OK;
}

static rk_status add_bands(rk_context *ctx, rk_layer_set *set, rk_raster_file *file) {
    int band_count = GDALGetRasterCount(file->dataset);
    size_t first = set->layer_count;
    if (band_count < 1)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has no band of its own. Export the required subdataset as a GeoTIFF.", file->path);
    if (first + (size_t)band_count > MAX_LAYER_COUNT)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s: its %d bands exceed the limit of %zu layers. Give fewer.",
                       file->path, band_count, MAX_LAYER_COUNT);
    rk_raster_grid *grid = nullptr;
    RK_TRY(find_or_add_grid(ctx, set, file, &grid));
    RK_TRY(RK_RESERVE(set->layers, set->layer_capacity, first + (size_t)band_count));
    for (int band = 1; band <= band_count; band++) {
        if (band > 1 &&
            GDALGetRasterColorInterpretation(GDALGetRasterBand(file->dataset, band)) == GCI_AlphaBand &&
            GDALGetMaskFlags(GDALGetRasterBand(file->dataset, 1)) & GMF_ALPHA)
            continue;
        RK_TRY(rk_layer_init(ctx, file, band, &set->layers[set->layer_count]));
        set->layers[set->layer_count++].grid = grid;
    }
    return name_layers(ctx, set, file->path, set->layers + first, set->layer_count - first);
}

/* Rejects a truncated ENVI file, whose missing bytes GDAL would read as zeros. */
static rk_status check_not_truncated(rk_context *ctx, const rk_raster_file *file) {
    GDALDatasetH dataset = file->dataset;
    VSIStatBufL metadata;
    if (strcmp(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "ENVI") != 0 ||
        VSIStatL(file->path, &metadata) != 0)
        return RK_OK;
    const char *compression = GDALGetMetadataItem(dataset, "file_compression", "ENVI");
    double expected_size = (double)GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) *
                           GDALGetRasterCount(dataset) *
                           GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    if ((double)metadata.st_size >= expected_size || (compression && strcmp(compression, "0") != 0))
        return RK_OK;
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s is incomplete: it has %.0f of the %.0f bytes that its header describes. "
                   "Copy or download it again.",
                   file->path, (double)metadata.st_size, expected_size);
}

static rk_status inspect_file(rk_context *ctx, rk_layer_set *set, rk_raster_file *file, rk_hash_map *seen) {
    RK_TRY(rk_ascii_grid_check(ctx, file->path, file->dataset));
    const char *layout = GDALGetMetadataItem(file->dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    file->is_interleaved = !layout || strcmp(layout, "BAND") != 0;
    RK_TRY(add_bands(ctx, set, file));
    RK_TRY(check_not_truncated(ctx, file));
    return add_source_paths(ctx, set, file, seen);
}

static rk_status add_file(rk_context *ctx, rk_layer_set *set, const char *path, rk_hash_map *seen) {
    rk_raster_file *file = nullptr;
    RK_TRY(RK_RESERVE(set->files, set->file_capacity, set->file_count + 1));
    RK_TRY(RK_NEW(file, 1));
    set->files[set->file_count++] = file;
    pthread_mutex_init(&file->mutex, nullptr);
    RK_TRY(rk_format_string(ctx, &file->path, "%s", path));
    file->pool = &set->pool;
    RK_TRY(rk_raster_file_acquire(ctx, file));
    rk_status status = inspect_file(ctx, set, file, seen);
    rk_raster_file_release(file);
    return status == RK_OK ? rk_poll_cancel(ctx) : status;
}

rk_status rk_layer_set_discover(rk_context *ctx, rk_layer_set *set, const rk_string_list *paths) {
    RK_AUTO(rk_string_list) rasters = {};
    RK_AUTO(rk_hash_map) seen = {};
    rk_gdal_begin();
    for (size_t i = 0; i < paths->count; i++) {
        RK_TRY(list_rasters_at_path(ctx, paths->items[i], &rasters));
        if (rk_has_extension(paths->items[i], ".zip"))
            RK_TRY(append_string(ctx, &set->source_paths, paths->items[i]));
    }
    /* VRT mosaics are added first, so that their source files are not also added as layers. */
    for (int is_mosaic_pass = 1; is_mosaic_pass >= 0; is_mosaic_pass--)
        for (size_t i = 0; i < rasters.count; i++)
            if (rk_has_extension(rasters.items[i], ".vrt") == is_mosaic_pass &&
                !is_seen(&seen, rasters.items[i]))
                RK_TRY(add_file(ctx, set, rasters.items[i], &seen));
    return RK_OK;
}
