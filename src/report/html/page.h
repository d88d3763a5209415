/* A self-contained HTML report: one file with its style sheet, script and data. The data are named items,
 * each compressed and base64-encoded, so that user-supplied text never becomes markup. */
#pragma once

#include "base/strings.h"

typedef struct rk_page rk_page;

/* Creates the file at `path` and writes its markup. The caller frees *out, even on failure. */
rk_status rk_page_open(rk_context *ctx, const char *path, rk_page **out);
/* Adds the item `name`. Returns RK_ERROR_INPUT if `size` exceeds 500 MiB. */
rk_status rk_page_add_data(rk_context *ctx, rk_page *page, const char *name, const void *bytes, size_t size);
/* Adds the contents of the file at `path` as the item `name`. */
rk_status rk_page_add_file(rk_context *ctx, rk_page *page, const char *name, const char *path);
/* Adds the coastlines and the H3 grid, which a page needs to show maps. */
rk_status rk_page_add_basemap(rk_context *ctx, rk_page *page);
/* Ends the markup and closes the file. Fails if any write to the page has failed. */
rk_status rk_page_finish(rk_context *ctx, rk_page *page);
/* Accepts nullptr. */
void rk_page_free(rk_page *page);
RK_DEFINE_CLEANUP(rk_page, rk_page_free);

/* The two steps of rk_page_add_data. The first appends the item's markup to `encoded`, and is thread-safe. */
rk_status rk_page_encode_data(rk_context *ctx, const char *name, const void *bytes, size_t size,
                              rk_string_buffer *encoded);
void rk_page_add_encoded(rk_page *page, const rk_string_buffer *encoded);
