#include "support/archives.h"

#include "base/strings.h"
#include "support/support.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

void write_archive(const char *path, const char *const *members) {
    struct archive *archive = archive_write_new();
    archive_write_set_format(archive,
                             rk_has_extension(path, ".tar") ? ARCHIVE_FORMAT_TAR_USTAR : ARCHIVE_FORMAT_ZIP);
    archive_write_set_bytes_in_last_block(archive, 1);
    require(archive_write_open_filename(archive, path) == ARCHIVE_OK, "cannot write %s", path);
    for (; *members; members += 2) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members[0]);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)strlen(members[1]));
        archive_write_header(archive, entry);
        archive_write_data(archive, members[1], strlen(members[1]));
        archive_entry_free(entry);
    }
    require(archive_write_free(archive) == ARCHIVE_OK, "cannot write %s", path);
}

void append_gzip(const char *path, const char *text) {
    gzFile file = gzopen(path, "ab");
    require(file && gzputs(file, text) >= 0 && gzclose(file) == Z_OK, "cannot write %s", path);
}
