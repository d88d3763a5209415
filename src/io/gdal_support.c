#include "io/gdal_support.h"

#include "base/memory.h"
#include "io/file.h"
#include "io/gdal_checked_vsi.h"
#include "io/gdal_setup.h"

#include <cpl_conv.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* GDAL stores only its last message, so a later warning would overwrite an error. */
static _Thread_local char first_error[512];

static void record_error(const char *cause) {
    if (!first_error[0])
        snprintf(first_error, sizeof first_error, "%s", cause[0] ? cause : "unknown cause");
}

static void handle_message(CPLErr severity, CPLErrorNum, const char *message) {
    if (severity >= CE_Failure)
        record_error(message);
}

static void initialize_gdal(void) {
    CPLSetErrorHandler(handle_message);
    rk_gdal_configure_process();
    rk_checked_vsi_install(record_error);
}

void rk_gdal_begin(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_gdal);
    CPLErrorReset();
    first_error[0] = '\0';
}

const char *rk_gdal_get_first_error(void) {
    return first_error[0] ? first_error : nullptr;
}

void rk_gdal_limit_cache(const rk_context *ctx) {
    GDALSetCacheMax64((GIntBig)RK_MIN(rk_get_memory_budget(ctx) / 8, (size_t)16 << 20));
}

void rk_set_gdal_error(rk_context *ctx, const char *action, const char *path) {
    const char *cause = first_error[0] ? first_error : CPLGetLastErrorMsg(), *advice = "";
    if (strstr(cause, "proj.db"))
        advice = " If PROJ_DATA or PROJ_LIB is set in your shell, unset it: it may be another program's.";
    else if (strstr(cause, "://") || strstr(cause, "/vsis3") || strstr(cause, "/vsigs") ||
             strstr(cause, "/vsiaz"))
        advice = " rangekit reads only local files; download the data that this file refers to.";
    rk_set_error(ctx, "%s: cannot %s: %s%s", path, action, cause, advice);
}

rk_status rk_gdal_open(rk_context *ctx, const char *path, unsigned kind, GDALDatasetH *out) {
    rk_gdal_begin();
    if (strncmp(path, "/vsi", 4) != 0 && access(path, R_OK) != 0)
        return rk_fail_system(ctx, "read", path);
    *out = GDALOpenEx(path, kind | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr);
    return *out ? RK_OK : rk_fail_gdal(ctx, "open it", path);
}

rk_status rk_gdal_check_write(rk_context *ctx, const char *path, bool succeeded) {
    if (succeeded && !first_error[0])
        return RK_OK;
    return rk_fail(ctx, RK_ERROR_SYSTEM,
                   "cannot write %s: %s. Check that its directory is writable and the disk is not full.",
                   path, first_error[0] ? first_error : "it is incomplete");
}

rk_status rk_gdal_create(rk_context *ctx, const char *path, const char *driver_name,
                         rk_raster_dimensions dimensions, CSLConstList options, GDALDatasetH *out) {
    RK_AUTO_FREE char *vsi_path = nullptr;
    /* SQLite checks its own writes. */
    RK_TRY(rk_format_string(ctx, &vsi_path, "%s%s",
                            strcmp(driver_name, "GPKG") == 0 ? "" : RK_CHECKED_VSI_PREFIX, path));
    rk_gdal_begin();
    *out = GDALCreate(GDALGetDriverByName(driver_name), vsi_path, dimensions.width, dimensions.height,
                      dimensions.band_count, dimensions.type, options);

    return rk_gdal_check_write(ctx, path, *out);
}

rk_status rk_gdal_finish(rk_context *ctx, const char *path, GDALDatasetH *dataset) {
    rk_gdal_begin();
    bool succeeded = GDALClose(*dataset) == CE_None;
    *dataset = nullptr;
    return rk_gdal_check_write(ctx, path, succeeded);
}
