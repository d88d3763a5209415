#include "report/html/page.h"

#include "base/memory.h"
#include "io/file.h"
#include "report/html/payload.h"

#include <openssl/evp.h>
#include <string.h>
#include <zlib.h>

static const unsigned char HTML_PROLOGUE[] = {
#embed "page/frame.html"
};
static const unsigned char STYLE_SHEET[] = {
#embed "page/style.css"
};
/* The build generates this include file, which has an #embed directive for each script in page/. */
static const unsigned char SCRIPT[] = {
#include "report_scripts.inc"
};
static const unsigned char LAND_OUTLINES[] = {
#embed "../../geodata/land.bin"
};

/* Higher zlib levels take twice as long on cell sets, and save about 1%. */
constexpr int COMPRESSION_LEVEL = 3;
/* Browsers limit the length of a string. */
constexpr size_t MAX_ITEM_BYTES = 500 << 20;

struct rk_page {
    FILE *file; /* write errors are detected by rk_page_finish */
    char *path;
};

rk_status rk_page_open(rk_context *ctx, const char *path, rk_page **out) {
    RK_TRY(RK_NEW(*out, 1));
    RK_TRY(rk_format_string(ctx, &(*out)->path, "%s", path));
    RK_TRY(rk_file_open(ctx, path, "wb", &(*out)->file));
    fprintf((*out)->file,
            "%.*s<style>\n%.*s</style>\n<script type=\"module\">\n%.*s</script>\n<div hidden>\n",
            (int)sizeof HTML_PROLOGUE, HTML_PROLOGUE, (int)sizeof STYLE_SHEET, STYLE_SHEET,
            (int)sizeof SCRIPT, SCRIPT);
    return RK_OK;
}

static rk_status append_base64(rk_context *ctx, rk_string_buffer *buffer, const void *bytes, size_t size) {
    RK_TRY(RK_RESERVE(buffer->chars, buffer->capacity, buffer->length + 4 * rk_divide_up(size, 3) + 1));
    buffer->length +=
        (size_t)EVP_EncodeBlock((unsigned char *)buffer->chars + buffer->length, bytes, (int)size);
    return RK_OK;
}

rk_status rk_page_encode_data(rk_context *ctx, const char *name, const void *bytes, size_t size,
                              rk_string_buffer *encoded) {
    if (size > MAX_ITEM_BYTES)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has %zu bytes, but a web page allows %zu; omit the report",
                       name, size, MAX_ITEM_BYTES);
    RK_AUTO_FREE Bytef *compressed = nullptr;
    uLongf compressed_size = compressBound(size);
    RK_TRY(RK_NEW(compressed, compressed_size));
    if (compress2(compressed, &compressed_size, bytes, size, COMPRESSION_LEVEL) != Z_OK)
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for compressing the report");
    RK_TRY(rk_string_buffer_printf(ctx, encoded, "<p id=\""));
    RK_TRY(append_base64(ctx, encoded, name, strlen(name)));
    RK_TRY(rk_string_buffer_printf(ctx, encoded, "\">"));
    RK_TRY(append_base64(ctx, encoded, compressed, compressed_size));
    return rk_string_buffer_printf(ctx, encoded, "</p>\n");
}

void rk_page_add_encoded(rk_page *page, const rk_string_buffer *encoded) {
    if (encoded->length)
        fwrite(encoded->chars, 1, encoded->length, page->file);
}

rk_status rk_page_add_data(rk_context *ctx, rk_page *page, const char *name, const void *bytes, size_t size) {
    RK_AUTO(rk_string_buffer) encoded = {};
    RK_TRY(rk_page_encode_data(ctx, name, bytes, size, &encoded));
    rk_page_add_encoded(page, &encoded);
    return RK_OK;
}

rk_status rk_page_add_file(rk_context *ctx, rk_page *page, const char *name, const char *path) {
    RK_AUTO_FREE void *bytes = nullptr;
    size_t size = 0;
    RK_TRY(rk_file_read(ctx, path, &bytes, &size));
    return rk_page_add_data(ctx, page, name, bytes, size);
}

/* Appends the longitude and latitude of each cell's center, or NaN for an invalid cell id. */
static rk_status add_cell_centers(rk_context *ctx, rk_payload *payload, const char *name, int resolution) {
    size_t cell_count = rk_get_cell_id_limit(resolution);
    RK_AUTO_FREE double *coordinates = nullptr;
    RK_TRY(RK_NEW(coordinates, 2 * cell_count));
    for (size_t cell = 0; cell < cell_count; cell++) {
        rk_point center = rk_cell_is_valid((rk_cell)cell, resolution)
                              ? rk_cell_get_center((rk_cell)cell, resolution)
                              : (rk_point){NAN, NAN};
        coordinates[2 * cell] = center.longitude;
        coordinates[2 * cell + 1] = center.latitude;
    }
    return rk_payload_add_doubles(ctx, payload, name, coordinates, 2 * cell_count);
}

rk_status rk_page_add_basemap(rk_context *ctx, rk_page *page) {
    RK_AUTO(rk_payload) grid = {};
    /* page/cells.js derives every cell's boundary from the centers of resolutions 0 and 1. */
    RK_TRY(add_cell_centers(ctx, &grid, "bases", 0));
    RK_TRY(add_cell_centers(ctx, &grid, "children", 1));
    RK_TRY(rk_page_add_data(ctx, page, "grid", grid.chars, grid.length));
    return rk_page_add_data(ctx, page, "land", LAND_OUTLINES, sizeof LAND_OUTLINES);
}

rk_status rk_page_finish(rk_context *ctx, rk_page *page) {
    fputs("</div>\n</body>\n</html>\n", page->file);
    return rk_file_finish(ctx, page->path, &page->file);
}

void rk_page_free(rk_page *page) {
    if (!page)
        return;
    if (page->file)
        fclose(page->file);
    free(page->path);
    free(page);
}
