/* Converts a stream of file contents to UTF-8 text. */
#pragma once

#include "io/table/stream.h"

/* Replaces *stream with a chain that owns it and yields UTF-8. Gzip data and serialized data frames are
 * detected by their signatures. `encoding` is an iconv name, or nullptr for UTF-8; it does not apply to data
 * frames. Returns RK_ERROR_USAGE if it is unknown. The caller frees *stream, even after a failure. */
rk_status rk_text_stream_wrap(rk_context *ctx, const char *encoding, rk_stream **stream);
