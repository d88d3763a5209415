#include "io/gdal_checked_vsi.h"

#include <cpl_conv.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int descriptor, error;
    off_t position, size;
} checked_file;

static void (*report_failure)(const char *cause);

static void record_failure(checked_file *file, int error) {
    file->error = error;
    report_failure(strerror(error));
}

static int stat_path(void *, const char *path, VSIStatBufL *metadata, int flags) {

    return VSIStatExL(path, metadata, flags);
}

static int unlink_path(void *, const char *path) {

    return unlink(path);
}

static void *open_file(void *, const char *path, const char *mode) {

    int flags = mode[0] == 'w' ? O_RDWR | O_CREAT | O_TRUNC : strchr(mode, '+') ? O_RDWR : O_RDONLY;
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        if (mode[0] == 'w')
            report_failure(strerror(errno));
        return nullptr;
    }
    checked_file *file = CPLMalloc(sizeof *file);
    *file = (checked_file){.descriptor = descriptor, .size = lseek(descriptor, 0, SEEK_END)};
    return file;
}

static vsi_l_offset tell_position(void *handle) {
    return (vsi_l_offset)((checked_file *)handle)->position;
}

static int seek_position(void *handle, vsi_l_offset offset, int origin) {
    checked_file *file = handle;
    file->position = (off_t)offset + (origin == SEEK_END   ? file->size
                                      : origin == SEEK_CUR ? file->position
                                                           : 0);
    return 0;
}

static int is_at_end(void *handle) {
    const checked_file *file = handle;
    return file->position >= file->size;
}

static size_t read_items(void *handle, void *items, size_t size, size_t count) {
    checked_file *file = handle;
    ssize_t read_size = pread(file->descriptor, items, size * count, file->position);
    if (read_size < 0)
        record_failure(file, errno);
    if (read_size <= 0)
        return 0;
    file->position += read_size;
    return (size_t)read_size / size;
}

/* Always reports success to the driver, because libtiff would otherwise print its own error to stderr. */
static size_t write_items(void *handle, const void *items, size_t size, size_t count) {
    checked_file *file = handle;
    size_t total_size = size * count;
    for (size_t written_size = 0; written_size < total_size && !file->error;) {
        ssize_t chunk_size = pwrite(file->descriptor, (const char *)items + written_size,
                                    total_size - written_size, file->position + (off_t)written_size);
        if (chunk_size > 0)
            written_size += (size_t)chunk_size;
        else if (chunk_size == 0 || errno != EINTR)
            record_failure(file, chunk_size ? errno : ENOSPC);
    }
    file->position += (off_t)total_size;
    if (file->position > file->size)
        file->size = file->position;
    return count;
}

static int truncate_file(void *handle, vsi_l_offset size) {
    checked_file *file = handle;
    file->size = (off_t)size;
    if (ftruncate(file->descriptor, file->size) != 0)
        record_failure(file, errno);
    return 0;
}

static int return_success(void *) {

    return 0;
}

static void ignore_clear_error(void *) {
}

static int close_file(void *handle) {
    checked_file *file = handle;
    if (close(file->descriptor) != 0 || file->error)
        record_failure(file, file->error ? file->error : errno);
    CPLFree(file);
    return 0;
}

void rk_checked_vsi_install(void (*on_failure)(const char *cause)) {
    report_failure = on_failure;
    VSIFilesystemPluginCallbacksStruct *callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->stat = stat_path;
    callbacks->unlink = unlink_path;
    callbacks->open = open_file;
    callbacks->tell = tell_position;
    callbacks->seek = seek_position;
    callbacks->eof = is_at_end;
    callbacks->read = read_items;
    callbacks->write = write_items;
    callbacks->truncate = truncate_file;
    callbacks->flush = callbacks->error = return_success;
    callbacks->clear_err = ignore_clear_error;
    callbacks->close = close_file;
    VSIInstallPluginHandler(RK_CHECKED_VSI_PREFIX, callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
}
