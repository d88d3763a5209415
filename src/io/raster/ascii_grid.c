#include "io/raster/ascii_grid.h"

#include <cpl_vsi.h>
#include <string.h>

RK_DEFINE_CLEANUP(VSILFILE, VSIFCloseL);

/* Whether the text has "NA" with whitespace on both sides. */
static bool contains_na_token(const char *text, size_t size) {
    for (const char *match = text; (match = memchr(match, 'N', size - (size_t)(match - text))); match++)
        if (match > text && match + 2 < text + size && match[-1] <= ' ' && match[1] == 'A' && match[2] <= ' ')
            return true;
    return false;
}

rk_status rk_ascii_grid_check(rk_context *ctx, const char *path, GDALDatasetH dataset) {
    /* Consecutive blocks overlap, so that a token on a boundary is found. */
    constexpr size_t OVERLAP_SIZE = 3;
    constexpr size_t BLOCK_SIZE = 1 << 16;
    if (strcmp(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "AAIGrid") != 0)
        return RK_OK;
    char text[OVERLAP_SIZE + BLOCK_SIZE + 1] = {};
    RK_AUTO_PTR(VSILFILE) file = VSIFOpenL(path, "rb");
    if (!file)
        return rk_fail_gdal(ctx, "read it", path);
    for (size_t size = BLOCK_SIZE; size == BLOCK_SIZE; memmove(text, text + BLOCK_SIZE, OVERLAP_SIZE)) {
        RK_TRY(rk_poll_cancel(ctx));
        size = VSIFReadL(text + OVERLAP_SIZE, 1, BLOCK_SIZE, file);
        text[OVERLAP_SIZE + size] = '\n';
        if (contains_na_token(text, OVERLAP_SIZE + size + (size < BLOCK_SIZE)))
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s has NA for missing values, which the format does not allow. Replace NA by "
                           "-9999, and give that as NODATA_value.",
                           path);
    }
    return RK_OK;
}
