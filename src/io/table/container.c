#include "io/table/container.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "io/file.h"
#include "io/gdal_support.h"
#include "io/table/data_frame_stream.h"
#include "io/table/layer_stream.h"
#include "io/table/text_stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdcountof.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static constexpr size_t BLOCK_SIZE = 1 << 16;
static constexpr size_t TAR_SIGNATURE_OFFSET = 257;

static const char *const GDAL_EXTENSIONS[] = {".xlsx", ".xlsm",    ".ods",      ".gpkg", ".shp", ".dbf",
                                              ".json", ".geojson", ".geojsonl", ".fgb",  ".kml", ".gpx"};
static const char *const TABLE_EXTENSIONS[] = {".csv", ".tsv", ".txt", ".tab", ".swd", ".gz"};

static bool has_any_extension(const char *path, const char *const *extensions, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (rk_has_extension(path, extensions[i]))
            return true;
    return false;
}

/* Detects dotfiles, such as the ._records.csv that macOS adds to a zip file. */
static bool is_hidden(const char *name) {
    const char *slash = strrchr(name, '/');
    return *(slash ? slash + 1 : name) == '.';
}

typedef struct {
    rk_stream stream;
    rk_container *container;
} member_stream;

static rk_status read_plain_file(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity,
                                 size_t *size) {
    rk_container *container = ((member_stream *)stream)->container;
    ssize_t count = 0;
    while ((count = read(container->descriptor, bytes, capacity)) < 0)
        RK_TRY(errno == EINTR ? rk_poll_cancel(ctx) : rk_fail_system(ctx, "read", container->path));
    *size = (size_t)count;
    if (container->hash)
        rk_sha256_update(container->hash, bytes, *size);
    return RK_OK;
}

static rk_status fail_archive(rk_context *ctx, const char *name, struct archive *archive) {
    const char *cause = archive_error_string(archive);
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s: the archive is truncated, damaged or in an unsupported format (%.*s); download it "
                   "again, or extract it",
                   name, cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

static rk_status read_archive_entry(rk_context *ctx, rk_stream *stream, char *bytes, size_t capacity,
                                    size_t *size) {
    struct archive *archive = ((member_stream *)stream)->container->archive;
    la_ssize_t count = archive_read_data(archive, bytes, capacity);
    *size = (size_t)RK_MAX(count, 0);
    return count < 0 ? fail_archive(ctx, stream->name, archive) : RK_OK;
}

static rk_status rewind_archive(rk_context *ctx, rk_container *container) {
    archive_read_free(container->archive);
    struct archive *archive = container->archive = archive_read_new();
    container->next_member = 0;
    if (!archive)
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
    /* The seekable reader starts with the central directory at the end of the file, so it detects truncation
     * immediately. */
    archive_read_support_format_zip_seekable(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_filter_gzip(archive);
    lseek(container->descriptor, 0, SEEK_SET);
    return archive_read_open_fd(archive, container->descriptor, BLOCK_SIZE) == ARCHIVE_OK
               ? RK_OK
               : fail_archive(ctx, container->path, archive);
}

/* Advances to the archive's next entry. Sets *name to its path, or to nullptr after the last entry. */
static rk_status advance_archive(rk_context *ctx, rk_container *container, const char **name) {
    struct archive_entry *entry = nullptr;
    int result = archive_read_next_header(container->archive, &entry);
    container->next_member++;
    *name = nullptr;
    if (result < ARCHIVE_WARN)
        return fail_archive(ctx, container->path, container->archive);
    if (result == ARCHIVE_EOF)
        return RK_OK;
    *name = archive_entry_pathname(entry);
    /* libarchive returns no name if it is not ASCII and the process's locale cannot represent it. */
    if (!*name)
        *name = "unnamed.txt";
    return rk_poll_cancel(ctx);
}

static rk_status add_member(rk_context *ctx, rk_container *container, const char *name) {
    RK_AUTO_FREE char *label = nullptr;
    RK_TRY(rk_string_list_add(ctx, &container->members, name, strlen(name)));
    RK_TRY(rk_format_string(ctx, &label, "%s%s%s", container->path, *name ? "/" : "", name));
    return rk_string_list_add(ctx, &container->labels, label, strlen(label));
}

static rk_status list_archive_entries(rk_context *ctx, rk_container *container) {
    container->kind = RK_CONTAINER_ARCHIVE;
    RK_TRY(rewind_archive(ctx, container));
    for (const char *name = nullptr;;) {
        RK_TRY(advance_archive(ctx, container, &name));
        if (!name)
            return RK_OK;
        if (strcmp(name, "xl/workbook.xml") == 0)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s is an Excel workbook; pass it as a file with the extension .xlsx",
                           container->path);
        RK_TRY(add_member(ctx, container, name));
    }
}

static rk_status list_layers(rk_context *ctx, rk_container *container, const char *path) {
    container->kind = RK_CONTAINER_LAYERS;
    RK_TRY(rk_open_layer_dataset(ctx, path, &container->dataset));
    int count = GDALDatasetGetLayerCount(container->dataset);
    for (int i = 0; i < count; i++)
        RK_TRY(add_member(ctx, container,
                          count == 1 ? "" : OGR_L_GetName(GDALDatasetGetLayer(container->dataset, i))));
    return RK_OK;
}

/* Copies piped input to an anonymous temporary file, because reading an archive requires seeking. */
static rk_status spool_to_temp_file(rk_context *ctx, rk_container *container) {
    char block[BLOCK_SIZE];
    RK_AUTO_PTR(FILE) copy = tmpfile();
    if (!copy)
        return rk_fail_system(ctx, "make a temporary copy of", container->path);
    for (size_t size = 1; size && !ferror(copy); container->size += fwrite(block, 1, size, copy)) {
        RK_TRY(rk_poll_cancel(ctx));
        RK_TRY(rk_stream_read(ctx, container->text_stream, block, sizeof block, &size));
    }
    if (ferror(copy) || fflush(copy) != 0 || dup2(fileno(copy), container->descriptor) < 0)
        return rk_fail_system(ctx, "make a temporary copy of", container->path);
    return RK_OK;
}

static bool is_archive(const rk_container *container) {
    const rk_stream *stream = container->text_stream;
    return rk_stream_starts_with(stream, "PK\x03\x04") || rk_stream_starts_with(stream, "PK\x05\x06") ||
           rk_has_extension(container->path, ".tar.gz") || rk_has_extension(container->path, ".tgz") ||
           (stream->peeked_size == RK_STREAM_PEEK_SIZE &&
            memcmp(stream->peeked + TAR_SIGNATURE_OFFSET, "ustar", 5) == 0);
}

/* If a zip file has exactly one GDAL dataset (typically a Shapefile, with documentation) and neither a CSV
 * file nor a meta.xml, replaces its members with the dataset's layers. */
static rk_status open_zipped_layers(rk_context *ctx, rk_container *container) {
    const char *dataset_name = nullptr;
    size_t dataset_count = 0;
    for (size_t member = 0; member < container->members.count; member++) {
        const char *name = container->members.items[member];
        if (is_hidden(name) || rk_has_extension(name, ".dbf") || rk_has_extension(name, ".json"))
            continue;
        if (rk_has_extension(name, ".csv") || rk_has_extension(name, "meta.xml"))
            return RK_OK;
        if (has_any_extension(name, GDAL_EXTENSIONS, countof(GDAL_EXTENSIONS)) && !dataset_count++)
            dataset_name = name;
    }
    if (dataset_count != 1 || !rk_has_extension(container->path, ".zip"))
        return RK_OK;
    RK_AUTO_FREE char *path = nullptr;
    /* A workbook is itself a zip file. */
    bool is_workbook = rk_has_extension(dataset_name, ".xlsx") || rk_has_extension(dataset_name, ".xlsm");
    RK_TRY(rk_format_string(ctx, &path, is_workbook ? "/vsizip/{/vsizip/%s/%s}" : "/vsizip/%s/%s",
                            container->path, dataset_name));
    rk_string_list_free(&container->members);
    rk_string_list_free(&container->labels);
    return list_layers(ctx, container, path);
}

static rk_status list_members(rk_context *ctx, rk_container *container) {
    if (!container->hash && has_any_extension(container->path, GDAL_EXTENSIONS, countof(GDAL_EXTENSIONS)))
        return list_layers(ctx, container, container->path);
    member_stream *file = nullptr;
    RK_TRY(RK_NEW(file, 1));
    *file = (member_stream){{.read = read_plain_file, .name = container->path}, container};
    container->text_stream = &file->stream;
    RK_TRY(rk_stream_peek(ctx, container->text_stream));
    if (!is_archive(container))
        return add_member(ctx, container, "");
    if (container->hash)
        RK_TRY(spool_to_temp_file(ctx, container));
    RK_TRY(list_archive_entries(ctx, container));
    return open_zipped_layers(ctx, container);
}

rk_status rk_container_open(rk_context *ctx, const char *path, rk_container **out) {
    RK_TRY(RK_NEW(*out, 1));
    rk_container *container = *out;
    container->descriptor = -1;
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat file_status;
    /* Checked before opening the file, because a second reader of a pipe would block forever. */
    if (rk_comm_get_size(ctx) > 1 &&
        (is_stdin ||
         (stat(path, &file_status) == 0 && !S_ISREG(file_status.st_mode) && !S_ISDIR(file_status.st_mode))))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "every rank reads %s independently, so it cannot be a pipe; save it as a file",
                       is_stdin ? "the input" : path);
    container->descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (container->descriptor < 0 || fstat(container->descriptor, &file_status) != 0)
        return rk_fail_system(ctx, "read", path);
    RK_TRY(rk_format_string(ctx, &container->path, "%s", is_stdin ? "standard input" : path));
    if (S_ISDIR(file_status.st_mode))
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s is a directory; pass the tables in it, such as a download's occurrence.txt, or the zip file",
            path);
    if (is_stdin || !S_ISREG(file_status.st_mode))
        RK_TRY(rk_sha256_new(ctx, &container->hash));
    else
        container->size = (size_t)file_status.st_size;
    return list_members(ctx, container);
}

void rk_container_free(rk_container *container) {
    if (!container)
        return;
    rk_stream_free(container->text_stream);
    archive_read_free(container->archive);
    if (container->dataset)
        GDALClose(container->dataset);
    if (container->descriptor >= 0)
        close(container->descriptor);
    rk_sha256_free(container->hash);
    rk_string_list_free(&container->members);
    rk_string_list_free(&container->labels);
    free(container->path);
    free(container);
}

static rk_status open_archive_entry(rk_context *ctx, rk_container *container, size_t member,
                                    rk_stream **out) {
    member_stream *entry = nullptr;
    const char *name = nullptr;
    RK_TRY(RK_NEW(entry, 1));
    *entry =
        (member_stream){{.read = read_archive_entry, .name = container->labels.items[member]}, container};
    *out = &entry->stream;
    if (container->next_member > member)
        RK_TRY(rewind_archive(ctx, container));
    while (container->next_member <= member)
        RK_TRY(advance_archive(ctx, container, &name));
    return RK_OK;
}

rk_status rk_container_open_member(rk_context *ctx, rk_container *container, size_t member,
                                   const char *encoding, rk_stream **out) {
    if (container->kind == RK_CONTAINER_LAYERS)
        return rk_layer_stream_open(ctx, container->labels.items[member], container->dataset, member,
                                    encoding, out);
    if (container->kind == RK_CONTAINER_ARCHIVE) {
        RK_TRY(open_archive_entry(ctx, container, member, out));
    } else {
        *out = RK_MOVE(container->text_stream);
    }
    RK_TRY(rk_text_stream_wrap(ctx, encoding, out));
    container->is_frame_with_crs = rk_data_frame_has_crs(rk_stream_get_data_frame(*out));
    return RK_OK;
}

bool rk_container_is_table_candidate(const rk_container *container, size_t member) {
    const char *name = container->members.items[member];
    return container->kind != RK_CONTAINER_ARCHIVE || container->members.count == 1 ||
           (!is_hidden(name) && has_any_extension(name, TABLE_EXTENSIONS, countof(TABLE_EXTENSIONS)));
}

bool rk_container_has_crs(const rk_container *container, size_t member) {
    return container->is_frame_with_crs ||
           (container->kind == RK_CONTAINER_LAYERS && rk_get_dataset_layer_crs(container->dataset, member));
}

double rk_container_get_progress(const rk_container *container) {
    off_t offset = container->size ? lseek(container->descriptor, 0, SEEK_CUR) : 0;
    return offset > 0 ? RK_MIN((double)offset / (double)container->size, 1) : 0;
}
