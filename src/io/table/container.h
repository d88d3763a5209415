/* An input file as a list of members that may be tables: the file itself, the entries of an archive, or the
 * worksheets or layers of a GDAL dataset. */
#pragma once

#include "base/strings.h"
#include "io/checksum.h"
#include "io/table/stream.h"

struct archive;

typedef enum { RK_CONTAINER_TEXT, RK_CONTAINER_ARCHIVE, RK_CONTAINER_LAYERS } rk_container_kind;

typedef struct {
    rk_container_kind kind;
    char *path;             /* for messages; "standard input" for "-" */
    rk_string_list members; /* member names; "" for a plain file or a single layer */
    rk_string_list labels;  /* for each member, its name in messages, such as download.zip/occurrence.txt */

    int descriptor;
    size_t size;             /* in bytes; 0 if unknown */
    rk_sha256 *hash;         /* of the bytes read so far, if the input is a pipe; otherwise nullptr */
    rk_stream *text_stream;  /* the one member of RK_CONTAINER_TEXT, until it is opened */
    struct archive *archive; /* keeps its position, because members are usually opened in order */
    size_t next_member;      /* the index of the archive's next entry */
    void *dataset;           /* a GDALDatasetH */
    bool is_frame_with_crs;  /* the member opened last is a data frame with a CRS */
} rk_container;

/* Opens `path`, or standard input for "-", and lists its members. The caller frees *out, even after a
 * failure. */
rk_status rk_container_open(rk_context *ctx, const char *path, rk_container **out);
/* Accepts nullptr. */
void rk_container_free(rk_container *container);
RK_DEFINE_CLEANUP(rk_container, rk_container_free);

/* Opens a member as UTF-8 text; `encoding` is as in rk_text_stream_wrap. Only one member may be open at a
 * time, and a plain file can be opened only once. The caller frees *out before the container, even after a
 * failure. */
rk_status rk_container_open_member(rk_context *ctx, rk_container *container, size_t member,
                                   const char *encoding, rk_stream **out);

/* Returns false for archive entries that are hidden or lack a table's extension, such as images. */
bool rk_container_is_table_candidate(const rk_container *container, size_t member);
/* Returns whether the member's geometry has its own CRS, in which case its stream yields WGS 84 degrees. */
bool rk_container_has_crs(const rk_container *container, size_t member);
/* Returns the fraction of the file that has been read, from 0 to 1. */
double rk_container_get_progress(const rk_container *container);
