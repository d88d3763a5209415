#include "io/gdal_setup.h"

#include "io/gdal_handles.h"

#include <cpl_http.h>
#include <dlfcn.h>
#include <stdcountof.h>
#include <unistd.h>

/* The drivers that stay registered. They access other data only through virtual file systems and
 * CPLHTTPFetch, which are restricted below. */
static const char *const LOCAL_DRIVERS[] = {
    /* Rasters */
    "GTiff", "AAIGrid", "AIG", "EHdr", "ENVI", "GRASSASCIIGrid", "GS7BG", "GSAG", "GSBG", "HFA", "MEM",
    "RRASTER", "RST", "SAGA", "SRTMHGT", "VRT",
    /* Vectors and tables */
    "CSV", "ESRI Shapefile", "ESRIJSON", "FlatGeobuf", "GeoJSON", "GeoJSONSeq", "GPKG", "GPX", "KML",
    "LIBKML", "MapInfo File", "ODS", "OpenFileGDB", "TopoJSON", "XLSX", nullptr};

static const char *const LOCAL_FILE_SYSTEMS[] = {"/vsimem/",   "/vsizip/",   "/vsigzip/",    "/vsitar/",
                                                 "/vsistdin/", "/vsistdin?", "/vsisubfile/", nullptr};

static const char *const CONFIG_OPTIONS[][2] = {
    /* Load no plugins, and run no code embedded in a file. */
    {"GDAL_DRIVER_PATH", "disable"},
    {"GDAL_VRT_ENABLE_PYTHON", "NO"},
    /* Write no index file next to a compressed input. */
    {"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"},
    /* One species' range can exceed the default limit of 200 MB. */
    {"OGR_GEOJSON_MAX_OBJ_SIZE", "0"},
};

/* The deregistered drivers. They are never destroyed, because the host program's open datasets may refer to
 * them; this array keeps them reachable for leak checkers. */
[[gnu::used]] static GDALDriverH *deregistered_drivers;

static void deregister_unlisted_drivers(void) {
    deregistered_drivers = CPLCalloc((size_t)GDALGetDriverCount(), sizeof *deregistered_drivers);
    for (int i = GDALGetDriverCount(); i-- > 0;) {
        GDALDriverH driver = GDALGetDriver(i);
        if (CSLFindString((CSLConstList)LOCAL_DRIVERS, GDALGetDriverShortName(driver)) < 0) {
            GDALDeregisterDriver(driver);
            deregistered_drivers[i] = driver;
        }
    }
}

static void remove_unlisted_file_systems(void) {
    /* VSIGetFileSystemsPrefixes omits this alias. */
    RK_AUTO_CSL char **prefixes = CSLAddString(VSIGetFileSystemsPrefixes(), "/vsicurl?");
    for (size_t i = 0; prefixes[i]; i++)
        if (CSLFindString((CSLConstList)LOCAL_FILE_SYSTEMS, prefixes[i]) < 0)
            VSIRemovePluginHandler(prefixes[i]);
}

/* Fails every HTTP request. Returning nullptr would forward the request to curl. */
static CPLHTTPResult *reject_http_request(const char *, CSLConstList, GDALProgressFunc, void *,
                                          CPLHTTPFetchWriteFunc, void *, void *) {
    CPLHTTPResult *result = CPLCalloc(1, sizeof *result);
    result->nStatus = 1;
    result->pszErrBuf = CPLStrdup("rangekit reads only local files");
    return result;
}

/* Returns the directory share/`name` relative to the shared library that defines `symbol`, or nullptr. The
 * string is one of CPLSPrintf's rotating buffers. */
static const char *find_library_data(const char *symbol, const char *name) {
    static const char *const RELATIVE_PATHS[] = {"../share", "../../share"};
    void *address = dlsym(RTLD_DEFAULT, symbol);
    Dl_info library;
    for (size_t i = 0; address && dladdr(address, &library) && i < countof(RELATIVE_PATHS); i++) {
        const char *directory =
            CPLSPrintf("%s/%s/%s", CPLGetPath(library.dli_fname), RELATIVE_PATHS[i], name);
        if (access(directory, R_OK) == 0)
            return directory;
    }
    return nullptr;
}

/* PROJ_DATA or GDAL_DATA set by another installation would override the data of the loaded libraries. Their
 * own directories take precedence; the user's still supply datum grids. */
static void set_data_search_paths(void) {
    CPLSetConfigOption("GDAL_DATA", find_library_data("GDALAllRegister", "gdal"));
    const char *user_paths = getenv("PROJ_DATA") ? getenv("PROJ_DATA") : getenv("PROJ_LIB");
    const char *library_path = user_paths ? find_library_data("proj_info", "proj") : nullptr;
    if (!library_path)
        return;
    RK_AUTO_CSL char **search_paths =
        CSLInsertString(CSLTokenizeString2(user_paths, ":", 0), 0, library_path);
    OSRSetPROJSearchPaths((const char *const *)search_paths);
}

void rk_gdal_configure_process(void) {
    for (size_t i = 0; i < countof(CONFIG_OPTIONS); i++)
        CPLSetConfigOption(CONFIG_OPTIONS[i][0], CONFIG_OPTIONS[i][1]);
    set_data_search_paths();
    OSRSetPROJEnableNetwork(0);
    CPLHTTPSetFetchCallback(reject_http_request, nullptr);
    GDALAllRegister();
    deregister_unlisted_drivers();
    remove_unlisted_file_systems();
}
