#include "io/staging/sidecar_files.h"

#include <stdcountof.h>
#include <string.h>

static const struct {
    const char *extension;
    bool replaces_extension;
    const char *suffixes[12];
} SIDECAR_FORMATS[] = {
    /* The Shapefile's components, then spatial and attribute indexes, which would refer to stale rows. */
    {".shp", true, {".shx", ".dbf", ".prj", ".cpg", ".qpj", ".qix", ".sbn", ".sbx", ".idm", ".ind"}},
    /* SQLite would replay a previous database's journal into the new one. */
    {".gpkg", false, {"-wal", "-shm", "-journal"}},
    /* GDAL prefers these band names, statistics, overviews and masks to the file's own. */
    {".tif", false, {".aux.xml", ".ovr", ".msk"}},
    {".tiff", false, {".aux.xml", ".ovr", ".msk"}},
};

rk_status rk_list_sidecar_names(rk_context *ctx, const char *file_name, rk_string_list *names) {
    for (auto format = SIDECAR_FORMATS; format < SIDECAR_FORMATS + countof(SIDECAR_FORMATS); format++) {
        if (!rk_has_extension(file_name, format->extension))
            continue;
        size_t stem_length = strlen(file_name) - (format->replaces_extension ? strlen(format->extension) : 0);
        for (const char *const *suffix = format->suffixes; *suffix; suffix++) {
            RK_AUTO_FREE char *name = nullptr;
            RK_TRY(rk_format_string(ctx, &name, "%.*s%s", (int)stem_length, file_name, *suffix));
            RK_TRY(rk_string_list_add(ctx, names, name, strlen(name)));
        }
    }
    return RK_OK;
}
